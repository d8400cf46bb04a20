"""Measurement patterns, losses and problems. Nothing here knows the ground truth."""
