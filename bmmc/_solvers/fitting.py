"""Least squares by Levenberg–Marquardt, for problems too large for a dense Hessian as well.

On these sparse systems `scipy.optimize.least_squares` takes about three times as long.
Entries come in both triangles, and J is the Jacobian of their products xᵢ·xⱼ.
"""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from scipy.linalg import lu_factor, lu_solve
from scipy.sparse.linalg import LinearOperator, cg

from .._checks import Array
from .._model.entries import products

DENSE = 400  # unknowns up to which a step is solved directly
FLOOR = 5e-9  # lets the damping reach an unknown that no equation holds
SETTLED = 1e-13  # a relative step, or a damping, below this is lost to rounding
ROUGHLY = 1e-3  # the relative residual of an iterative step: the next step mends the rest
NOISE = 1e-15  # the rounding error in a gradient, for data of size 1; it grows like size^1.5


def leading_factor(matrix: Array, rank: int) -> Array:
    """A factor of the nearest PSD matrix of at most this rank, by Eckart and Young."""
    values, vectors = np.linalg.eigh(matrix)  # asked for a part, LAPACK may drop repeated values
    return vectors[:, -rank:] * np.sqrt(values[-rank:].clip(0))


def least_squares(
    rows: Array, cols: Array, values: Array, start: Array, *, slack: float = 0, max_iter: int = 60
) -> Array:
    """Lower Σ (xᵢ·xⱼ − value)² from `start`, for data of size near 1.

    Only the part of an error beyond `slack` counts, so a zero sum is a fit in the max norm.
    """

    def excess(x: Array) -> Array:
        errors = products(x, rows, cols) - values
        return errors - errors.clip(-slack, slack)

    x, residual, damping = start, excess(start), 1e-6
    noise = NOISE * np.abs(values).max(initial=0) ** 1.5
    for _ in range(max_iter):
        active = (residual != 0) | (slack == 0)
        errors = sp.csr_array((residual[active], (rows[active], cols[active])), (len(x), len(x)))
        solve = normal_solver(errors, x, damping, DENSE, rtol=ROUGHLY, atol=noise)
        move = solve(errors @ x).reshape(x.shape)
        new = excess(x - move)
        if new @ new < residual @ residual:
            x, residual, damping = x - move, new, max(damping / 10, SETTLED)
        else:
            damping *= 30
        if not np.abs(move).max() > SETTLED * np.abs(x).max():
            break
    return x


def normal_solver(
    pattern: sp.csr_array, x: Array, damping: float, dense: int, *, rtol: float, atol: float = 0
) -> Callable[[Array], Array]:
    """Solve with the damped ½JᵀJ: directly up to `dense` unknowns, and by iteration beyond.

    Row i of ½JᵀJv is Σⱼ (vᵢ·xⱼ + xᵢ·vⱼ) xⱼ, over the entries (i, j) that `pattern` stores.
    The first terms make an r×r block for each row, whose inverse speeds up the iteration.
    """
    (n, r), seen = x.shape, pattern.copy()
    seen.data[:] = 1
    blocks = (seen @ np.einsum("ja,jb->jab", x, x).reshape(n, -1)).reshape(n, r, r)
    diagonal = seen @ x**2 + seen.diagonal()[:, None] * x**2
    blocks += damping * (diagonal + FLOOR)[:, None] * np.eye(r)
    if x.size <= dense:
        normal = np.einsum("ij,ja,ib->iajb", seen.toarray(), x, x, order="C")
        normal[range(n), :, range(n), :] += blocks
        in_place = normal.reshape(x.size, x.size).T  # the same matrix, in LAPACK's order
        factors = lu_factor(in_place, overwrite_a=True, check_finite=False)
        return lambda right: lu_solve(factors, right.ravel(), check_finite=False)

    (rows, cols), weights, inverses = seen.tocoo().coords, seen.copy(), np.linalg.inv(blocks)

    def product(flat: Array) -> Array:
        v = flat.reshape(n, r)
        if n * n < len(rows) * r:  # a dense product is then up to ten times quicker
            weights.data = (x @ v.T)[rows, cols]
        else:
            weights.data = np.einsum("er,er->e", x.take(rows, axis=0), v.take(cols, axis=0))
        return np.einsum("iab,ib->ia", blocks, v) + weights @ x

    operator = LinearOperator((x.size, x.size), product, dtype=float)
    scaling = LinearOperator(operator.shape, lambda v: inverses @ v.reshape(n, r, 1), dtype=float)
    return lambda right: cg(operator, right.ravel(), rtol=rtol, atol=atol, maxiter=200, M=scaling)[
        0
    ]
