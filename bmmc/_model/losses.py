"""Losses and a penalty with which to try Theorem 3."""

from typing import Any

import numpy as np

from .. import _checks as check
from .._checks import Array
from .._errors import InputError
from .entries import Entries, square_size
from .terms import Loss, Penalty


def _table(name: str, value: Any) -> Array:
    table = check.finite(name, value).copy()
    square_size(name, table.shape)
    return table


class WeightedSquares(Loss):
    """g(R) = Σ wᵢⱼ Rᵢⱼ², for an n×n array of weights that are not negative."""

    _separable = True

    def __init__(self, weights: Any) -> None:
        self._weights = _table("weights", weights)
        self._size = len(self._weights)
        if self._weights.min() < 0:
            raise InputError(f"weights must not be negative; got {self._weights.min()}.")

    def value(self, residual: Array, entries: Entries) -> Array:
        return residual**2 @ self._weights[entries]

    def gradient(self, residual: Array, entries: Entries) -> Array:
        return 2 * self._weights[entries] * residual

    def hessian_product(self, residual: Array, direction: Array, entries: Entries) -> Array:
        return self.gradient(direction, entries)


class PseudoHuber(Loss):
    """g(R) = Σ 2w² (√(1 + Rᵢⱼ²/w²) − 1): like Rᵢⱼ² within the width w, and linear beyond."""

    _separable = True

    def __init__(self, width: float = 1.0) -> None:
        self._width = check.real("width", width)

    def value(self, residual: Array, entries: Entries) -> Array:
        return (2 * residual**2 / (1 + self._root(residual))).sum(axis=-1)

    def gradient(self, residual: Array, entries: Entries) -> Array:
        return 2 * residual / self._root(residual)

    def hessian_product(self, residual: Array, direction: Array, entries: Entries) -> Array:
        return 2 * direction / self._root(residual) ** 3

    def _root(self, residual: Array) -> Array:
        return np.sqrt(1 + (residual / self._width) ** 2)


class Coupled(Loss):
    """g(R) = ½‖R‖²_F + ⟨A, R⟩⟨B, R⟩, for n×n arrays A and B. It is not a sum over entries.

    If A and B are orthogonal, the Hessian's eigenvalues lie within 1 ± ‖A‖_F ‖B‖_F.
    """

    def __init__(self, a: Any, b: Any) -> None:
        self._a, self._b = _table("a", a), _table("b", b)
        self._size = len(self._a)
        if len(self._b) != self._size:
            raise InputError(f"a and b must have one shape; got {self._a.shape}, {self._b.shape}.")

    def value(self, residual: Array, entries: Entries) -> Array:
        return (residual * self.gradient(residual, entries)).sum(axis=-1) / 2

    def gradient(self, residual: Array, entries: Entries) -> Array:
        a, b = self._a[entries], self._b[entries]
        return residual + (residual @ b)[..., None] * a + (residual @ a)[..., None] * b


class RowNormPenalty(Penalty):
    """Q(X) = weight · Σᵢ (‖Xᵢ‖ − alpha)₊⁴, the regulariser of Section 2.5, summed over rows."""

    def __init__(self, alpha: float, *, weight: float = 1.0) -> None:
        self._alpha, self._weight = check.real("alpha", alpha), check.real("weight", weight)

    def value(self, x: Array) -> Array:
        return self._weight * ((self._lengths(x) - self._alpha) ** 4).sum(axis=(-2, -1))

    def gradient(self, x: Array) -> Array:
        lengths = self._lengths(x)
        return 4 * self._weight * (lengths - self._alpha) ** 3 / lengths * x

    def _lengths(self, x: Array) -> Array:
        return np.maximum(np.linalg.norm(x, axis=-1, keepdims=True), self._alpha)


# For each built-in term: each argument of its constructor, which is also its key in stored
# files, and the attribute that keeps it.
TERMS: dict[type, dict[str, str]] = {
    PseudoHuber: {"width": "_width"},
    WeightedSquares: {"weights": "_weights"},
    Coupled: {"a": "_a", "b": "_b"},
    RowNormPenalty: {"alpha": "_alpha", "weight": "_weight"},
}


def arguments_of(term: Loss | Penalty | None) -> dict[str, Any]:
    """The arguments that rebuild a built-in term. None has none."""
    kept = {} if term is None else TERMS[type(term)]
    return {name: getattr(term, attribute) for name, attribute in kept.items()}
