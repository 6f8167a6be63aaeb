"""Generated WebAssembly on real engines, and the reduction of a module."""
import re
import subprocess

# Two functions, exported as a and b. The first returns 42, and the second 7.
MODULE = ("0,97,115,109,1,0,0,0,1,5,1,96,0,1,127,3,3,2,0,0,7,9,2,1,97,0,0,1,98,0,1,"
          "10,11,2,4,0,65,42,11,4,0,65,7,11")
ONLY_THE_FIRST = ("0,97,115,109,1,0,0,0,1,5,1,96,0,1,127,3,2,1,0,7,5,1,1,97,0,0,"
                  "10,6,1,4,0,65,42,11")


def programs(quarrel, *targets):
    """The compared cases that run a module."""
    quarrel("gen", "js", *(word for target in targets for word in ("-t", target)), "--only", "wasm",
            "--seed", 1, "--cases", 1500, "-o", "cases")
    return [path for path in sorted((quarrel.folder / "cases").iterdir())
            if re.search(r"function see\(.*var turn =", path.read_text(), re.DOTALL)]


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout


def agreements(cases, one, other):
    """Engines have bugs of their own, so a few cases may differ."""
    pairs = [(output(*one, case), output(*other, case)) for case in cases]
    assert sum(len(set(first.split())) > 3 for first, _ in pairs) > len(cases) / 2
    return sum(first == second for first, second in pairs)


def test_a_program_prints_the_same_in_two_tiers(quarrel):
    cases = programs(quarrel, "jsc")[:20]
    assert len(cases) == 20
    eager = ["jsc", "--useConcurrentJIT=0", "--forceEagerCompilation=1"]
    assert agreements(cases, ["jsc", "--useBaselineJIT=0", "--useOMGJIT=0"], eager) >= 17


def test_a_program_prints_the_same_in_two_engines(quarrel):
    cases = [case for case in programs(quarrel, "js102", "jsc")
             if "Function.prototype.toString =" in case.read_text()][:20]
    assert len(cases) == 20
    assert agreements(cases, ["js102", "--wasm-compiler=baseline"], ["jsc"]) >= 13


def test_a_module_loses_the_export_and_the_function_that_are_not_needed(quarrel):
    (quarrel.folder / "case.js").write_text(
        f"print(new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array([{MODULE}])))"
        ".exports.a());")
    quarrel("reduce", "case.js", "-o", "small.js", "-j", 1, "--matches", "^42$",
            "--", "js102", "@@")
    assert f"[{ONLY_THE_FIRST}]" in (quarrel.folder / "small.js").read_text()
