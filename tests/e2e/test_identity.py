"""One finding for each bug; only what is new, and only what is one's own."""
import contextlib
import shutil
import sqlite3

import pytest

import duktape_host
from conftest import ROOT, wrapper
from duktape_host import FAULTS
from folders import finding, make_folder

LOG = 'function log() { print([].slice.call(arguments).join(" ")); }\n'
# Two bugs of Ion in SpiderMonkey 102, and the first again.
RECEIVER = ("var o = { get 0() { return this.tag; }, tag: 0 };\n"
            "for (var i = 0; i < 100; i++) log(Reflect.get(o, 0, { tag: 1 }));")
LOCK_FREE = ("function f(a, i) { var r = Atomics.isLockFree(a);\n"
             "  if (i == 59) try { throw 0; } catch (e) { return r; } }\n"
             "for (var i = 0; i < 60; i++) log(f(0, i));")
# Two bugs of MuJS 1.3.2.
SLICE = 'print("abc".slice(2, 1));'
HOLE = "print(0 in [, 1]);"
# One of Duktape 2.7.
SIGNED_HEX = 'print(Number("-0x10"));'
ENGINES = ["-t", "mujs", "-t", "duk"]


def check(quarrel, texts, *options, status=1):
    files = [quarrel.folder / f"case{number}.js" for number in range(len(texts))]
    for path, text in zip(files, texts):
        path.write_text(text)
    return quarrel.json("check", *files, *options, status=status)


def ids(results):
    return [result["id"] for result in results]


def accepting(quarrel, *lines):
    (quarrel.folder / "accepted.txt").write_text("\n".join(lines))
    return "--ignore", "accepted.txt"


def test_a_shared_harness_joins_no_bugs(quarrel):
    receiver, lock_free = check(quarrel, [LOG + RECEIVER, LOG + LOCK_FREE], "-t", "js102")
    assert receiver["id"] != lock_free["id"]
    assert "Reflect" in receiver["essential_parts"] and "isLockFree" in lock_free["essential_parts"]
    assert "arguments" not in receiver["essential_parts"] + lock_free["essential_parts"]


def test_an_id_outlasts_the_harness_the_shells_name_and_the_order_of_targets(quarrel):
    harnessed = LOG + 'var s = "quarrel"; for (var i = 0; i < 3; i++) log(i, s.slice(5, 2).length);'
    first, second, other = ids(check(quarrel, [SLICE, harnessed, HOLE], *ENGINES))
    assert first == second != other
    renamed = shutil.copy(shutil.which("mujs"), quarrel.folder / "another-name")
    assert ids(check(quarrel, [SLICE], "-t", "duk", "-t", renamed)) == [first]


def test_an_accepted_bug_hides_no_other_in_the_same_file(quarrel):
    known, other = ids(check(quarrel, [SLICE, HOLE], *ENGINES))
    assert check(quarrel, [SLICE], *ENGINES, *accepting(quarrel, known), status=0)[0]["ignored"]
    [both] = check(quarrel, [SLICE + HOLE], *ENGINES, *accepting(quarrel, known))
    assert other in ids([both, *both.get("also", [])])
    check(quarrel, [SLICE + HOLE], *ENGINES, *accepting(quarrel, known, other), status=0)


def test_an_old_id_that_nothing_explains_gets_the_upgrade_step(quarrel):
    (quarrel.folder / "case.js").write_text("print(1);")
    assert "quarrel regroup" in quarrel("check", "case.js", *ENGINES,
                                        *accepting(quarrel, "0123456789")).stderr
    assert not quarrel("check", "case.js", *ENGINES, *accepting(quarrel, "0123456789ab")).stderr


