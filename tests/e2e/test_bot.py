"""bot, and bisect with findings, on a history of real Duktape hosts with faults planted in them."""
import contextlib
import functools
import hashlib
import re
import shutil
import signal

import pytest

import duktape_host
from folders import finding, make_folder
from fuzzmanager_server import TOKEN, Server
from repository import Repository

# Each commit names a host that is built already, so that no test waits for a compiler.
RECIPE = """[recipe]
program = host
target = reprl:@@ --reprl
[steps]
compile = cp "$(cat engine)" host
"""
FAULT = duktape_host.FAULTS["null"]


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "own.ini").write_text(RECIPE)
    return Repository(tmp_path / "my engine")


def extend(repo, states, first=0):
    """A commit for each letter: clean (.), with the fault (x), with another (o) or broken (-)."""
    faults = {".": [], "x": ["null"], "o": ["assertion"]}
    for number, state in enumerate(states, first):
        host = "missing" if state == "-" else duktape_host.build(faults[state])
        repo.commit(f"c{number}", engine=str(host))


SOURCE = ("--repo", "my engine", "--recipe", "own.ini", "--cache", "cache")
ONE_ROUND = ("--rounds", 1, "-i", "seed.js", "-j", 1, "--seed", 1, "--cases", 24, "--no-feedback")


def planted(quarrel):
    return next(each for each in quarrel.json("triage") if each["title"] == FAULT.title)


def test_from_nothing_to_the_commit_then_its_fix_then_its_return(quarrel, repo, tmp_path):
    (tmp_path / "seed.js").write_text(FAULT.trigger)
    bot = functools.partial(quarrel, "bot", "js", *SOURCE, *ONE_ROUND)
    extend(repo, "..-..xx-x-")
    assert "does not build" in bot().stdout
    found = planted(quarrel)
    folder = tmp_path / "quarrel-out" / "findings" / found["id"]
    assert f"Introduced by: {repo.id('c5')[:12]} c5" in (folder / "report.md").read_text()
    assert f"- Built from: {repo.id('c8')}, as " in (folder / "report.md").read_text()
    assert not found["unfinished"] and (folder / "case.js").stat().st_size < 80
    assert FAULT.title in (tmp_path / "quarrel-out" / "report.html").read_text()

    extend(repo, "x..", 10)
    bot()
    assert planted(quarrel)["fixed"]["subject"] == "c11"
    assert f"{FAULT.title}  [fixed]" in quarrel("triage").stdout

    extend(repo, ".xx", 13)
    bot()
    assert "fixed" not in planted(quarrel) and planted(quarrel)["introduced"]["subject"] == "c14"


def test_a_failed_round_is_logged_and_the_next_goes_on(quarrel, repo, tmp_path):
    extend(repo, "-")
    bot = quarrel.start("bot", "js", *SOURCE, "--pause", "0.2", "--cases", 20, "-j", 1)
    assert any("failed: no recent revision builds" in line for line in bot.stdout)
    extend(repo, ".", 1)
    assert any(re.search(r"round \d+: done", line) for line in bot.stdout)
    bot.send_signal(signal.SIGINT)
    bot.communicate()
    assert bot.returncode == 0
    assert "round 1: failed" in (tmp_path / "quarrel-out" / "bot.log").read_text()


def test_downloaded_builds_are_followed_by_their_checksums(quarrel, tmp_path):
    (tmp_path / "seed.js").write_text(FAULT.trigger)
    for faults in ["null"], []:
        shutil.copy(duktape_host.build(faults), tmp_path / "host")
        checksum = hashlib.sha256((tmp_path / "host").read_bytes()).hexdigest()
        (tmp_path / "sums").write_text(f"{checksum}  host\n")
        quarrel("bot", "js", "--archive", "host", "--sha256", "sums", "--cache", "c", *ONE_ROUND)
    assert f"Gone in       {checksum[:12]} host" in quarrel("show", planted(quarrel)["id"]).stdout


