"""Time and memory at the usual size and at ten times that. Each runs in a fresh process."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
import scipy.sparse as sp

import bmmc

from .harness import benchmark, megabytes, report, timed


def _fresh(what: str, job: Any, *arguments: Any, seconds: float = 0, memory: float = 0) -> None:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        taken, peak = pool.submit(job, *arguments).result()
    report(what, taken, "s", below=seconds)
    report("    peak memory of the process", peak, "MB", below=memory)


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


@benchmark(cores=2)
def completion() -> None:
    _fresh("complete, band, n = 100,000, r = 1", _complete, 100_000, 1)
    _fresh("complete, band, n = 1,000,000, r = 1", _complete, 1_000_000, 1, seconds=10, memory=1000)
    _fresh("complete, band, n = 30,000, r = 3", _complete, 30_000, 3)
    _fresh("complete, band, n = 300,000, r = 3", _complete, 300_000, 3, seconds=20)


@benchmark(cores=2)
def enumeration() -> None:
    _fresh("Example 1, n = 20: 512 classes", _enumerate, 20, seconds=3)
    _fresh("Example 1, n = 28: 8,192 classes", _enumerate, 28)
    _fresh("Example 1, n = 34: 65,536 classes", _enumerate, 34, seconds=60, memory=1000)


@benchmark(cores=2)
def theorem4() -> None:
    for n, starts in [(16, 100_000), (24, 1_000_000), (32, 1_000_000), (32, 10_000_000)]:
        _fresh(f"Example 2, n = {n}, γ = 0.005: {starts:,} starts", _sample, n, starts)
