"""The cheapest *bad* set U of vertices: G[U] is disconnected, or bipartite with no self-loop.

The cost of U is the weight of the ordered pairs outside U×U, so an edge counts twice.
"""

from dataclasses import dataclass
from fractions import Fraction

import networkx as nx
import numpy as np
from networkx.algorithms.flow import boykov_kolmogorov, build_residual_network

LOOPLESS_LIMIT = 18  # vertices up to which every subset is tried


@dataclass(frozen=True)
class Split:
    """U in two parts, its cost, and a floor under the cost of any such U."""

    first: list[int]
    second: list[int]
    cost: float
    floor: float


def _cost(graph: nx.Graph, kept: list[int]) -> float:
    inside = set(kept)
    edges = graph.edges(data="weight")
    return sum(w * (2 - (u == v)) for u, v, w in edges if u not in inside or v not in inside)


def cheapest_disconnected(graph: nx.Graph, budget: int) -> Split:
    """Separate two vertices by a minimum cut, for enough pairs."""
    if not nx.is_connected(graph):
        first = nx.node_connected_component(graph, 0)
        return Split(list(first), list(set(graph) - first), 0.0, 0.0)
    network, scale = _network(graph)
    residual = build_residual_network(network, "capacity")
    edges = graph.number_of_edges()
    order = sorted(graph, key=lambda v: -network[v, 0][v, 1]["capacity"])
    best, cutoff, work = Split([], [], np.inf, np.inf), None, 0
    for k, source in enumerate(order):
        targets = [v for v in order[k + 1 :] if v not in graph[source]]
        # A better U avoids all the earlier sources, and pays for deleting them.
        if targets and (floor := _cost(graph, order[k:])) >= best.cost:
            break
        for target in targets:
            if work > budget and cutoff is not None:
                return Split(best.first, best.second, best.cost, min(floor, best.cost))
            # It also avoids every common neighbour, which on a dense mask rules most pairs out.
            common, work = set(graph[source]) & set(graph[target]), work + len(graph) + edges // 20
            if len(common) > 2 and _cost(graph, list(set(order[k:]) - common)) >= best.cost * (
                1 - 1e-14
            ):
                continue
            work += residual.number_of_edges()
            ends = (source, 1), (target, 0)
            flow = boykov_kolmogorov(network, *ends, residual=residual, cutoff=cutoff)
            if cutoff is None or flow.graph["flow_value"] < cutoff:
                cutoff = flow.graph["flow_value"]
                open_arcs = [
                    (u, v) for u, v, a in flow.edges(data=True) if a["flow"] < a["capacity"]
                ]
                side = nx.descendants(nx.DiGraph(open_arcs), ends[0]) | {ends[0]}
                first, second = (
                    [v for v in graph if (v, 1) in side],
                    [v for v in graph if (v, 0) not in side],
                )
                best = Split(first, second, cutoff / scale, cutoff / scale)
    return best


def _network(graph: nx.Graph) -> tuple[nx.DiGraph, int]:
    """A cut keeps v on the source's side with both its nodes, deletes it with only (v, 0).

    Capacities are exact integers, because a flow in floats can return the wrong cut.
    """
    scale = max((Fraction(w).denominator for *_, w in graph.edges(data="weight")), default=1)
    network = nx.DiGraph()
    for u in graph:
        row = {v: int(Fraction(edge["weight"]) * scale) for v, edge in graph[u].items()}
        network.add_edge((u, 0), (u, 1), capacity=sum(row.values()))
        network.add_edge((u, 1), (u, 0))
        for v in row.keys() - {u}:
            network.add_edges_from([((u, 0), (v, 0)), ((u, 1), (v, 1))], capacity=row[v])
            network.add_edge((u, 1), (v, 0))
    unbounded = 1 + 3 * sum(capacity for *_, capacity in network.edges(data="capacity", default=0))
    for *_, arc in network.edges(data=True):
        arc.setdefault("capacity", unbounded)
    return network, scale


def cheapest_bipartite(graph: nx.Graph, to_beat: float) -> Split:
    """Search the loopless vertices: in full if they are few, or else greedily with a floor."""
    free = [v for v in graph if not graph.has_edge(v, v)]
    floor = _cost(graph, free)
    if not free or floor >= to_beat:
        return Split([], [], np.inf, floor if free else np.inf)
    part = graph.subgraph(free).copy()
    if nx.is_bipartite(part):
        kept, exact = free, True
    elif exact := len(free) <= LOOPLESS_LIMIT:
        kept = _best_subset(part)
    else:
        kept, floor = _greedy_subset(part), floor + _odd_cycle_floor(part)
    colours, cost = nx.bipartite.color(part.subgraph(kept)), _cost(graph, kept)
    first, second = ([v for v in kept if colours[v] == side] for side in (0, 1))
    return Split(first, second, cost, cost if exact else min(floor, cost))


def _best_subset(part: nx.Graph) -> list[int]:
    subsets = np.arange(2 ** len(part))
    has = {v: subsets >> k & 1 == 1 for k, v in enumerate(part)}
    cost, counts = np.zeros(len(subsets)), np.ones(len(subsets), dtype=np.int64)
    for u, v, weight in part.edges(data="weight"):
        cost += weight * ~(has[u] & has[v])
        counts[has[u] & has[v]] = 0
    # A set is bipartite if two independent sets cover it. Count those by inclusion–exclusion.
    cube = counts.reshape([2] * len(part))
    for axis in range(len(part)):
        cube = cube.cumsum(axis)
    cube = cube**2
    for axis in range(len(part)):
        cube = np.diff(cube, axis=axis, prepend=0)
    best = 1 + np.where(cube.ravel() > 0, cost, np.inf)[1:].argmin()
    return [v for v in part if has[v][best]]


def _greedy_subset(part: nx.Graph) -> list[int]:
    colour: dict[int, int] = {}
    for v in sorted(part, key=lambda v: -part.degree(v, weight="weight")):
        if options := {0, 1} - {colour.get(u) for u in part[v]}:
            colour[v] = min(options)
    return list(colour)


def _odd_cycle_floor(part: nx.Graph) -> float:
    """Each of some edge-disjoint odd cycles loses a vertex, and its two edges with it."""
    total, used = 0.0, set[frozenset[int]]()
    for cycle in sorted(nx.cycle_basis(part), key=len):
        edges = list(nx.utils.pairwise(cycle, cyclic=True))
        if len(cycle) % 2 and used.isdisjoint(map(frozenset, edges)):
            used.update(map(frozenset, edges))
            weights = np.array([part[u][v]["weight"] for u, v in edges])
            total += 2 * (weights + np.roll(weights, 1)).min()
    return total