def test_submits_only_when_asked_and_only_once(quarrel, repo, tmp_path, monkeypatch):
    extend(repo, ".")
    stored(quarrel)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("FM_CONFIG_PATH", raising=False)
    with contextlib.closing(Server()) as server:
        (tmp_path / ".fuzzmanagerconf").write_text(
            "[Main]\nserverhost = 127.0.0.1\nserverproto = http\n"
            f"serverport = {server.server_port}\nserverauthtoken = {TOKEN}\n")
        (tmp_path / "accepted.txt").write_text(FAULT.title)
        for options, sent in [((), 0), (("--submit", "--ignore", "accepted.txt"), 0),
                              (("--submit", "--rounds", 2), 1)]:
            quarrel("bot", "js", *SOURCE, "--rounds", 1, "--cases", 1, "-j", 1, *options)
            assert len(server.crashes) == sent


def test_a_full_log_is_set_aside(quarrel, repo, tmp_path):
    extend(repo, "-")
    log = tmp_path / "quarrel-out" / "bot.log"
    log.parent.mkdir()
    log.write_text("old\n" * 300_000)
    quarrel("bot", "js", *SOURCE, "--rounds", 1, status=2)
    assert "old" not in log.read_text().split() and "round 1: failed" in log.read_text()
    assert log.with_name("bot.log.1").read_text().startswith("old")


def stored(quarrel, text=FAULT.trigger, **members):
    members = {"kind": "crash", "title": FAULT.title, "targets": ["gone/old-host"],
               "coarse_key": "SIGSEGV in host", **members}
    make_folder(quarrel, "quarrel-out", [finding(1, text.encode(), **members)])


def test_another_failure_counts_for_neither_side(quarrel, repo):
    extend(repo, "..oxx")
    stored(quarrel, FAULT.trigger + duktape_host.FAULTS["assertion"].trigger)
    suspects = quarrel.json("bisect", "001", *SOURCE)["introduced"]["suspects"]
    assert [each["subject"] for each in suspects] == ["c3", "c2"]


def test_a_crash_that_has_moved_is_the_same_crash(quarrel, repo):
    extend(repo, ".x")
    stored(quarrel, title="SIGSEGV in its_old_name", coarse_key="SIGSEGV in old-host")
    assert quarrel.json("bisect", "001", *SOURCE, "--bad", "HEAD")["introduced"]["exact"]


def test_a_flaky_finding_is_repeated(quarrel, repo):
    extend(repo, "..xx")
    stored(quarrel, f"if (performance.now() * 1000 % 7 < 3) {FAULT.trigger}", flaky=True,
           reproduction={"runs": 10, "hits": 3})
    assert quarrel.json("bisect", "001", *SOURCE)["introduced"]["subject"] == "c2"


def test_a_killed_bisection_resumes_even_without_its_builds(quarrel, repo, tmp_path):
    extend(repo, ".....xxx")
    stored(quarrel)
    first = quarrel.start("bisect", "001", *SOURCE, "--bad", "HEAD")
    assert any("does not show it" in line for line in first.stdout)
    first.kill()
    first.communicate()
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)
    again = quarrel("bisect", "001", *SOURCE, "--bad", "HEAD")
    assert f"Building {repo.id('c7')[:12]}" not in again.stderr
    assert " c5 " in again.stdout and "bisection" not in quarrel.json("show", "001")


def test_a_file_across_installed_versions(quarrel, tmp_path):
    (tmp_path / "case.js").write_text(FAULT.trigger)
    clean, faulty = duktape_host.build(), duktape_host.build(["null"])
    for name, host in zip("1234", [clean, faulty, faulty, clean]):
        (tmp_path / f"v{name}").symlink_to(host)
    said = quarrel("bisect", "case.js", "./v1", "./v2", "./v3", "./v4").stdout
    assert said == "Introduced in ./v2\nFixed in ./v4\n"


def test_a_mismatch_is_recognised_under_another_name(quarrel, tmp_path):
    quarrel("fuzz", "pickle", "-t", "/usr/bin/python3", "--cases", 1000, "-j", 1, "--seed", 1,
            status=1)
    found = next(each for each in quarrel.json("triage") if each["kind"] == "mismatch")
    (tmp_path / "python-next").symlink_to("/usr/bin/python3")
    said = quarrel("bisect", found["id"], "false", "./python-next")
    assert "false cannot be tested" in said.stderr
    assert "Already in: ./python-next" in quarrel("show", found["id"], "--markdown").stdout
