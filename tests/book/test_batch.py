import csv
import json
import subprocess
import sys

import nbformat
import pytest
from cases import ROOT
from matplotlib.image import imread
from nbformat.v4 import new_code_cell, new_notebook

import bmmc
from bmmc._book import chapters
from bmmc._book.batch import run_all
from bmmc._book.plan import read_plan


def plan(tmp_path, text):
    (tmp_path / "plan.yml").write_text(text, "utf-8")
    return read_plan(tmp_path / "plan.yml", ROOT / "notebooks")


def test_the_default_list_has_every_chapter():
    runs = read_plan(ROOT / "figures.yml", ROOT / "notebooks")
    assert [run.notebook for run in runs] == chapters.reading_order(ROOT)


def test_a_grid_is_a_product(tmp_path):
    runs = plan(tmp_path, "\ufeff- notebook: theorem1\r\n  grid: {gamma: [1e-3, 1], seed: [4, 5]}")
    assert [tuple(run.changed.values()) for run in runs] == [(0.001, 4), (0.001, 5), (1, 4), (1, 5)]
    assert len({run.folder for run in runs}) == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- {notebook: theorem1, parameters: {gama: 1}}", "Did you mean 'gamma'"),
        ("- {notebook: theorm1}", "Did you mean 'theorem1'"),
        ("- {notebook: theorem1, params: {}}", "Did you mean 'parameters'"),
        ("- {notebook: theorem1, parameters: {n: 2.5}}", "whole number"),
        ("- {notebook: theorem1, parameters: {n: true}}", "whole number"),
        ("- {notebook: theorem1, parameters: {n: 4, n: 5}}", "given twice"),
        ("- {notebook: figure2, parameters: {pairs: [[2, a]]}}", "item of pairs"),
        ("- {notebook: theorem1, grid: {n: 4}}", "list of values"),
        ("- {notebook: my/own.ipynb}", "no notebook at"),
        ("notebook: theorem1", "YAML list"),
        ("- [", "Cannot read"),
    ],
)
def test_mistakes_are_refused(tmp_path, text, cause):
    with pytest.raises(bmmc.InputError, match=cause):
        plan(tmp_path, text)


def test_a_misspelled_style_is_refused(tmp_path):
    (tmp_path / "typo.mplstyle").write_text("lines.linewidht: 3")
    with pytest.raises(bmmc.InputError, match="linewidht"):
        run_all([], tmp_path, style=tmp_path / "typo.mplstyle", jobs=1)


def test_a_failure_a_style_and_a_second_list(tmp_path):
    draw = (
        "import bmmc, matplotlib.pyplot as plt\nbmmc.plot.use_style()\n"
        "plt.plot([0, 1], [0, 1 / seed], label='=1+1')\nbmmc.plot.show('line', 'A line.')"
    )
    cells = [new_code_cell("seed = 1", metadata={"tags": ["parameters"]}), new_code_cell(draw)]
    nbformat.write(new_notebook(cells=cells, metadata=chapters.METADATA), tmp_path / "own.ipynb")
    source = (tmp_path / "own.ipynb").read_bytes()
    (tmp_path / "red.mplstyle").write_text("figure.facecolor: red")

    def run(seeds):
        (tmp_path / "plan.yml").write_text(f"- {{notebook: own.ipynb, grid: {{seed: {seeds}}}}}")
        command = [sys.executable, "-m", "bmmc", "figures", "plan.yml", "--style", "red.mplstyle"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode

    assert (run("[x]"), (tmp_path / "figures").exists()) == (2, False)
    assert (run([0, 4]), run([2])) == (1, 0)
    manifest = json.loads((tmp_path / "figures/manifest.json").read_bytes())
    runs = {run["seed"]: run for run in manifest["runs"]}
    assert manifest["format_version"] == 1 and runs[4]["versions"]["bmmc"] == bmmc.__version__
    assert [runs[seed]["status"] for seed in (0, 2, 4)] == ["failed", "ok", "ok"]
    assert "ZeroDivisionError" in runs[0]["error"]
    folder = tmp_path / "figures" / runs[4]["folder"]
    assert {path.name for path in folder.iterdir()} == set(runs[4]["files"])
    last = list(csv.DictReader((folder / "line.csv").read_text().splitlines()))[-1]
    assert (last["series"], last["y"]) == ("'=1+1", "0.25")
    assert imread(folder / "line.png")[0, 0].tolist() == [1, 0, 0, 1]
    assert (tmp_path / "own.ipynb").read_bytes() == source
