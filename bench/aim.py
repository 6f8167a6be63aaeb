#!/usr/bin/env python3
"""How soon a campaign finds a real bug, aimed by --diff and unaimed. Each fix is reverted: its
parent is the new build, the fix is the baseline, and the change is the fix backwards. Other options
go to `quarrel build`."""
import json
import pathlib
import re
import signal
import subprocess
import tempfile
import time

import measure

# The last ten fixes in MuJS, up to June 2025, of what a script can see without a failed allocation.
FIXES = ["f5b6492", "4bfb1a2", "40556b3", "a442a04", "ddd7709", "bb6a85a", "32f3e71", "bd037ab",
         "09b3fcb", "66d98a5"]


def race(quarrel: pathlib.Path, limit: float, *arguments: object) -> tuple[bool, str]:
    """Whether it finds anything within `limit` CPU-seconds, and an account of the run."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        words = [quarrel, "fuzz", "js", *arguments, "-j", 1, "--stop-on-finding", "-o", folder]
        with subprocess.Popen([str(word) for word in words], stdout=output) as campaign:
            spent = 0.0
            while campaign.poll() is None and spent < limit:
                spent = max(spent, measure.cpu_seconds(campaign.pid))
                time.sleep(0.1)
            campaign.send_signal(signal.SIGINT)
        if campaign.returncode not in (0, 1):
            raise subprocess.CalledProcessError(campaign.returncode, campaign.args)
        findings = json.loads(measure.run(quarrel, "triage", folder, "--json").output)
        cases = json.loads(pathlib.Path(folder, "stats.json").read_text())["cases"]
        output.seek(0)
        notes = [f"{spent:5.1f} s", f"{cases:7,} cases",
                 *re.findall(r"^reached .*", output.read(), re.MULTILINE),
                 findings[0]["title"] if findings else "nothing"]
    return bool(findings), ", ".join(notes)


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("repo", type=pathlib.Path, help="the engine's git repository")
    parser.add_argument("--fixes", nargs="+", default=FIXES, help="by default, ten of MuJS's")
    parser.add_argument("--seconds", type=float, default=300, help="of CPU, for each run")
    parser.add_argument("--variant", default="debug,coverage")
    args, for_build = parser.parse_known_args()

    def build(revision: str) -> str:
        return measure.run(args.quarrel, "build", revision, "--repo", args.repo, "-j", 1,
                           "--variant", args.variant, *for_build).output.strip()

    found = {"aimed": 0, "unaimed": 0}
    for fix in args.fixes:
        buggy, fixed = build(f"{fix}^"), build(fix)
        common = ("-t", buggy, "-t", fixed, "--baseline", fixed, "--seed", args.seed)
        for name, aim in ("aimed", ["--diff", f"{fix}..{fix}^"]), ("unaimed", []):
            finds, account = race(args.quarrel, args.seconds, *common, *aim)
            found[name] += finds
            print(f"{fix} {name:8}{account}", flush=True)
    print(f"of {len(args.fixes)} bugs, {found['aimed']} found aimed and {found['unaimed']} "
          f"unaimed, in {args.seconds:g} CPU-seconds each")


if __name__ == "__main__":
    main()
