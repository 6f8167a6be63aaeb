#!/usr/bin/env python3
"""What comparing costs and finds: rates on each shell, the share of compared cases that reach the
top tier, and the findings of a timed campaign, each rerun by its own commands."""
import configparser
import pathlib
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
from typing import Any

import measure

SHELLS = ["js102", "js78", "jsc", "node", "qjs", "duk", "mujs"]
BODY = re.compile(r"(function\*? ?\w* ?\([\w, ]*\) \{(\s*\"use strict\";)?|fuel = 20;)")
END_OF_HELPERS = "return this.name; };\n"


def rates(quarrel: pathlib.Path, shells: list[str], cases: int, seed: int) -> None:
    print(f"{'cases a CPU-second':20}{'crashes':>9}{'a process each':>16}{'ratio':>7}{'tiers':>7}"
          f"{'compared':>10}")
    for shell in shells:
        common = ["js", "-t", shell, "-j", 1, "--seed", seed]
        alone = measure.fuzz(quarrel, *common, "--no-compare-jit", "--cases", cases).rate
        with tempfile.NamedTemporaryFile(suffix=".js") as empty:
            naive = 1 / statistics.median(measure.run(shell, empty.name).cpu for _ in range(5))
        tiers = ""
        if top_tier_probe(quarrel, shell):
            campaign = measure.fuzz(quarrel, *common, "--cases", cases // 6)
            tiers = f"{campaign.rate:7.0f}{campaign.stats['compared'] / campaign.cost.cpu:10.0f}"
        print(f"{shell:20}{alone:9.0f}{naive:16.0f}{alone / naive:7.1f}{tiers}")


def top_tier_probe(quarrel: pathlib.Path, shell: str) -> tuple[list[str], str] | None:
    """The main side's command line, and the expression that is true in the top tier."""
    report = measure.run(quarrel, "doctor", "js", "-t", shell).output
    line = re.search(r"reaches the top tier: (.*)", report)
    name = re.search(r"profile: (\w+)", report)
    if not line or not name:
        return None
    profile = configparser.ConfigParser(interpolation=None)
    profile.read(measure.ROOT / "profiles" / f"{name[1].replace('node', 'v8')}.ini")
    top = profile["top tier"]
    return shlex.split(line[1]) + shlex.split(top.get("flags", "")), top["probe"]


def reaches_top_tier(case: pathlib.Path, command: list[str], probe: str) -> bool:
    """Asks in every function and hot loop but the helpers, with no branch that could bail out."""
    helpers, end, code = case.read_text().partition(END_OF_HELPERS)
    asking = BODY.sub(lambda start: f"{start[0]} reached |= {probe};", code)
    case.write_text('var say = typeof print == "function" ? print : console.log, reached = 0;\n'
                    'print = function () { if (reached) say("top tier"); };\n'
                    f'{helpers}{end}{asking}\nprint();')
    try:
        return b"top tier" in subprocess.run([*command, case], capture_output=True,
                                             timeout=20).stdout
    except subprocess.TimeoutExpired:
        return False


def top_tier(quarrel: pathlib.Path, shells: list[str], cases: int, seed: int) -> None:
    for shell in shells:
        probe = top_tier_probe(quarrel, shell)
        if not probe:
            continue
        with tempfile.TemporaryDirectory() as folder:
            measure.run(quarrel, "gen", "js", "-t", shell, "-o", folder, "--cases", cases,
                        "--seed", seed)
            compared = [case for case in sorted(pathlib.Path(folder).glob("*.js"))
                        if END_OF_HELPERS in case.read_text()]
            reached = sum(reaches_top_tier(case, *probe) for case in compared)
        print(f"{shell}: {reached} of {len(compared)} compared cases reach the top tier "
              f"({reached / len(compared):.0%})")


def reproduces(finding: dict[str, Any], case: pathlib.Path) -> bool:
    runs = [subprocess.run([str(case) if word == "@@" else word for word in command],
                           capture_output=True, timeout=60, env={"TZ": "UTC"})
            for command in finding["commands"]]
    if finding["kind"] == "crash":
        return runs[0].returncode < 0
    return len({run.stdout for run in runs}) > 1


def hunt(quarrel: pathlib.Path, shells: list[str], seconds: int, seed: int) -> None:
    targets = [word for shell in shells for word in ("-t", shell)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = pathlib.Path(scratch)
        campaign = measure.fuzz(quarrel, "js", *targets, "-j", 1, "--seed", seed,
                                "--time", seconds, folder=folder)
        steady = [finding for finding in campaign.findings if not finding["flaky"]]
        cases = [folder / "findings" / finding["id"] / "case.js" for finding in steady]
        lines = statistics.median([len(case.read_bytes().splitlines()) for case in cases] or [0])
        print(f"{' + '.join(shells)}: {len(campaign.findings)} findings in "
              f"{campaign.cost.cpu:.0f} CPU-seconds; {sum(map(reproduces, steady, cases))} of "
              f"{len(steady)} reproduce by their commands; median {lines:g} lines")
    for finding in campaign.findings:
        print(f"    {finding['title']}")


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("parts", nargs="*", default=["rates", "top-tier", "engines", "tiers"])
    parser.add_argument("-t", dest="shells", action="append", help="instead of those on PATH")
    parser.add_argument("--cases", type=int, default=6000, help="for crashes; a share otherwise")
    parser.add_argument("--time", type=int, default=120, help="seconds for each campaign")
    options = parser.parse_args()
    shells = options.shells or [shell for shell in SHELLS if shutil.which(shell)]
    if "rates" in options.parts:
        rates(options.quarrel, shells, options.cases, options.seed)
    if "top-tier" in options.parts:
        top_tier(options.quarrel, shells, options.cases // 24, options.seed)
    if "engines" in options.parts:
        hunt(options.quarrel, options.shells or ["mujs", "duk", "js102"], options.time,
             options.seed)
    if "tiers" in options.parts:
        for shell in options.shells or ["js78", "js102"]:
            hunt(options.quarrel, [shell], options.time, options.seed)


if __name__ == "__main__":
    main()
