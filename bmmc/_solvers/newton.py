"""Safeguarded Newton steps, and the floating-point test for a strict minimum."""

import numpy as np

from .. import _checks as check
from .._checks import Array
from .._model.elimination import eliminate
from .._model.hessians import sparse_hessian
from .._model.problem import Problem, is_plain, rounding, sparse_order, unmetered
from .._model.rotations import across_rotations, rotation_lengths, without_rotations
from .._model.stacks import batches

FLAT = 1e-13  # curvature below this share of the Hessian's norm is rounding error


def norms(stack: Array) -> Array:
    return np.sqrt(np.einsum("kij,kij->k", stack, stack))


def has_curvature(problem: Problem) -> bool:
    """Whether the Hessian is small or sparse enough to factorise."""
    return problem.n * problem.rank <= check.HESSIAN_LIMIT or sparse_order(problem) is not None


def refine(problem: Problem, stack: Array, *, max_iter: int = 1000) -> Array:
    """Follow each point downhill until it rests, to rounding error.

    A step solves (H + μI)Δ = −∇f, an implicit Euler step of the gradient flow. The shift
    μ keeps ‖Δ‖ within a radius, which shrinks whenever f fails to fall. Near a minimum
    μ → 0, and the steps are Newton's.
    """
    points = stack.copy()
    for part in batches(problem, len(points), dense=True):
        _refine(problem, points[part], max_iter)
    return points


def _refine(problem: Problem, points: Array, max_iter: int) -> None:
    data = unmetered(problem).values
    size = np.maximum(norms(points), np.sqrt(np.abs(data).max(initial=1e-100)))
    largest = 0.25 * size / np.sqrt(problem.n)
    radius, value, active = largest.copy(), problem.value(points), np.arange(len(points))
    for _ in range(max_iter):
        x = points[active]
        gradient = problem.gradient(x)
        move = _steps(problem, x, gradient, norms(gradient) / radius[active] + 1e-300)
        trial = problem.value(x - move)
        better = trial <= value[active] + rounding(problem, value[active])
        points[active[better]], value[active[better]] = (x - move)[better], trial[better]
        radius[active] = np.minimum(np.where(better, 2, 0.25) * radius[active], largest[active])
        active = active[norms(move) > 1e-11 * size[active]]
        if not active.size:
            return


def _steps(problem: Problem, stack: Array, gradients: Array, shifts: Array) -> Array:
    """Solve (H + μI)Δ = ∇f. A dense H is made definite; a sparse one that is not is left out."""
    moves, order = gradients / shifts[:, None, None], sparse_order(problem)
    if order is not None:
        for k, x in enumerate(stack):
            sparse = sparse_hessian(problem, x)
            negative, factors = eliminate(sparse, shifts[k] + FLAT * np.linalg.norm(sparse.data))
            if factors and not negative:
                moves[k].flat[order] = factors.solve(gradients[k].ravel()[order])
                moves[k] = across_rotations(moves[k], x)
    elif has_curvature(problem):
        hessian = without_rotations(problem.hessian(stack), stack)
        shifts = shifts + 1.1 * _deficit(hessian) + FLAT * norms(hessian)
        hessian += shifts[:, None, None] * np.eye(stack[0].size)
        moves = np.linalg.solve(hessian, gradients.reshape(len(stack), -1, 1))
    return moves.reshape(stack.shape)


def _deficit(matrices: Array) -> Array:
    """Return max(0, −λ_min). Mostly that is 0, which Cholesky shows at a tenth of the cost."""
    try:
        np.linalg.cholesky(matrices)
        return np.zeros(len(matrices))
    except np.linalg.LinAlgError:
        return np.maximum(0, -np.linalg.eigvalsh(matrices)[:, 0])


def at_minimum(problem: Problem, stack: Array, *, within: float) -> Array:
    """Check that curvature is positive, and so large that Newton's step is under within·‖X‖."""
    strict = np.zeros(len(stack), dtype=bool)
    if not has_curvature(problem):
        return strict
    sizes = within * norms(stack) + 1e-300
    reach = norms(problem.gradient(stack)) / sizes + 1e-300
    if sparse_order(problem) is not None:
        for k, x in enumerate(stack):
            # A rotation of speed s has curvature at most ‖∇f‖/s, so these lie below the floor.
            rotations = np.triu(rotation_lengths(x)[1] > (10 * sizes[k]) ** 2, 1).sum()
            sparse = sparse_hessian(problem, x)
            below, _ = eliminate(sparse, -reach[k] - FLAT * np.linalg.norm(sparse.data))
            strict[k] = below == rotations
        return strict
    for part in batches(problem, len(stack), dense=True):
        hessian = without_rotations(problem.hessian(stack[part]), stack[part])
        floor = reach[part] + FLAT * norms(hessian)
        strict[part] = _deficit(hessian - floor[:, None, None] * np.eye(hessian.shape[1])) == 0
    return strict


def plainly_at_minimum(problem: Problem, stack: Array, *, within: float) -> Array:
    """A sufficient test for `at_minimum`, at the cost of a gradient: the diagonal dominates."""
    if problem.rank > 1 or not is_plain(problem):
        return np.zeros(len(stack), dtype=bool)
    from .dominance import bounds  # numba is slow to import

    (lowest, slopes), sizes = bounds(problem, stack), norms(stack)
    largest = 4 * ((2 + np.sqrt(problem.n)) * sizes**2 + np.linalg.norm(problem.values))  # ≥ ‖H‖_F
    return lowest > slopes / (within * sizes + 1e-300) + FLAT * largest
