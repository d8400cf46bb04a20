"""Each bound in chances.py against its formula in floats, and each hypothesis on both sides."""

from math import erf, exp, inf, isclose, log2, sqrt

import numpy as np
from flint import arb
from refusals import refusal
from scipy.stats import norm

from bmmc._proofs.deciding import chances, traps

STAR = [(i, j) for i in (0, 2, 3) for j in (i, 1)]  # the centre, 1, has no loop
TRUTH = [[1.0], [0.001], [2.0], [1.5]]
WALLS = {0: (0.1, 0.75), 2: (0.05, 1.0), 3: (0.02, 0.5)}
SCALE = 0.25


def rows_of(edges, truth):
    return traps.Data(sorted({*edges, *((j, i) for i, j in edges)}), truth)


def star_chances():
    a, b = np.array(list(WALLS.values())).T
    p, beta = norm.sf(a / SCALE), 2 * norm.sf(b / SCALE)
    lower = 2 * np.prod(p * (1 - beta))
    upper = 2 * np.prod(beta + (1 - beta) * (1 - p) ** 3) ** (1 / 3)
    return lower, upper, beta.sum() + np.prod(1 - 2 * p)


def test_the_band_of_the_flow():
    lower, upper, _ = star_chances()
    found = chances.band(rows_of(STAR, TRUTH), WALLS, SCALE, None)
    assert all(map(isclose, found, (lower, upper, log2(upper), sqrt(2 * 6.25) / 7.250001)))


def test_the_band_of_descent():
    """The step is given, not checked, so that its radius can be small enough to matter."""
    lower, upper, unheld = star_chances()
    step, long_row = traps.Step(*map(arb, (1e-3, 1, 0.1, 1))), 4 * 2 * norm.sf(1 / SCALE)
    found = chances.band(rows_of(STAR, TRUTH), WALLS, SCALE, step)
    assert all(map(isclose, found, (lower - long_row, upper + long_row + unheld)))


def test_the_band_in_rank_two():
    """Three blocks I, each observed against a last row."""
    truth = [[1.0, 0.0], [0.0, 1.0]] * 3 + [[1e-3, 0.0]]
    edges = [(i, j) for i in range(6) for j in (i, i ^ 1, 6)]
    rows, p, beta = rows_of(edges, truth), (1 - 2 * erf(0.01 / SCALE)) / 2, exp(-4.5)
    lower, upper, *_ = chances.band(rows, dict.fromkeys(range(3), (0.01, 0.75)), SCALE, None)
    assert lower == 0 and isclose(upper, 2 * (beta + (1 - beta) * (1 - p) ** 3))
    assert chances.band(rows, dict.fromkeys(range(3), (0.5, 0.75)), SCALE, None)[1:3] == (1, 0)


def test_what_a_band_refuses():
    rows = rows_of(STAR, TRUTH)
    assert "positive" in refusal(chances.band, rows, WALLS, -SCALE, None)
    assert "shrink" in refusal(chances.band, rows, {0: (0.1, 1.0)}, SCALE, None)
    assert "joins" in refusal(chances.band, rows_of([*STAR, (0, 2)], TRUTH), WALLS, SCALE, None)


def all_right(edges, truth, a=0.25, theta=None):
    held = {0: chances.Trap(None, arb(a), arb(0.5), arb(0.25))}
    step = theta and traps.Step(*map(arb, (1, 1, theta, 1)))
    return float(chances.all_right(rows_of(edges, truth), held, step))


def test_the_hypotheses_of_the_lower_bound():
    edge, truth = [(0, 0), (0, 1)], [[-2.0], [1.0]]
    assert all_right(edge, truth) == all_right(edge, truth, theta=0.499) == 0.75
    assert all_right(edge, truth, theta=0.5) == 0
    assert all_right(edge, [[-2.0], [0.0]]) == 0
    assert all_right(edge, [[-2.0, 1.0], [1.0, 1.0]]) == 0
    assert all_right([*edge, (1, 2)], [*truth, [1e-3]]) == 0  # S is not maximal
    assert all_right([*edge, (1, 1)], truth, a=0.25) == 0
    assert all_right([*edge, (1, 1)], truth, a=0.2501) == 0.75
    apart = rows_of([(0, 0), (1, 1)], truth)
    both = dict.fromkeys(range(2), chances.Trap(None, *map(arb, (0.25, 0.5, 0.25))))
    assert chances.all_right(apart, both, None) == 0


def test_the_floor_uses_the_least_eigenvalues():
    sites = [traps.Site(frozenset(), *map(arb, (mean, 1, 0, 0))) for mean in (4, 3, 6)]
    rows = rows_of([(0, 0)], [[2.0]])
    assert isclose(float(chances.error_floor(rows, sites)), sqrt(2 * 2 * 8) / 4)


def test_floats_are_rounded_outward():
    assert chances.up(arb(2) ** -5000) > 0 > chances.down(-(arb(2) ** -5000))
    assert chances.down(arb(1, 0.5)) < 0.5 and chances.up(arb(1, 0.5)) > 1.5
    assert chances.up(arb("nan")) == inf
    assert chances.beyond(1, arb("nan")) == 1