def test_an_old_finding_of_two_bugs_is_split_and_keeps_its_id_as_an_alias(quarrel):
    old = finding(1, HOLE.encode(), targets=["mujs", "duk"], count=7)
    folder = make_folder(quarrel, "old", [old])
    make_folder(quarrel, "shard", [{**old, "text": SLICE.encode(), "count": 2}])
    quarrel("merge", "shard", "-o", "old")
    wanted = ids(check(quarrel, [HOLE, SLICE], *ENGINES))
    assert f"{old['id']} is now {wanted[0]} and {wanted[1]}" in quarrel("regroup", "old").stdout
    assert {each["id"]: each["count"] for each in quarrel.json("triage", "old")} == {
        wanted[0]: 9, wanted[1]: 1}
    assert quarrel.json("show", old["id"], "-o", "old")["id"] == wanted[0]
    assert sorted(path.name for path in (folder / "findings").iterdir()) == sorted(wanted)
    assert "is now" not in quarrel("regroup", "old").stdout
    quarrel("report", "old", "--junit", "junit.xml", *accepting(quarrel, old["id"]))
    assert 'failures="1" errors="0" skipped="1"' in (quarrel.folder / "junit.xml").read_text()


def test_a_case_that_splits_from_one_that_no_longer_fails_is_counted(quarrel):
    old = finding(1, HOLE.encode(), targets=["mujs", "duk"], count=7)
    make_folder(quarrel, "old", [old])
    make_folder(quarrel, "shard", [{**old, "text": b'print("this one has been fixed");'}])
    quarrel("merge", "shard", "-o", "old")
    assert "not on PATH" in quarrel("regroup", "old", "-t", "no-such-shell", status=2).stderr
    quarrel("regroup", "old")
    assert {each["id"] == old["id"]: each["count"] for each in quarrel.json("triage", "old")} == {
        True: 14, False: 1}


def test_a_campaign_regroups_old_findings_by_itself(quarrel):
    old = finding(1, SLICE.encode(), targets=["mujs", "duk"])
    make_folder(quarrel, "old", [old])
    quarrel("fuzz", "js", *ENGINES, "--cases", 1, "--seed", 1, "-j", 1, "-o", "old", status=(0, 1))
    assert [quarrel.json("show", old["id"], "-o", "old")["id"]] == ids(
        check(quarrel, [SLICE], *ENGINES))


def test_a_campaign_gives_a_finding_of_0_4_0_its_new_id(quarrel):
    [new] = ids(check(quarrel, [SLICE], *ENGINES))
    old = finding(1, SLICE.encode(), id="0123456789ab", normal_form=SLICE, targets=["mujs", "duk"])
    make_folder(quarrel, "old", [old])
    words = "fuzz", "js", *ENGINES, "--cases", 1, "--seed", 1, "-j", 1, "-o", "old"
    assert f"{old['id']} is now {new}" in quarrel(*words, status=(0, 1)).stdout
    assert quarrel.json("show", old["id"], "-o", "old")["id"] == new


def test_an_old_shard_does_not_bring_a_regrouped_id_back(quarrel):
    old = finding(1, SLICE.encode(), targets=["mujs", "duk"])
    make_folder(quarrel, "shard", [old])
    quarrel("merge", "shard", "-o", "new")
    quarrel("regroup", "new")
    wanted = quarrel.json("triage", "new")
    assert old["id"] not in ids(wanted) and not any("refiled" in name for name in wanted[0])
    for first, second, both in ("shard", "new", "one"), ("new", "shard", "other"):
        quarrel("merge", first, "-o", both)
        quarrel("merge", second, "-o", both)
        assert ids(quarrel.json("triage", both)) == ids(wanted)
        assert quarrel.json("show", old["id"], "-o", both)["id"] == wanted[0]["id"]


def test_one_bug_has_one_id_however_it_is_reached(quarrel):
    ways = [SLICE, 'print("".slice.call("ab", 1, 0));', 'print(eval("\'ab\'.slice(1, 0)").length);']
    assert len(set(ids(check(quarrel, ways, *ENGINES)))) == 1


def test_regular_expressions_are_grouped_by_the_features_that_they_need(quarrel):
    """Two bugs of JavaScriptCore's compiler for them."""
    folding, again, reference, named = ids(check(quarrel, [
        r'print(/a|\u0130|/i.exec("i"));', r'print("k".replace(/\u212A/i, ""));',
        r'print(/(a)\1aa*/u.exec("aaaa\u0416"));',
        r'print("\u0416\u0416a".replace(/(?<a>.)\k<a>a/v, ""));'], "-t", "jsc"))
    assert folding == again != reference == named


