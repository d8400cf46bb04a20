"""Theorem C's ‖P‖ < λ/16."""

from functools import cache

import numpy as np
from refusals import refusal
from scipy.optimize import brentq

import bmmc
from bmmc._proofs.deciding import family

STEP = 1e-6  # relative distance from a boundary: far above rounding, far below any term


def on_the_path(middle, guess=8.0):
    """For z = (1, middle, 1) and loops at the ends, ‖P‖ = 2·middle and the Hessian is 8I."""
    pairs = [(0, 0), (0, 1), (1, 0), (1, 2), (2, 1), (2, 2)]
    cholesky = ((8 - guess) ** 0.5 * np.eye(3)).tolist()
    case = family.Family(pairs, [[4.0], [4 * middle], [4.0]], [0, 2])
    return refusal(family.tubes, case, 4.0, guess, cholesky)


def test_the_perturbation_in_rank_one():
    assert not on_the_path(0.25 * (1 - STEP))
    assert "perturbation" in on_the_path(0.25)


def test_strictness_needs_a_smaller_perturbation():
    pairs, zeros = [(0, 0), (0, 1), (1, 0), (1, 2), (2, 1), (2, 2)], np.zeros((3, 3)).tolist()
    for side in (1 - STEP, 1 + STEP):  # ‖P‖ = 0.4·side, and λ/20 = 0.4
        case = family.Family(pairs, [[1.0], [0.2 * side], [1.0]], [0, 2])
        assert family.tubes(case, 1.0, 8.0, zeros) == (side < 1)


def test_the_curvature_must_be_positive():
    assert not on_the_path(1e-12, guess=1e-9)
    assert "beyond its rotations" in on_the_path(1e-12, guess=-1e-9)


def test_a_guess_is_not_trusted():
    one_loop = family.Family([(0, 0)], [[1.0]], [0]), 1.0  # its Hessian is 8
    assert not refusal(family.tubes, *one_loop, 8.0, [[2.8]])
    assert "beyond its rotations" in refusal(family.tubes, *one_loop, 8.0, [[2.9]])


@cache
def astride_in_rank_two():
    star = bmmc.star(n=6, rank=2)
    base = star.at(0).factor
    hessian = star.at(0).problem.hessian(base)
    curvature = (1 - 1e-8) * float(np.linalg.eigvalsh(hessian)[1])  # past the one rotation
    turn = base @ [[0, 1], [-1, 0]]
    cholesky = np.linalg.cholesky(hessian + 8 * np.outer(turn, turn) - curvature * np.eye(12))
    edge = brentq(lambda g: star.at(g).problem.value(base) ** 0.5 - curvature / 16, 0, 1)
    pairs = [(i, j) for i, j in np.argwhere(star.mask).tolist()]
    truths = [star.at(edge * side).factor.tolist() for side in (1 - STEP, 1 + STEP)]
    return pairs, truths, (1.0, curvature, cholesky.tolist())


def test_the_perturbation_in_rank_two():
    pairs, truths, witness = astride_in_rank_two()
    inside, outside = (family.Family(pairs, truth, [0, 1]) for truth in truths)
    assert family.tubes(inside, *witness) is False
    assert "perturbation" in refusal(family.tubes, outside, *witness)
