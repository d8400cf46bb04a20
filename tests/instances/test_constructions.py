import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from cases import REFERENCE, Cosh, under
from numpy.testing import assert_allclose, assert_array_equal

import bmmc


@pytest.mark.parametrize(
    ("name", "instance"),
    [
        ("example1_n3", bmmc.example1(n=3)),
        ("example2_n4_all_but_two_entries", bmmc.example2(n=4)),
        ("star_n3", bmmc.star(n=3)),
        ("rank2_star_n6", bmmc.star(n=6, rank=2)),
    ],
)
def test_masks_and_sets_match_reference(name, instance):
    assert instance.mask.tolist() == REFERENCE[name]["mask"]
    assert list(instance.independent_set) == REFERENCE[name]["S"]


@pytest.mark.parametrize("build", [bmmc.example1, bmmc.example2, bmmc.star])
@pytest.mark.parametrize(("n", "rank"), [(2, 1), (7, 1), (4, 2), (9, 2), (14, 3)])
def test_constructions_meet_the_hypotheses(build, n, rank):
    instance = build(n=n, rank=rank, gamma=0.2)
    assert instance.violations() == []
    assert np.linalg.norm(instance.factor - instance.at(0).factor) == pytest.approx(0.2)
    assert_array_equal(instance.at(0.4).factor, build(n=n, rank=rank, gamma=0.4).factor)


@pytest.mark.parametrize("seed", range(24))
def test_random_instances_meet_the_hypotheses(seed):
    size, rank = 1 + seed % 7, 1 + seed % 3
    instance = bmmc.random_instance(m=8, rank=rank, set_size=size, p=seed % 5 / 4, rng=seed)
    assert instance.violations() == []
    assert len(instance.independent_set) == size


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_any_graph_keeps_its_labels_and_is_not_changed(kind):
    graph = kind(nx.les_miserables_graph())
    instance = bmmc.from_graph(graph, rank=2, n=2 * len(graph) + 1)
    assert instance.labels == tuple(graph) and instance.violations() == []
    assert nx.number_of_selfloops(graph) == 0 and "self-loops" in repr(instance)


@pytest.mark.parametrize(
    ("graph", "options", "cause"),
    [
        (nx.path_graph(5), {"independent_set": [0, 1, 3]}, "not independent"),
        (nx.path_graph(5), {"independent_set": [0, 2]}, "not maximal"),
        (nx.path_graph(5), {"independent_set": []}, "not maximal"),
        (nx.path_graph(5), {"rank": 2, "off_diagonal": [(0, 2)]}, r"G₂\[S\] is disconnected"),
        (nx.empty_graph(3), {}, "G₁ is disconnected"),
    ],
)
def test_named_constructions_enforce_hypotheses(graph, options, cause):
    with pytest.raises(bmmc.HypothesisError, match=cause):
        bmmc.from_graph(graph, **options)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: bmmc.Instance([1, 1], np.ones((2, 3))), "square"),
        (lambda: bmmc.Instance([1, 1], np.tri(2)), "not symmetric"),
        (lambda: bmmc.Instance([1, 1], 2 * np.eye(2)), "True and False"),
        (lambda: bmmc.Instance([1, np.inf], np.eye(2)), "finite"),
        (lambda: bmmc.Instance([1, 1, 1], np.eye(2)), "factor must be"),
        (lambda: bmmc.Instance([1, 1], np.eye(2), independent_set=[2]), "from 0 to 1"),
        (lambda: bmmc.Instance([1, 1], np.eye(2)).at(0.1), "no γ"),
        (lambda: bmmc.example1(n=3, rank=2), "n ≥ 2·rank"),
        (lambda: bmmc.example1(n=4, gamma=-1), "gamma"),
        (lambda: bmmc.example1(n=4, rng="a"), "rng"),
        (lambda: bmmc.random_instance(m=3, set_size=3), "set_size < m"),
        (lambda: bmmc.from_graph(nx.path_graph(3), independent_set=["x"]), "not in the graph"),
        (lambda: bmmc.from_graph(np.eye(3)), "Graph"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(bmmc.InputError, match=cause):
        call()


def test_a_sparse_mask_is_the_same_mask():
    dense = bmmc.example2(n=5)
    sparse = bmmc.Instance(dense.factor, sp.csr_matrix(dense.mask))
    assert_array_equal(sparse.problem.observed, dense.problem.observed)


def test_changing_gamma_keeps_loss_and_noise():
    instance = bmmc.example1(n=5)
    assert isinstance(under(instance, loss=Cosh()).at(0.3).problem.loss, Cosh)
    noisy = instance.with_problem(bmmc.Problem(instance.problem.observed + 0.01))
    assert_allclose(noisy.at(0.3).problem.values - instance.at(0.3).problem.values, 0.01)


def test_error_is_the_relative_frobenius_distance():
    instance, x = bmmc.star(n=7, rank=2), np.arange(14.0).reshape(7, 2)
    truth = instance.factor @ instance.factor.T
    assert_allclose(instance.error(x), np.linalg.norm(x @ x.T - truth) / np.linalg.norm(truth))
