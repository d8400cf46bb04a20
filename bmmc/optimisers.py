"""Optimisers to pass as ``method=`` to `success_rate`.

Each takes a `Problem` and one n×r start or a stack of them, and returns the end points in the
same shape. Default steps suit factors with entries near 1. ``BASELINES`` maps a name to each.
"""

from ._solvers.baselines import (
    BASELINES,
    adam,
    gradient_descent,
    gradient_flow,
    lbfgs,
    momentum,
    nesterov,
    sgd,
)

__all__ = [
    "BASELINES",
    "adam",
    "gradient_descent",
    "gradient_flow",
    "lbfgs",
    "momentum",
    "nesterov",
    "sgd",
]
