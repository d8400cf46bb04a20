"""∇f in JAX, in every form that might be the fastest, and whole methods compiled around it.

A factor is a list of its r columns, each n×k, with the k starts on the last axis.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.example_libraries import optimizers
from jax.experimental.ode import odeint

import bmmc

from .harness import in_turn, timed

jax.config.update("jax_enable_x64", True)

Gradient = Callable[[list[Any]], list[Any]]
Run = Callable[[np.ndarray], Any]  # from starts to ends, both k×n×r
BATCHES = (16, 64, 256, 1024)


@dataclass
class Terms:
    """One objective, in symmetric n×n tables that are zero where nothing is observed."""

    data: np.ndarray
    weights: np.ndarray
    width: float | None = None  # of the pseudo-Huber loss
    coupling: tuple[np.ndarray, np.ndarray] | None = None
    alpha: float | None = None  # of the penalty

    @classmethod
    def plain(cls, problem: bmmc.Problem) -> "Terms":
        return cls(np.nan_to_num(problem.observed), problem.mask.astype(float))

    def slope(self, residual: Any) -> Any:
        if self.width is None:
            return residual
        return residual * jax.lax.rsqrt(1 + residual**2 / self.width**2)


def _products(terms: Terms) -> Gradient:
    """All the work is in products with constant matrices. It needs a quadratic loss."""
    weights, pull = 4 * terms.weights, 4 * terms.weights * terms.data

    def gradient(x: list[Any]) -> list[Any]:
        gram = {}
        for a, b in combinations_with_replacement(range(len(x)), 2):
            gram[a, b] = gram[b, a] = weights @ (x[a] * x[b])
        return [sum(gram[a, b] * x[b] for b in range(len(x))) - pull @ x[a] for a in range(len(x))]

    return gradient


def _stacked(terms: Terms) -> Gradient:
    """The same, with all the columns in one product."""
    weights, pull = 4 * terms.weights, 4 * terms.weights * terms.data

    def gradient(columns: list[Any]) -> list[Any]:
        x = jnp.stack(columns, axis=1)
        gram, pulled = (
            jnp.tensordot(weights, x[:, :, None] * x[:, None], 1),
            jnp.tensordot(pull, x, 1),
        )
        whole = sum(gram[:, b] * x[:, b, None] for b in range(len(columns))) - pulled
        return list(jnp.unstack(whole, axis=1))

    return gradient


def _edges(terms: Terms) -> Gradient:
    """Each entry of one triangle once, added to its two rows by a matrix product."""
    rows, cols = np.nonzero(np.triu(terms.weights))
    weights = np.where(rows == cols, 2, 4) * terms.weights[rows, cols]
    to_row, to_col = (weights * np.eye(len(terms.data))[:, index] for index in (rows, cols))

    def gradient(x: list[Any]) -> list[Any]:
        slope = terms.slope(sum(c[rows] * c[cols] for c in x) - terms.data[rows, cols, None])
        return [to_row @ (slope * c[cols]) + to_col @ (slope * c[rows]) for c in x]

    return gradient


def _neighbours(terms: Terms) -> Gradient:
    """Each row gathers its neighbours, padded to the largest degree."""
    degree = (terms.weights > 0).sum(axis=1).max()
    others = np.argsort(terms.weights == 0, axis=1, kind="stable")[:, :degree]
    data, weights = (
        np.take_along_axis(t, others, 1)[..., None] for t in (terms.data, terms.weights)
    )

    def gradient(x: list[Any]) -> list[Any]:
        slope = 4 * weights * terms.slope(sum(c[:, None] * c[others] for c in x) - data)
        return [(slope * c[others]).sum(axis=1) for c in x]

    return gradient


def mapped(terms: Terms) -> Gradient:
    """The dense formula for one start, mapped over the starts."""

    def one(x: Any) -> Any:
        return 4 * (terms.weights * terms.slope(x @ x.T - terms.data)) @ x

    return lambda x: list(jnp.unstack(jax.vmap(one, 2, 2)(jnp.stack(x, axis=1)), axis=1))


def _with_extras(separable: Gradient, terms: Terms) -> Gradient:
    def gradient(x: list[Any]) -> list[Any]:
        slopes = separable(x)
        if terms.coupling:
            a, b = terms.coupling
            ax, bx = [a @ c for c in x], [b @ c for c in x]
            along_a = sum((c * p).sum(0) for c, p in zip(x, ax, strict=True)) - np.vdot(
                a, terms.data
            )
            along_b = sum((c * p).sum(0) for c, p in zip(x, bx, strict=True)) - np.vdot(
                b, terms.data
            )
            slopes = [
                s + 2 * (along_b * p + along_a * q) for s, p, q in zip(slopes, ax, bx, strict=True)
            ]
        if terms.alpha:
            length = jnp.maximum(jnp.sqrt(sum(c * c for c in x)), terms.alpha)
            push = 4 * (length - terms.alpha) ** 3 / length
            slopes = [s + push * c for s, c in zip(slopes, x, strict=True)]
        return slopes

    return gradient


def gradients(terms: Terms) -> list[Gradient]:
    """The forms that suit these terms. Mapping the dense formula is slow, and so a last resort."""
    sparse = [_edges, _neighbours] if np.mean(terms.weights > 0) < 0.5 else []
    forms = [_products, _stacked, *sparse] if terms.width is None else sparse or [mapped]
    return [_with_extras(form(terms), terms) for form in forms]


def descent(gradient: Gradient, step: float, count: int) -> Run:
    def advance(_: int, x: list[Any]) -> list[Any]:
        return [c - step * slope for c, slope in zip(x, gradient(x), strict=True)]

    return jax.jit(lambda x: jnp.stack(jax.lax.fori_loop(0, count, advance, list(x.T))).T)


def momentum(gradient: Gradient, step: float, count: int, *, look_ahead: bool = False) -> Run:
    def advance(_: int, state: Any) -> Any:
        x, velocity = state
        at = jax.tree.map(lambda c, v: c + 0.8 * v, x, velocity) if look_ahead else x
        velocity = jax.tree.map(lambda v, g: 0.8 * v - step * g, velocity, gradient(at))
        return jax.tree.map(jnp.add, x, velocity), velocity

    def run(x: Any) -> Any:
        return jnp.stack(jax.lax.fori_loop(0, count, advance, (list(x.T), list(0 * x.T)))[0]).T

    return jax.jit(run)


def adam(gradient: Gradient, step: float, count: int) -> Run:
    initialise, update, position = optimizers.adam(step)

    def advance(k: int, state: Any) -> Any:
        return update(k, gradient(position(state)), state)

    def run(x: Any) -> Any:
        return jnp.stack(position(jax.lax.fori_loop(0, count, advance, initialise(list(x.T))))).T

    return jax.jit(run)


def flow(gradient: Gradient, time: float) -> Run:
    def field(x: Any, _: Any) -> Any:
        return -jnp.stack(gradient(list(x)))

    return jax.jit(lambda x: odeint(field, x.T, np.array([0, time]), rtol=1e-7, atol=1e-10)[1].T)


def sgd(terms: Terms, step: float, count: int) -> Run:
    """Each of a pair's two entries is seen with probability 1/4, by two bits of one random byte."""
    rows, cols = np.nonzero(np.triu(terms.weights))
    to_row, to_col = (8 * np.eye(len(terms.data))[:, index] for index in (rows, cols))
    key, diagonal = jax.random.key(0), (rows == cols)[:, None]

    def advance(k: int, x: list[Any]) -> list[Any]:
        residual = sum(c[rows] * c[cols] for c in x) - terms.data[rows, cols, None]
        bits = jax.random.bits(jax.random.fold_in(key, k), residual.shape, jnp.uint8)
        slope = residual * (1.0 * (bits % 4 == 0) + ((bits < 64) & ~diagonal))
        return [c - step * (to_row @ (slope * c[cols]) + to_col @ (slope * c[rows])) for c in x]

    return jax.jit(lambda x: jnp.stack(jax.lax.fori_loop(0, count, advance, list(x.T))).T)


def race(
    ours: Callable[[], np.ndarray], runs: Iterable[Run], starts: np.ndarray, atol: float = 1e-8
) -> tuple[float, float]:
    """Seconds for each start: ours, and JAX's in its best form and batch size.

    Every form must end where we do. The best one then takes turns with ours.
    """
    ends, trials = ours(), []
    for run in runs:
        for size in BATCHES:
            if size <= len(starts):
                theirs = partial(finished, run, starts[:size])
                seconds, found = timed(theirs, 4)
                np.testing.assert_allclose(found, ends[:size], atol=atol)
                trials.append((seconds / size, size, theirs))
    best, size, theirs = min(trials, key=lambda trial: trial[0])
    (own, _), (seconds, _) = in_turn([ours, theirs], 5, seconds=5)
    return own / len(starts), min(best, seconds / size)


def finished(run: Run, starts: np.ndarray) -> np.ndarray:
    return np.asarray(run(starts))
