"""A JavaScript finding's report, as its reader gets it."""
import os
import shutil

from conftest import wrapper
from folders import make_folder

THREE = ["-t", "mujs", "-t", "duk", "-t", "js102", "--no-compare-jit"]


def check(quarrel, texts, *options, **more):
    names = [f"{number}.js" for number in range(len(texts))]
    for name, text in zip(names, texts):
        (quarrel.folder / name).write_text(text)
    return quarrel.json("check", "-j", 1, *names, *options, status=1, **more)


def report_of(quarrel, result, text):
    folder = make_folder(quarrel, "out", [result | {"text": text.encode(), "count": 1}])
    return (folder / "findings" / result["id"] / "report.md").read_text()


def test_a_short_case_is_its_own_title(quarrel):
    rows = {
        'print("a".slice(1, 0));': '`"a".slice(1, 0)` gives "a", not ""',
        "try { // why\n  [].splice();\n} catch (e) { print(e.name); }":
            "`[].splice()` throws RangeError, and the others do not",
        f"var own = {{ mine: '{'a' * 80}' }};\nprint(own.mine.slice(1, 0).length, Math.abs(1));":
            "a case with Math.abs, length and slice prints \"1 1\", not \"0 1\"",
    }
    assert [each["title"] for each in check(quarrel, rows, *THREE)] == [
        "mujs: " + title for title in rows.values()]


def test_a_report_leads_with_the_case_and_the_first_difference(quarrel):
    text = "for (var i = 0; i < 400; i++) print('same');\n[].splice(); print('`on`');\n"
    report = report_of(quarrel, check(quarrel, [text], *THREE)[0], text)
    assert [line for line in report.splitlines() if line.startswith("## ")] == [
        "## case.js", "## Uncaught error in mujs, at line 401 of the output",
        "## Output of duk and js102, at line 401 of the output", "## Commands", "## Details"]
    assert "\nRangeError: " in report and "\nsame" not in report
    assert "- Vote: duk and js102 against mujs\n" in report


def test_the_most_trusted_engine_is_not_outvoted_and_others_are_asked(quarrel):
    (quarrel.folder / "bin").mkdir()
    (quarrel.folder / "bin" / "js102").symlink_to(shutil.which("js102"))
    second = wrapper(quarrel.folder, "second", f'exec {shutil.which("mujs")} "$@"')
    targets = "-t", shutil.which("duk"), "-t", shutil.which("mujs"), "-t", second
    text = "print(0 in [, 1]);"
    [result] = check(quarrel, [text], *targets, env=os.environ | {"PATH": quarrel.folder / "bin"})
    assert result["title"] == "`0 in [, 1]` gives false in duk, true in mujs and second"
    assert "odd_one_out" not in result
    report = report_of(quarrel, result, text)
    assert report.startswith("# `0 in [, 1]` gives") and "duk is the most trusted" in report
    assert "- Consulted: js102 (JavaScript-C102" in report and "agrees with duk\n" in report


def test_a_version_without_the_bug_is_named(quarrel):
    (quarrel.folder / "bin").mkdir()
    (quarrel.folder / "bin" / "js78").symlink_to(shutil.which("js78"))
    crasher = wrapper(quarrel.folder, "crasher", f'''
        for file; do [ -f "$file" ] && /bin/grep -q doomed "$file" && kill -SEGV $$; done
        exec {shutil.which("js102")} "$@"''')
    text = "var doomed;"
    [result] = check(quarrel, [text], "-t", crasher, "--no-compare-jit",
                     env=os.environ | {"PATH": quarrel.folder / "bin"})
    assert "- Not in: js78 (JavaScript-C78" in report_of(quarrel, result, text)
