"""Help, and the one line that wrong usage gets."""
import os
import re
import shutil

import pytest

PYTHON = ("-t", "/usr/bin/python3")


def test_every_command_has_help_with_examples(quarrel):
    commands = re.findall(r"^  (\w+) +[A-Z]", quarrel("--help").stdout, re.MULTILINE)
    assert {"fuzz", "triage", "show", "check", "gen", "doctor"} <= set(commands)
    for command in commands:
        assert f"quarrel {command}" in quarrel(command, "--help").stdout.split("Examples:")[1]


@pytest.mark.parametrize("arguments, cause", [
    (["frob"], "no command 'frob'"),
    (["fuzz"], "js|pickle"),
    (["fuzz", "ruby"], "no language 'ruby'"),
    (["fuzz", "js", "--frob"], "--frob"),
    (["fuzz", "js", "--time", "soon"], "'soon' is not a duration"),
    (["fuzz", "js", "-j", "0"], "-j takes a whole number"),
    (["fuzz", "js", "-t", "no-such-shell"], "no-such-shell is not on PATH"),
    (["fuzz", "js", "-t", "./missing"], "./missing does not exist"),
    (["fuzz", "js", "-t", "/etc/passwd"], "not executable"),
    (["fuzz", "js", "-t", "/bin/true"], "true"),
    (["fuzz", "js", "-t", "js102 --no-such-flag"], "no-such-flag"),
    (["fuzz", "js", "-t", "reprl:duk"], "handshake"),
    (["fuzz", "pickle", "-t", "duk"], "duk"),
    (["fuzz", "pickle", *PYTHON, "-o", "/proc/out"], "/proc/out"),
    (["fuzz", "pickle", *PYTHON, "-i", "missing"], "missing"),
    (["fuzz", "pickle", *PYTHON, "--ignore", "missing"], "missing"),
    (["check", "missing.js"], "missing.js"),
    (["check", "/etc/passwd"], "--language"),
])
def test_wrong_usage_names_its_cause(quarrel, arguments, cause):
    message = quarrel(*arguments, status=2).stderr
    assert message.count("\n") == 1 and cause in message


def test_no_target_on_path_names_the_option(quarrel):
    assert "-t" in quarrel("fuzz", "js", status=2, env={"PATH": "/nowhere"}).stderr


def test_doctor_describes_what_is_on_path(quarrel):
    text = quarrel("doctor", env={**os.environ, "PATH": "/usr/bin"}).stdout
    for name in ("Landlock", "js102", "duk", "mujs", "python3"):
        assert name in text


def test_awkward_paths_work(quarrel):
    folder = quarrel.folder / "it's \"é\" $HOME"
    folder.mkdir()
    shell = shutil.copy(shutil.which("mujs"), folder / "my shell")
    (folder / "a b.js").write_text("print(1);")
    assert quarrel.json("check", "-t", shell, folder / "a b.js")[0]["verdict"] == "ok"
    quarrel("fuzz", "js", "-t", shell, "-o", folder / "out", "--cases", 20, status=(0, 1))
    assert quarrel.stats(folder / "out")["cases"] == 20
