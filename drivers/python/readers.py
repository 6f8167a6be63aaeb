"""The interpreter's own ways to read a pickle, made harmless. Both serving loops use these."""
from __future__ import annotations

import gc
import io
import pickle
import pickletools
import sys
import types
import warnings

from quarrel_adapter import Unsupported, hooks
from quarrel_adapter.hooks import GLOBALS, OPEN, PLAIN, Harmless, keywords
from quarrel_adapter.notation import new_digest
from quarrel_adapter.standins import CATALOGUE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

LISTED_SIZE_MAX = 16384  # past this, pruning dis() costs less than it saves
VERSION = "{}.{}.{}".format(*sys.version_info)
NAME = sys.implementation.name
KINDS = {kind: number for number, kind in enumerate(
    (type(None), bool, int, float, str, bytes, bytearray, memoryview, list, set, frozenset,
     type(PLAIN), *CATALOGUE.values()))}

# For the C module, which finds all that it needs here.
File, PERSISTENT, EXTENSION_CACHE = io.BytesIO, hooks.PERSISTENT, hooks.EXTENSION_CACHE
contents, digest = hooks.contents, new_digest


class PyLoader(Harmless, pickle._Unpickler):
    pass


class CLoader(Harmless, pickle.Unpickler):
    pass


HAS_C_LOADER = not issubclass(CLoader, pickle._Unpickler)


class Peekable(io.BytesIO):
    """Takes the path of a buffered file, without the buffer's own allocations."""

    def peek(self, size: int = 0, /) -> bytes:
        start = self.tell()
        return self.getvalue()[start:start + size]


def with_peek(file: io.BytesIO, peek: Callable[[int], bytes]) -> object:
    return types.SimpleNamespace(read=file.read, readinto=file.readinto, readline=file.readline,
                                 peek=peek)


def configured(loader_class: Any, file: io.BytesIO, settings: str) -> Any:
    loader = loader_class(file, **keywords(settings))
    if "classes=open" in settings:
        loader.fallback = OPEN
    return loader


def load_each(payload: bytes, settings: str = "") -> None:
    """Load one pickle after another, as a caller of pickle.load may."""
    file = io.BytesIO(payload)
    while file.tell() < len(payload):
        configured(CLoader, file, settings).load()


def loads(payload: bytes, settings: str = "") -> object:
    return pickle.loads(payload, **keywords(settings))


def forbid_globals(event: str, _arguments: object) -> None:
    """loads() has no find_class to override, but this runs before its import."""
    if event == "pickle.find_class":
        raise Unsupported("loads() would import a global")


def disassemble(file: io.BytesIO) -> None:
    if len(file.getvalue()) <= LISTED_SIZE_MAX:
        pickletools.dis(file, sys.stderr)
    else:
        import unlisted
        unlisted.dis(file, sys.stderr)


def silence_pickletools(no_print: Callable[..., None]) -> None:
    """Print nothing of the listing, and keep the globals in it."""
    names = vars(pickletools)
    names["print"] = no_print
    argument = names["stringnl_noescape_pair"]
    read_pair = argument.reader

    def read_global(file: io.BytesIO) -> str:
        GLOBALS.append(pair := read_pair(file))
        return str(pair)

    argument.reader = read_global


def python_line(error: BaseException) -> str:
    """The innermost line of pickle.py or pickletools.py that the error came through."""
    line, entry = "", error.__traceback__
    while entry:
        file = entry.tb_frame.f_code.co_filename.rpartition("/")[2]
        if file.startswith("pickle"):
            line = f"{file}:{entry.tb_lineno}"
        entry = entry.tb_next
    return line


def report_own_error(kind: Any, error: BaseException, traceback: Any) -> None:
    """Before 3.14, each bytearray that cannot be allocated prints a SystemError."""
    if traceback:
        sys.__excepthook__(kind, error, traceback)


def prepare(no_print: Callable[..., None]) -> None:
    warnings.simplefilter("ignore")  # invalid escapes in STRING
    silence_pickletools(no_print)
    sys.addaudithook(forbid_globals)
    hooks.register_extensions()
    sys.excepthook = report_own_error
    if NAME == "cpython":
        gc.freeze()
    gc.enable()
