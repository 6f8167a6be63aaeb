"""`doctor` tries gdb rather than only looking for it. confine_test.c covers older kernels."""
import os

from conftest import Quarrel


def stacks_line(quarrel: Quarrel, path: str) -> str:
    report = quarrel("doctor", "js", env={**os.environ, "PATH": path}).stdout
    return next(line for line in report.splitlines() if line.startswith("stacks"))


def test_doctor_says_whether_stacks_can_be_had(quarrel: Quarrel) -> None:
    path, gdb = str(quarrel.folder), quarrel.folder / "gdb"
    assert "gdb is not on PATH" in stacks_line(quarrel, path)

    gdb.write_text("#!/bin/sh\necho 'ptrace: Operation not permitted.' >&2\nexit 1\n")
    gdb.chmod(0o755)
    line = stacks_line(quarrel, path)
    assert ": none" in line and line.endswith("ptrace: Operation not permitted.")

    gdb.unlink()
    gdb.symlink_to("/usr/bin/gdb")
    assert stacks_line(quarrel, path).endswith(": from gdb")
