"""Imports run one way through the layers, and the deciding code stands alone."""

import ast
from importlib.util import resolve_name

import pytest
from cases import ROOT

LAYERS = {
    "_model": 0,
    "_solvers": 1,
    "_instances": 2,
    "_proofs": 3,
    "_studies": 4,
    "plot": 5,
    "_book": 5,
}


@pytest.mark.parametrize("path", sorted(ROOT.glob("bmmc/*/**/*.py")), ids=lambda path: path.stem)
def test_imports_point_down(path):
    package = ".".join(path.parent.relative_to(ROOT).parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith("bmmc") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            target = resolve_name("." * node.level + (node.module or ""), package)
            if target.startswith("bmmc"):
                assert LAYERS[target.split(".")[1]] <= LAYERS[package.split(".")[1]]
                assert "deciding" in target or "deciding" not in package
