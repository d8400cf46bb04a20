"""The book's experiments."""

import subprocess
import sys
from functools import partial

import numpy as np

import bmmc

from .harness import benchmark, megabytes, report, timed


@benchmark(cores=2)
def figure2() -> None:
    curves = [(20, 1, size) for size in range(2, 7)] + [(10, r, s) for r in (2, 3) for s in (2, 3)]
    instances = [bmmc.random_instance(m=m, rank=r, set_size=size) for m, r, size in curves]
    gammas = np.linspace(0, 0.5, 102)[1:-1]
    seconds, _ = timed(lambda: [bmmc.sweep(one, gammas, progress=False) for one in instances])
    report("9 curves × 100 γ × 300 starts", seconds, "s", below=30)
    report("peak memory", megabytes(), "MB", below=500)


@benchmark(cores=2)
def your_matrix() -> None:
    for build in (bmmc.example1, bmmc.example2):
        seconds, metric = timed(partial(bmmc.complexity, build(n=100)))
        assert metric.lower == metric.upper
        report(f"the metric of {build.__name__}, n = 100", seconds, "s", below=10)


@benchmark(cores=1)
def importing() -> None:
    for script, target in [("import bmmc", 1), ("import bmmc; bmmc.example1(n=8)", 0)]:
        seconds, _ = timed(partial(subprocess.run, [sys.executable, "-c", script], check=True), 5)
        report(f"start Python; {script}", seconds, "s", below=target)
