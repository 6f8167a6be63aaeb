#!/usr/bin/env python3
"""The pickler: what one worker finds on a Python in a given CPU time, and when.

The campaign is stopped by its CPU time, so that a busy machine gives the same figures.
"""
import json
import pathlib
import signal
import subprocess
import tempfile
import time

import measure


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--python", default="/usr/bin/python3", help="the interpreter to test")
    parser.add_argument("--seconds", type=float, default=120, help="of CPU time")
    parser.add_argument("--time", default="1h", help="stop there at the latest")
    parser.add_argument("--keep", type=pathlib.Path, help="a new folder for the findings")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or pathlib.Path(scratch, "out")
        fuzzer = subprocess.Popen(
            [options.quarrel, "fuzz", "pickler", "-t", options.python, "-j", "1", "-o", folder,
             "--seed", str(options.seed), "--time", options.time], stdout=subprocess.DEVNULL)
        spent, found_at = 0.0, dict[str, float]()
        while fuzzer.poll() is None and spent < options.seconds:
            spent = measure.cpu_seconds(fuzzer.pid)
            for finding in folder.glob("findings/*"):
                found_at.setdefault(finding.name, spent)
            time.sleep(0.5)
        fuzzer.send_signal(signal.SIGINT)
        fuzzer.wait()
        findings = json.loads(measure.run(options.quarrel, "triage", "--json", folder).output)
        cases = json.loads((folder / "stats.json").read_text())["cases"]
    for finding in findings:
        print(f"{found_at.get(finding['id'], spent):5.0f} s  {finding['kind']}: {finding['title']}"
              + " (flaky)" * finding["flaky"])
    print(f"{len(findings)} findings and {cases:,} cases in {spent:.0f} CPU-s")


if __name__ == "__main__":
    main()
