"""The interpreter's own ways to read a pickle, made harmless. Both serving loops use these."""
from __future__ import annotations

import copyreg
import gc
import io
import pickle
import pickletools
import sys
import types
import warnings

from standins import CATALOGUE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# What the latest load asked for. Each persistent id goes with the number of globals before it.
GLOBALS: list[str] = []
PERSISTENT: list[tuple[int, object]] = []

EXTENSION_CACHE: dict[int, object] = vars(copyreg)["_extension_cache"]
EXTENSION_CODES = (1, 255, 256, 65535, 65536, 2**31 - 1)
LISTED_SIZE_MAX = 16384  # past this, pruning dis() costs less than it saves
VERSION = "{}.{}.{}".format(*sys.version_info)
NAME = sys.implementation.name
OPEN, PLAIN, PERSISTED = CATALOGUE["Open"], CATALOGUE["Plain"], CATALOGUE["Persistent"]
KINDS = {kind: number for number, kind in enumerate(
    (type(None), bool, int, float, str, bytes, bytearray, memoryview, list, set, frozenset,
     type(PLAIN), *CATALOGUE.values()))}
File = io.BytesIO


class Harmless:
    fallback = PLAIN

    def find_class(self, module: str, name: str) -> Any:
        GLOBALS.append(f"{module} {name}")
        if module == "standin" and name in CATALOGUE:
            return CATALOGUE[name]
        if module == "extension":
            return name
        if name == "getattr" and self.fallback is OPEN:  # how old protocols name a nested class
            return lambda *args: OPEN
        return self.fallback

    def persistent_load(self, pid: object) -> object:
        PERSISTENT.append((len(GLOBALS), pid))
        return PERSISTED(pid)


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


class Unsupported(Exception):
    pass


def keywords(settings: str) -> dict[str, Any]:
    chosen: dict[str, Any] = {}
    for word in settings.split():
        key, _, value = word.partition("=")
        if key == "encoding":
            chosen[key] = value
        elif key == "buffers":
            chosen[key] = [bytearray.fromhex(digits) for digits in value.split(",")[:-1]]
    return chosen


def configured(loader_class: Any, file: io.BytesIO, settings: str) -> Any:
    loader = loader_class(file, **keywords(settings))
    if "classes=open" in settings:
        loader.fallback = OPEN
    return loader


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
        GLOBALS.append(read_pair(file))
        return GLOBALS[-1]

    argument.reader = read_global


def contents(value: Any) -> tuple[object, ...]:
    """What there is to compare in an instance of anything but a built-in type."""
    if isinstance(value, memoryview):
        return value.readonly, value.tobytes()
    attributes = (value.__dict__,) if getattr(value, "__dict__", None) else ()
    if isinstance(value, (list, tuple)):
        base: Any = list if isinstance(value, list) else tuple
        return (list(base.__iter__(value)), *attributes)
    if isinstance(value, set):
        return (set(value), *attributes)
    if isinstance(value, dict):
        return (dict(dict.items(value)), *attributes)
    return (value.a,) if not attributes and hasattr(value, "a") else attributes


def new_digest() -> Any:
    import hashlib  # few processes ever need it
    return hashlib.sha256()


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
    for code in EXTENSION_CODES:
        copyreg.add_extension("extension", str(code), code)
    sys.excepthook = report_own_error
    if NAME == "cpython":
        gc.freeze()
    gc.enable()
