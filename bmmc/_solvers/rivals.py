"""Rivals that see the data only through f and its gradient, so that their work can be counted.

`bmmc.optimisers` states the rule by which they are tuned.
"""

import zlib
from typing import Any

import numpy as np

from .. import _checks as check
from .._checks import Array, Seed
from .._errors import InputError
from .._model.problem import Problem, as_problem
from .baselines import gradient_descent
from .descent import descend, end_points, starting_points

TOL = 1e-7  # the gradient at which `descend` stops by default
MISFIT = 1e-3  # of ‖Xᵢ‖‖Xⱼ‖: a wrong sign misses by 1 or more, and a converged fit by about TOL
PROGRESS = 1e-10  # a fall in f; two stops in one basin differ by about TOL²/curvature
RIDGE = 1e-12  # keeps a Gram matrix invertible, and is a little above its rounding error


def safe_step(problem: Problem) -> float:
    """Return 1/(8d), or 0.02 if that is less, where d is the most observations in a row.

    At an exact fit under plain ℓ2, the Hessian is at most 8d·maxᵢ‖Xᵢ‖². So descent with this
    step is stable there if every row has ‖Xᵢ‖² < 2. It depends on the mask alone.
    """
    degree = np.bincount(as_problem(problem).entries[0]).max(initial=1)
    return min(0.02, 1 / (8 * int(degree)))


def one_start(problem: Problem, x0: Any) -> Array:
    starts = starting_points(problem, x0)
    if len(starts) != 1:
        raise InputError(f"x0 must be one n×r start; got {len(starts)}. Call once for each.")
    return starts[0]


def safe_descent(problem: Problem, x: Array, **options: Any) -> Array:
    return gradient_descent(problem, x, **({"step": safe_step(problem)} | options))


def _generator(rng: Seed, x: Array) -> np.random.Generator:
    """Mix the start into the seed, so that runs which share `rng` are still independent."""
    return np.random.default_rng([check.seed_of(rng), zlib.crc32(x.tobytes())])


def _on_sphere(draw: np.random.Generator, shape: tuple[int, ...], radius: Any) -> Array:
    direction = draw.standard_normal(shape)
    return radius * direction / np.linalg.norm(direction)


def restarts(
    problem: Problem, x0: Any, *, attempts: int = 10, rng: Seed = 0, **options: Any
) -> Array:
    """Descend from `x0`, then from random starts of the same norm, until the data are fitted.

    This is folklore. A spurious minimum can have a tiny f, so a fit must match each entry to
    within 0.001‖Xᵢ‖‖Xⱼ‖. If no attempt does, as under noise, the end with the least f is
    returned. Other options go to `descend`.
    """
    start, (rows, cols) = one_start(problem, x0), problem.entries
    draw, radius = _generator(rng, start), np.linalg.norm(start)
    best, least = np.full_like(start, np.nan), np.inf
    for _ in range(check.integer("attempts", attempts)):
        end = safe_descent(problem, start, **options)
        if np.isfinite(end).all():
            lengths = np.linalg.norm(end, axis=1)
            if (np.abs(problem.residual(end)) <= MISFIT * lengths[rows] * lengths[cols]).all():
                return end
            if (value := problem.value(end)) < least:
                best, least = end, value
        start = _on_sphere(draw, start.shape, radius)
    return best


def one_row_start(problem: Problem, x0: Any, **options: Any) -> Array:
    """Descend from the longest row of `x0` alone, or in rank r from its block of r rows.

    The idea is ours: in rank 1 such a start has no wrong sign, and gradient flow never gives
    it one. Nothing of the kind holds in higher rank. Options go to `descend`.

    Examples
    --------
    >>> instance = bmmc.example1(n=20, gamma=0.1)
    >>> x = bmmc.optimisers.one_row_start(instance.problem, np.full((20, 1), 0.1))
    >>> instance.error(x) < 1e-6
    True
    """
    x, r = one_start(problem, x0), problem.rank
    longest = np.linalg.norm(x, axis=1).argmax()
    first = min(longest - longest % r, problem.n - r)
    start = np.zeros_like(x)
    start[first : first + r] = x[first : first + r]
    return safe_descent(problem, start, **options)


