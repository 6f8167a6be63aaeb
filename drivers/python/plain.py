"""The serving loop for interpreters that cannot load the C module."""
from __future__ import annotations

import io
import resource
import sys

import readers
from adapter import Notation, describe, end_reply, requests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

DISASSEMBLE, EXPLAIN, RENEW = 2, 8, 16  # bits of the effort
HEADROOM = 512 << 20  # of address space, for the interpreter itself


class Dispatch:
    """Takes the place of pickle.py's table of opcodes, to count those that complete."""

    def __init__(self) -> None:
        self.handlers = readers.PyLoader.dispatch
        self.completed = 0

    def __getitem__(self, code: int) -> Callable[[Any], None]:
        self.handler = self.handlers[code]
        return self.step

    def step(self, loader: Any) -> None:
        self.handler(loader)
        self.completed += 1


DISPATCH = Dispatch()


def report(lines: list[str], read: Callable[[], object], loader: Any, effort: int) -> bool:
    """Add one reading to the reply; true if it accepts."""
    readers.GLOBALS.clear()
    readers.PERSISTENT.clear()
    readers.EXTENSION_CACHE.clear()
    notation = Notation(readers.contents)
    try:
        value = read()
    except Exception as error:
        accepted = False
        lines.append("error " + describe(error))
        if effort & EXPLAIN:
            lines.append("line " + readers.python_line(error))
    else:
        accepted = True
        if loader:
            lines.append("value " + notation.field(value))
    if loader:  # an empty part of the state takes no number
        memo = in_order(loader.memo)
        lines.append("memo " + (notation.field(memo) if memo else "{}"))
    if hasattr(loader, "metastack") and (accepted or effort & EXPLAIN):
        for name, part in ("metastack ", loader.metastack), ("stack ", loader.stack):
            lines.append(name + (notation.field(part) if part else "[]"))
    for name, calls in ("globals ", readers.GLOBALS), ("persistent ", readers.PERSISTENT):
        if calls:
            lines.append(name + Notation(readers.contents).field(calls))
    return accepted


def in_order(memo: Any) -> dict[int, object]:
    entries: dict[int, object] = memo if type(memo) is dict else memo.copy()
    keys = sorted(entries)
    return entries if keys == list(entries) else {key: entries[key] for key in keys}


def answer(payload: bytes, effort: int, settings: str) -> str:
    lines = [f"version {readers.NAME} {readers.VERSION}"] if effort & EXPLAIN else []
    DISPATCH.completed = 0
    lines.append("loader pickle.py")
    loader = readers.configured(readers.PyLoader, io.BytesIO(payload), settings)
    report(lines, loader.load, loader, effort)
    lines.append(f"completed {DISPATCH.completed}")
    if readers.HAS_C_LOADER:
        lines.append("loader _pickle")
        file = io.BytesIO(payload)
        loader = readers.configured(readers.CLoader, file, settings)
        if not report(lines, loader.load, loader, effort) and b"\x95" not in payload:
            lines.append(f"offset {file.tell()}")  # exact only where there are no frames
    del loader
    if effort & DISASSEMBLE:
        lines.append("disassembler pickletools")
        file = io.BytesIO(payload)
        if not report(lines, lambda: readers.disassemble(file), None, effort):
            lines.append(f"offset {file.tell()}")
    return "\n".join(lines) + "\n"


def start() -> None:
    setattr(readers.PyLoader, "dispatch", DISPATCH)
    readers.prepare(lambda *args, **kwargs: None)


def serve(just_one: bool) -> bool:
    """Answer requests; true if it stopped before the end of the input."""
    limit, hard_limit = resource.getrlimit(resource.RLIMIT_AS)
    for payload, effort, cap, settings in requests():
        if not effort & RENEW:
            if cap + HEADROOM != limit and not 0 <= hard_limit <= cap + HEADROOM:
                limit = cap + HEADROOM
                resource.setrlimit(resource.RLIMIT_AS, (limit, hard_limit))
            sys.stdout.write(answer(payload, effort, settings))
        if just_one or effort & RENEW:
            end_reply()
            return True
    return False
