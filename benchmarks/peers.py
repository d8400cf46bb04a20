"""`descend` beside NumPy, JAX and pymanopt, in float64 and on the same single core.

Each JAX form is compiled whole, and keeps the best of several batch sizes. It runs a fixed
number of steps with no test of convergence, which `descend` pays for at every step.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

import bmmc

from .harness import benchmark, report, timed
from .peak import multiply_adds_a_nanosecond

Array = np.ndarray
STEPS = 1000


def _starts(instance: bmmc.Instance, count: int) -> Array:
    return 0.1 * np.random.default_rng(0).standard_normal((count, *instance.factor.shape))


def _numpy_loop(mask: Array, data: Array, step: float, starts: Array) -> Array:
    ends, rate = starts.copy(), 4 * step
    for x in ends:
        for _ in range(STEPS):
            x -= rate * np.dot(mask * np.dot(x, x.T) - data, x)
    return ends


def _jax_vmap(mask: Array, data: Array, step: float) -> Callable[[Array], Array]:
    import jax

    def one(x: Any) -> Any:
        return jax.lax.fori_loop(
            0, STEPS, lambda _, y: y - 4 * step * (mask * (y @ y.T) - data) @ y, x
        )

    return jax.jit(jax.vmap(one))


def _jax_product(mask: Array, data: Array, step: float) -> Callable[[Array], Array]:
    """Starts on the last axis, so that all the work is in products with the mask and the data."""
    import jax

    weights, pull = 4 * step * mask, np.eye(len(mask)) + 4 * step * data

    def advance(_: int, x: list[Any]) -> list[Any]:
        gram = {}
        for a, b in combinations_with_replacement(range(len(x)), 2):
            gram[a, b] = gram[b, a] = weights @ (x[a] * x[b])
        return [pull @ x[a] - sum(gram[a, b] * x[b] for b in range(len(x))) for a in range(len(x))]

    def run(starts: Any) -> Any:
        return jax.numpy.stack(jax.lax.fori_loop(0, STEPS, advance, list(starts.T))).T

    return jax.jit(run)


def _jax_stacked(mask: Array, data: Array, step: float) -> Callable[[Array], Array]:
    """The same, with all the columns in one product."""
    import jax

    weights, pull = 4 * step * mask, np.eye(len(mask)) + 4 * step * data

    def advance(_: int, x: Any) -> Any:
        gram = jax.numpy.tensordot(weights, x[:, :, None] * x[:, None], 1)
        return jax.numpy.tensordot(pull, x, 1) - sum(
            gram[:, b] * x[:, b, None] for b in range(x.shape[1])
        )

    return jax.jit(
        lambda x: jax.lax.fori_loop(0, STEPS, advance, x.transpose(1, 2, 0)).transpose(2, 0, 1)
    )


def _pymanopt(mask: Array, data: Array, rank: int, name: str) -> Callable[[Array], Array]:
    import pymanopt

    space = pymanopt.manifolds.Euclidean(len(mask), rank)
    function = pymanopt.function.numpy(space)
    problem = pymanopt.Problem(
        space,
        function(lambda x: np.sum((mask * (x @ x.T) - data) ** 2)),
        euclidean_gradient=function(lambda x: 4 * (mask * (x @ x.T) - data) @ x),
        euclidean_hessian=function(
            lambda x, d: 4 * ((mask * (x @ x.T) - data) @ d + (mask * (x @ d.T + d @ x.T)) @ x)
        ),
    )
    optimiser = getattr(pymanopt.optimizers, name)(min_gradient_norm=1e-7, verbosity=0)
    return lambda starts: np.array(
        [optimiser.run(problem, initial_point=x.copy()).point for x in starts]
    )


def _compare(instance: bmmc.Instance, step: float, count: int, target: float) -> None:
    import jax

    jax.config.update("jax_enable_x64", True)
    problem, starts = instance.problem, _starts(instance, count)
    mask, data = instance.mask.astype(float), np.nan_to_num(problem.observed)
    print(f" n = {instance.n}, r = {instance.rank}, {len(problem.values)} observed", flush=True)
    seconds, run = timed(
        partial(bmmc.descend, problem, starts, step=step, max_iter=STEPS, tol=0), 9
    )
    ours, unit = 1e9 * seconds / count / STEPS, "ns a start and step"
    report("descend", ours, unit)

    def cost(peer: Callable[[Array], Array], size: int) -> float:
        seconds, ends = timed(lambda: np.asarray(peer(starts[:size])), 4)
        np.testing.assert_allclose(ends, run.points[:size], atol=1e-8)
        return 1e9 * seconds / size / STEPS

    sizes = [size for size in (16, 32, 64, 128, 256, 512, 1024) if size <= count]
    costs = {
        "NumPy, a start at a time": cost(partial(_numpy_loop, mask, data, step), 4),
        "JAX, vmap": min(cost(_jax_vmap(mask, data, step), size) for size in (1, 4, *sizes[:3:2])),
        "JAX, matrix products": min(
            cost(form(mask, data, step), size)
            for form in (_jax_product, _jax_stacked)
            for size in sizes
        ),
    }
    for name, nanoseconds in costs.items():
        report(name, nanoseconds, unit)
    report(
        "descend against NumPy",
        costs["NumPy, a start at a time"] / ours,
        "×",
        above=100 * (problem.n * problem.rank == 20),
    )
    report("descend against the fastest peer", min(costs.values()) / ours, "×", above=target)

    peak = multiply_adds_a_nanosecond()
    multiply_adds = 2 * instance.rank * (len(problem.values) + instance.n)
    report(
        f"share of the core's {peak:.1f} multiply-adds a ns", 100 * multiply_adds / ours / peak, "%"
    )

    seconds, run = timed(partial(bmmc.descend, problem, starts, step=step), 5)
    assert run.converged.all()
    report("descend, to convergence", 1e6 * seconds / count, "µs a start")
    times = []
    for name in ("ConjugateGradient", "TrustRegions"):
        taken, ends = timed(partial(_pymanopt(mask, data, instance.rank, name), starts[:12]), 2)
        # Its steps differ, so it may end in another well; it must be a well that descend keeps.
        np.testing.assert_allclose(bmmc.descend(problem, ends, step=step).points, ends, atol=1e-4)
        times.append(taken / 12)
    report("pymanopt's better optimiser, to convergence", 1e6 * min(times), "µs a start")


@benchmark(cores=1)
def peers() -> None:
    for m, rank, size in [(20, 1, 4), (10, 2, 3), (10, 3, 3)]:
        _compare(bmmc.random_instance(m=m, rank=rank, set_size=size), 0.02, 2048, target=2.5)


@benchmark(cores=1)
def dense() -> None:
    _compare(bmmc.random_instance(m=200, set_size=10, p=0.9), 0.01, 256, target=1)


@benchmark(cores=2)
def threads() -> None:
    instance = bmmc.random_instance(m=10, rank=2)
    run = partial(bmmc.descend, instance.problem, _starts(instance, 200_000))
    one, two = (timed(partial(run, threads=k), 5)[0] for k in (1, 2))
    report("gain from a second thread, n = 20, r = 2", one / two, "×")
    alone = multiply_adds_a_nanosecond()
    with ThreadPoolExecutor(2) as pool:
        together = sum(pool.map(lambda _: multiply_adds_a_nanosecond(), range(2)))
    report("the same for multiply-adds alone", together / alone, "×")
