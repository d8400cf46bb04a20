"""Experiments in floating point. They check and estimate; they prove nothing."""
