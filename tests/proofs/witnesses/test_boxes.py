"""Each face is moved in until the true gradient, searched by brute force, first points inward."""

from functools import cache
from itertools import product

import numpy as np
from flint import arb
from refusals import refusal
from scipy.optimize import brentq

import bmmc
from bmmc._proofs.deciding import boxes, family

STEP = 1e-7  # distance from a boundary: far above rounding, far below any term
Z, S = np.array([1, 0.15, 0.9, -0.12]), [0, 2]
PLAIN = {(0, "low"): -0.7, (0, "high"): 1.1, (2, "low"): -0.72, (2, "high"): 1.12}
PLAIN |= {(1, "high"): 1.5, (3, "high"): 1.6}
BOX = {False: PLAIN, True: PLAIN | {(1, 0): 1.0, (1, 2): 1.05, (3, 2): -0.6}}


def mask(signed):
    """A path with three loops. Plain boxes, being sharp there, also get an edge inside T."""
    upper = np.diag([1, 0, 1, 1]) + np.eye(4, k=1)
    upper[1, 3] = not signed
    return upper + upper.T > 0


def reason(signed, moved):
    pairs = [(i, j) for i, j in np.argwhere(mask(signed)).tolist()]
    case = family.Family(pairs, Z[:, None].tolist(), S)
    return refusal(boxes.boxes, case, BOX[signed] | moved, signed=signed)


def direction(face, signs):
    vertex, kind = face
    if kind == "high":
        return [signs[vertex]] if vertex in S else [1, -1]
    return [-signs[vertex if kind == "low" else kind]]


def least_slope(position, face, signed):
    """The least outward slope on the face, over all sign patterns."""
    problem, slopes, v = bmmc.Instance(Z, mask(signed)).problem, [], face[0]
    for pattern in product([1, -1], repeat=len(S)):
        signs, ends = dict(zip(S, pattern, strict=True)), {1: [9.0] * 4, -1: [9.0] * 4}
        for other, end in BOX[signed].items():
            for side in direction(other, signs):
                ends[side][other[0]] = min(ends[side][other[0]], end)
        low, high = -np.array(ends[-1]), np.array(ends[1])
        for side in direction(face, signs):
            # The slope is a sum of parabolas, each least at an end or at its vertex.
            vertices = np.clip(0.5 / (side * position), low, high)
            t = np.array(list(product(*zip(low, vertices, high, strict=True))))
            t[:, v] = side * position
            slopes.append((side * Z[v] * problem.gradient((t * Z)[..., None])[:, v]).min())
    return min(slopes)


@cache
def boundary(face, signed):
    too_tight = 0.9 if face[1] == "high" else -0.99999
    return brentq(least_slope, too_tight, BOX[signed][face], args=(face, signed), xtol=1e-10)


def test_every_face_is_accepted_exactly_while_f_rises_on_it():
    for signed in (False, True):
        for face in BOX[signed]:
            edge = boundary(face, signed)
            assert not reason(signed, {face: edge + STEP})
            assert f"along coordinate {face[0]}" in reason(signed, {face: edge - STEP})


def test_the_least_value_of_a_parabola():
    for c, low, high, least in [
        (1, 0, 1, -1 / 4),
        (1, 7 / 16, 9 / 16, -1 / 4),
        (1, 9 / 16, 1, -63 / 256),
        (1, 0, 7 / 16, -63 / 256),
        (0, -1, 2, -2),
        (-1, -3, 1, -6),
        (-1, -1, 2, -6),
        (-1, -0.5, -0.5, 1 / 4),
    ]:
        assert boxes._lowest(arb(c), arb(low), arb(high)) == least


def test_the_faces_of_a_single_vertex():
    def alone(low, high):
        positions = {(0, "low"): -low, (0, "high"): high}
        return refusal(boxes.boxes, family.Family([(0, 0)], [[1.0]], [0]), positions, signed=False)

    assert not alone(STEP, 2.0) and not alone(1 - STEP, 1 + STEP)
    assert "overlap" in alone(0.0, 2.0) and "overlap" in alone(1.0, 1.0)
    assert "point into" in alone(0.5, 1.0)  # the slope is exactly zero
    assert "no box" in alone(0.5, np.inf) and "no box" in alone(np.nan, 2.0)


def test_no_box_is_empty():
    for signed, face, closed in [
        (False, (1, "high"), 0.0),
        (True, (3, 2), -1.6),  # against the outer face
        (True, (1, 0), -1.05),  # against the face of the other neighbour
    ]:
        assert "empty" in reason(signed, {face: closed})
        assert "point into" in reason(signed, {face: closed + STEP})
