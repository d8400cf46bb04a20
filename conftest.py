"""The names that examples in docstrings take for granted."""

import networkx as nx
import numpy as np
import pytest

import bmmc


@pytest.fixture(autouse=True)
def _doctest_names(doctest_namespace: dict) -> None:
    doctest_namespace.update(bmmc=bmmc, np=np, nx=nx)
