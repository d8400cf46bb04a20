"""Timing, and running each benchmark in a process of its own on a fixed number of cores."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

BENCHMARKS: dict[str, tuple[Callable[[], None], int]] = {}


def benchmark(cores: int) -> Callable[[Callable[[], None]], Callable[[], None]]:
    def register(function: Callable[[], None]) -> Callable[[], None]:
        BENCHMARKS[function.__name__] = (function, cores)
        return function

    return register


def timed(function: Callable[[], Any], repeat: int = 1) -> tuple[float, Any]:
    """Return the shortest of `repeat` timings in seconds, and the result."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def in_turn(
    functions: list[Callable[[], Any]], repeat: int, seconds: float = 0
) -> list[tuple[float, Any]]:
    """`timed` for several functions, taking turns so that a slow spell falls on all alike.

    It goes on for `repeat` rounds and `seconds` seconds, whichever is longer.
    """
    end, best = time.perf_counter() + seconds, [timed(function) for function in functions]
    while (repeat := repeat - 1) > 0 or time.perf_counter() < end:
        best = [
            (min(least, timed(function)[0]), result)
            for function, (least, result) in zip(functions, best, strict=True)
        ]
    return best


def megabytes() -> float:
    """The peak resident memory of this process."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def report(what: str, value: float, unit: str, *, below: float = 0, above: float = 0) -> None:
    target = ""
    if below or above:
        met = value < below if below else value >= above
        target = (
            f"   target {'<' if below else '≥'} {below or above:g}: {'met' if met else 'MISSED'}"
        )
    print(f"  {what:<62}{value:>10.4g} {unit}{target}", flush=True)


def fresh(what: str, job: Any, *arguments: Any, seconds: float = 0, memory: float = 0) -> None:
    """Report the seconds and megabytes that a job returns from a process of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        taken, peak = pool.submit(job, *arguments).result()
    report(what, taken, "s", below=seconds)
    report("    peak memory of the process", peak, "MB", below=memory)


def isolated(name: str) -> int:
    """Pin a child before it starts, so that every library sizes its threads to those cores."""
    cores = sorted(os.sched_getaffinity(0))[: BENCHMARKS[name][1]]
    print(f"{name}, on {len(cores)} core{'s' * (len(cores) > 1)}", flush=True)
    command = [sys.executable, "-m", "benchmarks", "--child", name]
    return subprocess.call(command, preexec_fn=lambda: os.sched_setaffinity(0, cores))
