"""Losses and a penalty to pass to `Problem`, and a test of the paper's assumptions on a loss."""

from ._model.losses import Coupled, PseudoHuber, RowNormPenalty, WeightedSquares
from ._studies.assumptions import check

__all__ = ["Coupled", "PseudoHuber", "RowNormPenalty", "WeightedSquares", "check"]