def tiny_start(problem: Problem, x0: Any, *, shrink: float = 1e-6, **options: Any) -> Array:
    """Descend from ``shrink * x0`` (Kim and Chung 2023; Ma and Fattahi 2024).

    Other options go to `descend`. The gradient is tiny at such a start too, so the default
    `tol` is at most a hundredth of the start's norm.
    """
    start = check.real("shrink", shrink) * one_start(problem, x0)
    tol = min(TOL, float(np.linalg.norm(start)) / 100)
    return safe_descent(problem, start, **({"tol": tol} | options))


def perturbed_descent(
    problem: Problem,
    x0: Any,
    *,
    radius: float = 0.01,
    step: float | None = None,
    max_iter: int = 10_000,
    rng: Seed = 0,
) -> Array:
    """Descend, and jump by `radius` whenever the gradient vanishes, until that stops helping.

    After Jin, Ge, Netrapalli, Kakade and Jordan (2017). It is made to leave saddles, not
    minima. `max_iter` limits the steps of all the descents together.
    """
    start, radius = one_start(problem, x0), check.real("radius", radius)
    step = safe_step(problem) if step is None else step
    draw, left = _generator(rng, start), check.integer("max_iter", max_iter)
    best, least = np.full_like(start, np.nan), np.inf
    while left > 0:
        run = descend(problem, start, step=step, max_iter=left)
        end = end_points(run)[0]
        if run.diverged[0] or not (value := problem.value(end)) < least - PROGRESS:
            break
        best, least, left = end, value, left - max(1, run.iterations[0])
        start = best + _on_sphere(draw, best.shape, radius)
    return best


def scaled_descent(problem: Problem, x0: Any, *, max_iter: int = 500, tol: float = TOL) -> Array:
    """Descend along ∇f(X)(XᵀX)⁻¹ (Tong, Ma and Chi 2021), for at most `max_iter` trial steps.

    We choose the step by backtracking, since no constant suits both a small random start
    and the end. In rank 1 the direction is that of plain descent.
    """
    x, step = one_start(problem, x0), safe_step(problem)
    tol, ridge = check.real("tol", tol, zero=True), RIDGE * np.eye(problem.rank)
    value, gradient = problem.value(x), problem.gradient(x)
    for _ in range(check.integer("max_iter", max_iter)):
        move = step * np.linalg.solve(x.T @ x + ridge, gradient.T).T
        wanted = value - np.vdot(gradient, move) / 4  # Armijo's condition
        if np.linalg.norm(gradient) < tol or not wanted < value:
            break
        if (trial := problem.value(x - move)) <= wanted:
            x, value, step = x - move, trial, 1.25 * step
            gradient = problem.gradient(x)
        else:
            step /= 2
    return x


def over_parametrised(
    problem: Problem,
    x0: Any,
    *,
    extra: int = 2,
    max_iter: int = 5_000,
    rng: Seed = 0,
    **options: Any,
) -> Array:
    """Descend with `extra` more columns, keep the best rank-r part, and descend again.

    Ma and Fattahi (2024) study descent with spare columns; the second stage is folklore.
    Each stage takes up to `max_iter` steps. Other options go to `descend`. `x0` may be a stack.
    """
    x, n, r = starting_points(problem, x0), problem.n, problem.rank
    width = min(n, r + check.integer("extra", extra))
    scales = np.sqrt(np.mean(x**2, axis=(1, 2), keepdims=True))
    spare = scales * _generator(rng, x).standard_normal((len(x), n, width - r))
    starts = np.concatenate([x, spare], axis=2)
    wide = safe_descent(problem.with_rank(width), starts, max_iter=max_iter, **options)
    ends, finite = np.full_like(x, np.nan), np.isfinite(wide).all(axis=(1, 2))
    if finite.any():
        left, lengths, _ = np.linalg.svd(wide[finite], full_matrices=False)
        leading = left[..., :r] * lengths[:, None, :r]
        ends[finite] = safe_descent(problem, leading, max_iter=max_iter, **options)
    return ends.reshape(np.shape(x0))
