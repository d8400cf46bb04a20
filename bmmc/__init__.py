"""Spurious minima of Burer–Monteiro matrix completion: construct, check and prove them."""

import importlib as _importlib
import typing as _typing

from ._book.verdicts import verdict
from ._instances.constructions import example1, example2, from_graph, random_instance, star
from ._instances.instance import Instance
from ._model.errors import BmmcError, HypothesisError, InconsistentError, InputError, LimitError
from ._model.patterns import measurement_set
from ._model.problem import Problem
from ._model.reading import read_matrix
from ._model.terms import Loss, Penalty
from ._proofs.censuses import critical_points
from ._proofs.families import certify_family
from ._proofs.minima import certify_enumeration, certify_minimum
from ._solvers.completion import complete
from ._solvers.descent import descend
from ._studies.branches import continuation
from ._studies.diagnosis.verdict import diagnose
from ._studies.metric import complexity
from ._studies.minima import local_minima
from ._studies.success import success_rate
from ._studies.sweeps import sweep

__version__ = "0.1.0"
__all__ = [
    "BmmcError",
    "HypothesisError",
    "InconsistentError",
    "InputError",
    "Instance",
    "LimitError",
    "Loss",
    "Penalty",
    "Problem",
    "certify_enumeration",
    "certify_family",
    "certify_minimum",
    "complete",
    "complexity",
    "continuation",
    "critical_points",
    "descend",
    "diagnose",
    "example1",
    "example2",
    "from_graph",
    "local_minima",
    "measurement_set",
    "random_instance",
    "read_matrix",
    "star",
    "success_rate",
    "sweep",
    "verdict",
]


def __getattr__(name: str) -> _typing.Any:
    if name in ("losses", "optimisers", "plot"):  # slow to load, so they wait until they are used
        return _importlib.import_module(f"bmmc.{name}")
    raise AttributeError(f"module 'bmmc' has no attribute {name!r}")
