"""Builds examples/duktape, as it is or with faults planted in a copy of Duktape's source.

Builds are unoptimised, which takes a few seconds each, and are kept beside $QUARREL.
"""
import fcntl
import hashlib
import os
import pathlib
import shutil
import subprocess
from typing import Iterable, NamedTuple

ROOT = pathlib.Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "duktape"
DUKTAPE = pathlib.Path("/usr/share/duktape")
CACHE = pathlib.Path(os.environ.get("QUARREL", ROOT / "build" / "quarrel")).absolute().parent


class Fault(NamedTuple):
    function: str  # of Duktape's; `code` runs on entry to it
    code: str
    trigger: str  # a script that reaches it
    title: str  # of its finding
    sanitizer: str = ""  # needed to see it


PRELUDE = """#include <assert.h>
#include <stdlib.h>
/* Unoptimised, the usual thousand calls would overflow the real stack. */
#undef DUK_USE_NATIVE_CALL_RECLIMIT
#define DUK_USE_NATIVE_CALL_RECLIMIT 200
static volatile int planted_zero, planted_sink;
static int planted_descent(int depth) {
    planted_sink = planted_zero ? 0 : planted_descent(depth + 1);
    return depth;
}
"""

NULL_TO_HELPER = ("if (duk_get_number_default(thr, 0, 0) == 77)"
                  "duk_push_hstring(thr, (void *) (long) planted_zero);")

FAULTS = {
    "null": Fault(
        "duk_bi_array_prototype_reverse",
        "duk_push_this(thr); if (duk_get_length(thr, -1) > 2) *(int *) (long) planted_zero = 1;"
        "duk_pop(thr);",
        "[1, 2, 3].reverse();", "SIGSEGV in duk_bi_array_prototype_reverse"),
    "other_null": Fault(
        "duk_bi_math_object_max", "if (duk_get_top(thr) > 2) *(int *) (long) planted_zero = 1;",
        "Math.max(1, 2, 3);", "SIGSEGV in duk_bi_math_object_max"),
    "helper": Fault(
        "duk_bi_global_object_escape", NULL_TO_HELPER, "escape(77);", "SIGSEGV in duk_push_tval"),
    "same_helper": Fault(
        "duk_bi_global_object_unescape", NULL_TO_HELPER, "unescape(77);",
        "SIGSEGV in duk_push_tval"),
    "assertion": Fault(
        "duk_bi_json_object_stringify", "assert(!duk_is_array(thr, 0));", "JSON.stringify([]);",
        "assertion failed: !duk_is_array(thr, 0) in duk_bi_json_object_stringify"),
    "trap": Fault(
        "duk_bi_number_prototype_to_fixed",
        "if (duk_get_number_default(thr, 0, 0) > 1) __builtin_trap();",
        "(1).toFixed(2);", "SIGILL in duk_bi_number_prototype_to_fixed"),
    "recursion": Fault(
        "duk_bi_array_prototype_unshift", "if (duk_is_string(thr, 0)) planted_descent(0);",
        "[].unshift('a');", "stack-overflow in planted_descent"),
    "overflow": Fault(
        "duk_bi_string_prototype_char_code_at",
        "if (duk_get_number_default(thr, 0, 0) > 1) { char *p = calloc(8, 1);"
        "planted_sink = p[8 + planted_zero]; free(p); }",
        "'abc'.charCodeAt(2);",
        "heap-buffer-overflow (read) in duk_bi_string_prototype_char_code_at", "address"),
    "use_after_free": Fault(
        "duk_bi_array_prototype_splice",
        "if (duk_get_top(thr) > 2) { volatile char *p = malloc(64); free((void *) p); p[32] = 1; }",
        "[].splice(0, 0, 1);",
        "heap-use-after-free (write) in duk_bi_array_prototype_splice", "address"),
    "double_free": Fault(
        "duk_bi_string_prototype_split",
        "if (duk_is_object(thr, 0)) { void *volatile p = malloc(8); free(p); free(p); }",
        "'a'.split(/a/);", "double-free in duk_bi_string_prototype_split", "address"),
}


def plant(source: str, faults: Iterable[str]) -> str:
    """The text of duktape.c with the named faults in it."""
    for name in faults:
        opening = f" {FAULTS[name].function}(duk_hthread *thr) {{"
        assert source.count(opening) == 1, name
        source = source.replace(opening, f"{opening} {FAULTS[name].code}")
    include = '#include "duktape.h"\n'
    return source.replace(include, include + PRELUDE, 1)


def copy_source(folder: pathlib.Path, faults: Iterable[str] = ()) -> None:
    """Fills `folder` with the engine and the host: `make DUKTAPE=.` there builds ./host."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in [*DUKTAPE.glob("*.h"), *EXAMPLE.glob("*.[ch]"), EXAMPLE / "Makefile"]:
        shutil.copy(path, folder)
    source = (DUKTAPE / "duktape.c").read_text("utf-8")
    (folder / "duktape.c").write_text(plant(source, faults), "utf-8")


def build(faults: Iterable[str] = (), asan: bool = False, flags: str = "-O0") -> pathlib.Path:
    """The path of a host with edge coverage. Run it as `HOST FILE` or as `reprl:HOST --reprl`."""
    faults = sorted(faults)
    # valgrind 3.19 cannot read the DWARF 5 that clang writes.
    flags += " -gdwarf-4 -gline-tables-only" + (" -fsanitize=address" if asan else "")
    recipe = [flags, PRELUDE, *(FAULTS[name] for name in faults),
              *(path.read_bytes() for path in sorted(EXAMPLE.glob("*.[ch]")))]
    folder = CACHE / "duktape" / hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "host").exists():
            copy_source(folder, faults)
            subprocess.run(["make", "-s", "DUKTAPE=.", f"CFLAGS={flags}"], cwd=folder, check=True)
    return folder / "host"
