"""Comparing tiers and engines on real shells: real bugs are found, and nothing else is."""
import os
import pathlib
import re
import subprocess

import pytest

from conftest import wrapper

# Ion gives a getter the wrong receiver in SpiderMonkey 102.
JIT_BUG = """
var holder = { get 0() { return this.tag; }, tag: 0 }, sum = 0;
for (var i = 0; i < 100; i++) sum += Reflect.get(holder, 0, { tag: 1 });
"""
# MuJS 1.3.2 makes an element of an elision.
MUJS_BUG = "print(0 in [, 1]);"
THREE = ["-t", "mujs", "-t", "duk", "-t", "js102"]


def check(quarrel, text, *options, status=(0, 1)):
    (quarrel.folder / "case.js").write_bytes(text.encode())
    return quarrel.json("check", "case.js", *options, status=status)[0]


def outputs(finding, case):
    return [subprocess.run([str(case) if word == "@@" else word for word in command],
                           capture_output=True, env={**os.environ, "TZ": "UTC"}).stdout
            for command in finding["commands"]]


@pytest.mark.parametrize("shell, profile, has_tiers", [
    ("js102", "spidermonkey", True), ("js78", "spidermonkey", True),
    ("jsc", "javascriptcore", True), ("node", "node", True),
    ("duk", "duktape", False), ("mujs", "mujs", False)])
def test_a_shell_is_known_by_what_it_does_not_by_its_name(quarrel, shell, profile, has_tiers):
    disguised = wrapper(quarrel.folder, "engine", f'exec {shell} "$@"')
    report = quarrel("doctor", "js", "-t", disguised).stdout
    assert f"profile: {profile}\n" in report
    assert "a persistent shell" in report
    assert ("engine reaches the top tier" in report) == has_tiers
    assert ("interpreter stays below the top tier" in report) == has_tiers


def test_a_program_that_is_no_shell_is_refused(quarrel):
    done = quarrel("fuzz", "js", "-t", "cat", status=2)
    assert "cat is not a working JavaScript shell" in done.stderr


def test_a_shell_on_which_a_profiles_test_throws_is_still_a_shell(quarrel):
    (quarrel.folder / "first.js").write_text("var process = {};")
    shell = wrapper(quarrel.folder, "engine", f'exec duk "{quarrel.folder}/first.js" "$@"')
    assert "profile: duktape\n" in quarrel("doctor", "js", "-t", shell).stdout


def test_a_script_that_eats_memory_is_stopped(quarrel):
    eater = "var all = [new Uint8Array(1e7)]; for (;;) all.push(new Uint8Array(all[0]));"
    assert check(quarrel, eater, *TIERS, "--memory", "100M", status=1)["verdict"] == "memory"


def test_a_profile_without_a_driver_gets_one_process_a_case(quarrel):
    (quarrel.folder / "plain.ini").write_text(
        "[profile]\nname=plain\nlanguage=js\nprograms=duk\n")
    assert "one process a case" in quarrel("doctor", "js", "-t", "plain.ini").stdout
    quarrel("fuzz", "js", "-t", "plain.ini", "--cases", 20, "-j", 1, "--seed", 1, status=(0, 1))
    assert quarrel.stats()["clean"] >= 10


@pytest.mark.parametrize("ending", ["print(sum);", "assertEq(sum, 100);"])
def test_a_jit_bug_is_a_mismatch_whose_commands_show_it(quarrel, ending):
    result = check(quarrel, JIT_BUG + ending, "-t", "js102", status=1)
    assert re.match("a case with Reflect.get.* in js102 JIT, .* js102 interpreter", result["title"])
    assert max(len(side["command"]) for side in result["outcomes"]) <= 5
    assert [(each["name"], each["affected"]) for each in result["other_shells"]] == [("js78", True)]
    assert result["id"] == "31a984d58139"
    assert not any("expected" in side for side in result["outcomes"])
    assert len(set(outputs(result, quarrel.folder / "case.js"))) == 2


