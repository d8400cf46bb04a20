"""A ground truth together with the problem that hides it."""

import copy
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._model import arguments as check
from .._model.arguments import Array
from .._model.entries import mask_entries, products
from .._model.errors import InputError
from .._model.patterns import BlockGraphs, block_graphs
from .._model.problem import Problem, as_problem
from .._model.rotations import distances
from .hypotheses import Membership, class_faults, set_faults


class Instance:
    """The ground truth M* = ZZᵀ, and the problem of recovering it from a mask.

    Only shapes, symmetry, finiteness and indices are checked, so that you can drop one of
    the paper's hypotheses and watch what happens. `violations` lists those that fail.

    Parameters
    ----------
    factor : array
        Z, n×r.
    mask : array or scipy.sparse matrix
        Symmetric, and true where M* is observed.
    independent_set : list of int, optional
        The blocks S whose signs `local_minima` flips. Indices start at 0.

    Attributes
    ----------
    factor : ndarray
    n, rank : int
    problem : Problem
    independent_set : tuple of int, or None
    gamma : float or None
        The size of the perturbation, if a construction made this instance.
    labels : sequence
        A name for each block; `from_graph` keeps the graph's.
    added : tuple of str
        What `from_graph` added to the graph.

    Examples
    --------
    >>> band = np.abs(np.subtract.outer(range(3), range(3))) <= 1
    >>> bmmc.Instance([1, 0.1, 1], band, independent_set=[0, 1]).violations()
    ['S is not independent: G₁ joins blocks 0 and 1']
    """

    def __init__(self, factor: Any, mask: Any, *, independent_set: Any = None) -> None:
        z = check.finite("factor", factor).copy()
        n, rows, cols = mask_entries(mask)
        z = z[:, None] if z.ndim == 1 else z
        if z.ndim != 2 or len(z) != n or not 1 <= z.shape[1] <= n:
            raise InputError(
                f"The mask is {n}×{n}, so factor must be {n}×r with 1 ≤ r ≤ {n}; got {z.shape}."
            )
        self.factor, (self.n, self.rank) = check.frozen(z), z.shape
        observed = sp.coo_array((products(z, rows, cols), (rows, cols)), shape=(n, n))
        self.problem = Problem(observed, rank=self.rank)
        self.independent_set = _block_indices(independent_set, n // self.rank)
        self.gamma: float | None = None
        self.labels: Any = range(n // self.rank)
        self.added: tuple[str, ...] = ()
        self._family: tuple[Array, Array] | None = None  # the unperturbed factor, and ε

    def __repr__(self) -> str:
        parts = [f"n={self.n}", f"rank={self.rank}", f"{len(self.problem.values)} observed"]
        if self.independent_set is not None:
            parts.append(f"|S|={len(self.independent_set)}")
        if self.gamma is not None:
            parts.append(f"γ={self.gamma:g}")
        return f"<Instance: {', '.join(parts)}{''.join('; added ' + a for a in self.added)}>"

    @property
    def mask(self) -> Array:
        """Ω as a new n×n array of booleans."""
        return self.problem.mask

    def error(self, x: Any) -> Any:
        """Return ‖XXᵀ − M*‖_F / ‖M*‖_F, for one factor or a stack.

        This, and not f, tells success: a spurious minimum can have f near zero.
        """
        scale = np.linalg.norm(self.factor.T @ self.factor) or 1.0
        errors = distances(self.problem._stack(x), self.factor) / scale
        return errors if np.ndim(x) == 3 else float(errors[0])

    def at(self, gamma: float) -> "Instance":
        """Return the same construction at another γ; ε, the mask, loss and noise are kept."""
        if self._family is None:
            raise InputError(
                "This instance was given as a factor, so it has no γ to change. Build it with "
                "example1, example2, star, from_graph or random_instance."
            )
        moved, old = copy.copy(self), self.problem
        moved.gamma = check.real("gamma", gamma, zero=True)
        moved.factor = check.frozen(self._family[0] + moved.gamma * self._family[1])
        values = products(moved.factor, *old.entries) + self._noise()
        observed = sp.coo_array((values, old.entries), shape=(self.n, self.n))
        moved.problem = Problem(observed, rank=old.rank, loss=old.loss, penalty=old.penalty)
        return moved

    def with_problem(self, problem: Problem) -> "Instance":
        """Return the same truth under another loss, mask, noise or search rank."""
        if as_problem(problem).n != self.n:
            raise InputError(f"The problem must have n = {self.n} rows; got {problem.n}.")
        other = copy.copy(self)
        other.problem = problem
        return other

    def membership(self) -> Membership:
        """Test membership of the class L (Definition 2), naming each condition that fails."""
        return Membership(tuple(class_faults(self.factor, self._graphs())))

    def violations(self) -> list[str]:
        """List the hypotheses of Theorems 1 and 2 that fail, except that γ be small."""
        graphs = self._graphs()
        faults = class_faults(self.factor, graphs)
        if self.independent_set is None:
            return [*faults, "no independent set S is given"]
        m, chosen = self.n // self.rank, np.array(self.independent_set)
        return faults + set_faults(m, self.rank, graphs.full, graphs.partial, chosen)

    def _graphs(self) -> BlockGraphs:
        return block_graphs(self.n, self.rank, *self.problem.entries, self.problem.values)

    def _noise(self) -> Array:
        """The observations less the truth, where that is more than the rounding of ZZᵀ."""
        entries = self.problem.entries
        noise = self.problem.values - products(self.factor, *entries)
        rounding = 2 * self.rank * np.finfo(float).eps * products(np.abs(self.factor), *entries)
        return np.where(np.abs(noise) > rounding, noise, 0.0)

    def _set_rows(self) -> Array:
        """The rows of the blocks in S."""
        if self.independent_set is None:
            raise InputError("Sign patterns need S: pass independent_set=[...] to Instance.")
        return (np.array(self.independent_set)[:, None] * self.rank + np.arange(self.rank)).ravel()


def _block_indices(given: Any, m: int) -> tuple[int, ...] | None:
    if given is None:
        return None
    items = list(given) if np.iterable(given) else []
    chosen = np.array(items if all(map(np.isscalar, items)) else [])
    valid = chosen.dtype.kind in "iu" and 0 <= chosen.min() <= chosen.max() < m
    if not valid or len(np.unique(chosen)) < len(chosen):
        raise InputError(
            f"independent_set must list distinct block indices from 0 to {m - 1}; got {given!r}."
        )
    return tuple(np.sort(chosen).tolist())


def as_instance(instance: Any) -> Instance:
    return check.of_type(instance, Instance, "This needs the ground truth: see bmmc.Instance.")
