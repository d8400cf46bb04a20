"""The weighted dominance of the Hessian on a box, against its entries at the worst corners."""

import numpy as np

import bmmc
from bmmc._proofs.deciding import boxes, family

STEP = 1e-7  # relative distance from a boundary: far above rounding, far below any term
Z, PAIRS = np.array([0.9, 0.1]), [(0, 0), (0, 1), (1, 0), (1, 1)]
BOX = {(0, "low"): -0.8, (0, "high"): 1.1, (1, "high"): 1.5}


def passes(weights, box=BOX):
    return boxes.convex_on_boxes(family.Family(PAIRS, Z[:, None].tolist(), [0]), box, weights)


def hessian_in_t(t):
    return bmmc.Problem(np.outer(Z, Z)).hessian((Z * t)[:, None]) * np.outer(Z, Z)


def test_each_row_at_its_boundary():
    diagonal, coupling = np.diag(hessian_in_t([0.8, 0])), -hessian_in_t([1.1, -1.5])[0, 1]
    least, most = float(coupling / diagonal[1]), float(diagonal[0] / coupling)
    assert passes([2.0, 2 * least * (1 + STEP)]) and not passes([2.0, 2 * least * (1 - STEP)])
    assert passes([2.0, 2 * most * (1 - STEP)]) and not passes([2.0, 2 * most * (1 + STEP)])


def test_weights_are_positive():
    assert not passes([-1.0, -1.0], BOX | {(0, "low"): -0.1})
