"""Every notebook under papermill, through the command that `make figures` runs."""

import csv
import json
import subprocess
import sys

import pytest
from cases import ROOT

from bmmc._book import chapters
from bmmc._book.parameters import declared
from bmmc._book.verdicts import STATUSES

NOTEBOOKS = chapters.reading_order(ROOT)


def figures(plan, folder):
    command = [sys.executable, "-m", "bmmc", "figures", plan, "--output", folder]
    process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return json.loads((folder / "manifest.json").read_bytes())["runs"]


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    return folder, figures(ROOT / "tests/book/other_parameters.yml", folder)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_second_parameter_set(path, batch):
    (run,) = [run for run in batch[1] if run["notebook"] == path.stem]
    assert run["parameters"] != {name: p.default for name, p in declared(path).items()}
    assert [v for v in run["verdicts"] if v["status"] not in STATUSES.values()] == []
    tables = list((batch[0] / run["folder"]).glob("*.csv"))
    assert tables
    for table in tables:
        assert len(list(csv.DictReader(table.read_text("utf-8").splitlines()))) > 1
        assert b"/FontFile2" in table.with_suffix(".pdf").read_bytes()


def test_chapters_report_broken_hypotheses_and_do_not_crash(tmp_path):
    names = ["examples", "theorem1", "lemma1", "theorem2"]
    plan = [{"notebook": name, "parameters": {"gamma": 0}} for name in names]
    (tmp_path / "plan.yml").write_text(json.dumps(plan))
    for run in figures(tmp_path / "plan.yml", tmp_path):
        assert "outside its hypotheses" in [verdict["status"] for verdict in run["verdicts"]]
