"""What may happen around a long run: signals, suspension, lost folders and scarce resources."""
import contextlib
import os
import resource
import signal
import subprocess
import time

import pytest

from conftest import QUARREL, wait_for
from folders import finding, make_folder

PICKLE = ("fuzz", "pickle", "-t", "/usr/bin/python3", "-j", 1)


@contextlib.contextmanager
def running(quarrel, *arguments, **options):
    with quarrel.start(*arguments, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def next_finding(process):
    return next(line.split()[1] for line in process.stdout if line.startswith("found "))


def announced(output):
    return {line.split()[1] for line in output.splitlines() if line.startswith("found ")}


def stored(quarrel):
    return {each["id"] for each in quarrel.json("triage")}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_live_campaign_can_be_read_and_two_signals_end_it_cleanly(quarrel, number):
    with running(quarrel, *PICKLE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as run:
        first = next_finding(run)
        assert first in stored(quarrel)
        quarrel("report")
        run.send_signal(number)
        time.sleep(0.01)
        run.send_signal(number)
        output = run.stdout.read()
        assert run.wait() == 1
    assert f"done: {quarrel.stats()['cases']:,} cases" in output
    assert first in (quarrel.folder / "quarrel-out" / "report.html").read_text()


def test_a_campaign_ends_when_its_reader_has_gone(quarrel):
    with running(quarrel, *PICKLE) as run:
        first = next_finding(run)
        run.stdout.close()
        assert run.wait(timeout=60) == 2
    assert first in stored(quarrel) and quarrel.stats()["cases"]


def test_closed_standard_streams_do_no_harm(quarrel):
    quarrel(*PICKLE, "--cases", 200, "--seed", 1, status=1, preexec_fn=lambda: os.closerange(0, 3))
    assert stored(quarrel) and not (quarrel.folder / "quarrel-out" / ".lock").read_bytes()


def test_time_spent_suspended_is_no_hang(quarrel):
    (quarrel.folder / "a.txt").write_text("a")
    waiting = "sleep 0.1; touch started; until [ -e go ]; do sleep 0.02; done"
    with running(quarrel, "reduce", "a.txt", "--hangs", "--timeout", 2, "--", "sh", "-c",
                 waiting) as run:
        wait_for((quarrel.folder / "started").exists)
        run.send_signal(signal.SIGSTOP)
        time.sleep(2)
        run.send_signal(signal.SIGCONT)
        time.sleep(0.1)
        (quarrel.folder / "go").touch()
        assert "not interesting to begin with" in run.stdout.read()


def test_a_reduction_outlives_its_scratch_folder(quarrel):
    (quarrel.folder / "tmp").mkdir()
    (quarrel.folder / "a.txt").write_text("a\nb\nc\n")
    quarrel("reduce", "a.txt", "-j", 1, "--", "sh", "-c", 'grep -q b "$0" && rm -r tmp/*', "@@",
            env={**os.environ, "TMPDIR": str(quarrel.folder / "tmp")})
    assert (quarrel.folder / "a.reduced.txt").read_text().strip() == "b"


def test_a_campaign_ends_when_its_folder_is_moved(quarrel):
    with running(quarrel, *PICKLE) as run:
        first = next_finding(run)
        (quarrel.folder / "quarrel-out").rename(quarrel.folder / "moved")
        assert run.wait(timeout=60) == 2 and "was moved or removed" in run.stdout.read()
    assert first in {each["id"] for each in quarrel.json("triage", "moved")}


def test_a_campaign_that_fills_the_disk_keeps_what_it_announced_and_continues(quarrel):
    def leave_little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    done = quarrel(*PICKLE, "--seed", 1, status=2, preexec_fn=leave_little_room)
    assert "the disk is full" in done.stderr
    assert set() < announced(done.stdout) <= stored(quarrel)
    quarrel(*PICKLE, "--cases", 100, status=(0, 1))
    assert announced(done.stdout) <= stored(quarrel)


@pytest.mark.parametrize("limit", [8, 12, 64])
def test_a_limit_on_descriptors_is_enough_or_is_named(quarrel, limit):
    done = quarrel(*PICKLE, "--cases", 1, status=(0, 1) if limit == 64 else 2,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit)))
    assert limit == 64 or "ulimit -n" in done.stderr


def test_a_report_is_written_through_a_link_or_a_pipe(quarrel):
    make_folder(quarrel, "quarrel-out", [finding(1)])
    link, pipe = quarrel.folder / "link", quarrel.folder / "pipe"
    link.symlink_to("page")
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        quarrel("report", "--html", link, "--junit", pipe)
        assert pipe.is_fifo() and "finding 1" in reader.read()
    assert link.is_symlink() and "finding 1" in (quarrel.folder / "page").read_text()


@pytest.mark.parametrize("language", ["js", "pickle"])
def test_ctrl_c_ends_a_target_that_hangs_at_its_start_without_blame(quarrel, language):
    (quarrel.folder / "stuck").write_text("#!/bin/sh\ntouch started\nexec sleep 100\n")
    (quarrel.folder / "stuck").chmod(0o755)
    with running(quarrel, "fuzz", language, "-t", "./stuck", "--no-sandbox") as run:
        wait_for((quarrel.folder / "started").exists)
        run.send_signal(signal.SIGINT)
        assert run.stdout.read() == "quarrel: interrupted while trying the targets\n"


def test_a_folder_that_cannot_be_read_does_not_pass_a_check(quarrel):
    (quarrel.folder / "a.js").write_text("1;")
    (quarrel.folder / "private").mkdir(0)
    unprivileged = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (not os.geteuid())
    done = subprocess.run([*unprivileged, QUARREL, "check", "-t", "mujs", "."], text=True,
                          cwd=quarrel.folder, capture_output=True)
    (quarrel.folder / "private").rmdir()
    assert done.returncode == 2 and "cannot read ./private" in done.stderr


def test_another_programs_statistics_are_not_overwritten(quarrel):
    (quarrel.folder / "stats.json").write_text('{"modules": 3}')
    assert "another program's" in quarrel(*PICKLE, "--cases", 1, "-o", ".", status=2).stderr
    assert quarrel.stats(".") == {"modules": 3}
