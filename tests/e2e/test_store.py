"""triage, show and merge, and what becomes of an output folder when things go wrong."""
import contextlib
import fcntl
import os
import random
import resource
import shlex
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest

from conftest import QUARREL
from folders import finding, make_folder

AWKWARD = "it's \"my\" földer?#%"


def query(folder, statement):
    with contextlib.closing(sqlite3.connect(folder / "quarrel.db")) as database, database:
        return database.execute(statement).fetchall()


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("findings/*/*")}


def test_triage_ranks_and_ends_with_a_command_that_works(quarrel):
    make_folder(quarrel, AWKWARD, [
        finding(1, flaky=True, summary=["left: 1", "right: \x1b[2J"]),
        finding(2, kind="crash", rank=0, unfinished=True, count=12, stack=["inner", "outer"])])
    lines = quarrel("triage", AWKWARD).stdout.splitlines()
    assert lines[1].split() == "002abcdef0 crash 12 2024-05-17 09:30 finding 2 [unfinished]".split()
    assert lines[2].endswith("finding 1  [flaky]") and lines[4].strip() == r"right: \x1b[2J"

    shown = quarrel(*shlex.split(lines[-1].partition(": ")[2])[1:]).stdout
    assert "#1  outer" in shown and "12 times" in shown and "unfinished" in shown
    command = shlex.split(shown.partition("Command\n")[2].splitlines()[0])
    assert (quarrel.folder / command[1]).read_text() == "f();\n"
    assert [each["id"] for each in quarrel.json("triage", AWKWARD)] == ["002abcdef0", "001abcdef0"]


def test_an_empty_or_missing_campaign(quarrel, tmp_path):
    assert "there is no campaign in quarrel-out" in quarrel("triage", status=2).stderr
    assert "there is no campaign in a" in quarrel("merge", "a", status=2).stderr
    (tmp_path / "quarrel-out").mkdir()
    (tmp_path / "quarrel-out" / "quarrel.db").touch()
    assert quarrel.json("triage") == []
    assert "no finding 'abc'" in quarrel("show", "abc", status=2).stderr


def test_merged_cases_become_samples_that_show_opens(quarrel):
    payloads = [b"I1\n\x00'%\\.", b"\x80\xff."]
    for name, payload in zip("ab", payloads):
        pickled = finding(1, payload, language="pickle", extension=".pkl")
        make_folder(quarrel, name, [pickled], cases=5)
    for _ in range(2):
        quarrel("merge", "a", "b")
    assert quarrel.stats()["cases"] == 10 and quarrel.json("show", "001")["count"] == 2

    for sample, payload in enumerate(reversed(payloads), 1):
        words = ["show", "001", "--sample", str(sample)]
        assert subprocess.check_output([QUARREL, *words, "--case"], cwd=quarrel.folder) == payload
        printf = next(line for line in quarrel(*words).stdout.splitlines() if "printf" in line)
        subprocess.run(printf, shell=True, cwd=quarrel.folder, check=True)
        assert (quarrel.folder / "case.pkl").read_bytes() == payload
    assert "from 1 to 2" in quarrel("show", "001", "--sample", 3, status=2).stderr


def test_a_shard_cannot_write_outside_the_folder(quarrel, tmp_path):
    shard = make_folder(quarrel, "shard", [finding(1)])
    query(shard, "UPDATE samples SET cause = '../../escaped'")
    assert "damaged" in quarrel("merge", "shard", status=2).stderr
    assert not (tmp_path / "escaped").exists()
    assert quarrel.json("triage") == []


@pytest.mark.parametrize("place", [0, 4096])
def test_a_damaged_database_is_rebuilt_by_the_command_in_the_message(quarrel, place):
    folder = make_folder(quarrel, AWKWARD, [finding(1, count=7), finding(2)], cases=99)
    before = quarrel.json("triage", AWKWARD)
    with open(folder / "quarrel.db", "r+b") as database:
        database.seek(place)
        database.write(b"\xa5" * 8192)
    said = quarrel("merge", AWKWARD, "-o", AWKWARD, status=2).stderr
    assert "is damaged" in said and said.count("\n") == 1
    assert "is damaged" in quarrel("report", AWKWARD, status=2).stderr

    (folder / "quarrel.db").rename(folder / "damaged.db")
    quarrel(*shlex.split(said.partition("findings/: quarrel")[2]))
    assert quarrel.json("triage", AWKWARD) == before and quarrel.stats(AWKWARD)["cases"] == 99


def test_a_newer_format_is_left_untouched(quarrel):
    folder = make_folder(quarrel, "out", [finding(1)])
    query(folder, "PRAGMA user_version = 99")
    before = (folder / "quarrel.db").read_bytes()
    for words in ["triage", "out"], ["merge", "out"], ["merge", "out", "-o", "out"]:
        assert "newer quarrel" in quarrel(*words, status=2).stderr
    assert (folder / "quarrel.db").read_bytes() == before


def without_privileges():
    """A launcher under which file modes hold, even for root."""
    return ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def test_a_read_only_folder_can_be_read(quarrel):
    folder = make_folder(quarrel, "out", [finding(1)])
    for path in folder, folder / "quarrel.db", folder / ".lock":
        path.chmod(0o555)

    def run(*words):
        return subprocess.run([*without_privileges(), QUARREL, *words], cwd=quarrel.folder,
                              text=True, capture_output=True)
    assert "finding 1" in run("triage", "out").stdout
    assert run("merge", "out", "-o", "copy").returncode == 0
    assert "--html" in run("report", "out").stderr
    assert "cannot write to out: Permission denied" in run("merge", "copy", "-o", "out").stderr
    folder.chmod(0o755)


def test_a_full_disk_loses_nothing(quarrel):
    make_folder(quarrel, "out", [finding(1)])
    make_folder(quarrel, "big", [finding(2, os.urandom(500_000))])

    def with_room_for(size):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        return {"preexec_fn": limit}
    said = quarrel("merge", "big", "-o", "out", status=2, **with_room_for(200_000)).stderr
    assert "the disk is full" in said
    assert len(quarrel.json("triage", "out", **with_room_for(0))) == 1
    quarrel("merge", "big", "-o", "out")
    assert len(quarrel.json("triage", "out")) == 2


def test_readers_work_beside_a_writer_and_a_second_owner_does_not(quarrel):
    folder = make_folder(quarrel, "out", [finding(1)])
    with open(folder / ".lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        with contextlib.closing(sqlite3.connect(folder / "quarrel.db")) as writer:
            writer.execute("DELETE FROM findings")
            assert len(quarrel.json("triage", "out")) == 1
            quarrel("report", "out")
            quarrel("merge", "out", "-o", "copy")
            refusal = quarrel("merge", "copy", "-o", "out", status=2).stderr
            assert f"process {os.getpid()}" in refusal


def test_a_kill_at_any_moment_leaves_all_or_nothing(quarrel, tmp_path):
    make_folder(quarrel, "shard", [finding(number) for number in range(60)])
    started = time.monotonic()
    quarrel("merge", "shard", "-o", "whole")
    duration, expected = time.monotonic() - started, files_of(tmp_path / "whole")
    for _ in range(15):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        merge = quarrel.start("merge", "shard", "-o", "out")
        time.sleep(random.uniform(0, duration))
        merge.kill()
        merge.communicate()
        if (tmp_path / "out" / "quarrel.db").exists() and quarrel.json("triage", "out"):
            assert files_of(tmp_path / "out") == expected
        quarrel("merge", "shard", "-o", "out")
        assert files_of(tmp_path / "out") == expected
