"""What is particular to an engine: its testing functions, its modules and its profile."""
import subprocess

import pytest


def generated(quarrel, *options):
    quarrel("gen", "js", *options, "--seed", 1, "-o", "cases")
    return sorted((quarrel.folder / "cases").iterdir())


@pytest.mark.parametrize("shell, mark, flags", [
    ("node", "%Optimize", ["--fuzzing", "--allow-natives-syntax"]),
    ("jsc", "$vm.to", ["--useDollarVM=1"])])
def test_testing_functions_are_used_only_where_nothing_is_compared(quarrel, shell, mark, flags):
    cases = [case for case in generated(quarrel, "-t", shell, "--cases", 600)
             if mark in case.read_text()]
    assert not any("function seeText" in case.read_text() for case in cases)
    assert any(subprocess.run([shell, *flags, case], capture_output=True).returncode == 0
               for case in cases[:3])


def test_jsc_compares_its_tiers_on_simd(quarrel):
    simd = "0,97,115,109,1,0,0,0,1,4,1,96,0,0,3,2,1,0,10,8,1,6,0,0,253,98,26,11"
    (quarrel.folder / "case.js").write_text(
        f"print(WebAssembly.validate(new Uint8Array([{simd}])));")
    assert quarrel.json("check", "case.js", "-t", "jsc")[0]["verdict"] == "ok"
