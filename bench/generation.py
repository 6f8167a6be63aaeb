#!/usr/bin/env python3
"""Cases a CPU-second on each shell when only crashes count, with the share that runs clean, as a
ratio to one process a case and, given its linked script, to jsfunfuzz."""
import pathlib
import resource
import shutil
import subprocess
import tempfile

import measure

SHELLS = ["js102", "js78", "jsc", "node", "qjs", "duk", "mujs"]


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def output_of(*words: object, seconds: float) -> bytes:
    """What a shell prints, however it ends."""
    try:
        return subprocess.run([str(word) for word in words], stdin=subprocess.DEVNULL,
                              capture_output=True, timeout=seconds).stdout
    except subprocess.TimeoutExpired as stopped:
        return stopped.stdout or b""


def process_rate(shell: str) -> float:
    """The most that one process a case could reach: every case is empty."""
    with tempfile.NamedTemporaryFile(suffix=".js") as empty:
        before = children_cpu()
        for _ in range(10):
            output_of(shell, empty.name, seconds=10)
        return 10 / (children_cpu() - before)


def jsfunfuzz_rate(shell: str, script: pathlib.Path, runs: int) -> float:
    """In runs of five seconds, since one can hang or corrupt itself."""
    before = children_cpu()
    bodies = sum(output_of(shell, "--fuzzing-safe", "-e", "maxRunTime = 5000", "-f", script,
                           seconds=10).count(b"/*FRC") for _ in range(runs))
    return bodies / (children_cpu() - before)


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("shells", nargs="*", default=list(filter(shutil.which, SHELLS)))
    parser.add_argument("--cases", type=int, default=20000)
    parser.add_argument("--jsfunfuzz", type=pathlib.Path, help="run on js102 as the peer")
    args = parser.parse_args()
    for shell in args.shells:
        campaign = measure.fuzz(args.quarrel, "js", "-t", shell, "--no-compare-jit", "-j", 1,
                                "--seed", args.seed, "--cases", args.cases)
        stats, name = campaign.stats, pathlib.Path(shell).name
        print(f"{name:6} {campaign.rate:6,.0f} cases a CPU-second of "
              f"{stats['bytes'] / stats['cases']:5,.0f} bytes, "
              f"{stats['clean'] / stats['cases']:.0%} clean, "
              f"{stats['timeout_seconds'] / stats['seconds']:.0%} of the time in timeouts, "
              f"{len(campaign.findings)} findings; "
              f"{campaign.rate / process_rate(shell):.1f}x one process a case")
        if args.jsfunfuzz and name == "js102":
            peer = jsfunfuzz_rate(shell, args.jsfunfuzz, runs=3)
            print(f"{name:6} {campaign.rate / peer:.1f}x jsfunfuzz's {peer:,.0f} a CPU-second")


if __name__ == "__main__":
    main()
