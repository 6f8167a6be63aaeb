#!/usr/bin/env python3
"""One long campaign: memory, descriptors and rate early and late, and disk use.

    bench/endurance.py --seconds 3600 -- pickle
"""
import pathlib
import re
import statistics
import tempfile
from typing import Sequence

import measure

PROGRESS = re.compile(r"^([\d,]+) cases? in (?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?", re.MULTILINE)


def rates(cost: measure.Cost) -> tuple[float, float]:
    """Cases a CPU-second in the first tenth of the run and in the last, from its progress lines."""
    def cpu_at(wall: int) -> float:
        return min(cost.clock, key=lambda sample: abs(sample[0] - wall))[1]

    points = [(int(cases.replace(",", "")), int(h or 0) * 3600 + int(m or 0) * 60 + int(s or 0))
              for cases, h, m, s in PROGRESS.findall(cost.output)]
    cases, end = points[-1]
    early = next(point for point in points if point[1] >= end / 10)
    late = next(point for point in reversed(points) if point[1] <= end * 9 / 10)
    return early[0] / cpu_at(early[1]), (cases - late[0]) / (cpu_at(end) - cpu_at(late[1]))


def by_tenths(samples: Sequence[float], cost: measure.Cost) -> list[float]:
    tenths = [int(10 * wall / cost.wall) for wall, _ in cost.clock]
    return [statistics.median(sample for sample, its in zip(samples, tenths) if its == tenth)
            for tenth in range(10)]


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--seconds", type=int, default=3600)
    parser.add_argument("--keep", type=pathlib.Path, help="an output folder to leave behind")
    parser.add_argument("campaign", nargs="+", help="arguments of `quarrel fuzz`")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder: pathlib.Path = args.keep or pathlib.Path(scratch)
        run = measure.fuzz(args.quarrel, *args.campaign, "-j", 1, "--seed", args.seed,
                           "--time", args.seconds, folder=folder)
        disk = sum(path.stat().st_size for path in folder.rglob("*"))
    series: dict[str, Sequence[float]] = {"heap, MB": run.cost.own_heap,
                                          "descriptors": run.cost.descriptors}
    for name, samples in series.items():
        print(f"{name}, in each tenth of the run:",
              *(f"{median:.3g}" for median in by_tenths(samples, run.cost)))
    early, late = rates(run.cost)
    print(f"cases a CPU-second: {early:,.0f} early, {late:,.0f} late ({late / early:.2f}x)")
    print(f"{run.stats['cases']:,} cases in {run.cost.cpu:.0f} CPU-seconds; {disk / 1e6:.1f} MB on "
          f"disk for {len(run.findings)} findings and {run.stats['corpus']:,} corpus entries")


if __name__ == "__main__":
    main()