def test_a_bug_in_the_way_that_values_are_shown_joins_no_others(quarrel):
    """This shell's exec gives no index, and its search and match are wrong too."""
    (quarrel.folder / "faults.js").write_text(
        "var exec = RegExp.prototype.exec;\n"
        "RegExp.prototype.exec = function (s) {\n"
        "  var m = exec.call(this, s); return m && [m[0]]; };\n"
        "['search', 'match'].forEach(function (name) { var real = ''[name];\n"
        "  String.prototype[name] = function (r) {\n"
        "    return String(r) == '/./' ? 7 : real.call(this, r); }; });\n")
    (quarrel.folder / "faulty.ini").write_text(
        "[profile]\nname=faulty\nlanguage=js\nprograms=duk\npreference=9\n"
        f"[shell]\ndetect=true\ncommand={quarrel.folder}/faults.js @@\n")
    one, other = ids(check(quarrel, ['print("a".search(/./));', 'print("a".match(/./));'],
                           "-t", "faulty.ini", "-t", "mujs"))
    assert one != other


def test_a_wrong_value_that_nothing_uses_is_not_taken_for_the_cause(quarrel):
    """MuJS forgets to lengthen the array, and also lets a fixed property be redefined."""
    defined = "var a = []; Object.defineProperty(a, 0, {});"
    short, redefined = ids(check(quarrel, [
        defined + "print(a.length);",
        defined + "try { Object.defineProperty(a, 0, { configurable: 1 }); }"
        "catch (e) { print(0); }"], *ENGINES))
    assert short != redefined


def commit(name):
    return {"revision": name, "subject": name, "exact": True}


def test_a_join_that_is_taken_back_returns_its_aliases(quarrel):
    same = {"fixed": commit("fix"), "introduced": commit("a"), "targets": ["mujs", "duk"]}
    first, second = finding(1, **same), finding(2, **same)
    folder = make_folder(quarrel, "out", [second])

    def change(statement, *values):
        with contextlib.closing(sqlite3.connect(folder / "quarrel.db")) as database, database:
            database.execute(statement, values)

    change("INSERT INTO aliases VALUES ('older', ?)", second["id"])
    make_folder(quarrel, "shard", [first])
    quarrel("merge", "shard", "-o", "out")
    assert quarrel.json("show", "older", "-o", "out")["id"] == first["id"]
    change("DELETE FROM marks WHERE name = 'fixed'")
    quarrel("regroup", "out")
    assert quarrel.json("show", "older", "-o", "out")["id"] == second["id"]


def test_one_fixing_commit_joins_findings_that_share_more(quarrel):
    folder = make_folder(quarrel, "out", [
        finding(1, fixed=commit("fix"), introduced=commit("a")),
        finding(2, fixed=commit("fix"), introduced=commit("a")),
        finding(3, fixed=commit("fix"), introduced=commit("b"))])
    first, third = quarrel.json("triage", "out")
    assert (first["count"], third["possibly_same_as"]) == (2, [first["id"]])
    with contextlib.closing(sqlite3.connect(folder / "quarrel.db")) as database:
        assert database.execute("SELECT count(*) FROM samples").fetchone() == (3,)


def test_a_baseline_sets_aside_what_it_shows_too(quarrel):
    new, old = duktape_host.build(FAULTS), duktape_host.build(["null"])
    results = check(quarrel, [FAULTS["null"].trigger, FAULTS["other_null"].trigger], "-t", new,
                    "--baseline", old, "--no-compare-jit")
    assert [result["verdict"] for result in results] == ["ok", "crash"]
    assert results[0]["reason"] == "the baseline shows it too"


