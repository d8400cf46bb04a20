"""Instances that several test files share."""

import json
from pathlib import Path

import numpy as np
import pytest

import bmmc

ROOT = Path(__file__).parent.parent
REFERENCE = {
    case["name"]: case
    for case in json.loads((ROOT / "tests/reference.json").read_bytes())["instances"]
}
each_reference = pytest.mark.parametrize("case", REFERENCE.values(), ids=REFERENCE)


def from_reference(case):
    case = REFERENCE[case] if isinstance(case, str) else case
    return bmmc.Instance(case["X_star"], case["mask"], independent_set=case["S"])


def generic(seed, n=6, rank=2, p=0.6):
    """A Gaussian truth on a random mask."""
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.random((n, n)) < p)
    return bmmc.Instance(rng.standard_normal((n, rank)), upper | upper.T)


def under(instance, **terms):
    """The same instance with a loss or a penalty."""
    return instance.with_problem(bmmc.Problem(instance.problem, rank=instance.rank, **terms))


def differences(function, x, h=1e-6):
    steps = h * np.eye(x.size).reshape(-1, *x.shape)
    return np.array([np.ravel(function(x + s) - function(x - s)) / (2 * h) for s in steps])


class Cosh(bmmc.Loss):
    def value(self, residual, entries):
        return (np.cosh(residual) - 1).sum(axis=-1)

    def gradient(self, residual, entries):
        return np.sinh(residual)


class Ridge(bmmc.Penalty):
    def value(self, x):
        return 0.01 * (x**2).sum(axis=(-2, -1))

    def gradient(self, x):
        return 0.02 * x
