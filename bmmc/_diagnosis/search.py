"""Where deduction stops: looking for the best fit, and for a second completion."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import eigsh

from .._checks import Array
from .._model.problem import Problem
from .._model.rotations import distances
from .._solvers.fitting import leading_factor, least_squares
from .deduction import EXACT, misfit

DENSE = 500  # rows up to which a dense eigensolver is the quicker
ENDS = 12  # end points of descent that are polished
DIFFERENT = 1e-2  # completions closer than this may be one, blurred by a flat valley
ROUNDING = 1e-14  # a relative size that some dozens of roundings can reach
SLACKS = (0.9, 0.999)  # shares of tol to aim at, since a fit arrives from outside


def fits(problem: Problem, guesses: list[Array], ends: Array) -> list[Array]:
    """Polish the guesses, a spectral start, and the lowest ends of descent; the best is first."""
    if guesses and misfit(problem, guesses[0]) < ROUNDING:
        return [guesses[0], *_polished(problem, list(ends[:ENDS]))]
    if problem.rank > 1 and len(problem.values) == problem.n**2:
        return [leading_factor(problem.observed, problem.rank)]
    spectrum, basis = _top_eigenvectors(problem)
    share = max(len(problem.values), problem.n) / problem.n**2
    spectral = basis * np.sqrt((np.abs(spectrum) + 1e-3) / share)  # a zero column would stay zero
    bounded = [np.nan_to_num(guess).clip(-1e6, 1e6) for guess in guesses]
    return sorted(_polished(problem, [*bounded, spectral, *ends[:ENDS]]), key=problem.value)


def fit_within(problem: Problem, x: Array, tol: float) -> Array | None:
    """Trade small errors for large ones, until none is above tol."""
    if problem.value(x) > len(problem.values) * tol**2:  # x is a least-squares fit
        return None
    for share in SLACKS:
        x = least_squares(*problem.entries, problem.values, x, slack=share * tol, max_iter=200)
        if misfit(problem, x) <= tol:
            return x
    return None


def _polished(problem: Problem, starts: list[Array]) -> list[Array]:
    return [least_squares(*problem.entries, problem.values, start) for start in starts]


def _top_eigenvectors(problem: Problem) -> tuple[Array, Array]:
    """Those of the data, with zeros where unobserved."""
    n, r = problem.n, problem.rank
    matrix = sp.csr_array((problem.values, problem.entries), shape=(n, n))
    if n <= DENSE:
        spectrum, basis = np.linalg.eigh(matrix.toarray())
        return spectrum[-r:], basis[:, -r:]
    start = np.random.default_rng(0).standard_normal(n)
    # The shift keeps the top eigenvalues off zero, where a relative accuracy is out of reach.
    spectrum, basis = eigsh(matrix + 2 * sp.eye_array(n), r, which="LA", v0=start, tol=1e-3)
    return spectrum - 2, basis


def second_completion(problem: Problem, x: Array, others: list[Array]) -> Array | None:
    """Reflect or move one row, take another exact fit, or fit again from nearby."""

    def is_second(y: Array) -> bool:
        return bool(distances(y[None], x)[0] > DIFFERENT) and misfit(problem, y) < EXACT

    rows, cols = problem.entries
    for i, around in enumerate(np.split(cols, np.searchsorted(rows, np.arange(1, problem.n)))):
        neighbours = x[around[around != i]]
        spectrum, basis = np.linalg.eigh(neighbours.T @ neighbours)
        free = basis[:, spectrum <= ROUNDING * max(spectrum[-1], EXACT)]
        if free.size:
            moved = x.copy()
            if i in around:  # the diagonal fixes the row's length
                moved[i] -= 2 * free @ (free.T @ x[i])
            else:
                moved[i] += np.copysign(1, x[i] @ free[:, 0]) * free[:, 0]
            if is_second(moved):
                return moved
    nudged = x + 0.1 * np.random.default_rng(0).standard_normal(x.shape)
    return next(filter(is_second, others + _polished(problem, [nudged])), None)
