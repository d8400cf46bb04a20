import networkx as nx
import numpy as np
import pytest
from cases import each_reference

import bmmc


@each_reference
def test_masks_match_reference(case):
    graph = nx.empty_graph(case["n"] // case["r"])
    graph.add_edges_from(case["E1"])
    mask = bmmc.measurement_set(graph, case["E2"], rank=case["r"])
    assert mask.tolist() == case["mask"]


def test_an_array_of_edges_is_a_list_of_edges():
    edges = [[0, 2], [2, 4]]
    masks = [bmmc.measurement_set(nx.empty_graph(5), e, rank=2) for e in (edges, np.array(edges))]
    assert np.array_equal(*masks)


def test_last_rows_are_fully_observed():
    mask = bmmc.measurement_set(nx.empty_graph(2), rank=3, n=8)
    assert mask[6:].all() and mask[:, 6:].all() and not mask[:6, :6].any()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"off_diagonal": [(1, 0)]}, "disjoint"),
        ({"off_diagonal": [(0, 7)]}, "leaves the nodes"),
        ({"rank": 2, "n": 9}, "from 6 to 7"),
    ],
)
def test_bad_graphs(options, cause):
    with pytest.raises(bmmc.InputError, match=cause):
        bmmc.measurement_set(nx.path_graph(3), **options)


@pytest.mark.parametrize("seed", range(30))
def test_membership_agrees_with_networkx(seed):
    graph = nx.gnp_random_graph(6, 0.35, seed=seed)
    graph.add_edges_from([(0, 0)] * (seed % 3 == 0))
    z = np.random.default_rng(seed).standard_normal((13, 2))
    said = str(bmmc.Instance(z, bmmc.measurement_set(graph, rank=2, n=13)).membership())
    assert ("disconnected" in said) == (not nx.is_connected(graph))
    if nx.is_connected(graph):
        assert ("bipartite" in said) == nx.is_bipartite(graph)
        assert (said == "in L") == (not nx.is_bipartite(graph))


def test_a_stray_entry_is_not_induced():
    instance = bmmc.example1(n=8, rank=2)
    mask = instance.mask
    mask[0, 7] = mask[7, 0] = True
    assert "no pair of graphs" in str(bmmc.Instance(instance.factor, mask).membership())
