#!/usr/bin/env python3
"""Edges and distinct findings over time in a debug SpiderMonkey shell that speaks REPRL, on one
core and with default options. Further options go to `quarrel fuzz`."""
import os
import pathlib
import tempfile
import time

import measure


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("shell", type=lambda path: pathlib.Path(path).absolute())
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--pipe", action="store_true", help="use the driver in place of REPRL")
    parser.add_argument("--keep", type=pathlib.Path, help="a new folder for the findings")
    args, more = parser.parse_known_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    target = args.shell if args.pipe else f"reprl:{args.shell} --reprl"
    started = time.time()
    with tempfile.TemporaryDirectory() as scratch:
        campaign = measure.fuzz(args.quarrel, "js", "-t", target, "-j", 1, "--seed", args.seed,
                                "--time", f"{args.minutes}m", *more,
                                folder=args.keep or pathlib.Path(scratch))
    print(campaign.cost.output, end="")
    kinds = [finding["kind"] for finding in campaign.findings]
    print(f"{campaign.cost.cpu:.0f} CPU-seconds in {time.time() - started:.0f}, "
          f"{campaign.rate:.0f} cases a CPU-second, {max(campaign.cost.own_memory):.0f} MB of its "
          f"own, {kinds.count('crash')} crashes, {kinds.count('mismatch')} wrong answers")


if __name__ == "__main__":
    main()
