#!/usr/bin/env python3
"""bot on a 200-commit Duktape with a planted fault, and merging 1,000 shards."""
import contextlib
import importlib
import json
import math
import os
import pathlib
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile

import measure

sys.path.append(str(measure.ROOT / "tests" / "e2e"))
duktape_host = importlib.import_module("duktape_host")

RECIPE = """[recipe]
program = host
keep = host
[steps]
compile = make DUKTAPE=. CC=gcc CFLAGS=-O0 COVERAGE=
"""
COMMITS, BROKEN_SHARE, SHARDS = 200, 0.1, 1000


def git(folder: pathlib.Path, *words: str) -> None:
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"]
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


def make_history(folder: pathlib.Path, culprit: int, broken: list[int]) -> None:
    duktape_host.copy_source(folder)
    git(folder, "init")
    for number in range(COMMITS):
        if number == culprit:
            duktape_host.copy_source(folder, ["null"])
        host = (duktape_host.EXAMPLE / "host.c").read_text()
        ending = "#error unfinished" if number in broken else f"/* {number} */"
        (folder / "host.c").write_text(f"{host}{ending}\n")
        (folder / "CHANGES").write_text(f"{number}\n")
        git(folder, "add", "--all")
        git(folder, "commit", "--message", f"Change {number}")


def bot(quarrel: pathlib.Path, work: pathlib.Path, seed: int) -> None:
    rng = random.Random(seed)
    culprit = rng.randrange(2, COMMITS - 1)
    # With the culprit or its parent broken, no single commit could be named.
    others = [number for number in range(COMMITS - 1) if number not in (culprit - 1, culprit)]
    broken = rng.sample(others, int(COMMITS * BROKEN_SHARE))
    make_history(work / "engine", culprit, broken)
    (work / "duktape.ini").write_text(RECIPE)
    cost = measure.run(quarrel, "bot", "js", "--repo", work / "engine", "--recipe",
                       work / "duktape.ini", "--cache", work / "cache", "-o", work / "bot",
                       "--seed", seed, "-j", 1, "--rounds", 1, "--time", 20)
    findings = json.loads(measure.run(quarrel, "triage", work / "bot", "--json").output)
    planted = next(each for each in findings if each["title"] == duktape_host.FAULTS["null"].title)
    results = [json.loads(path.read_text()) for path in work.glob("cache/builds/*/result.json")]
    size = (work / "bot" / "findings" / planted["id"] / "case.js").stat().st_size
    print(f"bot: blamed '{planted['introduced']['subject']}' (planted in {culprit}), "
          f"with a case of {size} bytes; {len(findings)} findings took {len(results)} builds, "
          f"{sum('failed_step' in result for result in results)} of them broken "
          f"({len(results) / math.log2(COMMITS):.2f}x log2 of {COMMITS}), and {cost.cpu:.0f} CPU-s")


def copy_shard(original: pathlib.Path, folder: pathlib.Path) -> None:
    """The same findings and corpus, as if from a run of its own."""
    folder.mkdir(parents=True)
    shutil.copy(original / "quarrel.db", folder)
    with contextlib.closing(sqlite3.connect(folder / "quarrel.db")) as database:
        database.execute("PRAGMA synchronous = OFF")
        for table in "runs", "counts", "history":
            database.execute(f"UPDATE {table} SET run = run || ?", [folder.name])
        database.commit()


def merge(quarrel: pathlib.Path, work: pathlib.Path, name: str, real: measure.Campaign) -> None:
    shards = [work / "shards" / str(number) for number in range(SHARDS)]
    for shard in shards:
        copy_shard(work / name, shard)
    reading = measure.run("cksum", *(shard / "quarrel.db" for shard in shards))
    cost = measure.run(quarrel, "merge", *shards, "-o", work / f"merged-{name}")
    stats = json.loads((work / f"merged-{name}" / "stats.json").read_text())
    print(f"merge of {SHARDS} {name} shards, each of {len(real.findings)} findings and "
          f"{os.path.getsize(shards[0] / 'quarrel.db') / 1e6:.1f} MB: {cost.cpu:.1f} CPU-s "
          f"({cost.cpu / reading.cpu:.0f}x cksum), {max(cost.own_memory):.0f} MB; "
          f"{stats['cases'] / real.stats['cases']:g}x one shard's cases")
    shutil.rmtree(work / "shards")


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--only", choices=["bot", "merge"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = pathlib.Path(scratch)

        def campaign(language: str, target: str) -> measure.Campaign:
            return measure.fuzz(args.quarrel, language, "-t", target, "-j", 1, "--time", 5,
                                "--seed", args.seed, folder=work / language)

        if args.only in (None, "bot"):
            bot(args.quarrel, work, args.seed)
        if args.only in (None, "merge"):
            for language, target in ("pickle", "/usr/bin/python3"), ("js", "js102"):
                merge(args.quarrel, work, language, campaign(language, target))


if __name__ == "__main__":
    main()
