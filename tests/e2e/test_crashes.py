"""Real crashes: Duktape with planted faults, under ASan, gdb and valgrind."""
import json
import shutil
import subprocess

import pytest

import duktape_host
from duktape_host import FAULTS

BARE_FAULTS = [name for name, fault in FAULTS.items() if not fault.sanitizer]


def check(quarrel, host, scripts, *options, status=1):
    """What `check` says of each script."""
    files = []
    for number, script in enumerate(scripts):
        files.append(quarrel.folder / f"it's case {number}.js")
        files[-1].write_text(script)
    return quarrel.json("check", *files, "-t", f"'{host}'", "--no-compare-jit", *options,
                        status=status)


def by_two_paths(names):
    """Each fault's trigger twice: as it is, and under other native frames."""
    return [script for name in names for script in (
        FAULTS[name].trigger, "[0].forEach(function () { %s });" % FAULTS[name].trigger)]


def assert_one_finding_each(results, names):
    assert [result["verdict"] for result in results] == ["crash"] * 2 * len(names)
    ids = [result["id"] for result in results]
    assert ids[::2] == ids[1::2] and len(set(ids)) == len(names)


def stripped(host, path):
    subprocess.run(["strip", host, "-o", path], check=True)
    return path


@pytest.mark.parametrize("asan, names", [(True, list(FAULTS)), (False, BARE_FAULTS)])
def test_each_planted_fault_gives_one_finding(quarrel, asan, names):
    results = check(quarrel, duktape_host.build(FAULTS, asan), by_two_paths(names))
    assert_one_finding_each(results, names)
    assert [result["title"] for result in results[::2]] == [FAULTS[name].title for name in names]


def test_stripped_crashes_stay_apart_and_outlast_a_rebuild(quarrel, tmp_path):
    host = stripped(duktape_host.build(FAULTS), tmp_path / "host")
    names = ["null", "other_null", "recursion"]
    before = check(quarrel, host, by_two_paths(names))
    assert_one_finding_each(before, names)

    stripped(duktape_host.build(["null"]), host)
    [after] = check(quarrel, host, [FAULTS["null"].trigger])
    assert after["title"] != before[0]["title"], "the code did not move"
    assert after["id"] == before[0]["id"]


def test_valgrind_sees_what_a_plain_run_does_not(quarrel):
    host, fault = duktape_host.build(FAULTS), FAULTS["overflow"]
    assert check(quarrel, host, [fault.trigger], status=0)[0]["verdict"] == "ok"
    bad, good = check(quarrel, host, [fault.trigger, "1"], "--valgrind")
    assert bad["title"] == f"invalid access (read) in {fault.function}"
    assert good["verdict"] == "ok"


def test_a_printed_report_is_no_crash(quarrel):
    report = (duktape_host.ROOT / "tests/crashes/asan-overflow.log").read_text()
    script = "var text = %s; print(text); throw text;" % json.dumps(report)
    [result] = check(quarrel, duktape_host.build(FAULTS, asan=True), [script], status=0)
    assert result["verdict"] == "ok"


def test_a_wrapper_script_hides_nothing(quarrel, tmp_path):
    shutil.copy(duktape_host.build(FAULTS, asan=True), tmp_path / "host")
    wrapper = tmp_path / "wrapper"
    wrapper.write_text('#!/bin/sh\nASAN_OPTIONS=detect_leaks=0 "${0%/*}/host" "$@"\nexit $?\n')
    wrapper.chmod(0o755)
    [result] = check(quarrel, wrapper, [FAULTS["overflow"].trigger])
    assert result["title"] == FAULTS["overflow"].title


def test_known_crashes_are_ignored(quarrel, tmp_path):
    host = duktape_host.build(FAULTS, asan=True)
    scripts = [FAULTS[name].trigger for name in ("overflow", "null", "other_null")]
    (tmp_path / "known.txt").write_text(FAULTS["overflow"].title + "\n")
    (tmp_path / "signatures").mkdir()
    (tmp_path / "signatures" / "7.signature").write_text(json.dumps({"symptoms": [
        {"type": "stackFrames", "functionNames": ["prototype_reverse", "???", "main"]},
        {"type": "crashAddress", "address": "< 0x100"},
        {"type": "output", "src": "stderr", "value": "/SEGV on unknown/"}]}))
    results = check(quarrel, host, scripts, "--ignore", "known.txt", "--ignore", "signatures")
    assert [result["ignored"] for result in results] == [True, True, False]
    check(quarrel, host, scripts[:1], "--ignore", "known.txt", status=0)
