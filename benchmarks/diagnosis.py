"""`diagnose` at a high rank, on large tables, and at rank 1. Each runs in a fresh process."""

from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp

import bmmc

from .harness import benchmark, fresh, megabytes, report, timed


def _table(n: int, rank: int, kind: str, hidden: float) -> Any:
    """A table of this rank: "exact", "rounded", or "indefinite" with one negative eigenvalue."""
    rng = np.random.default_rng(0)
    z = rng.standard_normal((n, rank)) / np.sqrt(rank)
    signs = np.r_[-1 if kind == "indefinite" else 1, np.ones(rank - 1)]
    table = z * signs @ z.T
    table[np.tri(n, k=-1, dtype=bool) | (rng.random((n, n)) < hidden)] = np.nan  # one triangle
    return table.round(3) if kind == "rounded" else table


def _diagnose(observed: Any, rank: int, tol: float, verdict: str) -> tuple[float, float]:
    seconds, found = timed(partial(bmmc.diagnose, observed, rank=rank, tol=tol))
    assert found.verdict == verdict
    assert verdict == "inconsistent" or found.misfit <= tol
    return seconds, megabytes()


def _dense(n: int, rank: int, kind: str, hidden: float, verdict: str) -> tuple[float, float]:
    tol = 1e-3 if kind == "rounded" else 1e-6
    return _diagnose(_table(n, rank, kind, hidden), rank, tol, verdict)


def _sparse(n: int, noise: float, verdict: str) -> tuple[float, float]:
    rng = np.random.default_rng(0)
    rows, cols = sp.triu(sp.random_array((n, n), density=40 / n, rng=rng), k=1).coords
    z = rng.standard_normal(n)
    values = z[rows] * z[cols] + noise * rng.standard_normal(len(rows))
    return _diagnose(sp.coo_array((values, (rows, cols)), (n, n)), 1, 1e-6, verdict)


def _refused(table: Any, rank: int) -> bool:
    try:
        bmmc.diagnose(table, rank=rank)
    except bmmc.LimitError:
        return True
    return False


def _each_kind(n: int, rank: int, hidden: float, consistent: str, seconds: float = 0) -> None:
    for kind in ("indefinite", "exact", "rounded"):
        verdict = "inconsistent" if kind == "indefinite" else consistent
        what = f"n = {n}, rank {rank}, {hidden:.0%} unobserved, {kind}: {verdict}"
        fresh(what, _dense, n, rank, kind, hidden, verdict, seconds=seconds)


@benchmark(cores=2)
def diagnosis() -> None:
    _each_kind(94, 42, 0, "unique", seconds=1)
    # A fit is found, but no 42×42 submatrix is fully observed, so nothing shows it to be unique.
    _each_kind(94, 42, 0.1, "unknown", seconds=10)
    for n in (297, 940):  # ten times the entries, at the highest rank that n = 940 allows
        _each_kind(n, 4, 0.1, "unique")
    for n, target in ((1_000, 10), (10_000, 0)):
        for noise, verdict in ((0, "unique"), (0.01, "inconsistent")):
            what = f"n = {n:,}, rank 1, about {20 * n:,} entries: {verdict}"
            fresh(what, _sparse, n, noise, verdict, seconds=target)
    seconds, refused = timed(partial(_refused, _table(940, 42, "exact", 0.1), 42), 2)
    assert refused
    report("n = 940, rank 42: refused", seconds, "s", below=1)
