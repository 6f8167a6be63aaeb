#!/usr/bin/env python3
"""How soon a campaign finds a real bug, aimed by --diff and unaimed. Each fix is reverted: its
parent is the new build, the fix is the baseline, and the change is the fix backwards. Other options
go to `quarrel build`. Read the titles: a fix may also have brought a bug of its own."""
import json
import pathlib
import re
import signal
import subprocess
import tempfile
import time

import measure

# Ten of MuJS's latest fixes up to June 2025, chosen by their subjects.
FIXES = ["f5b6492", "4bfb1a2", "40556b3", "a442a04", "ddd7709", "bb6a85a", "32f3e71", "bd037ab",
         "09b3fcb", "66d98a5"]


def fuzz_within(limit: float, *words: object) -> tuple[float, str]:
    """Runs a campaign for `limit` CPU-seconds at most. Gives those that it took, and its output."""
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen([str(word) for word in words], stdout=output) as campaign:
            spent = 0.0
            while campaign.poll() is None and spent < limit:
                spent = max(spent, measure.cpu_seconds(campaign.pid))
                time.sleep(0.1)
            campaign.send_signal(signal.SIGINT)
        if campaign.returncode not in (0, 1):
            raise subprocess.CalledProcessError(campaign.returncode, campaign.args)
        output.seek(0)
        return spent, output.read()


def race(quarrel: pathlib.Path, limit: float, *arguments: object) -> tuple[bool, str]:
    """Whether a run has a finding in time, and an account of it. A flaky finding does not count,
    since the baseline may have escaped it by luck."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, flaky = pathlib.Path(scratch, "out"), pathlib.Path(scratch, "flaky")
        flaky.touch()
        spent, said = 0.0, ""
        titles: list[str] = []
        while not titles and spent < limit:
            took, said = fuzz_within(limit - spent, quarrel, "fuzz", "js", *arguments, "-j", 1,
                                     "--stop-on-finding", "--ignore", flaky, "-o", folder)
            spent += took
            findings = json.loads(measure.run(quarrel, "triage", folder, "--json").output)
            flaky.write_text("".join(f"{one['id']}\n" for one in findings if one["flaky"]))
            titles = [one["title"] for one in findings if not one["flaky"]]
        cases = json.loads((folder / "stats.json").read_text())["cases"]
    notes = [f"{spent:5.1f} s", f"{cases:7,} cases", *re.findall(r"(?m)^reached .*", said),
             titles[0] if titles else "nothing"]
    return bool(titles), ", ".join(notes)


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
        common = ["-t", buggy, "-t", fixed, "--baseline", fixed, "--seed", str(args.seed)]
        for name in found:
            aim = ["--diff", f"{fix}..{fix}^"] if name == "aimed" else []
            finds, account = race(args.quarrel, args.seconds, *common, *aim)
            found[name] += finds
            print(f"{fix} {name:8}{account}", flush=True)
    print(f"of {len(args.fixes)} bugs, {found['aimed']} found aimed and {found['unaimed']} "
          f"unaimed, in {args.seconds:g} CPU-seconds each")


if __name__ == "__main__":
    main()
