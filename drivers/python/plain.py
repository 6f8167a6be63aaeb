"""The serving loop for interpreters that cannot load the C module."""
from __future__ import annotations

import io
import resource

import readers
from quarrel_adapter import hooks
from quarrel_adapter.notation import Notation, describe
from quarrel_adapter.serving import DISASSEMBLE, EXPLAIN, FOLLOW, serve_requests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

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
    hooks.forget_calls()
    notation = Notation(hooks.contents)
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
    for name, calls in ("globals ", hooks.GLOBALS), ("persistent ", hooks.PERSISTENT):
        if calls:
            lines.append(name + Notation(hooks.contents).field(calls))
    return accepted


def in_order(memo: Any) -> dict[int, object]:
    entries: dict[int, object] = memo if type(memo) is dict else memo.copy()
    keys = sorted(entries)
    return entries if keys == list(entries) else {key: entries[key] for key in keys}


def limit_memory(cap: int) -> None:
    limit, hard_limit = resource.getrlimit(resource.RLIMIT_AS)
    if cap + HEADROOM != limit and not 0 <= hard_limit <= cap + HEADROOM:
        resource.setrlimit(resource.RLIMIT_AS, (cap + HEADROOM, hard_limit))


def answer(payload: bytes, effort: int, cap: int, settings: str) -> str:
    limit_memory(cap)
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
    if effort & FOLLOW:
        lines.append("sequence each load")
        report(lines, lambda: readers.load_each(payload, settings), None, effort)
    return "\n".join(lines) + "\n"


def start() -> None:
    setattr(readers.PyLoader, "dispatch", DISPATCH)
    readers.prepare(lambda *args, **kwargs: None)


def serve(just_one: bool) -> bool:
    return serve_requests(answer, just_one)