def test_files_are_checked_at_once_and_reported_in_order(quarrel):
    slow = "for (var start = Date.now(); Date.now() - start < 200; );"
    texts = [slow, MUJS_BUG, "print(1);", MUJS_BUG, "print(2);"]
    names = [f"{number}.js" for number in range(len(texts))]
    for name, text in zip(names, texts):
        (quarrel.folder / name).write_text(text)
    (quarrel.folder / "wide.js").write_text("print(1);", encoding="utf-16")
    done = quarrel("check", "-t", "mujs", "-t", "duk", "-j", 3, "wide.js", *names, status=2)
    assert [line.split(": ")[:2] for line in done.stdout.splitlines() if line[0] != " "] == [
        ["wide.js", "error"],
        *([name, "mismatch" if text == MUJS_BUG else "ok"] for name, text in zip(names, texts)),
        ["done", "3 ok, 2 mismatch, 1 error"]]
    assert "wide.js is in UTF-16" in done.stderr


def test_tiers_are_left_alone_on_request(quarrel):
    result = check(quarrel, JIT_BUG + "print(sum);", "-t", "js102", "--no-compare-jit")
    assert result["verdict"] == "ok"


def test_insisting_on_tiers_needs_some(quarrel):
    assert "no target has tiers" in quarrel("fuzz", "js", "-t", "duk", "--compare-jit",
                                            status=2).stderr


def test_the_odd_one_out_is_named(quarrel):
    result = check(quarrel, "\ufeff" + MUJS_BUG + "\r\n", *THREE, status=1)
    assert result["odd_one_out"] == "mujs"
    assert [side["expected"] for side in result["outcomes"]] == [False, True, True]
    assert result["title"] == "mujs: `0 in [, 1]` gives true, not false"
    assert outputs(result, quarrel.folder / "case.js") == [b"true\n", b"false\n", b"false\n"]


def test_a_finding_does_not_name_the_scratch_folder(quarrel):
    text = "try { [].splice(); } catch (e) { print(e); }"
    result = check(quarrel, text, *THREE, status=1)
    assert "case.js:1" in result["outcomes"][0]["output"]
    assert "/case.js" not in result["outcomes"][0]["output"]


def test_of_two_engines_neither_is_blamed(quarrel):
    result = check(quarrel, MUJS_BUG, "-t", "mujs", "-t", "duk", status=1)
    assert "odd_one_out" not in result
    assert result["title"] == "`0 in [, 1]` gives true in mujs, false in duk"


HOT = "for (var i = 0; i < 200; i++) "
TIERS = ["-t", "js102"]
ENGINES = ["-t", "duk", "-t", "js102", "--no-compare-jit"]


@pytest.mark.parametrize("targets, text, reason", [
    (TIERS, "var n = 0; function f() { n++; f(); } try { f(); } catch (e) {} print(n);", "stack"),
    (("-t", "jsc"), "var n = 0; (function f() { try { f(n++); } finally { return; } })(); print(n)",
     "stack"),
    (TIERS, "var n = 0; function f() { n++; f(); } try { f(); } /**/ catch ({name}) {} print(n);",
     "stack"),
    (TIERS, "var n = 0, f = () => f(n++); Promise.resolve().then(f).catch(() => print(n));",
     "stack"),
    (TIERS, "var n = 0; async function f() { n++; f(); } f(); print(n);", "stack"),
    (TIERS, "function f(n) { return n && 1 + f(n - 1); } print(f(45000));", "stack"),
    (TIERS, "print(Math.random());", "Math.random"),
    (TIERS, "print(new Date().getTime() + performance.now());", "clock"),
    (TIERS, f"var seen; function f() {{ return inIon() === true; }} {HOT} seen = f(); print(seen);",
     "how the engine runs it"),
    (ENGINES, "try { null.a; } catch (e) { print(e.message); }", "text of an error"),
    (ENGINES, "print(function f() { return 1; });", "text of a function"),
    (ENGINES, "print(Math.pow(10, 308));", "approximate"),
    (ENGINES, r"print('\ud800');", "surrogate"),
    (TIERS, "var f = new Float64Array(1), u = new Uint32Array(f.buffer), top;"
     "function g(a, b) { f[0] = a / b; return u[1]; }"
     f"{HOT} top = g(0, i * 0); print(top);", "bits of a NaN"),
    (ENGINES, "print((() => 1)());", "not every engine has"),
])
def test_what_may_differ_is_inconclusive(quarrel, targets, text, reason):
    result = check(quarrel, text, *targets, status=3)
    assert result["verdict"] == "inconclusive"
    assert reason in result["reason"]


