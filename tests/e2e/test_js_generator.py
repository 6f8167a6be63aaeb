"""What real engines make of generated cases, when only crashes count."""
import pathlib
import re

import pytest

# These rules write invalid code, or throw, on purpose.
MEANT_TO_FAIL = re.compile(r"damage|^risk/|^misfit/|^thrower/")


def campaign(quarrel, shell, cases, *options):
    quarrel("fuzz", "js", "-t", shell, "--no-compare-jit", "-j", 1, "--seed", 1, "--timeout", 20,
            "--cases", cases, *options, status=(0, 1))
    return quarrel.stats()


def generated(quarrel, shell, *options):
    quarrel("gen", "js", "-t", shell, "--no-compare-jit", "--seed", 1, "--cases", 1000, "-o", shell,
            *options)
    return [path.read_text() for path in (quarrel.folder / shell).iterdir()]


def test_cases_run_and_no_rule_always_fails(quarrel):
    stats = campaign(quarrel, "js102", 12000)
    assert stats["compiled"] > 0.99 * stats["cases"]
    assert stats["clean"] > 0.85 * stats["cases"]
    assert stats["bytes"] > 300 * stats["cases"]
    assert stats["timeouts"] == 0

    tried = {name: rule for name, rule in stats["rules"].items() if rule["chosen"] >= 12}
    assert len(tried) > 1000
    assert [name for name, rule in tried.items()
            if rule["failed"] > 0.5 * rule["chosen"] and not MEANT_TO_FAIL.search(name)] == []


@pytest.mark.parametrize("shell", ["duk", "mujs"])
def test_an_es5_engine_gets_what_it_can_compile(quarrel, shell):
    stats = campaign(quarrel, shell, 600, "--without", "built-in-changes,damage")
    assert stats["compiled"] > 0.97 * stats["cases"]
    assert stats["clean"] > 0.85 * stats["cases"]


def test_syntax_and_built_ins_follow_the_probe(quarrel):
    new, old = ("".join(generated(quarrel, shell, "--without", "damage,scoping"))
                for shell in ("js102", "mujs"))
    for text in ("=>", "class ", "function*", "await ", "new Map(", "Symbol.", ".fill(",
                 ".repeat(", "minorgc("):
        assert text in new
        assert text not in old
    assert "Array.apply(" in new and "Array.apply(" in old


def test_an_es5_engine_does_not_keep_two_later_ones_to_es5(quarrel):
    def classes(*shells):
        folder = quarrel.folder / "-".join(shells)
        quarrel("gen", "js", *(word for shell in shells for word in ("-t", shell)),
                "--no-compare-jit", "--seed", 1, "--cases", 300, "-o", folder)
        compared = [text for text in map(pathlib.Path.read_text, folder.iterdir())
                    if "function see(" in text]
        return sum("class extends" in text for text in compared)

    assert classes("mujs", "js102") == 0
    assert classes("mujs", "js102", "jsc") > 0


def test_seeds_reach_the_cases_that_es5_engines_sit_out(quarrel):
    (quarrel.folder / "seed.js").write_text("print('zebra');")
    quarrel("gen", "js", "-t", "mujs", "-t", "js102", "-t", "jsc", "--no-compare-jit", "-i",
            "seed.js", "--seed", 1, "--cases", 300, "-o", "cases")
    texts = map(pathlib.Path.read_text, (quarrel.folder / "cases").iterdir())
    modern = [text for text in texts if "instanceof Map" in text and "function see(" in text]
    assert any("zebra" in text for text in modern)


def test_a_focus_is_in_most_cases(quarrel):
    def share(pattern, *options):
        cases = generated(quarrel, "js102", *options)
        return sum(bool(re.search(pattern, case)) for case in cases) / len(cases)

    assert share(r"copyWithin|\bReflect\.") < 0.3
    assert share(r"copyWithin|\bReflect\.", "--focus", "copyWithin, reflect") > 0.6
    quarrel("gen", "js", "-t", "js102", "--focus", "intl", "-o", "intl")  # compared cases lack it
    assert sum("Intl" in path.read_text() for path in (quarrel.folder / "intl").iterdir()) > 60
    refusal = quarrel("gen", "js", "-t", "duk", "--focus", "Map", "-o", "none", status=2)
    assert "'Map'" in refusal.stderr


def test_a_users_rules_join_the_grammar(quarrel):
    (quarrel.folder / "my.rules").write_bytes(
        b"\xef\xbb\xbf# Mine\r\n\r\nstatement 900 := void (@int +\r\n\t'zebra');\r\n")
    cases = generated(quarrel, "duk", "--rules", "my.rules")
    assert sum("+ 'zebra');" in case for case in cases) > 300


@pytest.mark.parametrize("line, words", [
    ("int := @nowhere", "nowhere is no menu"), ("int sometimes := 1", "no tag sometimes"),
    ("int ::= 1", "defined already"), ("loop ::= (@loop)", "leads back"), ("int := @(1", "bracket"),
    ("int := @<cave>1", "no scope cave"), ("int = 1", "` := `"), ("int := 1 @", "missing after @"),
    ("type mine < mine\nmine ::= 1", "above itself"), ("small := 1", "takes no rows")])
def test_a_fault_in_a_users_rules_is_named_by_its_line(quarrel, line, words):
    (quarrel.folder / "my.rules").write_text(f"# Mine\n\n{line}\n")
    refusal = quarrel("gen", "js", "-t", "duk", "--rules", "my.rules", status=2).stderr
    assert re.search(r"my.rules, line [34]: ", refusal) and words in refusal


def test_most_cases_have_no_try(quarrel):
    cases = generated(quarrel, "js102")
    assert sum("try" in case for case in cases) < len(cases) / 2


def test_groups_are_switched_by_name(quarrel):
    text = "".join(generated(quarrel, "js102", "--only", "classes"))
    assert "class " in text
    assert "function*" not in text
    refusal = quarrel("gen", "js", "-t", "js102", "--without", "clases", "-o", "none", status=2)
    assert "'clases'" in refusal.stderr and "classes" in refusal.stderr
