"""A minimum for every sign pattern, in any rank: inside tubes, or behind barriers."""

from collections import Counter
from itertools import combinations, product
from math import nextafter

import networkx as nx
from flint import arb, arb_mat

from . import require
from .balls import Floats, Pairs, Rows, eigenvalue_below, exact, hessian, norm_above, residual


class Family:
    """Ω, Z and S, such that signs on S are free before perturbing, and the completion is unique.

    If `tubes`, `barrier` or `boxes` passes on it, there are at least `count` spurious classes.
    """

    def __init__(self, pairs: Pairs, truth: Floats, chosen: list[int]) -> None:
        n, r, inside, observed = len(truth), len(truth[0]), set(chosen), set(pairs)
        m, z = n // r, exact(truth)
        require(inside and len(inside) == len(chosen) and inside <= set(range(m)), "S is not a set")
        require(all((j, i) in observed for i, j in pairs), "the mask is not symmetric")
        for i, j in pairs:
            if i != j and i % r == j % r and {i // r, j // r} <= inside:
                require(False, f"entry ({i}, {j}) ties two signs in S: it breaks the sign symmetry")
        counts = Counter((i // r, j // r) for i, j in pairs if max(i, j) < m * r)
        graph = nx.empty_graph(m)
        graph.add_edges_from(edge for edge, count in counts.items() if count == r * r)
        require(all(graph.has_edge(i, i) for i in chosen), "a block of S has no self-loop")
        require(nx.is_connected(graph), "G₁ is disconnected")  # a self-loop is its odd cycle
        tail = all((i, j) in observed for i in range(m * r, n) for j in range(r))
        require(tail, "the last n mod r rows are not observed against the first block")
        for k in range(m):
            determinant = arb_mat(z[k * r : (k + 1) * r]).det()
            require(abs(determinant) > 0, f"block {k} of the truth may be singular")
        self.pairs, self.z, self.inside, self.n, self.rank = pairs, z, inside, n, r
        self.count = 2 ** (r * (len(chosen) - 1)) - 1

    def unperturbed(self) -> Rows:
        """The factor with the block I on S, and zero elsewhere."""
        n, r, inside = self.n, self.rank, self.inside
        return [[arb(int(i // r in inside and i % r == a)) for a in range(r)] for i in range(n)]

    def perturbation(self, scale: float) -> arb:
        """Bound ‖P‖_F from above, for the truth divided by `scale`."""
        scaled = [[entry / arb(scale) for entry in row] for row in self.z]
        return norm_above(residual(self.pairs, scaled, self.unperturbed()))


def tubes(family: Family, scale: float, guess: float, cholesky: Floats) -> bool:
    """Theorem C: check ‖P‖_F < λ/16. Returns whether the minima are also proved strict."""
    r, pairs = family.rank, family.pairs
    h = hessian(pairs, family.unperturbed(), [arb(0)] * len(pairs))
    for a, b in combinations(range(r), 2):  # add 8vvᵀ for each rotation v: no change across them
        turn = {(i * r + a) * r + b: 1 for i in family.inside}
        turn |= {(i * r + b) * r + a: -1 for i in family.inside}
        for k, m in product(turn, repeat=2):
            h[k][m] += 8 * turn[k] * turn[m]
    curvature = eigenvalue_below(h, guess, cholesky).min(arb(8))
    require(curvature > 0, "the unperturbed Hessian may be singular beyond its rotations")
    change = family.perturbation(scale)
    sizes = f"‖P‖ = {float(change):.3g} is not below λ/16 = {float(curvature) / 16:.3g}"
    require(change < curvature / 16, f"the perturbation {sizes}")
    return change < curvature / 20


def barrier(family: Family, scale: float) -> float:
    """Theorem G: check ‖P‖_F < ½. Returns a value that f reaches on every path between classes."""
    r, pairs, inside = family.rank, family.pairs, family.inside
    seen = Counter((i, j // r) for i, j in pairs if j // r in inside)
    held = {i for (i, _), entries in seen.items() if entries == r}
    held |= {i for i, j in pairs if i == j}
    require(len(held) == family.n, "a row sees neither itself nor a block of S: is S maximal?")

    # Between two blocks of S only entries off the diagonal are observed, as none ties two signs.
    between = Counter((i // r, j // r) for i, j in pairs if {i // r, j // r} <= inside)
    links = nx.empty_graph(inside)
    links.add_edges_from(edge for edge, entries in between.items() if entries == r * (r - 1))
    require(r == 1 or nx.is_connected(links), "G₂ is not connected on S")

    change = family.perturbation(scale)
    require(2 * change < 1, f"the perturbation ‖P‖ = {float(change):.3g} is not below ½")
    wall = arb(scale) ** 4 * (1 - change) ** 2
    return nextafter(float(wall.lower()), 0)  # the conversion to a float may round up
