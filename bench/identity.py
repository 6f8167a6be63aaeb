#!/usr/bin/python3
"""How well findings match bugs, where a bug is the commit that fixed it.

Independent campaigns compare an old revision of an engine with a new one. Every case that they keep
is labelled by bisection with the first commit that prints what the new revision does.
"""
import collections
import functools
import pathlib
import sqlite3
import subprocess
import tempfile
from typing import NamedTuple, Optional

import measure


class Sample(NamedTuple):
    finding: str
    text: bytes


class History:
    def __init__(self, repo: pathlib.Path, old: str, new: str, build: str, work: pathlib.Path):
        self.tree, self.command, self.work = work / "tree", build, work
        if not self.tree.exists():
            subprocess.run(["git", "clone", "-q", repo, self.tree], check=True)
        later = self.git("rev-list", "--first-parent", "--reverse", f"{old}..{new}").split()
        self.commits = [self.git("rev-parse", f"{old}^{{commit}}"), *later]

    def git(self, *words: str) -> str:
        return subprocess.check_output(["git", "-C", self.tree, *words], text=True).strip()

    @functools.cache
    def program(self, index: int) -> Optional[pathlib.Path]:
        path = self.work / f"build-{self.commits[index][:10]}"
        if not path.exists():
            self.git("clean", "-qfdx")
            self.git("checkout", "-qf", self.commits[index])
            subprocess.run(["sh", "-c", self.command, "sh", path], cwd=self.tree,
                           capture_output=True)
        return path if path.exists() else None

    def behaviour(self, index: int, case: pathlib.Path) -> Optional[tuple[int, bytes]]:
        program = self.program(index)
        if not program:
            return None
        try:
            ran = subprocess.run([program, case], capture_output=True, timeout=5)
        except subprocess.TimeoutExpired:
            return -1, b""
        return ran.returncode, ran.stdout

    def fix_of(self, text: bytes) -> Optional[str]:
        """None unless one commit leads from the old behaviour straight to the new."""
        case = self.work / "case.js"
        case.write_bytes(text)
        low, high = 0, len(self.commits) - 1
        wrong, right = self.behaviour(low, case), self.behaviour(high, case)
        while wrong != right and high - low > 1:
            middle = (low + high) // 2
            seen = self.behaviour(middle, case)
            if seen not in (wrong, right):
                return None
            low, high = (middle, high) if seen == wrong else (low, middle)
        return self.commits[high][:10] if wrong != right and right and right[0] >= 0 else None


def samples_in(folder: pathlib.Path) -> list[Sample]:
    with sqlite3.connect(folder / "quarrel.db") as db:
        rows = db.execute("SELECT cause, reduced FROM samples WHERE NOT unfinished")
        return [Sample(*row) for row in rows]


def score(labelled: list[tuple[Sample, str]], least: int) -> None:
    cases: dict[str, list[Sample]] = collections.defaultdict(list)
    bugs_of: dict[str, set[str]] = collections.defaultdict(set)
    for sample, bug in labelled:
        cases[bug].append(sample)
        bugs_of[sample.finding].add(bug)
    common = {bug: its for bug, its in cases.items() if len(its) >= least}
    counts = sorted(len({sample.finding for sample in its}) for its in common.values())
    mixed = {finding: bugs for finding, bugs in bugs_of.items() if len(bugs) > 1}
    print(f"{len(labelled)} cases of {len(cases)} bugs in {len(bugs_of)} findings")
    print(f"{len(common)} bugs with {least} or more cases: {sum(counts) / max(len(counts), 1):.2f} "
          f"findings a bug, median {counts[len(counts) // 2] if counts else 0}")
    print(f"{len(mixed)} findings with more than one bug", *mixed.items())


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--repo", type=pathlib.Path, required=True, help="the engine's repository")
    parser.add_argument("--old", required=True)
    parser.add_argument("--new", required=True)
    parser.add_argument("--build", required=True, help='builds "$1" in a checkout')
    parser.add_argument("--work", type=lambda path: pathlib.Path(path).absolute(), required=True,
                        help="keeps the builds and campaigns")
    parser.add_argument("--profile", default="", help="for the old revision, if it needs one")
    parser.add_argument("--campaigns", type=int, default=6)
    parser.add_argument("--time", default="60", help="for each")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    history = History(given.repo, given.old, given.new, given.build, given.work)
    folders = []
    for seed in range(given.seed, given.seed + given.campaigns):
        folder = given.work / f"campaign-{seed}"
        if not folder.exists():
            run = measure.fuzz(given.quarrel, "js", "-t", f"{given.profile} {history.program(0)}",
                               "-t", history.program(-1), "-j", 1, "--seed", seed,
                               "--time", given.time, folder=folder)
            print(f"seed {seed}: {len(run.findings)} findings in {run.cost.cpu:.0f} CPU-seconds, "
                  f"{run.stats['identity_seconds'] / run.cost.cpu:.0%} of them on identity")
        folders.append(folder)
    with tempfile.TemporaryDirectory() as merged:
        measure.run(given.quarrel, "merge", *folders, "-o", merged)
        with sqlite3.connect(pathlib.Path(merged) / "quarrel.db") as db:
            joined = dict(db.execute("SELECT old, id FROM aliases"))
    samples = [Sample(joined.get(sample.finding, sample.finding), sample.text)
               for folder in folders for sample in samples_in(folder)]
    labels = [(sample, history.fix_of(sample.text)) for sample in samples]
    print(f"{sum(not bug for _, bug in labels)} cases have no single fixing commit")
    score([(sample, bug) for sample, bug in labels if bug], least=3)


if __name__ == "__main__":
    main()