def test_a_flaky_crash_gets_enough_runs_on_the_baseline(quarrel):
    """The new shell crashes on its first two runs of the case, and the old one on its twentieth."""
    for name, crashes in ("new", "-le 2"), ("old", "= 20"):
        (quarrel.folder / name).write_text(
            '#!/bin/sh\nif grep -qs flaky "$1"; then echo >>"$0.runs"\n'
            f'[ $(wc -l <"$0.runs") {crashes} ] && kill -ABRT $$; fi\nexec mujs "$@"\n')
        (quarrel.folder / name).chmod(0o755)
    [result] = check(quarrel, ["'flaky';"], "-t", "./new", "--baseline", "./old", "--no-sandbox",
                     status=0)
    assert result["reason"] == "the baseline shows it too"


def test_a_campaign_against_itself_as_baseline_finds_nothing(quarrel):
    words = "fuzz", "js", *ENGINES, "--cases", 300, "--seed", 1, "-j", 1
    quarrel(*words, "--baseline", "mujs")
    assert quarrel.stats()["dropped"]["the baseline shows it too"] and not quarrel.json("triage")


def test_a_wrong_answer_is_new_if_the_baseline_is_right(quarrel):
    check(quarrel, [SLICE], *ENGINES, "--baseline", "mujs", status=0)
    check(quarrel, [SLICE], *ENGINES, "--baseline", "js102", "--no-compare-jit")


def test_a_baseline_stands_in_for_the_target_with_its_profile(quarrel):
    new, old = duktape_host.build(FAULTS), duktape_host.build(["null"])
    renamed = shutil.copy(old, quarrel.folder / "last-release")
    check(quarrel, [FAULTS["other_null"].trigger], "-t", "mujs", "-t", new, "--baseline", renamed)


def test_a_file_that_hangs_on_the_baseline_too_is_not_new(quarrel):
    check(quarrel, ["for (;;);"], "-t", "mujs", "--baseline", "mujs", "--timeout", 0.1, status=0)


def test_what_is_set_aside_hides_no_other_engines_bug(quarrel):
    three = *ENGINES, "-t", "js102", "--no-compare-jit"
    [result] = check(quarrel, [SLICE + SIGNED_HEX], *three, "--blame", "duk")
    assert "duk" in result["blamed"] and "slice" not in result["essential_parts"]


def test_blame_keeps_to_the_odd_one_out(quarrel):
    three = *ENGINES, "-t", "js102", "--no-compare-jit"
    check(quarrel, [SLICE], *three, "--blame", "mujs")
    check(quarrel, [SLICE], *three, "--blame", "duk", status=0)
    assert "choose from" in quarrel("check", "case0.js", *three, "--blame", "dux", status=2).stderr


def test_blame_knows_the_readers_of_a_python(quarrel):
    words = "fuzz", "pickle", "-t", "/usr/bin/python3", "--cases", 3000, "--seed", 1, "-j", 1
    quarrel(*words, "--blame", "_pickle", status=1)
    assert quarrel.stats()["dropped"]["another is to blame"]
    assert all("_pickle" in each["blamed"] for each in quarrel.json("triage"))
    quarrel(*words, status=1)
    everything, own = quarrel.json("triage"), quarrel.json("triage", "--blame", "pickletools")
    assert own == [each for each in everything if "pickletools" in each["blamed"]]
    assert 0 < len(own) < len(everything)
    assert "they blame" in quarrel("triage", "--blame", "pickletool").stderr


def test_a_loop_that_was_cut_too_short_costs_few_fresh_processes(quarrel):
    """A warm node needs fewer turns to show this bug than a new one does."""
    [bug] = (ROOT / "examples" / "bugs" / "v8").glob("jit-byteoffset-*.js")
    node = wrapper(quarrel.folder, "counted", f'echo >> {quarrel.folder}/starts; exec node "$@"')
    [result] = quarrel.json("check", bug, "-t", node, "--no-sandbox", status=(0, 1, 3))
    if result["verdict"] != "mismatch":
        pytest.skip("this node lacks the bug")
    assert "byteOffset" in result["essential_parts"]
    assert len((quarrel.folder / "starts").read_text()) < 400
