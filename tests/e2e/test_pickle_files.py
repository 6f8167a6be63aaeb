"""`check` on files as libraries really write them. fixtures/models/write.py made those."""
import bz2
import gzip
import io
import lzma
import pickle
import shutil
import struct
import tarfile
import zipfile
import zlib

import pytest

from conftest import ROOT

MODELS = ROOT / "tests" / "fixtures" / "models"
CHECK = "check", "-j", 1, "-t", "/usr/bin/python3"
ODD = b"F 1\n."  # only pickle.py accepts it


def verdicts(quarrel, files, *options):
    for name, content in files.items():
        (quarrel.folder / name).write_bytes(content)
    results = quarrel.json(*CHECK, *options, *files, status=(0, 1, 3))
    return [(result["file"], result["verdict"]) for result in results]


def write(quarrel, content):
    (quarrel.folder / "file.pkl").write_bytes(content)
    return "file.pkl"


def complaint(quarrel, name, content):
    (quarrel.folder / name).write_bytes(content)
    done = quarrel(*CHECK, name, status=(2, 3))
    return done.stdout + done.stderr


def tarred(members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_healthy_files_are_read_to_the_end(quarrel):
    shutil.copytree(MODELS, quarrel.folder / "models", ignore=shutil.ignore_patterns("numbers.*"))
    results = quarrel.json(*CHECK, "models")
    assert not [result for result in results if result["verdict"] != "ok" or "reason" in result]
    counts = {}
    for result in results:
        name = result["file"].removeprefix("models/").partition(",")[0]
        counts[name] = counts.get(name, 0) + 1
    assert counts == {
        **{f"{method}.model": 1 for method in ("zlib", "gzip", "bz2", "lzma", "xz", "lz4")},
        **{f"arrays-{protocol}.joblib": 2 for protocol in (0, 2, 5)},
        "model.joblib": 1, "objects.npy": 1, "both.npz:objects.npy": 1, "classes.cloudpickle": 1,
        "zipped.pt:zipped/data.pkl": 1, "legacy.pt": 5,
    }


def test_a_fault_is_found_after_arrays_and_inside_them(quarrel):
    def spoil(name, number):
        content = (MODELS / name).read_bytes()
        assert content.count(real := b"G" + struct.pack(">d", number)) == 1
        return content.replace(real, b"F 0.0000\n")

    assert verdicts(quarrel, {"after": spoil("arrays-5.joblib", 0.75),
                              "inside": spoil("arrays-5.joblib", 0.25),
                              "array": spoil("objects.npy", 0.25)}) == [
        ("after, pickle 1", "mismatch"), ("after, pickle 2", "ok"),
        ("inside, pickle 1", "ok"), ("inside, pickle 2", "mismatch"), ("array", "mismatch")]


def test_containers_are_known_by_content(quarrel):
    files = {module.__name__: module.compress(ODD) for module in (gzip, bz2, lzma, zlib)}
    beside = {"README": b"Note.\nSee the manual.", "weights": b"\x88" * 5000, "x": b"x\x9c" * 9}
    files["nest"] = gzip.compress(tarred({**beside, "inner": zipped({**beside, "blob": ODD})}))
    assert verdicts(quarrel, files) == [
        (name, "mismatch") for name in ("gzip", "bz2", "lzma", "zlib", "nest:inner:blob")]


def test_every_pickle_in_a_row_is_judged(quarrel):
    results = verdicts(quarrel, {"old.pkl": b"I1\n." + ODD, "many.pkl": b"\x80\2N." * 40 + ODD,
                                 "padded.pkl": b"\x80\2N.\0\0", "cut.pkl": b"\x80\2N.\x80\2]K"})
    assert len(results) == 46
    assert [result for result in results if result[1] != "ok"] == [
        ("old.pkl, pickle 2", "mismatch"), ("many.pkl, pickle 41", "mismatch"),
        ("cut.pkl, pickle 2", "inconclusive")]
    assert "limit of 100000" in complaint(quarrel, "endless.pkl", b"N." * 200000)


def test_a_python_2_pickle_asks_for_its_encoding(quarrel):
    [result] = quarrel.json(*CHECK, write(quarrel, b"U\1\xe9."), status=(0, 3))
    assert result["verdict"] == "inconclusive" and "--encoding latin-1" in result["reason"]
    assert verdicts(quarrel, {"a.pkl": b"U\1\xe9."}, "--encoding", "latin-1") == [("a.pkl", "ok")]


def test_an_array_that_is_cut_short_is_called_so(quarrel):
    content = (MODELS / "arrays-2.joblib").read_bytes()
    [result] = quarrel.json(*CHECK, write(quarrel, content[:content.index(ODD) + 2]), status=(0, 3))
    assert "truncated" in result["reason"]


def test_an_array_of_numbers_is_ok(quarrel):
    array = (MODELS / "numbers.npy").read_bytes()
    for content in array, zipped({"a.npy": array}):
        [result] = quarrel.json(*CHECK, write(quarrel, content))
        assert (result["verdict"], result["reason"]) == ("ok", "it holds no pickle")


@pytest.mark.parametrize("content, words", [
    ((MODELS / "numbers.npy").read_bytes()[:30], "header is damaged"),
    (zipped({"README": b"Hello"}), "holds no pickle"),
    (zipped({"data.pkl": ODD})[:40], "cannot be unpacked"),
    (zlib.compress(pickle.dumps(list(range(999))))[:-50], "cannot be unpacked"),
], ids=["numbers", "text", "cut zip", "cut zlib"])
def test_what_cannot_be_checked_is_explained(quarrel, content, words):
    assert words in complaint(quarrel, "file.bin", content)


def test_what_unpacks_past_a_limit_is_refused(quarrel):
    huge = tarfile.TarInfo("zeros")
    huge.size = 2**31
    bomb = gzip.compress(huge.tobuf() + bytes(9999))
    assert "limit of 1024 MB" in complaint(quarrel, "a.bin", bomb)
    nest = ODD
    for _ in range(12):
        nest = zipped({"inner": nest})
    assert "nested too deeply" in complaint(quarrel, "b.bin", nest)
