"""Time and memory at the usual size and at ten times that. Each runs in a fresh process."""

from functools import partial

import numpy as np
import scipy.sparse as sp

import bmmc

from .harness import benchmark, fresh, megabytes, report, timed


def _complete(n: int, rank: int) -> tuple[float, float]:
    instance = bmmc.example1(n=n, rank=rank)
    observed = sp.csr_array((instance.problem.values, instance.problem.entries))
    seconds, x = timed(lambda: bmmc.complete(bmmc.Problem(observed, rank=rank)))
    peak, error = megabytes(), instance.error(x)
    assert error < 1e-8
    report(f"relative error at n = {n:,}", error, "", below=1e-8)
    return seconds, peak


def _enumerate(n: int) -> tuple[float, float]:
    seconds, found = timed(lambda: bmmc.local_minima(bmmc.example1(n=n)))
    assert len(found.minima) == found.n_patterns
    return seconds, megabytes()


def _sample(n: int, starts: int) -> tuple[float, float]:
    instance = bmmc.example2(n=n, gamma=0.005)
    bmmc.success_rate(instance, starts=1)
    seconds, result = timed(lambda: bmmc.success_rate(instance, starts=starts, progress=False))
    low, high = np.array(result.interval) * 2 ** (n // 2 - 1)
    print(f"  {result.n_recovered} recovered: {low:.2f} to {high:.2f} times 2^−{n // 2 - 1}")
    return seconds, megabytes()


def _step(name: str, n: int, count: int) -> tuple[float, float]:
    """1,000 short steps on Example 1, which leave every start still moving."""
    problem = bmmc.example1(n=n).problem
    if name == "robust descent":
        huber, penalty = bmmc.losses.PseudoHuber(), bmmc.losses.RowNormPenalty(1.5)
        problem = problem.with_loss(huber, penalty=penalty)
    method = bmmc.optimisers.momentum if name == "momentum" else bmmc.descend
    starts = 0.1 * np.random.default_rng(0).standard_normal((count, n, 1))
    return timed(partial(method, problem, starts, step=0.0005, max_iter=1000), 3)[0], megabytes()


@benchmark(cores=2)
def growth() -> None:
    for name in ("descent", "robust descent", "momentum"):
        for n, count in [(200, 1_024), (200, 10_240), (2_000, 1_024), (20_000, 1_024)]:
            fresh(f"{name}, n = {n:,}, {count:,} starts", _step, name, n, count)


@benchmark(cores=2)
def completion() -> None:
    fresh("complete, band, n = 100,000, r = 1", _complete, 100_000, 1)
    fresh("complete, band, n = 1,000,000, r = 1", _complete, 1_000_000, 1, seconds=10, memory=1000)
    fresh("complete, band, n = 30,000, r = 3", _complete, 30_000, 3)
    fresh("complete, band, n = 300,000, r = 3", _complete, 300_000, 3, seconds=20)


@benchmark(cores=2)
def enumeration() -> None:
    fresh("Example 1, n = 20: 512 classes", _enumerate, 20, seconds=3)
    fresh("Example 1, n = 28: 8,192 classes", _enumerate, 28)
    fresh("Example 1, n = 34: 65,536 classes", _enumerate, 34, seconds=60, memory=1000)


@benchmark(cores=2)
def theorem4() -> None:
    for n, starts in [(16, 100_000), (24, 1_000_000), (32, 1_000_000), (32, 10_000_000)]:
        fresh(f"Example 2, n = {n}, γ = 0.005: {starts:,} starts", _sample, n, starts)
