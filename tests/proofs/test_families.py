from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from cases import from_reference
from scipy.optimize import minimize

import bmmc
from bmmc._proofs import families
from bmmc._proofs.deciding import Unproved, family


@pytest.mark.parametrize("seed", range(45))
def test_every_certificate_agrees_with_enumeration(seed):
    rank, size = 1 + seed % 3, 2 + seed % 2
    base = bmmc.random_instance(m=5, rank=rank, set_size=size, p=0.5, n=6 * rank - 1, rng=seed)
    proved = [g for g in np.geomspace(0.02, 2.5, 25) if bmmc.certify_family(base.at(g))]
    for gamma in proved[-2:]:  # the boldest claims
        found = bmmc.certify_enumeration(base.at(gamma), bmmc.local_minima(base.at(gamma)))
        assert (
            found.n_spurious_classes >= bmmc.certify_family(base.at(gamma)).n_spurious_classes > 0
        )
    assert proved


def damaged(seed):
    """A small instance with up to three entries of its mask flipped, and perhaps a smaller S."""
    rng, rank = np.random.default_rng(seed), 1 + seed % 3
    base = bmmc.random_instance(m=4, rank=rank, set_size=2 + (rank < 3), n=5 * rank - 1, rng=seed)
    mask, chosen = base.mask, base.independent_set[seed % 7 == 0 :]
    for i, j in rng.integers(base.n, size=(seed % 4, 2)):
        mask[i, j] = mask[j, i] = not mask[i, j]
    for gamma in np.geomspace(1.5, 0.02, 16):
        yield bmmc.Instance(base.at(gamma).factor, mask, independent_set=chosen)


def test_damaged_masks_never_get_more_classes_than_enumeration_finds():
    outcomes = []
    for seed in range(108):
        boldest = next((case for case in damaged(seed) if bmmc.certify_family(case)), None)
        if boldest is None:
            outcomes.append(None)
            continue
        proof = bmmc.certify_family(boldest)
        assert bmmc.local_minima(boldest).n_spurious >= proof.n_spurious_classes
        outcomes.append(proof.method)
    assert min(outcomes.count(outcome) for outcome in (None, "boxes", "barrier")) >= 10


@pytest.mark.parametrize("seed", range(12))
def test_minima_called_strict_have_a_definite_hessian(seed):
    base = bmmc.random_instance(m=5, rank=1 + seed % 2, set_size=3, p=0.5, rng=seed)
    cases = (base.at(gamma) for gamma in np.geomspace(2, 0.01, 40))
    boldest = next(case for case in cases if bmmc.certify_family(case).strict)
    found = bmmc.certify_enumeration(boldest, bmmc.local_minima(boldest))
    assert found.n_spurious_classes >= bmmc.certify_family(boldest).n_spurious_classes


def test_a_singular_hessian_stops_the_tubes_but_not_the_barrier():
    base = bmmc.star(n=7, rank=2, gamma=0.01)
    assert bmmc.certify_family(base).strict
    # S is no longer maximal, so the other rows are held by their own loops alone.
    mask = base.mask
    mask[6, 6], mask[6, 2:4], mask[2:4, 6] = True, False, False
    factor = base.factor * np.array([0.01, 0.01, 1, 1, 1, 1, 1])[:, None]
    result = bmmc.certify_family(bmmc.Instance(factor, mask, independent_set=[1]))
    assert (result.method, result.strict) == ("barrier", False)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_no_point_of_a_wall_is_below_the_height(rank):
    base = bmmc.star(n=3 * rank, rank=rank, gamma=0.1)
    case = bmmc.Instance(3 * base.factor, base.mask, independent_set=base.independent_set)
    wall = {"type": "eq", "fun": lambda x: x[:rank] @ x[rank * rank :][:rank]}  # rows 0 and r
    starts = np.random.default_rng(0).normal(0, 2, (6, case.factor.size))
    lowest = min(
        minimize(lambda x: case.problem.value(x.reshape(-1, rank)), x, constraints=wall).fun
        for x in starts
    )
    assert lowest / 2 < bmmc.certify_family(case).height <= lowest


@pytest.mark.parametrize("seed", range(20))
def test_theorem_b_with_the_worst_kind_of_perturbation(seed):
    base = bmmc.random_instance(m=9, set_size=1 + seed % 7, p=seed / 20, rng=seed)
    z, gamma = base.at(0).factor[:, 0].copy(), 10**-0.5
    weak = base.independent_set[0]
    direction = np.where(z == 0, 1e-3 + base.mask[weak], 0)
    z += gamma * np.sqrt(1 - gamma**2) * direction / np.linalg.norm(direction)
    z[weak] -= gamma**2
    assert bmmc.certify_family(bmmc.Instance(z, base.mask, independent_set=base.independent_set))


