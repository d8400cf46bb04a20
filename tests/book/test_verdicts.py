import shutil

import pytest
from cases import ROOT

import bmmc
from bmmc._book import pages
from bmmc._book.verdicts import STATUSES

# How many of each the paper numbers.
NUMBERED = {"Definition": 4, "Proposition": 2, "Example": 2, "Theorem": 4, "Corollary": 4,
            "Lemma": 5, "Assumption": 2, "Figure": 2}  # fmt: skip


def test_every_numbered_statement_has_a_check_that_passed():
    found = pages.verdicts(pages.stored(ROOT))
    for kind, count in NUMBERED.items():
        assert {f"{kind} {k + 1}" for k in range(count)} <= set(pages.STATEMENTS) <= set(found)
    assert [v for v in found.values() if v.status not in STATUSES.values()] == []


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"verdict": {', '"unmarked": {', "No notebook checks"),
        ('"status": "holds"', '"status": "x"', "edited"),
    ],
)
def test_a_missing_or_edited_verdict_stops_the_build(tmp_path, old, new, cause):
    shutil.copy(ROOT / "_toc.yml", tmp_path)
    path = shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks") / "theorem1.ipynb"
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    with pytest.raises(ValueError, match=cause):
        pages.verdicts(pages.stored(tmp_path))


def test_a_failed_check_claims_nothing():
    failed = bmmc.verdict("X", "<b>", check=False, shows="false", evidence="proved")
    assert (failed.status, failed.evidence) == ("not confirmed", "no evidence")
    assert "<b>" not in failed._repr_mimebundle_()[0]["text/html"]


def test_the_tables_leave_only_slips_and_misprints_to_the_errata(tmp_path):
    notebooks = pages.stored(ROOT)
    pages.generate(tmp_path, notebooks)
    tables = b"".join((tmp_path / name).read_bytes() for name in ["verdicts.md", "others.md"])
    minor = STATUSES["slip"], STATUSES["misprint"]
    claims = [v for v in pages.verdicts(notebooks).values() if v.status not in minor]
    assert [v.statement for v in claims if f"<{v.anchor}>".encode() not in tables] == []
