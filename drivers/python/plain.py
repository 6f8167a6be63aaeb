"""The serving loop for interpreters that cannot load the C module."""
from __future__ import annotations

import io
import resource

import readers
from adapter import Notation, describe, end_reply, requests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

DISASSEMBLE, RENEW = 2, 16  # bits of the effort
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


def report(heading: str, read: Callable[[], object], loader: Any = None) -> bool:
    """Print one reading; true if it accepts."""
    readers.GLOBALS.clear()
    readers.PERSISTENT.clear()
    readers.EXTENSION_CACHE.clear()
    print(heading)
    notation = Notation(readers.contents)
    try:
        value = read()
    except Exception as error:
        accepted = False
        print("error", describe(error))
        print("line", readers.python_line(error))
    else:
        accepted = True
        if loader:
            print("value", notation.field(value))
    state: dict[str, object] = {}
    if loader:
        state["memo"] = dict(sorted(loader.memo.copy().items()))
    if isinstance(loader, readers.PyLoader):
        state.update(metastack=vars(loader)["metastack"], stack=vars(loader)["stack"])
    for name, part in state.items():
        print(name, notation.field(part) if part else part)  # an empty one takes no number
    for name, calls in ("globals", readers.GLOBALS), ("persistent", readers.PERSISTENT):
        if calls:
            print(name, Notation(readers.contents).field(calls))
    return accepted


def answer(payload: bytes, effort: int, settings: str) -> None:
    print("version", readers.NAME, readers.VERSION)
    DISPATCH.completed = 0
    loader = readers.configured(readers.PyLoader, io.BytesIO(payload), settings)
    report("loader pickle.py", loader.load, loader)
    print("completed", DISPATCH.completed)
    if readers.HAS_C_LOADER:
        file = io.BytesIO(payload)
        loader = readers.configured(readers.CLoader, file, settings)
        if not report("loader _pickle", loader.load, loader) and b"\x95" not in payload:
            print("offset", file.tell())  # exact only where there are no frames
    if effort & DISASSEMBLE:
        file = io.BytesIO(payload)
        if not report("disassembler pickletools", lambda: readers.disassemble(file)):
            print("offset", file.tell())


def start() -> None:
    setattr(readers.PyLoader, "dispatch", DISPATCH)
    readers.prepare(lambda *args, **kwargs: None)


def serve(just_one: bool) -> bool:
    """Answer requests; true if it stopped before the end of the input."""
    hard_limit = resource.getrlimit(resource.RLIMIT_AS)[1]
    for payload, effort, cap, settings in requests():
        if not effort & RENEW:
            if hard_limit == resource.RLIM_INFINITY or cap + HEADROOM < hard_limit:
                resource.setrlimit(resource.RLIMIT_AS, (cap + HEADROOM, hard_limit))
            answer(payload, effort, settings)
        if just_one or effort & RENEW:
            end_reply()
            return True
    return False
