"""End-to-end tests drive the built program, named by $QUARREL, as a user would."""
import json
import os
import pathlib
import subprocess
import time

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
QUARREL = os.environ.get("QUARREL", str(ROOT / "build" / "quarrel"))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def wrapper(folder, name, line):
    path = folder / name
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


class Quarrel:
    """Runs quarrel in a test's own folder."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0, **options):
        """Run to the end; `status` is the expected exit status, or a tuple of them."""
        done = subprocess.run([QUARREL, *map(str, arguments)], cwd=self.folder, text=True,
                              capture_output=True, timeout=300, **options)
        __tracebackhide__ = True  # it would list the environment
        expected = status if isinstance(status, tuple) else (status,)
        assert done.returncode in expected, done.stdout + done.stderr
        assert "Sanitizer" not in done.stderr or done.returncode == 2, done.stderr
        return done

    def start(self, *arguments, **options):
        return subprocess.Popen([QUARREL, *map(str, arguments)], cwd=self.folder, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def stats(self, output="quarrel-out"):
        return json.loads((self.folder / output / "stats.json").read_text())


@pytest.fixture
def quarrel(tmp_path):
    return Quarrel(tmp_path)
