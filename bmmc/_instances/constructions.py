"""The paper's instances. Each is Z = Z̄ + γε, with Z̄ = I on S and 0 elsewhere, ‖ε‖_F = 1."""

from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np

from .. import _checks as check
from .._checks import Array, Seed
from .._errors import HypothesisError, InputError
from .._model.frozen import changed
from .._model.patterns import edge_arrays, graph_faults, induced_mask, matrix_size, node_index
from .hypotheses import set_faults
from .instance import Instance


def example1(n: int, *, rank: int = 1, gamma: float = 0.1, rng: Seed = 0) -> Instance:
    """Build Example 1: the diagonal and its two neighbours are observed.

    Parameters
    ----------
    n : int
        The size of the matrix, at least 2r.
    rank : int
        Above 1, entries become r×r blocks, and G₂ is a path through S.
    gamma : float
        The size of the perturbation. At 0 the instance is not in the class L.
    rng : int, numpy Generator or None
        Draws ε.

    Examples
    --------
    >>> bmmc.example1(n=8).independent_set
    (0, 2, 4, 6)
    """
    blocks = _blocks(n, rank)
    full = np.vstack([_pairs(blocks, blocks), _pairs(blocks[:-1], blocks[1:])])
    return _with_path(n, rank, full, blocks[::2], gamma, rng)


def example2(n: int, *, rank: int = 1, gamma: float = 0.1, rng: Seed = 0) -> Instance:
    """Build Example 2: all is observed but the entries that join two members of S.

    The parameters, and S, are those of `example1`.

    Examples
    --------
    >>> int(bmmc.example2(n=8).mask.sum())
    52
    """
    blocks = _blocks(n, rank)
    check.within(check.TABLE_LIMIT, n, "rows in a dense mask", "example1 is sparse.")
    full = np.vstack([_pairs(blocks, blocks), _pairs(blocks[:, None], blocks[1::2])])
    return _with_path(n, rank, full, blocks[::2], gamma, rng)


def star(n: int, *, rank: int = 1, gamma: float = 0.1, rng: Seed = 0) -> Instance:
    """Build the star of Corollary 1: S is its looped leaves; the hub, last, has no loop.

    The parameters are those of `example1`.

    Examples
    --------
    >>> bmmc.star(n=4).independent_set
    (0, 1, 2)
    """
    leaves = _blocks(n, rank)[:-1]
    full = np.vstack([_pairs(leaves, leaves), _pairs(leaves, len(leaves))])
    return _with_path(n, rank, full, leaves, gamma, rng)


def random_instance(
    m: int,
    *,
    rank: int = 1,
    set_size: int = 3,
    p: float = 0.3,
    gamma: float = 0.1,
    n: int | None = None,
    rng: Seed = 0,
) -> Instance:
    """Draw an instance of Section 6, with an independent set of a chosen size.

    S is planted in the random graph G(m, p): edges inside S are removed, a vertex with no
    neighbour in S gets one, and components are joined. S, and only S, gets self-loops.
    G₂ is a uniformly random tree on S.

    Parameters
    ----------
    m : int
        The number of blocks.
    set_size : int
        The size of S, from 1 to m − 1.
    p : float
        The probability of an edge.
    rank, gamma, n, rng
        As in `from_graph`.

    Examples
    --------
    >>> bmmc.random_instance(m=10, rank=2, set_size=3).violations()
    []
    """
    m, p = check.integer("m", m, 2), check.real("p", p, zero=True)
    if check.integer("set_size", set_size) >= m or p > 1:
        raise InputError(f"Need set_size < m and p ≤ 1; got set_size={set_size}, m={m}, p={p}.")
    check.within(check.TABLE_LIMIT, m, "vertices in G(m, p)", "Give from_graph a sparse graph.")
    draw = np.random.default_rng(check.seed_of(rng))
    inside = draw.permutation(m) < set_size
    chosen, others = np.flatnonzero(inside), np.flatnonzero(~inside)
    edges = np.triu(draw.random((m, m)) < p, 1) & ~np.outer(inside, inside)
    graph = nx.from_numpy_array(edges | edges.T)
    for vertex in others.tolist():
        if not inside[list(graph[vertex])].any():
            graph.add_edge(vertex, int(draw.choice(chosen)))
    anchor = int(draw.choice(others))
    for part in list(nx.connected_components(graph)):
        if anchor not in part:
            graph.add_edge(anchor, int(draw.choice(sorted(part))))
    code = draw.integers(set_size, size=max(set_size - 2, 0)).tolist()
    tree = np.array(nx.from_prufer_sequence(code).edges if set_size > 1 else [], dtype=int)
    full = np.vstack([np.array(graph.edges), _pairs(chosen, chosen)])
    n = matrix_size(m, check.integer("rank", rank), n)
    return _construct(n, rank, full, chosen[tree.reshape(-1, 2)], chosen, gamma, draw)


