"""The paper's hypotheses, each with the words for its failure."""

from dataclasses import dataclass

import numpy as np

from .._checks import Array
from .._model.patterns import (
    BlockGraphs,
    adjacency,
    components,
    graph_faults,
    smallest_singular_values,
)


@dataclass(frozen=True)
class Membership:
    """Whether an instance is in the class L of Definition 2; truthy if it is.

    Attributes
    ----------
    failed : tuple of str
        The conditions that fail, each under the paper's numeral.
    """

    failed: tuple[str, ...]

    def __bool__(self) -> bool:
        return not self.failed

    def __repr__(self) -> str:
        return "in L" if self else "not in L: " + "; ".join(self.failed)

    def _repr_markdown_(self) -> str:
        return r"In $\mathcal L$." if self else rf"Not in $\mathcal L$: {'; '.join(self.failed)}."


def class_faults(factor: Array, graphs: BlockGraphs) -> list[str]:
    n, r = factor.shape
    m, faults = n // r, []
    if m < 2:
        faults.append(f"the class needs n ≥ 2r, but n = {n} and r = {r}")
    if (rank := np.linalg.matrix_rank(factor)) < r:
        faults.append(f"(i) M* has rank {rank}, not {r}")
    strength = smallest_singular_values(factor[: m * r].reshape(m, r, r))
    if not strength.all():
        k = strength.argmin()
        faults.append(f"(ii) block ({k}, {k}) of M* is singular")
    if not graphs.induced:
        faults.append("(iii) no pair of graphs induces this mask")
    return faults + [f"(iii) {fault}" for fault in graph_faults(m, graphs.full)]


def set_faults(m: int, rank: int, full: Array, partial: Array, chosen: Array) -> list[str]:
    """Say how S fails the hypotheses of Theorem 1 and Lemma 1."""
    inside, faults = np.zeros(m, dtype=bool), []
    inside[chosen] = True
    graph = adjacency(m, full)
    if (joined := full[inside[full].all(axis=1) & (full[:, 0] != full[:, 1])]).size:
        faults.append("S is not independent: G₁ joins blocks {} and {}".format(*joined[0]))
    if (free := np.flatnonzero(~inside & ~(graph @ inside))).size:
        faults.append(f"S is not maximal: block {free[0]} has no neighbour in it")
    if (bare := np.flatnonzero(inside & ~graph.diagonal())).size:
        faults.append(f"block {bare[0]} of S has no self-loop")
    if rank > 1:
        component, _ = components(m, partial[inside[partial].all(axis=1)])
        if len(np.unique(component[inside])) > 1:
            faults.append("G₂[S] is disconnected")
    return faults
