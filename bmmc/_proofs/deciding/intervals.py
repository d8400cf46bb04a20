"""Arrays of intervals with outward rounding. Arb is too slow for millions of boxes.

It assumes IEEE doubles that round to nearest, and numbers far from overflow.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
TINY = 1e-150  # covers every underflow, and keeps products clear of slow subnormal numbers


@dataclass(frozen=True)
class Interval:
    low: Array
    high: Array

    def __getitem__(self, index: Any) -> "Interval":
        return Interval(self.low[index], self.high[index])

    def __add__(self, other: "Interval") -> "Interval":
        return outward(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Interval") -> "Interval":
        return outward(self.low - other.high, self.high - other.low)

    def __mul__(self, other: "Interval") -> "Interval":
        a, b, c, d = (s * t for s in (self.low, self.high) for t in (other.low, other.high))
        low, high = np.minimum(a, b), np.maximum(a, b)
        return outward(np.minimum(low, np.minimum(c, d)), np.maximum(high, np.maximum(c, d)))

    def __and__(self, other: "Interval") -> "Interval":
        return Interval(np.maximum(self.low, other.low), np.minimum(self.high, other.high))

    def square(self) -> "Interval":
        return outward(self.least() ** 2, self.most() ** 2)

    def least(self) -> Array:
        """The smallest absolute value."""
        return np.maximum(np.maximum(self.low, -self.high), 0)

    def most(self) -> Array:
        """The largest absolute value."""
        return np.maximum(-self.low, self.high)

    def middle(self) -> Array:
        return np.clip((self.low + self.high) / 2, self.low, self.high)

    def times(self, matrix: Array) -> "Interval":
        """Enclose self @ matrix. In any order, a sum of k products errs by < 2k·2⁻⁵³ Σ|terms|."""
        plus, minus = np.maximum(matrix, 0), np.minimum(matrix, 0)
        error = (matrix.shape[-2] + 2) * 2.0**-51 * (self.most() @ np.abs(matrix)) + TINY
        low, high = self.low @ plus + self.high @ minus, self.high @ plus + self.low @ minus
        return outward(low - error, high + error)

    def transposed(self) -> "Interval":
        return Interval(self.low.mT, self.high.mT)


def point(x: Array) -> Interval:
    return Interval(x, x)


def outward(low: Array, high: Array) -> Interval:
    """Move each end out by at least one float, which undoes one rounding to nearest."""
    return Interval(low - (np.abs(low) * 2.0**-51 + TINY), high + (np.abs(high) * 2.0**-51 + TINY))


def join(parts: list[Interval]) -> Interval:
    return Interval(np.concatenate([p.low for p in parts]), np.concatenate([p.high for p in parts]))
