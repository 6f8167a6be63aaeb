"""`quarrel reduce`, with a command as the test and with a finding as the test."""
import pickle
import signal
import subprocess
import time

import pytest

import duktape_host

NOISE = "".join(f"var n{i} = [{i}, 'noise'].length;\n" for i in range(40))
BURIED = f"""{NOISE}function show(label, value) {{ print(label + value); }}
for (var i = 0; i < 2; i++) {{
  try {{ (function (x) {{ if (x) show("ANSWER", {{ a: n3, b: 6 * 7 }}.b); }})(1); }} catch (e) {{}}
}}
{NOISE}"""
SLIPPERY = "Math.max(0, 0, 0, [, , 0].reverse());\n"


def reduce(quarrel, text, *arguments, name="case.js", **options):
    """The result, and the finished process."""
    case, small = quarrel.folder / name, quarrel.folder / "small"
    data = text if isinstance(text, bytes) else text.encode()
    case.write_bytes(data)
    done = quarrel("reduce", name, "-o", small, *arguments, **options)
    assert case.read_bytes() == data
    return small.read_bytes().decode("latin-1") if small.exists() else None, done


@pytest.mark.parametrize("text", [BURIED, "\ufeff" + BURIED.replace("\n", "\r\n\r\n"),
                                  BURIED.replace("\n", " ")], ids=["plain", "windows", "one line"])
def test_javascript_ends_small_and_formatted(quarrel, text):
    result, done = reduce(quarrel, text, "--outputs", "ANSWER42", "--", "duk", "@@")
    assert result == 'print("ANSWER42");\n'
    assert "-> 19 bytes in" in done.stdout


def test_no_candidate_runs_twice_or_fails_to_parse(quarrel):
    test = "md5sum <@@ >>sums; duk @@ 2>>errors | grep -q ANSWER42"
    reduce(quarrel, BURIED, "-j", 1, "--", "sh", "-c", test)
    *sums, confirmation = (quarrel.folder / "sums").read_text().splitlines()
    assert len(set(sums)) == len(sums) < 200 and confirmation in sums
    errors = (quarrel.folder / "errors").read_text()
    assert "ReferenceError" in errors and "SyntaxError" not in errors


def test_any_file_with_any_name(quarrel):
    (quarrel.folder / "it's é.bin").write_bytes(bytes(range(256)) * 4 + b"NEEDLE" + bytes(99))
    quarrel("reduce", "it's é.bin", "--", "sh", "-c", "grep -qa NEEDLE @@")
    assert (quarrel.folder / "it's é.reduced.bin").read_bytes() == b"NEEDLE"


def test_markers(quarrel):
    head, tail = "var kept = 1;  // DDBEGIN\n", "// DDEND\nprint( 'sum', kept+more )"
    result, _ = reduce(quarrel, f"{head}{NOISE}var more = [2][0];\n{NOISE}{tail}",
                       "--matches", "^sum [3-9]$", "--", "duk")
    assert result == f"{head}var more = 2;\n{tail}"


def test_two_sets_of_flags(quarrel):
    result, _ = reduce(quarrel, "one\nTwo\nthree\n", "--flags-a=-c -i t", "--flags-b=-c t",
                       "--", "grep", "@@", name="words.txt")
    assert result == "T"


def test_hangs(quarrel):
    result, _ = reduce(quarrel, "f = 1;\nwhile (1) { f++; }\n", "--hangs", "--timeout", "150ms",
                       "-j", 1, "--", "duk", "@@")
    assert result == "while (1) {}\n"


def test_repeat(quarrel):
    test = ["--", "sh", "-c", "test REPEATNUM = 3 && grep -q b @@"]
    reduce(quarrel, "abc", "--repeat", 2, *test, name="a.txt", status=2)
    assert reduce(quarrel, "abc", "--repeat", 3, *test, name="a.txt")[0] == "b"


@pytest.mark.parametrize("by_command", [True, False])
def test_a_crash_does_not_slide_to_another(quarrel, by_command):
    host = duktape_host.build(duktape_host.FAULTS)
    test = ["--crashes", "--", host, "@@"] if by_command else ["-t", f"reprl:{host} --reprl"]
    result, _ = reduce(quarrel, SLIPPERY, *test)
    assert result == "[, , 0].reverse();\n"


def test_a_mismatch_is_kept(quarrel):
    text = f"{NOISE}var list = [5, , 6];\n{NOISE}print(1 in list);\n"
    result, done = reduce(quarrel, text, "-t", "mujs", "-t", "duk")
    assert result == "print(0 in [,]);\n" and "mismatch" in done.stdout


def test_a_pickle_keeps_what_the_command_wants(quarrel):
    data = pickle.dumps([list(range(30)), {"key": "NEEDLE"}], 2)
    result, _ = reduce(quarrel, data, "--", "grep", "-qa", "NEEDLE", name="case.pkl")
    assert "NEEDLE" in result and len(result) < 16


def test_a_dull_input_is_explained(quarrel):
    result, done = reduce(quarrel, "print('\\x1b[31mhello'); oops", "--", "duk", "@@", status=2)
    assert result is None and "\x1b" not in done.stderr
    for words in "not interesting", "duk case.js", "exit status: 1", "hello", "ReferenceError":
        assert words in done.stderr


@pytest.mark.parametrize("text, arguments, message", [
    ("1", ["-o", "./case.js", "--", "true"], "never changed"),
    ("1", ["-o", ".", "--", "true"], "not a regular file"),
    ("// DDBEGIN\n1", ["--", "true"], "no DDEND"),
    ("1", ["--crashes"], "needs a command"),
    ("1", ["--matches", "(", "--", "true"], "regular expression"),
    ("1", ["--", "./missing"], "missing"),
    ("print(1)", ["-t", "duk"], "no finding"),
])
def test_mistakes_are_named(quarrel, text, arguments, message):
    result, done = reduce(quarrel, text, *arguments, status=2)
    assert result is None and message in done.stderr and done.stderr.count("\n") == 1


def test_a_test_that_cannot_run_side_by_side(quarrel):
    """It passes anything while another run is under way."""
    test = "mkdir busy || exit 0; sleep 0.02; rmdir busy; grep -q NEEDLE @@"
    result, _ = reduce(quarrel, "a\nNEEDLE\nb\n", "-j", 3, "--", "sh", "-c", test, name="a.txt")
    assert result == "NEEDLE"


def test_ctrl_c_leaves_the_best_so_far(quarrel):
    case, small = quarrel.folder / "case.js", quarrel.folder / "case.reduced.js"
    case.write_text(BURIED)
    test = "test $(wc -c <@@) -gt 1500 || exec sleep 100; duk @@ | grep -q ANSWER42"
    with quarrel.start("reduce", case, "--timeout", 100, "-j", 1, "--", "sh", "-c", test) as child:
        while not small.exists() or small.stat().st_size == len(BURIED):
            assert child.poll() is None
            time.sleep(0.01)
        child.send_signal(signal.SIGINT)
        assert "stopped early" in child.communicate(timeout=60)[0] and child.returncode == 0
    assert b"ANSWER42" in subprocess.check_output(["duk", small])
