"""The pickler language, on Debian's own Python."""
import ast
import os
import re
import subprocess
import sys

import pytest

from conftest import ROOT
from test_pickle import PYTHON, python_with_bug

HEADING = "# A case from quarrel fuzz pickler."
PRELUDE = (ROOT / "drivers" / "python" / "prelude.py").read_text()
DUMP = """
def dump(Pickler, value):
    file = io.BytesIO()
    Pickler(file, 5).dump(value)
    return file.getvalue()
"""


def check(quarrel, body):
    """The result for a case with every helper, and this body."""
    (quarrel.folder / "case.py").write_text(f"{HEADING}\n{PRELUDE}\n\n{body.strip()}\n")
    [result] = quarrel.json("check", "-j", 1, "-t", PYTHON, "case.py", status=(0, 1, 3))
    return result


def test_cases_stand_alone_and_follow_the_seed(quarrel):
    for folder in "ab":
        quarrel("gen", "pickler", "-t", PYTHON, "-o", folder, "--cases", 150, "--seed", 1)
    cases = sorted((quarrel.folder / "a").iterdir())
    assert [case.read_text() for case in cases] == [
        (quarrel.folder / "b" / case.name).read_text() for case in cases]
    for case in cases:
        statements = ast.parse(case.read_text()).body
        imports = [node for node in statements if isinstance(node, ast.Import)]
        assert {node.names[0].name for node in imports} <= sys.stdlib_module_names | {"_testcapi"}
    for case in [case for case in cases if "show(" in case.read_text()][:12]:
        done = subprocess.run([PYTHON, "-S", case], capture_output=True, text=True, check=True)
        assert done.stdout.count("_pickle ") and done.stdout.count("pickle.py "), case.name


def test_a_campaign_finds_a_planted_bug_and_its_command_shows_it(quarrel):
    buggy = python_with_bug(quarrel.folder, "self.write(STOP)", "self.write(TUPLE1 + STOP)")
    quarrel("fuzz", "pickler", "-t", buggy, "-j", 1, "--seed", 1, "--cases", 12, status=1)
    finding = next(each for each in quarrel.json("triage")
                   if each["title"].endswith(" where pickle.py gives tuple"))
    case = quarrel.folder / "quarrel-out" / "findings" / finding["id"] / "case.py"
    assert case.read_text().rpartition("\n\n\n")[2].count("\n") <= 15
    [command] = finding["commands"]
    shown = subprocess.run([word.replace("@@", str(case)) for word in command], check=True,
                           capture_output=True, text=True).stdout
    assert re.fullmatch(r"_pickle gives (.*)\npickle.py gives tuple:tuple \1 end:\n", shown)
    [again] = quarrel.json("check", "-t", buggy, case, status=1)
    assert again["id"] == finding["id"]
    assert quarrel.json("check", "-t", PYTHON, case)[0]["verdict"] == "ok"


@pytest.mark.parametrize("body, verdict, title", [
    ("""
def build():
    cycle = [float("nan"), {frozenset([Plain()]), 2**99}, collections.deque([b"a" * 99])]
    cycle.append((cycle, cycle))
    return cycle
show("_pickle", build, dump, pickle.Pickler)
show("pickle.py", build, dump, pickle._Pickler)
print("original gives", shape(build(), {}))
each_turn(lambda turn: find_leak(lambda turn: pickle.loads(dump(Pickler, build())), turn))
each_allocation(lambda turn: starve(turn, bytes, 99))
race(lambda: dump(Pickler, build()))
""", "ok", None),
    ("""
class A:
    def __reduce__(self): return list, ()
show("_pickle", A, dump, pickle.Pickler)
print("original gives", shape(A(), {}))
""", "mismatch", "_pickle gives list where original gives instance"),
    ("""
class Strict(Pickler):
    def persistent_id(self, value): raise TypeError("no 'int' at 12")
show("_pickle", int, dump, Strict)
show("pickle.py", int, dump, pickle._Pickler)
""", "mismatch", "_pickle fails to dump what pickle.py handles: TypeError: no ... at ..."),
    ("""
import ctypes
def run(turn): ctypes.pythonapi.Py_IncRef(ctypes.py_object([turn]))
find_leak(run, 1)
""", "memory", "leak in dump"),
    ("""
import ctypes
address = id(bytes(range(200)))
scan(ctypes.string_at(address + 100, 8))
""", "mismatch", "freed memory shows in dump"),
    ("""
attempt(_testcapi.return_null_without_error)
""", "mismatch", "SystemError: "),
    ("""
def hook():
    os.abort() or pickler.clear_memo()
hook()
""", "crash", "crash in dump, when a callback uses pickler.clear_memo"),
    ("1 / 0", "inconclusive", None),
], ids=["sound", "round trip", "failure", "leak", "freed", "SystemError", "crash", "broken"])
def test_each_oracle(quarrel, body, verdict, title):
    result = check(quarrel, DUMP + body)
    assert result["verdict"] == verdict
    assert result.get("title", "").startswith(title or "")


def test_other_python_programs_are_not_taken_for_cases(quarrel):
    (quarrel.folder / "model").mkdir()
    (quarrel.folder / "model" / "data.pkl").write_bytes(b"N.")
    (quarrel.folder / "model" / "setup.py").write_text("import os; os.abort()")
    assert [each["file"] for each in quarrel.json("check", "-t", PYTHON, "model")] == [
        os.path.join("model", "data.pkl")]


def test_only_cpython_will_do(quarrel):
    assert "not a working Python" in quarrel("fuzz", "pickler", "-t", "duk", status=2).stderr
    assert "failing allocations: yes" in quarrel("doctor", "pickler", "-t", PYTHON).stdout
