"""Where deduction stops: looking for the best fit, and for a second completion."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from .._checks import Array
from .._model.problem import Problem
from .._model.rotations import distances
from .._solvers.fitting import least_squares
from .deduction import EXACT, misfit

DENSE = 500  # rows up to which a dense eigensolver is the quicker
ENDS = 12  # end points of descent that are polished
SLACKS = (0.9, 0.999)  # shares of tol to aim at, since a fit arrives from outside


def fits(problem: Problem, guesses: list[Array], ends: Array) -> list[Array]:
    """Polish the guesses, a spectral start, and the lowest ends of descent; the best is first."""
    if guesses and misfit(problem, guesses[0]) < 1e-14:
        return [guesses[0], *_polished(problem, list(ends[:ENDS]))]
    if problem.rank > 1 and len(problem.values) == problem.n**2:
        return [spectral_fit(problem)]
    spectrum, basis = _top_eigenvectors(problem)
    share = max(len(problem.values), problem.n) / problem.n**2
    spectral = basis * np.sqrt((np.abs(spectrum) + 1e-3) / share)  # a zero column would stay zero
    bounded = [np.nan_to_num(guess).clip(-1e6, 1e6) for guess in guesses]
    return sorted(_polished(problem, [*bounded, spectral, *ends[:ENDS]]), key=problem.value)


def spectral_fit(problem: Problem) -> Array:
    """The best fit to a full table, by Eckart and Young."""
    spectrum, basis = np.linalg.eigh(problem.observed)
    return basis[:, -problem.rank :] * np.sqrt(spectrum[-problem.rank :].clip(0))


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
    """Reflect or move one row, flip a component, or take another exact fit."""
    n, (rows, cols) = problem.n, problem.entries
    candidates, ends = list(others), np.searchsorted(rows, np.arange(n + 1))
    for i in range(n):
        around = cols[ends[i] : ends[i + 1]]
        neighbours = x[around[around != i]]
        spectrum, basis = np.linalg.eigh(neighbours.T @ neighbours)
        free = basis[:, spectrum <= 1e-14 * max(spectrum[-1], 1e-10)]
        if free.size:
            moved = x.copy()
            if i in around:  # the diagonal fixes the row's length
                moved[i] -= 2 * free @ (free.T @ x[i])
            else:
                moved[i] += np.copysign(1, x[i] @ free[:, 0]) * free[:, 0]
            if _differs(problem, x, moved):
                return moved
    graph = sp.csr_array((np.ones(len(rows)), (rows, cols)), shape=(n, n))
    labels = connected_components(graph, directed=False)[1]
    flipped = labels == labels[np.abs(x).sum(axis=1).argmax()]
    candidates.append(np.where(flipped[:, None], -x, x))
    nudged = x + 0.1 * np.random.default_rng(0).standard_normal(x.shape)
    candidates += _polished(problem, [nudged])
    return next((y for y in candidates if _differs(problem, x, y)), None)


def _differs(problem: Problem, x: Array, y: Array) -> bool:
    return bool(distances(y[None], x)[0] > 1e-2) and misfit(problem, y) < EXACT
