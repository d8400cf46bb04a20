"""The factorised objective f and its derivatives."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from . import arguments as check
from .arguments import Array
from .entries import sorted_entries, stored_entries
from .errors import InputError
from .rotations import without_rotations
from .terms import Loss, Penalty, Squares


class Problem:
    """Observed entries of a symmetric matrix, and the objective that fits XXᵀ to them.

    By default f(X) = ‖(XXᵀ − M*)_Ω‖²_F, over both triangles (the paper's equation (2)).
    Each method takes one n×r factor or a stack k×n×r of them.

    Parameters
    ----------
    observed : array, scipy.sparse matrix or Problem
        Square and symmetric. In an array NaN marks an unobserved entry; in a sparse
        matrix every stored entry is observed, zeros included. A Problem lends its entries.
    rank : int
        The number r of columns of X.
    loss : Loss, optional
        Replaces the sum of squares.
    penalty : Penalty, optional
        Is added to the loss.

    Attributes
    ----------
    n, rank : int
    entries : tuple of two arrays
        Rows and columns of Ω, both triangles, sorted by row.
    values : ndarray
        The observations, in the same order.

    Examples
    --------
    >>> problem = bmmc.Problem([[1, 2], [2, np.nan]], rank=1)
    >>> problem.value([[1], [1]])
    2.0
    >>> problem.gradient([[1], [1]]).ravel()
    array([-4., -4.])
    """

    n: int
    entries: tuple[Array, Array]
    values: Array

    def __init__(
        self,
        observed: Any,
        *,
        rank: int = 1,
        loss: Loss | None = None,
        penalty: Penalty | None = None,
    ) -> None:
        if isinstance(observed, Problem):
            n, (rows, cols), values = observed.n, observed.entries, observed.values
        else:
            n, rows, cols, values = stored_entries(observed)
            rows, cols, values = sorted_entries(n, rows, cols, values, name="observed")
        self.n, self.rank = n, check.integer("rank", rank)
        if self.rank > n:
            raise InputError(f"rank must be at most n = {n}; got {rank}.")
        self.entries = (check.frozen(rows), check.frozen(cols))
        self.values = check.frozen(values)
        self.loss, self.penalty = loss, penalty
        self._loss = Squares() if loss is None else loss
        if not self._plain:
            self._check_terms()

    def __repr__(self) -> str:
        terms = "".join(f", {type(t).__name__}" for t in (self.loss, self.penalty) if t)
        return f"<Problem: n={self.n}, rank={self.rank}, {len(self.values)} observed{terms}>"

    @property
    def observed(self) -> Array:
        """The observations as a new n×n array, with NaN where unobserved."""
        check.within(check.TABLE_LIMIT, self.n, "rows in a dense table", "Use entries and values.")
        table = np.full((self.n, self.n), np.nan)
        table[self.entries] = self.values
        return table

    @property
    def mask(self) -> Array:
        """Ω as a new n×n array of booleans."""
        return ~np.isnan(self.observed)

    def residual(self, x: Any) -> Array:
        """Return XXᵀ − M* on Ω, in the order of `entries`."""
        residual = self._residual(self._stack(x))
        return residual if np.ndim(x) == 3 else residual[0]

    def value(self, x: Any) -> Any:
        """Return f(X)."""
        values = self._batched(self._value, x)
        return values if np.ndim(x) == 3 else float(values[0])

    def gradient(self, x: Any) -> Array:
        """Return ∇f(X), in the shape of `x`. Under plain ℓ2 it is 4 (XXᵀ − M*)_Ω X."""
        return self._batched(self._gradient, x).reshape(np.shape(x))

    def hessian(self, x: Any) -> Array:
        """Return the nr×nr Hessian over ``x.ravel()``. It is dense: nr is limited to 2,000."""
        hessians = self._hessian(self._stack(x))
        return hessians if np.ndim(x) == 3 else hessians[0]

    def min_curvature(self, x: Any) -> Any:
        """Return the Hessian's smallest eigenvalue, leaving out the rotations X ↦ XQ."""
        stack = check.finite("x", self._stack(x))
        lowest = np.empty(len(stack))
        for part in self._batches(len(stack), dense=True):
            hessians = without_rotations(self._hessian(stack[part]), stack[part])
            lowest[part] = np.linalg.eigvalsh(hessians)[:, 0]
        return lowest if np.ndim(x) == 3 else float(lowest[0])

    @property
    def _plain(self) -> bool:
        return self.loss is None and self.penalty is None

    @cached_property
    def _row_sums(self) -> sp.csr_array:
        """The n×|Ω| matrix that adds up, for each row of Ω, the entries in it."""
        size = len(self.values)
        return sp.csr_array((np.ones(size), (self.entries[0], np.arange(size))), (self.n, size))

    @cached_property
    def _mirror(self) -> Array:
        """For each entry (i, j), the position of (j, i)."""
        return np.lexsort(self.entries)

    def _rounding(self, value: Array) -> Array:
        """How far rounding may move a computed f: smaller differences mean nothing."""
        scale = float(self.values @ self.values)
        size = np.abs(value)
        # A user's loss may cancel, as cosh(r) − 1 does; a sum of squares cannot.
        return 1e-14 * (size + np.sqrt(size * scale) + (1e-14 if self._plain else 1) * scale)

    def _stack(self, x: Any, name: str = "x") -> Array:
        stack = check.floats(name, x)
        if stack.shape == (self.n,) and self.rank == 1:
            stack = stack[:, None]
        if stack.ndim > 3 or stack.shape[-2:] != (self.n, self.rank):
            raise InputError(
                f"{name} must have shape ({self.n}, {self.rank}), or (k, {self.n}, {self.rank}) "
                f"for a stack; got {stack.shape}."
            )
        return stack.reshape(-1, self.n, self.rank)

    def _check_dense(self) -> None:
        size = self.n * self.rank
        check.within(check.HESSIAN_LIMIT, size, "rows in a dense Hessian", "Lower n or rank.")

    def _batches(self, count: int, *, dense: bool = False) -> Iterator[slice]:
        """Cut a stack into parts whose temporaries stay in the processor's cache."""
        each = (self.n * self.rank) ** 2 if dense else (len(self.values) + self.n) * self.rank
        size = max(1, (2**16 if dense else 2**14) // each)
        return (slice(k, k + size) for k in range(0, max(count, 1), size))

    def _batched(self, function: Any, x: Any) -> Array:
        stack = self._stack(x)
        return np.concatenate([function(stack[part]) for part in self._batches(len(stack))])

    def _gather(self, stack: Array) -> tuple[Array, Array]:
        """Return the residuals k×|Ω|, and row j of X for each entry (i, j) as |Ω|×r×k."""
        by_row = np.ascontiguousarray(stack.transpose(1, 2, 0))
        left, right = (by_row.take(index, axis=0) for index in self.entries)
        residual = np.einsum("erk,erk->ek", left, right)
        residual -= self.values[:, None]
        return residual.T, right

    def _residual(self, stack: Array) -> Array:
        return self._gather(stack)[0]

    def _slopes(self, residual: Array) -> Array:
        """Return ∇g + ∇gᵀ on Ω."""
        slopes = self._loss.gradient(residual, self.entries)
        return 2 * slopes if self.loss is None else slopes + slopes.T[self._mirror].T

    def _value(self, stack: Array) -> Array:
        value = self._loss.value(self._residual(stack), self.entries)
        return value + self.penalty.value(stack) if self.penalty else value

    def _gradient(self, stack: Array) -> Array:
        residual, right = self._gather(stack)
        right *= self._slopes(residual).T[:, None]
        sums = self._row_sums @ right.reshape(len(right), self.rank * len(stack))
        gradient = sums.reshape(self.n, self.rank, len(stack)).transpose(2, 0, 1)
        return gradient + self.penalty.gradient(stack) if self.penalty else gradient

    def _hessian(self, stack: Array) -> Array:
        self._check_dense()
        (k, n, r), (rows, cols) = stack.shape, self.entries
        residual, right = self._gather(stack)
        hessian = np.zeros((k, n, r, n, r))
        if self.loss is None:
            left = right[self._mirror]
            hessian[:, rows, :, cols, :] = 4 * np.einsum("eak,ebk->ekab", right, left)
            outer = np.einsum("eak,ebk->ekab", right, right).reshape(len(rows), k * r * r)
            diagonal = np.arange(n)
            hessian[:, diagonal, :, diagonal, :] += 4 * (self._row_sums @ outer).reshape(n, k, r, r)
        else:
            jacobian: Array = np.zeros((k, n, r, len(rows)))
            jacobian[:, rows, :, np.arange(len(rows))] = right.transpose(0, 2, 1)
            jacobian = (jacobian + jacobian[..., self._mirror]).reshape(k, n * r, len(rows))
            at = np.broadcast_to(residual[:, None], jacobian.shape)
            curved = self.loss.hessian_product(at, jacobian, self.entries)
            hessian += (jacobian @ curved.mT).reshape(hessian.shape)
        slopes = self._slopes(residual)
        for a in range(r):
            hessian[:, rows, a, cols, a] += slopes
        if self.penalty:
            basis = np.eye(n * r).reshape(n * r, n, r)
            at, basis = np.broadcast_arrays(stack[:, None], basis)
            hessian += self.penalty.hessian_product(at, basis).reshape(hessian.shape)
        flat = hessian.reshape(k, n * r, n * r)
        return flat if self._plain else (flat + flat.mT) / 2

    def _check_terms(self) -> None:
        """Catch the usual slip in a user's term: a sum over the batch as well."""
        loss = check.of_type(self._loss, Loss, "Subclass bmmc.Loss, and pass an instance.")  # type: ignore[type-abstract]
        if loss._size not in (None, self.n):
            raise InputError(f"The loss's tables must be n×n, with n = {self.n}; got {loss._size}.")
        residual, x = np.zeros((2, len(self.values))), np.ones((2, self.n, self.rank))
        shapes = {
            "loss.value": (loss.value(residual, self.entries), (2,)),
            "loss.gradient": (loss.gradient(residual, self.entries), residual.shape),
        }
        if self.penalty is not None:
            check.of_type(self.penalty, Penalty, "Subclass bmmc.Penalty, and pass an instance.")  # type: ignore[type-abstract]
            shapes["penalty.value"] = (self.penalty.value(x), (2,))
            shapes["penalty.gradient"] = (self.penalty.gradient(x), x.shape)
        for name, (result, shape) in shapes.items():
            if np.shape(result) != shape:
                raise InputError(
                    f"{name} returned shape {np.shape(result)} for a batch of two points, not "
                    f"{shape}. Sum with axis=-1 in a loss, and axis=(-2, -1) in a penalty."
                )


def as_problem(problem: Any) -> Problem:
    return check.of_type(problem, Problem, "Pass instance.problem, or bmmc.Problem(observed).")
