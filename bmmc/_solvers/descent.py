"""Gradient descent with a constant step, on many starts at once."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _checks as check
from .._checks import Array
from .._markdown import table
from .._model.losses import TERMS
from .._model.meter import Meter, meter_of
from .._model.problem import Problem, as_problem, rounding, unmetered
from .._model.stacks import as_stack
from .rules import Rule

if TYPE_CHECKING:
    from .kernel import Kernel

RANK_LIMIT = 1_000
TRAJECTORY_LIMIT = 2**27  # numbers, or 1 GB
COMPILED_RANKS = 64  # the kernel is unrolled by rank, and above this takes too long to compile
WATCHED = 8  # further steps in which an unfinished start must keep lowering f


@dataclass(frozen=True, eq=False, repr=False)
class Descent:
    """Where each start ended. A start that neither converged nor diverged ran out of steps.

    Attributes
    ----------
    points : ndarray
        The k×n×r end points.
    iterations : ndarray
        The number of steps that each start took.
    converged : ndarray
        Whether ‖∇f‖_F fell below the tolerance. That can happen at a saddle.
    diverged : ndarray
        Whether the iterates overflowed, or were still bouncing when the steps ran out.
    trajectories : tuple of ndarray, or None
        If asked for, each start's iterates as (iterations + 1)×n×r, from the start to the end.
    """

    points: Array
    iterations: Array
    converged: Array
    diverged: Array
    trajectories: tuple[Array, ...] | None = None

    def __repr__(self) -> str:
        counts = f"{self.converged.sum()} converged, {self.diverged.sum()} diverged"
        return f"<Descent: {len(self.points)} starts, {counts}>"

    def _repr_markdown_(self) -> str:
        counts = [len(self.points), self.converged.sum(), self.diverged.sum()]
        return table(["starts", "converged", "diverged"], [counts])


def end_points(run: Descent) -> Array:
    """The points, with NaN for a start that diverged."""
    if not run.diverged.any():
        return run.points
    return np.where(run.diverged[:, None, None], np.nan, run.points)


def descend(
    problem: Problem,
    starts: Any,
    *,
    step: float = 0.02,
    max_iter: int = 10_000,
    tol: float = 1e-7,
    threads: int | None = None,
    trajectory: bool = False,
) -> Descent:
    """Run X ← X − step·∇f(X) from each start, until ‖∇f‖_F < `tol`.

    Plain ℓ2 and the terms in `bmmc.losses` run in a compiled kernel. Your own loss or penalty,
    and ranks from 65 to the limit of 1,000, run in NumPy. The result does not depend on the
    number of threads.

    Parameters
    ----------
    problem : Problem
    starts : array
        k×n×r. One n×r factor counts as a stack of one.
    step : float
        Keep it below 1/λ_max of the Hessian; from 2/λ_max on, descent diverges.
    max_iter : int
    tol : float
    threads : int, optional
        By default one for each core, or ``NUMBA_NUM_THREADS`` if that is set.
    trajectory : bool
        Whether to keep every iterate. Descent then runs in NumPy, one start at a time.

    Examples
    --------
    >>> run = bmmc.descend(bmmc.Problem([[4.0]]), [[[0.5]], [[-3.0]], [[100.0]]])
    >>> run.points[:2].round(6).ravel(), run.diverged
    (array([ 2., -2.]), array([False, False,  True]))
    """
    check.within(RANK_LIMIT, as_problem(problem).rank, "columns in X", "Lower the rank.")
    check.within(2**28, problem.n * problem.rank, "unknowns", "Lower n or rank.")
    points = starting_points(problem, starts)
    step, tol = check.real("step", step), check.real("tol", tol, zero=True)
    max_iter = min(check.integer("max_iter", max_iter, 0), 2**62)
    threads = None if threads is None else check.integer("threads", threads)
    meter, paths, free = meter_of(problem), None, unmetered(problem)
    kernel = None if trajectory else kernel_for(free, Rule(), 1 if meter else len(points))
    with np.errstate(over="ignore", invalid="ignore"):
        if trajectory or (meter and (meter.path or not kernel)):
            iterations, norms, paths = _in_turn(problem, points, step, max_iter, tol, trajectory)
        elif kernel and meter:
            iterations, norms = _charged(kernel, meter, points, step, max_iter, tol)
        elif kernel:
            iterations, norms = kernel.run(points, step, max_iter, tol, threads)
        else:
            iterations, norms = _interpreted(problem, points, step, max_iter, tol)
        converged, diverged = norms < tol, ~np.isfinite(norms)
        floor = 1e-12 * np.abs(free.values).max(initial=0) ** 1.5
        if (moving := ~converged & ~diverged & (norms > floor)).any():
            diverged[moving] = _bouncing(free, points[moving], step)  # only a label, so not charged
    return Descent(points, iterations, converged, diverged, paths)


def starting_points(problem: Problem, starts: Any) -> Array:
    return check.finite("starts", as_stack(as_problem(problem), starts, "starts")).copy()


def kernel_for(
    problem: Problem, rule: Rule, count: int, *, with_value: bool = False
) -> "Kernel | None":
    """The compiled form of a rule, if the terms are built in and no meter must count the calls."""
    built_in = all(term is None or type(term) in TERMS for term in (problem.loss, problem.penalty))
    if not built_in or problem.rank > COMPILED_RANKS or meter_of(problem):
        return None
    from .kernel import Kernel  # numba is slow to import

    return Kernel(problem, rule, count, with_value=with_value)


def _charged(
    kernel: "Kernel", meter: Meter, points: Array, step: float, max_iter: int, tol: float
) -> tuple[Array, Array]:
    """Run the kernel on one start after another, and charge a gradient for each iterate."""
    iterations, norms = np.zeros(len(points), dtype=int), np.zeros(len(points))
    rank = points.shape[2]
    for k, point in enumerate(points):
        meter.charge("gradients", 1, rank, point)
        allowed = min(max_iter, meter.affordable(rank))
        (iterations[k],), (norms[k],) = kernel.run(point[None], step, allowed, tol)
        meter.charge("gradients", int(iterations[k]), rank, point)
        if allowed < max_iter and tol <= norms[k] < np.inf:
            meter.stop()
    return iterations, norms


def _in_turn(
    problem: Problem, points: Array, step: float, max_iter: int, tol: float, keep: bool
) -> tuple[Array, Array, tuple[Array, ...] | None]:
    """Run one start after another in NumPy, and keep their iterates if asked."""
    size = points.size * (max_iter + 1) if keep else 0
    check.within(TRAJECTORY_LIMIT, size, "numbers in trajectories", "Lower max_iter or the starts.")
    iterations, norms, paths = np.zeros(len(points), dtype=int), np.zeros(len(points)), []
    for k, point in enumerate(points):
        path = []
        for taken in range(max_iter + 1):
            if keep:
                path.append(point.copy())
            gradient = problem.gradient(point)
            iterations[k], norms[k] = taken, np.linalg.norm(gradient)
            if taken == max_iter or not tol <= norms[k] < np.inf:
                break
            point -= step * gradient
        paths.append(np.array(path))
    return iterations, norms, tuple(paths) if keep else None


def _interpreted(
    problem: Problem, points: Array, step: float, max_iter: int, tol: float
) -> tuple[Array, Array]:
    iterations, norms = np.zeros(len(points), dtype=int), np.zeros(len(points))
    active = np.arange(len(points))
    while active.size:
        gradient = problem.gradient(points[active])
        norms[active] = norm = np.linalg.norm(gradient, axis=(1, 2))
        going = (norm >= tol) & np.isfinite(norm) & (iterations[active] < max_iter)
        active = active[going]
        points[active] -= step * gradient[going]
        iterations[active] += 1
    return iterations, norms


def _bouncing(problem: Problem, points: Array, step: float) -> Array:
    """Too large a step can orbit for ever. Then some of the next steps fail to lower f."""
    if kernel := kernel_for(problem, Rule(), len(points), with_value=True):
        values, squares = kernel.trace(points, step, WATCHED + 1)
    else:
        values, squares = np.empty((2, WATCHED + 1, len(points)))
        for k in range(WATCHED + 1):
            gradient = problem.gradient(points)
            values[k], squares[k] = problem.value(points), (gradient**2).sum(axis=(1, 2))
            points -= step * gradient
    before, after, promised = values[:-1], values[1:], 1e-4 * step * squares[:-1]
    fell = after <= before - promised + rounding(problem, before)
    return np.logical_not(fell.all(axis=0))
