#!/usr/bin/env python3
"""Campaigns on Duktape with planted faults. Each fault should give exactly one finding."""
import importlib
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
from typing import Any

import measure


def fault_behind(case: pathlib.Path, reference: pathlib.Path, faults: dict[str, Any]) -> str:
    """Judged without quarrel: the planted function that ASan's report of the case names."""
    log = subprocess.run([reference, case], capture_output=True, text=True, errors="replace",
                         env={**os.environ, "ASAN_OPTIONS": "handle_abort=1:handle_sigill=1"})
    for line in log.stderr.splitlines():
        for name, fault in faults.items():
            if line.lstrip().startswith("#") and f" {fault.title.split()[-1]} " in line:
                return name
    return "other"


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--time", default="60", help="for each campaign")
    parser.add_argument("--builds", nargs="+", default=["asan", "plain", "stripped"])
    options = parser.parse_args()
    os.environ["QUARREL"] = str(options.quarrel)
    sys.path.insert(0, str(measure.ROOT / "tests" / "e2e"))
    hosts = importlib.import_module("duktape_host")
    reference = hosts.build(hosts.FAULTS, asan=True)

    for build in options.builds:
        planted = [name for name, fault in hosts.FAULTS.items()
                   if build == "asan" or not fault.sanitizer]
        host = hosts.build(planted, asan=build == "asan", flags="-O1")
        with tempfile.TemporaryDirectory() as scratch:
            folder = pathlib.Path(scratch)
            if build == "stripped":
                subprocess.run(["strip", host, "-o", folder / "host"], check=True)
                host = folder / "host"
            campaign = measure.fuzz(options.quarrel, "js", "-t", f"reprl:'{host}' --reprl", "-j", 1,
                                    "--time", options.time, "--seed", options.seed,
                                    folder=folder / "out")
            crashes = [finding for finding in campaign.findings if finding["kind"] == "crash"]
            cases = [folder / "out" / "findings" / crash["id"] / "case.js" for crash in crashes]
            causes = [fault_behind(case, reference, hosts.FAULTS) for case in cases]
            lines = [len(case.read_bytes().splitlines()) for case in cases]
        for cause, crash, length in zip(causes, crashes, lines):
            print(f"  {cause:15} {length:3} lines  {crash['count']:4} times  {crash['title']}")
        reached = [name for name in planted if name in causes]
        each = sum(map(causes.count, reached)) / max(len(reached), 1)
        print(f"{build}: {len(reached)} of {len(planted)} faults in {campaign.cost.cpu:.0f} "
              f"CPU-seconds and {campaign.stats['cases']} cases; {each:.2f} findings a fault "
              f"(target 1); median case {statistics.median(lines or [0]):g} lines")


if __name__ == "__main__":
    main()
