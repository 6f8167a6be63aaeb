"""quarrel bisect with a command as the test. test_bot.py has findings and real engines."""
import json
import re

import pytest

from repository import Repository

RECIPE = """[recipe]
program = engine
[steps]
compile = test "$(cat state)" != broken; cp state engine; chmod +x engine
"""


@pytest.fixture
def bisect(quarrel, tmp_path):
    (tmp_path / "own.ini").write_text(RECIPE)

    def run(*arguments, status=0):
        done = quarrel("bisect", "--repo", "repo", "--recipe", "own.ini", "--cache", "cache",
                       "--json", *arguments, "--", "grep", "-q", "bug", "@@", status=status)
        run.built = re.findall(r"Building (\w+)", done.stderr)
        return json.loads(done.stdout) if status == 0 else done.stderr
    return run


def history(tmp_path, states, system="git"):
    """A commit for each letter: it works (.), has the bug (x) or does not build (-)."""
    repo = Repository(tmp_path / "repo", system)
    for number, state in enumerate(states):
        repo.commit(f"c{number}", state={".": "fine", "x": "bug", "-": "broken"}[state])
    return repo


def blamed(answer, change="introduced"):
    mark = answer[change]
    return mark["subject"] if mark["exact"] else [each["subject"] for each in mark["suspects"]]


def test_finds_the_commit_past_broken_ones(bisect, tmp_path):
    history(tmp_path, "..-.xx-")
    assert blamed(bisect()) == "c4"


def test_takes_about_log2_builds_and_none_again(bisect, tmp_path):
    history(tmp_path, "." * 41 + "x" * 23)
    assert blamed(bisect()) == "c41" and len(bisect.built) == 6 + 2
    assert blamed(bisect()) == "c41" and not bisect.built


def test_finds_a_fix(bisect, tmp_path):
    repo = history(tmp_path, "..xxxxx...")
    assert blamed(bisect("--bad", repo.id("c2"), "--good", "HEAD"), "fixed") == "c7"
    assert blamed(bisect("--bad", repo.id("c5"), "--fixed"), "fixed") == "c7"
    assert blamed(bisect("--bad", repo.id("c5"))) == "c2"
    assert blamed(bisect(), "fixed") == "c7"


def test_names_every_suspect_where_builds_are_broken(bisect, tmp_path):
    history(tmp_path, "...--xxx")
    assert blamed(bisect()) == ["c5", "c4", "c3"]


@pytest.mark.parametrize("system, between", [("git", "{}..{}"), ("hg", "children({})::{}")])
def test_listed_ranges_are_never_built(bisect, tmp_path, system, between):
    repo = history(tmp_path, "....xx", system)
    assert blamed(bisect("--skip", between.format(repo.id("c0"), repo.id("c3")))) == [
        "c4", "c3", "c2", "c1"]
    assert len(bisect.built) == 3


def test_history_that_starts_unbuildable(bisect, tmp_path):
    history(tmp_path, "-----..xxxxxxxxxxxxx")
    assert blamed(bisect()) == "c7"


def test_a_bug_that_was_always_there_blames_nobody(bisect, tmp_path):
    history(tmp_path, "-xxx")
    mark = bisect()["introduced"]
    assert (mark["subject"], mark["exact"], "suspects" in mark) == ("c1", False, False)


@pytest.mark.parametrize("system", ["git", "hg"])
def test_follows_a_merge_and_leaves_the_repository_alone(bisect, tmp_path, system):
    repo = history(tmp_path, ".", system)
    switch = ("checkout", "-q", "--detach") if system == "git" else ("update", "-q")
    repo.commit("main", other="1")
    main = repo.id("main")
    repo.run(*switch, repo.id("c0"))
    repo.commit("culprit", state="bug")
    repo.commit("side")
    (repo.folder / "subject").write_text("main")
    repo.run("commit", *(["-a"] if system == "git" else []), "-m", "aligned")
    side = repo.id("aligned")
    repo.run(*switch, main)
    repo.run("merge", side)
    if system == "hg":
        repo.run("commit", "-m", "merge")
    before = repo.snapshot()
    assert blamed(bisect("--good", main)) == "culprit"
    assert repo.snapshot() == before


def test_wrong_ends_are_refused(bisect, tmp_path):
    repo = history(tmp_path, "..xx")
    assert "choose another with --good" in bisect("--good", repo.id("c2"), status=2)
    assert "choose another with --bad" in bisect("--bad", repo.id("c1"), status=2)
    assert "cannot skip 'nope'" in bisect("--skip", "nope", status=2)
