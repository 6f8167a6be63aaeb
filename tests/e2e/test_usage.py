"""Help, and the one line that wrong usage gets."""
import os
import re
import subprocess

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
    (["fuzz", "js", "-t", "js102", "--ion-eager"], "-t 'PROGRAM FLAGS'"),
    (["fuzz", "js", "js102"], "put -t before it"),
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


def test_awkward_paths_work_in_the_commands_that_are_printed(quarrel):
    folder = quarrel.folder / "it's \"é\" $HOME %s @@"
    folder.mkdir()
    shell = folder / "my shell"
    shell.write_text('#!/bin/sh\ngrep -qs zebra "$1" && echo met && kill -SEGV $$\nexec mujs "$@"')
    shell.chmod(0o755)
    environment = {**os.environ, "TMPDIR": str(folder)}

    def paste(line):
        return subprocess.run(line, shell=True, cwd=quarrel.folder, text=True,
                              stdout=subprocess.PIPE).stdout

    (folder / "a b.js").write_text("1;\nprint('zebra');\n")
    said = quarrel("fuzz", "js", "-t", shell, "-i", folder / "a b.js", "-o", "-" + folder.name,
                   "-j", 1, "--seed", 1, "--stop-on-finding", status=1, env=environment).stdout
    listing = paste(said.split("to list them: ")[1])
    finding = paste(listing.split("To look at one: ")[1])
    assert paste(finding.split("\nCommand\n")[1].splitlines()[0]) == "met\n"

    quarrel("reduce", folder / "a b.js", "--outputs", "met", "--", shell, env=environment)
    assert len((folder / "a b.reduced.js").read_text()) < len("print('zebra');")


def test_files_may_follow_two_dashes(quarrel):
    for name in "a.js", "-b.js":
        (quarrel.folder / name).write_text("1;")
    done = quarrel("check", "-t", "mujs", "--no-compare-jit", "a.js", "--", "-b.js")
    assert done.stdout == "a.js: ok\n-b.js: ok\ndone: 2 ok\n"


@pytest.mark.parametrize("arguments, limit", [
    (["check", "-t", "mujs", "huge.js"], "32.0 MiB"),
    (["check", *PYTHON, "huge.pkl"], "1.0 GiB"),
    (["reduce", "huge.js", "--", "true"], "64.0 MB"),
    (["doctor", "-t", "huge.ini"], "16.0 MB"),
    (["check", "a.js", "--ignore", "huge.ini"], "16.0 MB"),
])
def test_a_file_past_its_limit_is_refused_unread(quarrel, arguments, limit):
    for name in "huge.js", "huge.pkl", "huge.ini":
        with open(quarrel.folder / name, "w") as file:
            file.truncate(1 << 40)  # sparse, and more than could be read
    message = quarrel(*arguments, status=2).stderr
    assert f"is over the limit of {limit}" in message.replace("\N{NO-BREAK SPACE}", " ")


def test_deep_nesting_is_handled_or_refused(quarrel):
    (quarrel.folder / "deep.js").write_text("[" * 50_000 + "zebra" + "]" * 50_000)
    (quarrel.folder / "deep.signature").write_text("[" * 50_000)
    quarrel("reduce", "deep.js", "--", "grep", "-q", "zebra")
    assert (quarrel.folder / "deep.reduced.js").read_text() == "zebra;\n"
    assert "depth" in quarrel("check", "deep.js", "--ignore", "deep.signature", status=2).stderr