def test_the_arguments_of_two_builds_may_differ(quarrel):
    other = wrapper(quarrel.folder, "other", 'exec js102 "$@" more')
    result = check(quarrel, "print(scriptArgs.length);", "-t", "js102", "-t", other, status=3)
    assert "how its shell was started" in result["reason"]


def test_an_error_that_only_sounds_like_exhaustion_is_a_mismatch(quarrel):
    """Duktape 2.7 says that it cannot push beyond its allocated stack."""
    text = ("for (var list = []; list.length < 200; ) list.push({});"
            "try { print(typeof Object.assign.apply(null, list)); } catch (e) { print(e.name); }")
    assert check(quarrel, text, *ENGINES)["verdict"] == "mismatch"


def test_a_clock_that_does_not_matter_hides_no_bug(quarrel):
    text = "var start = Date.now(); try { null.a; } catch (e) {}" + JIT_BUG + "print(sum);"
    assert check(quarrel, text, *TIERS)["verdict"] == "mismatch"


def test_a_promise_that_does_not_matter_hides_no_bug(quarrel):
    text = "Promise.resolve(1).then(print);" + JIT_BUG + "print(sum);"
    assert check(quarrel, text, *TIERS)["verdict"] == "mismatch"


def test_an_uncaught_error_is_no_output(quarrel):
    result = check(quarrel, "print(1); null.a;", "-t", "jsc", "-t", "duk", "--no-compare-jit")
    assert result["verdict"] == "ok"


def test_a_campaign_on_three_engines_gives_small_findings_that_reproduce(quarrel):
    quarrel("fuzz", "js", *THREE, "--cases", 40, "-j", 1, "--seed", 1, status=1)
    mismatches = [each for each in quarrel.json("triage") if each["kind"] == "mismatch"]
    assert mismatches
    for finding in mismatches:
        case = pathlib.Path(quarrel.folder, "quarrel-out", "findings", finding["id"], "case.js")
        assert len(set(outputs(finding, case))) > 1, finding["title"]
        assert case.stat().st_size < 1000


@pytest.mark.parametrize("shell", ["js78", "jsc", "node"])
def test_drivers_stay_in_step_with_their_cases(quarrel, shell):
    """V8 has a BigInt bug that is quick to find and slow to reduce."""
    quarrel("fuzz", "js", "-t", shell, "--cases", 16, "--without", "bigint", "--time", 30, "-j", 1,
            "--seed", 2, status=(0, 1))
    stats = quarrel.stats()
    assert stats["compared"] >= 4
    assert stats["unconfirmed"] == 0


def test_random_flags_come_from_the_file_and_only_accepted_ones_are_used(quarrel):
    (quarrel.folder / "fuzz-flags.txt").write_bytes(
        b"\xef\xbb\xbf# Flags\r\n\r\n--ion-gvn=off\r\n--no-such-flag\r\n--no-ggc  # GC\r\n")
    report = quarrel("doctor", "js", "-t", "js102", "--flags-file", "fuzz-flags.txt").stdout
    assert "random flags: 2 accepted" in report


@pytest.mark.parametrize("mode, accepted", [("--compare-jit", 1), ("--no-compare-jit", 2)])
def test_a_flag_that_changes_the_language_is_not_drawn_for_one_side(quarrel, mode, accepted):
    (quarrel.folder / "flags").write_text("--disable-weak-refs\n--no-ggc\n")
    report = quarrel("doctor", "js", "-t", "js102", "--flags-file", "flags", mode).stdout
    assert f"random flags: {accepted} accepted" in report


def test_a_campaign_runs_under_random_flags(quarrel):
    log = quarrel.folder / "lines"
    shell = wrapper(quarrel.folder, "js", f'echo "$@" >> "{log}"; exec js102 "$@"')
    (quarrel.folder / "fuzz-flags.txt").write_text("--no-ggc\n")
    quarrel("fuzz", "js", "-t", shell, "--flags-file", "fuzz-flags.txt", "--no-sandbox",
            "--cases", 8, "-j", 1, "--seed", 1, status=(0, 1))
    varied = [line for line in log.read_text().splitlines() if "--no-ggc" in line]
    assert any("--fast-warmup" in line for line in varied)
    assert not any("--no-baseline" in line for line in varied)
