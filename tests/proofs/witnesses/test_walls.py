"""A case on each side of every inequality in traps.py, with the thresholds worked by hand."""

from math import isclose, sqrt

from flint import arb
from refusals import refusal

from bmmc._proofs.deciding import traps

NEAR = 1e-9  # how far from a threshold the two cases lie


def rows_of(edges, truth):
    return traps.Data(sorted({*edges, *((j, i) for i, j in edges)}), truth)


def site_of(mean, spread, pull, rest):
    return traps.Site(frozenset(), *map(arb, (mean, spread, pull, rest)))


def test_the_mask_must_be_symmetric():
    assert "symmetric" in refusal(traps.Data, [(0, 0), (0, 1)], [[1.0], [1.0]])


def test_a_site_needs_a_looped_block_that_is_observed_in_full():
    truth, block = [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]], [(0, 0), (0, 1), (1, 1)]
    assert not refusal(traps.site, rows_of(block, truth), 0)
    assert "no block" in refusal(traps.site, rows_of(block, truth), -1)
    assert "no block" in refusal(traps.site, rows_of(block, truth), 1)
    assert "self-loop" in refusal(traps.site, rows_of([(0, 0), (1, 1)], truth), 0)
    assert "in part" in refusal(traps.site, rows_of([*block, (1, 2)], truth), 0)


def test_the_numbers_of_a_site():
    """M*₀₀ = [[4, 2], [2, 2]] has eigenvalues 3 ± √5, and B = (2, 3)."""
    truth = [[2.0, 0.0], [1.0, 1.0], [1.0, 2.0], [0.0, 3.0]]
    at = traps.site(rows_of([(0, 0), (0, 1), (1, 1), (0, 2), (1, 2), (2, 2), (2, 3)], truth), 0)
    assert at.around == {2}
    found = map(float, (at.mean, at.spread, at.pull, at.rest))
    assert all(map(isclose, found, (3, sqrt(5), sqrt(13), 25 + 36)))


def test_the_inner_wall():
    """At a = 1/2 and b = 1, with pull 1/8 and spread 1/4. The step has h·reach² = 1/4."""
    step = traps.Step(*map(arb, (1 / 16, 2, 0.5, 2)))
    for dynamics, mean in (None, 1.25 + 0.25 + 0.25), (step, 0.25 + 4 / 3 + 0.25 + 1):
        wide, narrow = (site_of(mean + off, 0.25, 0.125, 0) for off in (NEAR, -NEAR))
        assert not refusal(traps.trap, wide, arb(0.5), arb(1), dynamics)
        assert "shrink" in refusal(traps.trap, narrow, arb(0.5), arb(1), dynamics)


def test_the_outer_wall():
    """At ab = 3/2, with pull 1/2."""
    step = traps.Step(*map(arb, (1 / 16, 2, 0.5, 2)))
    for dynamics, rest in (None, 4 * (2.25 - 0.75)), (step, 1.5 * (2.25 + 0.25)):
        light, heavy = (site_of(100, 0, 0.5, rest + off) for off in (-NEAR, NEAR))
        assert not refusal(traps.trap, light, arb(0.5), arb(3), dynamics)
        assert "grow" in refusal(traps.trap, heavy, arb(0.5), arb(3), dynamics)


def test_walls_must_be_positive():
    assert "positive" in refusal(traps.trap, site_of(1, 0, 0, 0), arb(-2), arb(0.5), None)
    assert "positive" in refusal(traps.trap, site_of(1, 0, 0, 0), arb(0.5), arb(-0.5), None)


def test_the_longest_step():
    crowded = rows_of([(0, j) for j in range(1, 9)], [[0.5]] * 9)
    deep = rows_of([(0, 1)], [[0.5, 0.0]] * 2)
    for rows in crowded, deep:  # D = 8, and 4r = 8
        assert not refusal(traps.short_step, rows, 1 / 128, 2.0)
        assert "too long" in refusal(traps.short_step, rows, 1 / 128 + NEAR, 2.0)
    assert "positive" in refusal(traps.short_step, deep, -1 / 128, 2.0)
    assert "positive" in refusal(traps.short_step, deep, 1 / 128, -2.0)
    step = traps.short_step(deep, 1 / 128, 2.0)
    found = map(float, (step.h, step.rho, step.theta, step.reach))
    assert all(map(isclose, found, (1 / 32, 2, 1 / 8, sqrt(8))))


def test_the_radius_covers_the_truth():
    rows = rows_of([(0, 1)], [[0.5], [2.0]])
    assert not refusal(traps.short_step, rows, 1e-3, 2.0)
    assert "long a row" in refusal(traps.short_step, rows, 1e-3, 2 - NEAR)


def test_a_looped_row_is_held():
    """With θ = 1/4, ρ² = 4 and M*₀₀ = 15/4, the others' squares may reach (7/4)(1/4)(127/16)."""
    own, limit = sqrt(3.75), 1.75 * 0.25 * 127 / 16
    for off in -NEAR, NEAR:
        rows = rows_of([(0, 0), (0, 1)], [[own], [sqrt(limit + off) / own]])
        assert ("lengthen" in refusal(traps.short_step, rows, 1 / 128, 2.0)) == (off > 0)
