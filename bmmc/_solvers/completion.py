"""Proposition 1: completion along a spanning tree, closed by one odd cycle."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree

from .._checks import Array, real
from .._errors import HypothesisError, InconsistentError
from .._model.entries import products
from .._model.patterns import (
    BlockGraphs,
    block_graphs,
    components,
    graph_faults,
    smallest_singular_values,
)
from .._model.problem import Problem, as_problem

ILL_CONDITIONED = 1e8  # inverting such a block loses half of the digits
ELSEWHERE = "bmmc.diagnose tries other ways, and may still complete it."


def complete(problem: Problem, *, tol: float | None = 1e-6) -> Array:
    """Recover a factor of M* with the graph algorithm of Proposition 1.

    The fully observed r×r blocks must form a connected graph with an odd cycle or a
    self-loop. Only blocks that the algorithm inverts need be nonsingular. Time and memory
    are nearly linear in the number of observations. The loss and the penalty play no part.

    Parameters
    ----------
    problem : Problem
    tol : float or None
        Every observation must be matched to within ``tol * ‖Xᵢ‖ * ‖Xⱼ‖``. None skips this
        check, for noisy data; the result is then not a least-squares fit.

    Returns
    -------
    ndarray
        An n×r factor, unique up to rotation.

    Raises
    ------
    HypothesisError
        If the graph is disconnected or bipartite, or a block that is needed is singular.
        `diagnose` solves some such problems.
    InconsistentError
        If no positive semidefinite matrix of this rank fits.

    Examples
    --------
    >>> x = bmmc.complete(bmmc.Problem([[np.nan, 2, 3], [2, np.nan, 6], [3, 6, np.nan]]))
    >>> x @ x.T
    array([[1., 2., 3.],
           [2., 4., 6.],
           [3., 6., 9.]])
    """
    n, r = as_problem(problem).n, problem.rank
    tol = None if tol is None else real("tol", tol)
    graphs = block_graphs(n, r, *problem.entries, problem.values)
    if faults := graph_faults(n // r, graphs.full):
        raise HypothesisError(
            f"{'; '.join(faults)}. Proposition 1 needs a connected graph of fully observed "
            f"blocks with an odd cycle. Observe more blocks. {ELSEWHERE}"
        )
    strength = smallest_singular_values(graphs.blocks)
    try:
        return _complete(problem, graphs, strength, tol)
    except InconsistentError as error:
        sizes = np.linalg.norm(graphs.blocks, axis=(1, 2))
        conditions = sizes / np.where(strength > 0, strength, np.inf)  # of the inverted blocks
        if conditions.max() < ILL_CONDITIONED:
            raise
        i, j = graphs.full[conditions.argmax()]
        raise HypothesisError(
            f"The result misses the data, but block ({i}, {j}) is nearly singular (condition "
            f"number {conditions.max():.0e}), so rounding may be the cause. Try a lower rank. "
            f"{ELSEWHERE}"
        ) from error


def _complete(problem: Problem, graphs: BlockGraphs, strength: Array, tol: float | None) -> Array:
    n, r, m = problem.n, problem.rank, problem.n // problem.rank
    labels, odd = components(m, graphs.full[strength > 0])
    solved = odd & (labels == np.bincount(labels, odd).argmax())
    usable = (strength > 0) & solved[graphs.full[:, 0]]
    x = np.zeros((n, r))
    if usable.any():
        edges, blocks = graphs.full[usable], graphs.blocks[usable]
        x[: m * r] = _solve_graph(m, edges, blocks, strength[usable]).reshape(-1, r)
    if (row := _solve_other_rows(problem, x, solved)) is not None:
        if row >= m * r:
            raise HypothesisError(
                f"Row {row} is not observed against a whole block. Observe it. {ELSEWHERE}"
            )
        i, j = graphs.full[(strength == 0) & ~solved[graphs.full].all(axis=1)][0]
        raise HypothesisError(
            f"Block ({i}, {j}) is singular, and row {row} is not reached without inverting such "
            f"a block. Check the rank; in the paper's constructions, use gamma > 0. {ELSEWHERE}"
        )
    if tol is not None:
        _verify(problem, x, tol)
    return x


def _solve_graph(m: int, edges: Array, blocks: Array, strength: Array) -> Array:
    """Return the blocks Xᵢ on a connected, non-bipartite graph of nonsingular blocks."""
    order = np.argsort(-strength, kind="stable")
    edges, blocks = edges[order], blocks[order]
    x, side = along_forest(m, edges, blocks, roots=edges[0, :1])
    closing = np.argmax(side[edges[:, 0]] == side[edges[:, 1]])
    i, j = edges[closing]
    if i != edges[0, 0]:  # rounding grows along the tree, so start again where the gauge is fixed
        x, side = along_forest(m, edges, blocks, roots=edges[closing, :1])
    gram = x[i] @ np.linalg.solve(x[j], blocks[closing].T)  # the true XᵢXᵢᵀ, as A cancels
    try:
        gauge = np.linalg.solve(x[i], np.linalg.cholesky((gram + gram.T) / 2))
    except np.linalg.LinAlgError:
        raise InconsistentError(
            f"The odd cycle through block ({i}, {j}) makes diagonal block {i} not positive "
            f"definite, so no PSD matrix of rank {len(gram)} fits. Check the data and the rank."
        ) from None
    return np.where((side == side[i])[:, None, None], x @ gauge, x @ np.linalg.inv(gauge).T)


def along_forest(m: int, edges: Array, blocks: Array, roots: Array) -> tuple[Array, Array]:
    """Solve XᵢXⱼᵀ = block along the spanning forest of the earliest edges, from I at each root.

    Return the m blocks Xᵢ, and each one's side ±1 in its tree; both are 0 outside the trees.
    The guess at a root leaves one side off by some matrix A, and the other by A⁻ᵀ.
    """
    # With its place in the list as weight, an edge of the forest names its block.
    # Before SciPy 1.17.1, minimum_spanning_tree takes 32-bit indices only.
    places = sp.csr_array((np.arange(1.0, len(edges) + 1), edges.T.astype(np.int32)), shape=(m, m))
    forest = minimum_spanning_tree(places)
    forest = (forest + forest.T).tocoo()
    depth = dijkstra(forest, indices=roots, unweighted=True, min_only=True)
    downward = np.flatnonzero(depth[forest.row] < depth[forest.col])
    downward = downward[np.argsort(depth[forest.row[downward]])]
    parents, children = forest.row[downward], forest.col[downward]
    links = blocks[forest.data[downward].astype(int) - 1]
    links = np.where((parents < children)[:, None, None], links, links.mT)  # M[parent, child]

    r = blocks.shape[1]
    x, side = np.zeros((m, r, r)), np.zeros(m)
    x[roots], side[roots] = np.eye(r), 1
    side[children] = (-1) ** depth[children]
    if r == 1:  # a division costs a thirtieth of a call to LAPACK
        flat = x.reshape(m)
        for parent, child, link in zip(parents, children, links.ravel(), strict=True):
            flat[child] = link / flat[parent]
    else:
        for parent, child, link in zip(parents, children, links, strict=True):
            x[child] = np.linalg.solve(x[parent], link).T
    return x, side


def _solve_other_rows(problem: Problem, x: Array, solved: Array) -> int | None:
    """Solve the last n mod r rows, and singular blocks, each against one solved block.

    Returns the first row for which there is no such block.
    """
    (n, r), (rows, cols) = x.shape, problem.entries
    known = np.zeros(n, dtype=bool)
    known[: len(solved) * r] = np.repeat(solved, r)
    useful = np.flatnonzero(~known[rows] & known[cols])
    pairs = rows[useful] * n + cols[useful] // r
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    starts = useful[first[counts == r]]  # entries are sorted, so each run of r is one block
    starts = starts[np.argsort(-smallest_singular_values(x[cols[starts, None] + np.arange(r)]))]
    targets, best = np.unique(rows[starts], return_index=True)
    runs = starts[best, None] + np.arange(r)
    x[targets] = np.linalg.solve(x[cols[runs]], problem.values[runs, None])[..., 0]
    known[targets] = True
    return None if known.all() else int(np.argmin(known))


def _verify(problem: Problem, x: Array, tol: float) -> None:
    rows, cols = problem.entries
    fitted, norms = products(x, rows, cols), np.linalg.norm(x, axis=1)
    excess = np.abs(fitted - problem.values) - tol * norms[rows] * norms[cols]
    if not excess.max() <= 0:
        k = excess.argmax()
        raise InconsistentError(
            f"No PSD matrix of rank {problem.rank} fits: entry ({rows[k]}, {cols[k]}) is "
            f"{problem.values[k]:.8g}, but the others imply {fitted[k]:.8g}. Check the rank, "
            "or raise tol if the data are noisy."
        )
