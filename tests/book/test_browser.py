"""Every page of the book, built from the stored outputs and opened from disk in Chromium."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
import yaml
from cases import ROOT
from playwright.sync_api import sync_playwright

from bmmc._book import chapters

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
TOC = yaml.safe_load((ROOT / "_toc.yml").read_bytes())
PAGES = [TOC["root"], *(c["file"] for part in TOC["parts"] for c in part["chapters"])]
pytestmark = pytest.mark.skipif(
    not BROWSER and not os.environ.get("BMMC_REQUIRE_BROWSER"),
    reason="the browser test was skipped: neither chromium nor google-chrome is on PATH",
)
PROSE = """() => {
  const copy = document.querySelector('article.bd-article').cloneNode(true);
  copy.querySelectorAll('pre, code, mjx-container, script, style').forEach(e => e.remove());
  return copy.textContent;
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name in ("book", "notebooks", "bmmc"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "_toc.yml", folder)
    config = yaml.safe_load((ROOT / "_config.yml").read_bytes())
    config["execute"]["execute_notebooks"] = "off"
    (folder / "_config.yml").write_text(yaml.dump(config))
    command = [Path(sys.executable).with_name("jupyter-book"), "build", folder, "-W", "-n", "-q"]
    built = subprocess.run(command, capture_output=True, text=True)
    assert built.returncode == 0, built.stdout + built.stderr
    return folder / "_build/html"


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=[*quiet, "--disable-quic"])


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 375, "height": 800}, offline=True) as context:
        yield context.new_page()


@cache
def anchors(path):
    return set(re.findall(r'\bid="([^"]+)"', path.read_text("utf-8")))


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_whole(site, page, name):
    faults = []
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.goto((site / name).with_suffix(".html").as_uri())
    page.evaluate(
        "async () => { await window.MathJax?.startup?.promise; await document.fonts.ready; }"
    )
    assert faults == []

    assert page.locator("mjx-merror, .math:not(:has(mjx-container))").count() == 0
    assert re.findall(r"\$\S+|\\[a-z(]+", page.evaluate(PROSE)) == []
    assert page.evaluate("[...document.images].filter(i => !i.naturalWidth).length") == 0
    if name.endswith(".ipynb"):
        figures = chapters.tagged(chapters.outputs(ROOT / name), "figure")
        assert (
            page.locator(".cell_output > img, .cell_output > a > img").count() == len(figures) > 0
        )
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert (
        page.evaluate(
            "(a => a.scrollWidth - a.clientWidth)(document.querySelector('.bd-article-container'))"
        )
        <= 1
    )

    for link in map(urlsplit, page.evaluate("[...document.links].map(a => a.href)")):
        if link.scheme == "file":
            target = Path(url2pathname(link.path))
            assert target.exists() and (not link.fragment or link.fragment in anchors(target)), link


def test_the_slider_moves(site, page):
    page.goto((site / "notebooks/examples.html").as_uri())
    shown, label = page.locator(".bmmc-slider img:visible"), page.locator(".bmmc-slider output")
    before = shown.get_attribute("src")
    page.locator(".bmmc-slider input").press("End")
    assert shown.get_attribute("src") != before and label.inner_text() == "γ = 1.1"