def from_graph(
    graph: nx.Graph,
    *,
    rank: int = 1,
    gamma: float = 0.1,
    independent_set: Any = None,
    off_diagonal: Any = None,
    n: int | None = None,
    rng: Seed = 0,
) -> Instance:
    """Build the instance of Theorem 1, or of Lemma 1 if r > 1, on a connected graph.

    Missing self-loops on S are added. The result keeps the nodes as `labels`, and says
    in `added` what it added. The graph itself is not changed.

    Parameters
    ----------
    graph : networkx graph
        G₁. Block k belongs to its k-th node. Weights and directions are ignored.
    rank : int
    gamma : float
        The size of the perturbation.
    independent_set : list of nodes, optional
        The set S. By default it is chosen greedily by rising degree: maximal, not maximum.
    off_diagonal : networkx graph or list of edges, optional
        G₂, which must connect S if r > 1. By default a path through S.
    n : int, optional
        The size of the matrix, if r does not divide it.
    rng : int, numpy Generator or None
        Draws ε.

    Raises
    ------
    HypothesisError
        If the graph is disconnected, S is not maximal independent, or G₂[S] is disconnected.

    Examples
    --------
    >>> bmmc.from_graph(nx.path_graph("abc"), rank=2).added
    ("self-loops at 'a', 'c'", "a path G₂ through 'a', 'c'")
    """
    index = node_index(graph)
    labels, rank = tuple(index), check.integer("rank", rank)
    n = matrix_size(len(labels), rank, n)
    _blocks(n, rank)
    simple = nx.Graph(graph)
    members = _greedy_set(simple) if independent_set is None else independent_set
    if not np.iterable(members):
        raise InputError(f"independent_set must be a list of nodes; got {members!r}.")
    members = list(members)
    if strangers := [node for node in members if node not in simple]:
        raise InputError(f"independent_set names {strangers[0]!r}, which is not in the graph.")
    members, added = sorted(set(members), key=index.__getitem__), []
    if bare := [node for node in members if not simple.has_edge(node, node)]:
        simple.add_edges_from((node, node) for node in bare)
        added.append(f"self-loops at {_names(bare)}")
    if off_diagonal is None and rank > 1 and len(members) > 1:
        off_diagonal = [edge for edge in pairwise(members) if not simple.has_edge(*edge)]
        added.append(f"a path G₂ through {_names(members)}")
    full, partial = edge_arrays(index, simple, off_diagonal)
    chosen = np.array([index[node] for node in members], dtype=int)
    m = len(labels)
    if faults := set_faults(m, rank, full, partial, chosen) + graph_faults(m, full):
        raise HypothesisError(
            f"{'; '.join(faults)} (block k is the graph's k-th node). Give a connected graph, "
            "and leave independent_set and off_diagonal out to have them chosen."
        )
    instance = _construct(n, rank, full, partial, chosen, gamma, rng)
    return changed(instance, labels=labels, added=tuple(added))


def _names(nodes: list[Any]) -> str:
    more = f" and {len(nodes) - 6} more" if len(nodes) > 6 else ""
    return ", ".join(map(repr, nodes[:6])) + more


def _greedy_set(graph: nx.Graph) -> set[Any]:
    chosen: set[Any] = set()
    for node in sorted(graph, key=lambda v: len(graph[v]) - graph.has_edge(v, v)):
        if chosen.isdisjoint(graph[node]):
            chosen.add(node)
    return chosen


def _blocks(n: int, rank: int) -> Array:
    if check.integer("n", n) < 2 * check.integer("rank", rank):
        raise InputError(f"The construction needs n ≥ 2·rank; got n={n} and rank={rank}.")
    return np.arange(n // rank)


def _pairs(first: Any, second: Any) -> Array:
    return np.stack(np.broadcast_arrays(first, second), axis=-1).reshape(-1, 2)


def _with_path(n: int, rank: int, full: Array, chosen: Array, gamma: float, rng: Seed) -> Instance:
    return _construct(n, rank, full, _pairs(chosen[:-1], chosen[1:]), chosen, gamma, rng)


def _construct(
    n: int, rank: int, full: Array, partial: Array, chosen: Array, gamma: float, rng: Seed
) -> Instance:
    gamma = check.real("gamma", gamma, zero=True)
    base = np.zeros((n, rank))
    base[chosen[:, None] * rank + np.arange(rank), np.arange(rank)] = 1
    noise = np.random.default_rng(check.seed_of(rng)).standard_normal((n, rank))
    noise /= np.sqrt(np.sum(noise**2))  # not through BLAS, whose last bit depends on the processor
    mask = induced_mask(n, rank, full, partial)
    instance = Instance(base + gamma * noise, mask, independent_set=chosen)
    return changed(instance, gamma=gamma, _family=(base, noise))
