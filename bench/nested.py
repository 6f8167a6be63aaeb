#!/usr/bin/env python3
"""Faults planted in Duktape's built-ins, each behind five nested conditions on the receiver and
the arguments. Chance hardly ever meets all five; feedback can meet them one at a time."""
import importlib
import os
import pathlib
import sys
from typing import Any

import measure

# `self` is the receiver's place on the stack, and also the number of arguments.
CONDITIONS = {
    "array_prototype_splice": ["ARRAY(self) && LENGTH(self) > 3", "NUMBER(0) < 0", "NUMBER(1) == 2",
                               "self > 2 && STRING(2)", "self > 3 && FUNCTION(3)"],
    "string_prototype_replace": ["STRING(self) && LENGTH(self) > 8", "STRING(0)", "LENGTH(0) == 2",
                                 "ARRAY(1)", "LENGTH(1) > 2"],
    "array_prototype_slice": ["STRING(self)", "LENGTH(self) > 2", "FRACTION(0)", "NUMBER(1) < 0",
                              "NUMBER(0) > 4"],
    "json_object_stringify": ["ARRAY(0)", "LENGTH(0) > 4", "ARRAY(1)", "STRING(2)",
                              "LENGTH(2) > 10"],
    "math_object_max": ["self > 3", "NUMBER(0) > 100", "STRING(1)", "duk_is_null(thr, 2)",
                        "duk_is_boolean(thr, 3)"],
    "string_prototype_substr": ["ARRAY(self)", "LENGTH(self) == 3", "NUMBER(0) < -5",
                                "duk_is_object(thr, 1)", "FUNCTION(1)"],
    "array_prototype_indexof_shared": ["ARRAY(self)", "LENGTH(self) > 6", "self > 1 && FUNCTION(0)",
                                       "NUMBER(1) < 0", "FRACTION(1)"],
    "string_prototype_split": ["duk_is_number(thr, self)", "NUMBER(self) < 0", "STRING(0)",
                               "LENGTH(0) == 0", "NUMBER(1) > 16"],
    "array_prototype_unshift": ["self == 3", "duk_is_buffer_data(thr, 0)", "duk_is_nan(thr, 1)",
                                "STRING(2)", "ARRAY(self) && LENGTH(self) == 0"],
    "global_object_parse_int": ["STRING(0)", "LENGTH(0) > 5", "duk_get_string(thr, 0)[0] == 'a'",
                                "NUMBER(1) > 10", "FRACTION(1)"],
    "date_prototype_set_shared": ["self > 2", "NUMBER(0) < 0", "duk_is_boolean(thr, 1)", "ARRAY(2)",
                                  "LENGTH(2) == 1"],
    "array_prototype_concat": ["FUNCTION(self)", "self > 1", "NUMBER(0) == 7", "STRING(1)",
                               "LENGTH(1) > 3"],
}

MACROS = """
#define ARRAY(at) duk_is_array(thr, at)
#define STRING(at) (duk_is_string(thr, at) && !duk_is_symbol(thr, at))
#define FUNCTION(at) duk_is_function(thr, at)
#define LENGTH(at) duk_get_length(thr, at)
#define NUMBER(at) duk_get_number_default(thr, at, 0)
#define FRACTION(at) (NUMBER(at) > floor(NUMBER(at)))
"""


def fault_code(conditions: list[str]) -> str:
    """The store to a volatile keeps each condition a branch of its own."""
    nest = "".join(f"if ({condition}) {{ planted_sink = {depth}; "
                   for depth, condition in enumerate(conditions))
    return (f"{MACROS}duk_idx_t self = duk_get_top(thr); duk_push_this(thr); "
            f"{nest}assert(planted_zero); {'}' * len(conditions)} duk_pop(thr);")


def build_host() -> pathlib.Path:
    sys.path.insert(0, str(measure.ROOT / "tests" / "e2e"))
    hosts = importlib.import_module("duktape_host")
    for name, conditions in CONDITIONS.items():
        hosts.FAULTS[name] = hosts.Fault(f"duk_bi_{name}", fault_code(conditions), "", "")
    return pathlib.Path(hosts.build(CONDITIONS, flags="-O1"))


def print_origins(origins: dict[str, Any]) -> None:
    for name, effort in origins.items():
        seconds = effort["microseconds"] / 1e6
        print(f"  {name:14} {effort['cases']:8,} cases {seconds:6.1f} s {effort['features']:7,} "
              f"edges {effort['features'] / max(seconds, 0.001):7.1f} a second")


def main() -> None:
    parser = measure.options(__doc__)
    parser.add_argument("--time", default="180")
    args, options = parser.parse_known_args()  # the rest are for `quarrel fuzz`
    os.environ["QUARREL"] = str(args.quarrel)
    campaign = measure.fuzz(args.quarrel, "js", "-t", f"reprl:{build_host()} --reprl", "-j", 1,
                            "--seed", args.seed, "--time", args.time, *options)
    titles = [finding["title"] for finding in campaign.findings]
    missed = [name for name in CONDITIONS if not any(name in title for title in titles)]
    print(f"{len(CONDITIONS) - len(missed)} of {len(CONDITIONS)} faults and "
          f"{campaign.stats['edges']:,} edges in {campaign.cost.cpu:.0f} CPU-seconds, from "
          f"{campaign.stats['cases']:,} cases and {campaign.stats['reruns']:,} reruns")
    print("missed:", ", ".join(missed) or "none")
    print_origins(campaign.stats.get("origins", {}))


if __name__ == "__main__":
    main()
