#!/usr/bin/env python3
"""The CPU time of each command that runs a target, on a small input and on a tenfold one. Where
the target can take the input by itself, that is the baseline."""
import argparse
import pathlib
import pickle
import random
import shutil
import tempfile
from typing import Callable, NamedTuple, Sequence

import measure

SHELLS = ["js102", "js78", "jsc", "node", "qjs", "duk", "mujs"]
PYTHONS = ["/usr/bin/python3", "pypy3"]
SAY = 'var say = typeof print == "function" ? print : console.log;\n'
DISASSEMBLE_AND_LOAD = """import io, pickle, pickletools, sys
for path in sys.argv[1:]:
    data = open(path, "rb").read()
    pickletools.dis(data, io.StringIO()), pickle._loads(data), pickle.loads(data)"""

Words = Sequence[object]


class Job(NamedTuple):
    """Each function takes the scale, 1 or 10."""
    name: str
    arguments: Callable[[int], Words]
    baseline: Callable[[int], list[Words]] | None = None


class Inputs:
    def __init__(self, folder: pathlib.Path, library: pathlib.Path, seed: int) -> None:
        self.folder, self.library, self.rng = folder, library.read_text(), random.Random(seed)

    def write(self, name: str, make: Callable[[], bytes]) -> pathlib.Path:
        path = self.folder / name
        if not path.exists():
            path.write_bytes(make())
        return path

    def script(self, copies: int, tail: str = "say(1);") -> pathlib.Path:
        body = f"(function () {{\n{self.library}\n}}).call({{}});\n" * copies
        return self.write(f"{copies}-{hash(tail)}.js", (SAY + body + tail).encode)

    def scripts(self, count: int) -> list[pathlib.Path]:
        return [self.write(f"brief-{number}.js", f"{SAY}say(Math.sqrt({number}) | 0);".encode)
                for number in range(count)]

    def records(self, count: int) -> bytes:
        return pickle.dumps([{"id": self.rng.getrandbits(40), "name": self.rng.randbytes(8).hex(),
                              "scores": [self.rng.random() for _ in range(4)]}
                             for _ in range(count)], protocol=3)

    def table(self, count: int) -> pathlib.Path:
        return self.write(f"{count}.pkl", lambda: self.records(count))

    def tables(self, count: int) -> list[pathlib.Path]:
        return [self.write(f"brief-{number}.pkl", lambda: self.records(5))
                for number in range(count)]

    def table_with_difference(self, count: int) -> pathlib.Path:
        """The loaders accept an item left on the stack, and pickletools does not."""
        return self.write(f"{count}-odd.pkl", lambda: self.records(count)[:-1] + b"N.")


def common_jobs(language: str, target: str, cases: int, seed: int) -> list[Job]:
    rest = (language, "-t", target, "--seed", seed, "-o", "out", "--cases")
    return [Job("doctor", lambda _: ("doctor", "-t", target)),
            Job("gen, 1,000 cases", lambda scale: ("gen", *rest, 1000 * scale)),
            Job(f"fuzz, {cases:,} cases", lambda scale: ("fuzz", "-j", 1, *rest, cases * scale))]


def shell_jobs(shell: str, inputs: Inputs, seed: int) -> list[Job]:
    return common_jobs("js", shell, 100, seed) + [
        Job("check, one library", lambda scale: ("check", "-t", shell, inputs.script(scale)),
            lambda scale: [(shell, inputs.script(scale))]),
        Job("check, 10 files", lambda scale: ("check", "-t", shell, *inputs.scripts(10 * scale)),
            lambda scale: [(shell, path) for path in inputs.scripts(10 * scale)]),
        Job("reduce, one library",
            lambda scale: ("reduce", inputs.script(scale, "say(6 * 7 + 'x');"), "-j", 1, "-o",
                           "out", "--outputs", "42x", "--", shell, "@@"))]


def python_jobs(python: str, inputs: Inputs, seed: int) -> list[Job]:
    plainly = (python, "-c", DISASSEMBLE_AND_LOAD)
    return common_jobs("pickle", python, 10_000, seed) + [
        Job("check, 10,000 records",
            lambda scale: ("check", "-t", python, inputs.table(10_000 * scale)),
            lambda scale: [(*plainly, inputs.table(10_000 * scale))]),
        Job("check, 100 files", lambda scale: ("check", "-t", python, *inputs.tables(100 * scale)),
            lambda scale: [(*plainly, *inputs.tables(100 * scale))]),
        Job("reduce, 1,000 records",
            lambda scale: ("reduce", inputs.table_with_difference(1000 * scale), "-t", python,
                           "-j", 1, "-o", "out"))]


def time_job(args: argparse.Namespace, job: Job) -> str:
    def cpu(scale: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            return measure.run(args.quarrel, *job.arguments(scale), folder=folder).cpu

    small = cpu(1)
    line = f"{job.name:22} {small:6.2f} s"
    if job.arguments(1) == job.arguments(10):
        return line
    large = cpu(10)
    line += f"; tenfold {large:6.2f} s ({large / small:4.1f}x)"
    if job.baseline:
        alone = sum(measure.run(*words).cpu for words in job.baseline(10))
        line += f", {large / alone:.1f}x the target alone"
    return line


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--shells", nargs="*", default=list(filter(shutil.which, SHELLS)))
    parser.add_argument("--pythons", nargs="*", default=list(filter(shutil.which, PYTHONS)))
    parser.add_argument("--library", type=pathlib.Path, help="a script in ES5 that needs no DOM",
                        default="/usr/share/javascript/underscore/underscore.js")
    parser.add_argument("--only", default="", help="the start of a command's name")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(pathlib.Path(folder), args.library, args.seed)
        for targets, jobs_of in (args.shells, shell_jobs), (args.pythons, python_jobs):
            for target in targets:
                print(target)
                for job in jobs_of(target, inputs, args.seed):
                    if job.name.startswith(args.only):
                        print(f"  {time_job(args, job)}", flush=True)


if __name__ == "__main__":
    main()
