"""An output folder that an earlier quarrel wrote opens whole in this one."""
import contextlib
import json
import sqlite3
import xml.etree.ElementTree

import pytest

from conftest import ROOT

DUMPS = sorted((ROOT / "tests" / "stores").glob("*.sql"))


def query(folder, statement):
    with contextlib.closing(sqlite3.connect(folder / "quarrel.db")) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(statement)]


class Old:
    """The folder `old`, and what its tables held before quarrel touched it."""

    def __init__(self, folder, dump):
        self.folder = folder
        folder.mkdir()
        with contextlib.closing(sqlite3.connect(folder / "quarrel.db")) as database:
            database.executescript(dump.read_text())
        self.findings = query(folder, "SELECT * FROM findings JOIN samples s ON s.rowid = sample")
        self.samples = query(folder, "SELECT cause, reduced, original FROM samples")
        self.corpus = query(folder, "SELECT language, text FROM corpus")
        self.stats = json.loads(query(folder, "SELECT stats FROM totals")[0]["stats"])

    def assert_listed(self, quarrel, name):
        listed = {each["id"]: each for each in quarrel.json("triage", name)}
        for row in self.findings:
            members = {name: row[name] for name in ("id", "title", "kind", "key", "count")}
            members |= json.loads(row["details"]) | json.loads(row["marks"])
            assert {name: listed[row["id"]][name] for name in members} == members

    def assert_kept(self, folder):
        samples = query(folder, "SELECT cause, reduced, original FROM samples")
        corpus = query(folder, "SELECT language, text FROM corpus")
        assert all(each in samples for each in self.samples)
        assert all(each in corpus for each in self.corpus)
        for row in self.findings:
            case = folder / "findings" / row["id"] / f"case{row['extension']}"
            assert case.read_bytes() == row["reduced"]


@pytest.fixture(params=DUMPS, ids=lambda dump: dump.stem)
def old(request, tmp_path):
    made = Old(tmp_path / "old", request.param)
    assert {row["language"] for row in made.findings + made.corpus} == {"js", "pickle"}
    return made


def test_it_is_read_and_left_as_it_is(quarrel, old):
    before = (old.folder / "quarrel.db").read_bytes()
    old.assert_listed(quarrel, "old")
    listing = quarrel("triage", "old").stdout
    quarrel("report", "old", "--html", "page.html", "--junit", "junit.xml")
    page = (quarrel.folder / "page.html").read_text()
    for row in old.findings:
        assert row["title"] in listing and f'id="{row["id"]}"' in page
        assert row["title"] in quarrel("show", row["id"], "-o", "old").stdout
    failures = xml.etree.ElementTree.parse(quarrel.folder / "junit.xml").findall(".//failure")
    assert len(failures) == len(old.findings) and "Cases a second" in page
    assert (old.folder / "quarrel.db").read_bytes() == before


def test_it_merges_before_and_after_its_upgrade(quarrel, old):
    for output in "new", "old", "new":
        quarrel("merge", "old", "-o", output)
        old.assert_listed(quarrel, output)
        old.assert_kept(quarrel.folder / output)
        stats = quarrel.stats(output)
        assert stats == {**old.stats, **{name: pytest.approx(value)
                                         for name, value in old.stats.items() if "seconds" in name}}


def test_its_campaigns_continue(quarrel, old):
    for words in ["pickle", "-t", "/usr/bin/python3"], ["js", "-t", "duk"]:
        quarrel("fuzz", *words, "--cases", 20, "--seed", 1, "-j", 1, "-o", "old", status=(0, 1))
    assert quarrel.stats("old")["cases"] == old.stats["cases"] + 40
    for row in old.findings:
        assert quarrel.json("show", row["id"], "-o", "old")["count"] >= row["count"]
    cases = [each["reduced"] for each in query(old.folder, "SELECT reduced FROM samples")]
    assert all(each["reduced"] in cases for each in old.samples)
    quarrel("merge", "old", "-o", "new")
    assert quarrel.stats("new")["rules"] == quarrel.stats("old")["rules"]
    corpus = query(old.folder, "SELECT language, text FROM corpus")
    assert all(each in corpus for each in old.corpus)
