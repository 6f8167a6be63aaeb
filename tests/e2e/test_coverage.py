"""Coverage guidance over REPRL, and source coverage, on an instrumented Duktape."""
import json
import re
import sqlite3
import subprocess

import pytest

import duktape_host
from conftest import wait_for


@pytest.fixture(scope="module")
def host():
    return f"reprl:{duktape_host.build()} --reprl"


def fuzz(quarrel, host, cases, *options, output="quarrel-out"):
    quarrel("fuzz", "js", "-t", host, "-j", 1, "--cases", cases, "-o", output, *options,
            status=(0, 1))
    return quarrel.stats(output)


def stored_texts(quarrel, output="quarrel-out"):
    with sqlite3.connect(quarrel.folder / output / "quarrel.db") as database:
        return {text for text, in database.execute("SELECT text FROM corpus")}


def test_the_corpus_grows_and_a_restart_prunes_it_but_keeps_its_edges(quarrel, host):
    first = fuzz(quarrel, host, 150, "--seed", 1)
    assert first["edges"] > 2000 and first["corpus"] > 50
    assert sum(effort["features"] for effort in first["origins"].values()) == first["edges"]
    again = fuzz(quarrel, host, 1, "--seed", 1)
    assert again["edges"] > 0.99 * first["edges"]
    assert len(stored_texts(quarrel)) == again["corpus"] < first["corpus"]


def test_trees_outlive_a_run_without_their_groups_and_a_change_of_the_grammar(quarrel, host):
    first = fuzz(quarrel, host, 40, "--seed", 1)
    fuzz(quarrel, host, 1, "--only", "dates")
    (quarrel.folder / "more.rules").write_text("avoid Array.isArray\nkeyword := var\n")
    with sqlite3.connect(quarrel.folder / "quarrel-out" / "quarrel.db") as database:
        database.execute("UPDATE corpus SET text = CAST('var as_it_used_to_read;' AS BLOB)")
    again = fuzz(quarrel, host, 1, "--rules", "more.rules")
    assert again["edges"] > 0.99 * first["edges"] and again["corpus"] > 0.8 * first["corpus"]


def test_learned_weights_are_carried_over(quarrel, host):
    rule = "case/@statements"
    fuzz(quarrel, host, 20, "--seed", 1)
    path = quarrel.folder / "quarrel-out" / "weights-js.json"
    learned = json.loads(path.read_text())
    assert learned[""][1] >= 20 and learned[rule][0] > 0
    path.write_text(json.dumps({"": [0, 900, 9, 0], rule: [500, 500, 7, 0]}))
    fuzz(quarrel, host, 1)
    assert json.loads(path.read_text())[rule][0] in (500, 501)
    path.write_text("[damaged")
    fuzz(quarrel, host, 1)


def test_export_writes_the_corpus_as_plain_files(quarrel, host):
    fuzz(quarrel, host, 20)
    quarrel("export", "-o", "plain")
    files = list((quarrel.folder / "plain").glob("*.js"))
    assert {file.read_bytes() for file in files} == stored_texts(quarrel) and len(files) > 5


def test_a_running_shard_takes_up_what_another_finds(quarrel, host):
    fuzz(quarrel, host, 20, "--seed", 1, "--sync", "elsewhere", output="first")
    (published,) = (quarrel.folder / "elsewhere" / "js").iterdir()
    runs = quarrel.folder / "sync" / "js"
    (runs / "damaged").mkdir(parents=True)
    (runs / "damaged" / "0").write_bytes((published / "0").read_bytes()[:30])
    with quarrel.start("fuzz", "js", "-t", host, "-j", 1, "--sync", "sync", "-o", "late") as late:
        try:
            wait_for(lambda: len(list(runs.glob("*/0"))) == 2)
            published.rename(runs / published.name)
            wait_for(lambda: stored_texts(quarrel, "first") & stored_texts(quarrel, "late"))
        finally:
            late.terminate()
            late.communicate()


def test_no_feedback_keeps_no_corpus(quarrel, host):
    stats = fuzz(quarrel, host, 100, "--no-feedback")
    assert stats["corpus"] == 0 and stats["edges"] > 1000


def test_a_corpus_from_another_generator_is_kept_as_seeds(quarrel, host):
    fuzz(quarrel, host, 100, "--seed", 1)
    with sqlite3.connect(quarrel.folder / "quarrel-out" / "quarrel.db") as database:
        database.execute("UPDATE corpus SET tree = x'00', text = CAST('var heirloom;' AS BLOB)")
    fuzz(quarrel, host, 600, "--seed", 1)
    with sqlite3.connect(quarrel.folder / "quarrel-out" / "quarrel.db") as database:
        texts = [text for text, in database.execute("SELECT text FROM corpus WHERE tree != x'00'")]
    assert any(b"heirloom" in text for text in texts)


def test_merged_corpora_add_up(quarrel, host):
    edges = [fuzz(quarrel, host, 150, "--seed", seed, output=f"shard{seed}")["edges"]
             for seed in (1, 2)]
    quarrel("merge", "shard1", "shard2", "-o", "all")
    assert fuzz(quarrel, host, 1, output="all")["edges"] > max(edges)


def test_an_instrumented_build_steers_while_another_target_judges(quarrel, host):
    stats = fuzz(quarrel, host, 300, "-t", "mujs", "--seed", 1)
    assert stats["corpus"] > 20
    assert "mismatch" in {finding["kind"] for finding in quarrel.json("triage")}


def build(folder, *settings):
    duktape_host.copy_source(folder)
    subprocess.run(["make", "-s", "DUKTAPE=.", "COVERAGE=", *settings], cwd=folder, check=True)
    return folder / "host"


@pytest.mark.parametrize("settings", [
    ("CC=gcc", "CFLAGS=--coverage"),
    ("CC=clang", "CFLAGS=-fprofile-instr-generate -fcoverage-mapping"),
])
def test_source_coverage_of_a_corpus(quarrel, host, settings):
    counting = build(quarrel.folder / "engine", *settings)
    assert "no coverage" in quarrel("fuzz", "js", "-t", f"reprl:{counting} --reprl",
                                    status=2).stderr
    fuzz(quarrel, host, 60, "--seed", 1)
    text = quarrel("cover", "-t", counting).stdout
    assert 20 < float(re.search(r"lines \(([\d.]+)%\)", text)[1]) < 90
    assert re.search(r"\d+ +\d+ +duk_\w+ \(\w+\.c:\d+\)", text)
    assert "\nDA:" in (quarrel.folder / "quarrel-out" / "coverage.info").read_text()
    assert "counted no coverage" in quarrel("cover", "-t", "duk", status=2).stderr
