"""The make targets that build the book. They write to this checkout, as they do for a user."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from .harness import benchmark, report

ROOT = Path(__file__).parents[1]
TYPICAL = "theorem1"
SLOWEST = ("figure2", "theorem4")  # `pages` times them all


def make(*arguments: str) -> float:
    began = time.perf_counter()
    subprocess.run(["make", *arguments], cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


@benchmark(cores=2)
def book() -> None:
    make(".venv/.ready")
    with tempfile.TemporaryDirectory() as empty:
        os.environ["NUMBA_CACHE_DIR"] = empty  # as in a fresh clone
        report("make book, with no kernel compiled yet", make("book"), "s", below=180)
        for name in TYPICAL, *SLOWEST:
            shutil.rmtree(ROOT / "_build/page", ignore_errors=True)
            for turn in "the first preview", "a later preview":
                seconds = make("page", f"NAMES={name}")
                report(f"make page NAMES={name}, {turn}", seconds, "s", below=20)


@benchmark(cores=2)
def pages() -> None:
    make("page", f"NAMES={TYPICAL}")
    for source in sorted(ROOT.glob("notebooks/*.py")):
        seconds = make("page", f"NAMES={source.stem}")
        report(f"make page NAMES={source.stem}, a later preview", seconds, "s", below=20)