@pytest.mark.parametrize("seed", range(8))
def test_the_true_gradient_points_out_of_every_accepted_box(seed, monkeypatch):
    accepted, boxes = [], families.boxes
    monkeypatch.setattr(families, "boxes", lambda *a, **k: (boxes(*a, **k), accepted.append(a[1])))
    base = bmmc.random_instance(m=6, set_size=3, p=0.6, rng=seed)
    case = [base.at(g) for g in np.arange(0.1, 1.5, 0.05) if bmmc.certify_family(base.at(g))][-1]
    p, chosen, z = accepted[-1], case.independent_set, case.factor[:, 0]
    for signs in product([1, -1], repeat=3):
        s, high = dict(zip(chosen, signs, strict=True)), np.array([p[v, "high"] for v in range(6)])
        sides = {1: high.copy(), -1: high.copy()}
        for (v, kind), position in p.items():
            if kind != "high":
                side = sides[-s[v if kind == "low" else kind]]
                side[v] = min(side[v], position)
        for v, sign in product(range(6), [1, -1]):
            t = np.random.default_rng(v).uniform(-3, 3, (400, 6)).clip(-sides[-1], sides[1])
            t[:, v] = sign * sides[sign][v]
            assert (sign * z[v] * case.problem.gradient((t * z)[..., None])[:, v] > 0).all()


def test_the_large_and_the_rank_two_targets():
    assert bmmc.certify_family(bmmc.example1(n=1000, gamma=0.3)).n_spurious_classes == 2**499 - 1
    hub = nx.Graph([(0, j) for j in range(4)])
    larger = bmmc.from_graph(hub, rank=2, off_diagonal=combinations([1, 2, 3], 2), gamma=0.1)
    assert bmmc.certify_family(larger).n_spurious_classes == 15


def test_barriers_have_no_limit_of_size():
    result = bmmc.certify_family(bmmc.example1(n=2000, rank=2, gamma=0.2))
    assert (result.method, result.strict) == ("barrier", False)
    assert result.n_spurious_classes == 2**998 - 1


def test_a_family_with_one_member_gone_is_refused():
    base = bmmc.star(n=6)
    gone = base.at(bmmc.continuation(base).first_vanishing + 1e-3)
    assert len(bmmc.local_minima(gone).minima) == 15
    assert not bmmc.certify_family(gone)
    assert not bmmc.certify_family(from_reference("corollary2_counterexample"))


def test_false_boxes_do_not_pass(monkeypatch):
    def usual(table, q, looped):
        return {face: -0.7 if face[1] == "low" else 1.5 for face in table}

    monkeypatch.setattr(families, "_grow", usual)
    assert bmmc.certify_family(bmmc.star(n=4))
    assert "point into" in bmmc.certify_family(from_reference("corollary2_counterexample")).reason
    one_block = family.Family(list(product([0, 1], [0, 1])), [[1.0, 0], [0, 1]], [0])
    with pytest.raises(Unproved, match="singular"):
        family.tubes(one_block, 1.0, 8.0, np.zeros((4, 4)).tolist())


@pytest.mark.parametrize(
    ("base", "entry", "observed", "cause"),
    [
        (bmmc.example1(n=5), (0, 2), True, "sign symmetry"),
        (from_reference("rank2_star_n6"), (0, 2), True, "sign symmetry"),
        (bmmc.example1(n=5), (2, 2), False, "self-loop"),
        (bmmc.example1(n=5), (1, 2), False, "disconnected"),
        (bmmc.star(n=7, rank=2), (6, 0), False, "last n mod r"),
        (bmmc.example1(n=5, gamma=0), (0, 0), True, "singular"),
        (bmmc.star(n=6, rank=2, gamma=0), (0, 0), True, "singular"),
    ],
)
def test_each_hypothesis_is_verified_on_the_mask(base, entry, observed, cause):
    mask = base.mask
    mask[entry] = mask[entry[::-1]] = observed
    result = bmmc.certify_family(
        bmmc.Instance(base.factor, mask, independent_set=base.independent_set)
    )
    assert not result and result.n_spurious_classes == 0 and cause in result.reason


@pytest.mark.parametrize("rank", [1, 2])
@pytest.mark.parametrize("unit", [1e-200, 1e7, 1e100])
def test_units_do_not_matter(rank, unit):
    base = bmmc.star(n=4 * rank, rank=rank)
    assert bmmc.certify_family(
        bmmc.Instance(unit * base.factor, base.mask, independent_set=[0, 1, 2])
    )
