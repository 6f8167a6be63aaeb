"""A campaign's life: repeating, continuing, stopping, and being killed."""
import os
import pathlib
import pty
import random
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest

from conftest import QUARREL, wait_for

PICKLE = ("fuzz", "pickle", "-t", "/usr/bin/python3")
JS = ("fuzz", "js", "-t", "js102", "--no-compare-jit")


def descendants(pid):
    children = []
    for listing in pathlib.Path(f"/proc/{pid}/task").glob("*/children"):
        try:
            children += map(int, listing.read_text().split())
        except OSError:
            pass
    return children + [each for child in children for each in descendants(child)]


def is_running(pid):
    try:
        return ") Z" not in pathlib.Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def wait_until_fuzzing(quarrel):
    stats = quarrel.folder / "quarrel-out" / "stats.json"
    wait_for(lambda: stats.exists() and quarrel.stats()["cases"])


@pytest.mark.parametrize("campaign, cases", [(PICKLE, 20000), (JS, 500)])
def test_a_seed_repeats(quarrel, campaign, cases):
    def run(folder, seed):
        quarrel(*campaign, "-j", 1, "--cases", cases, "--seed", seed, "-o", folder, status=(0, 1))
        stats = quarrel.stats(folder)
        assert stats["cases"] == cases
        return stats["bytes"], {finding["id"] for finding in quarrel.json("triage", folder)}

    assert run("first", 7) == run("again", 7) != run("other", 8)


def test_gen_repeats_and_writes_distinct_cases(quarrel):
    def write(folder):
        quarrel("gen", "js", "-t", "duk", "-o", folder, "--cases", 50, "--seed", 3)
        return [path.read_bytes() for path in sorted((quarrel.folder / folder).iterdir())]

    cases = write("a")
    assert cases == write("b") and len(set(cases)) == 50


def test_running_again_continues(quarrel):
    quarrel(*PICKLE, "-j", 2, "--cases", 5000, "--seed", 1, status=1)
    first, before = quarrel.stats(), {f["id"]: f["count"] for f in quarrel.json("triage")}
    quarrel(*PICKLE, "-j", 2, "--cases", 5000, "--seed", 1, status=1)
    after = {f["id"]: f["count"] for f in quarrel.json("triage")}
    assert quarrel.stats()["cases"] == 10000
    assert quarrel.stats()["bytes"] != 2 * first["bytes"]
    assert all(after[name] >= count for name, count in before.items())
    assert sum(after.values()) > sum(before.values())


def test_stop_on_finding_and_ignore(quarrel):
    quarrel(*PICKLE, "-j", 1, "--stop-on-finding", status=1)
    quarrel(*PICKLE, "-j", 1, "--cases", 2000, "--seed", 2, "-o", "known", status=1)
    ids = [finding["id"] for finding in quarrel.json("triage", "known")]
    (quarrel.folder / "accepted").write_text("\n".join(ids))
    done = quarrel(*PICKLE, "-j", 1, "--cases", 2000, "--seed", 2, "-o", "again",
                   "--ignore", "accepted")
    assert f"0 findings and {len(ids)} ignored" in done.stdout


def test_ctrl_c_stops_cleanly_and_a_second_campaign_is_refused(quarrel):
    running = quarrel.start(*JS, "-j", 2)
    try:
        wait_until_fuzzing(quarrel)
        assert "another" in quarrel(*JS, "--cases", 1, status=2).stderr
        family = descendants(running.pid)
        running.send_signal(signal.SIGINT)
        output = running.communicate(timeout=30)[0]
    finally:
        running.kill()
    assert running.returncode in (0, 1)
    assert f"done: {quarrel.stats()['cases']:,} cases" in output
    assert family and not any(map(is_running, family))


def test_sigkill_loses_nothing_and_leaves_nothing(quarrel):
    """$KILLS sets how many times."""
    scratch = quarrel.folder / "tmp"
    scratch.mkdir()
    moments, listed = random.Random(1), set()
    for _ in range(int(os.environ.get("KILLS", 5))):
        running = quarrel.start(*PICKLE, "-j", 2, env={**os.environ, "TMPDIR": str(scratch)})
        try:
            if not listed:
                listed.add(wait_for(lambda: running.stdout.readline().partition("found ")[2])
                           .split()[0])
            time.sleep(moments.random())
            family = descendants(running.pid)
        finally:
            running.kill()
        announced = running.stdout.read().splitlines()
        running.wait()
        listed |= {line.split()[1] for line in announced if line.startswith("found ")}
        wait_for(lambda: not any(map(is_running, family)) and not any(scratch.iterdir()))
        assert listed <= {finding["id"] for finding in quarrel.json("triage")}
    with sqlite3.connect(quarrel.folder / "quarrel-out" / "quarrel.db") as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    quarrel(*PICKLE, "--cases", 1000, status=1)
    for name in listed:
        assert (quarrel.folder / "quarrel-out" / "findings" / name / "case.pkl").exists()


def test_a_replaced_target_ends_the_run(quarrel):
    shell = shutil.copy(shutil.which("mujs"), quarrel.folder / "shell")
    running = quarrel.start("fuzz", "js", "-t", shell, "-j", 1, "--time", 60)
    try:
        wait_until_fuzzing(quarrel)
        os.replace(shutil.copy(shutil.which("duk"), quarrel.folder / "new"), shell)
        output = running.communicate(timeout=70)[0]
    finally:
        running.kill()
    assert running.returncode == 2 and "was replaced" in output


def test_a_terminal_gets_a_live_screen(quarrel):
    screen, terminal = pty.openpty()
    running = subprocess.Popen([QUARREL, *PICKLE, "-j", "1", "--time", "1"], cwd=quarrel.folder,
                               stdout=terminal, env={**os.environ, "TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with pytest.raises(OSError), open(screen, "rb", 0) as reader:
        while True:
            shown += reader.read(4096)
    running.wait()
    for part in (b" left", b" a second", b"% clean", b"findings", b"\033[J"):
        assert part in shown


def test_a_kernel_without_landlock_is_refused(quarrel):
    def run(*options):
        hiding = ["strace", "-fo", "/dev/null", "-e", "trace=landlock_create_ruleset", "-e",
                  "inject=landlock_create_ruleset:error=ENOSYS"]
        return subprocess.run([*hiding, QUARREL, "gen", "js", "-t", "duk", *options], text=True,
                              cwd=quarrel.folder, capture_output=True,
                              env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})

    refused = run()
    assert refused.returncode == 2 and "--no-sandbox" in refused.stderr
    assert run("--no-sandbox").returncode == 0
