"""The two kinds of term in an objective: a loss on the residuals, and a penalty on the factor."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from .arguments import Array

Entries = tuple[Array, Array]


class Loss(ABC):
    """A loss g on the observed residuals (Section 2.5). Subclass it to write your own.

    The *last* axis of `residual` lists (XXᵀ − M*)ᵢⱼ over Ω, both triangles, in the order of
    ``entries = (rows, cols)``. Any earlier axes run over a batch of points.

    Examples
    --------
    >>> class Cosh(bmmc.Loss):
    ...     def value(self, residual, entries):
    ...         return (np.cosh(residual) - 1).sum(axis=-1)
    ...     def gradient(self, residual, entries):
    ...         return np.sinh(residual)
    >>> bmmc.Problem([[4.0]], loss=Cosh()).value([[2.0]])
    0.0
    """

    _size: int | None = None  # the only n for which this loss is defined, if there is one

    @abstractmethod
    def value(self, residual: Array, entries: Entries) -> Array:
        """Return g, summed over the last axis only."""

    @abstractmethod
    def gradient(self, residual: Array, entries: Entries) -> Array:
        """Return ∇g, in the shape of `residual`."""

    def hessian_product(self, residual: Array, direction: Array, entries: Entries) -> Array:
        """Return ∇²g applied to `direction`; by central differences unless overridden."""
        return central_difference(lambda r: self.gradient(r, entries), residual, direction, (-1,))


class Penalty(ABC):
    """A penalty Q on the factor X, added to the loss. Subclass it to write your own.

    The last two axes of `x` are n×r; any earlier ones run over a batch of points.
    Q must not change when X is rotated, since curvature is measured modulo rotations.
    """

    @abstractmethod
    def value(self, x: Array) -> Array:
        """Return Q, summed over the last two axes only."""

    @abstractmethod
    def gradient(self, x: Array) -> Array:
        """Return ∇Q, in the shape of `x`."""

    def hessian_product(self, x: Array, direction: Array) -> Array:
        """Return ∇²Q applied to `direction`; by central differences unless overridden."""
        return central_difference(self.gradient, x, direction, (-2, -1))


class Squares(Loss):
    """The plain ℓ2 loss of equation (2), which ``loss=None`` stands for."""

    def value(self, residual: Array, entries: Entries) -> Array:
        return np.einsum("...e,...e->...", residual, residual)

    def gradient(self, residual: Array, entries: Entries) -> Array:
        return 2 * residual


def central_difference(
    gradient: Callable[[Array], Array], at: Array, direction: Array, axes: tuple[int, ...]
) -> Array:
    length = np.abs(direction).max(axis=axes, keepdims=True)
    step = 1e-6 * (1 + np.abs(at).max(axis=axes, keepdims=True))
    move = step * (direction / np.where(length, length, 1))
    return (gradient(at + move) - gradient(at - move)) * length / (2 * step)
