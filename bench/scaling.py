#!/usr/bin/env python3
"""Cases with two workers against cases with one, and quarrel's own memory, in each language."""
import measure

CAMPAIGNS = (("pickle", "-t", "/usr/bin/python3"), ("js", "-t", "js102", "--no-compare-jit"),
             ("js", "-t", "js102"))


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--seconds", type=int, default=20)
    args = parser.parse_args()
    for campaign in CAMPAIGNS:
        one, two = (measure.fuzz(args.quarrel, *campaign, "-j", workers, "--seed", args.seed,
                                 "--time", args.seconds) for workers in (1, 2))
        gain = two.stats["cases"] / one.stats["cases"]
        print(f"{' '.join(campaign):32} two workers {gain:.2f}x; "
              f"own memory {max(one.cost.own_memory):.0f} MB with one")


if __name__ == "__main__":
    main()
