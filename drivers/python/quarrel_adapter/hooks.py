"""What a loader under test is given in place of imports, and a record of what it asks for."""
from __future__ import annotations

import copyreg

from quarrel_adapter.standins import CATALOGUE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# What the latest load asked for. Each persistent id goes with the number of globals before it.
GLOBALS: list[object] = []
PERSISTENT: list[tuple[int, object]] = []

EXTENSION_CACHE: dict[int, object] = vars(copyreg)["_extension_cache"]
OPEN, PLAIN, PERSISTED = CATALOGUE["Open"], CATALOGUE["Plain"], CATALOGUE["Persistent"]

# What real pickles call to get a class: old protocols for a nested one, cloudpickle, and dill.
CLASS_MAKERS = {"getattr", "_make_skeleton_class", "_make_skeleton_enum", "_builtin_type",
                "_create_namedtuple", "_create_type", "_load_type"}


class Harmless:
    fallback = PLAIN

    def find_class(self, module: str, name: str) -> Any:
        GLOBALS.append((module, name))
        if module == "standin" and name in CATALOGUE:
            return CATALOGUE[name]
        if module == "extension":
            return name
        if self.fallback is OPEN and name in CLASS_MAKERS:
            return lambda *args: OPEN
        return self.fallback

    def persistent_load(self, pid: object) -> object:
        PERSISTENT.append((len(GLOBALS), pid))
        if self.fallback is OPEN and type(pid) is tuple and pid[:1] == ("module",):
            return OPEN  # how PyTorch's first layout names a class
        return PERSISTED(pid)


def forget_calls() -> None:
    GLOBALS.clear()
    PERSISTENT.clear()
    EXTENSION_CACHE.clear()


def register_extensions() -> None:
    for code in 1, 255, 256, 65535, 65536, 2**31 - 1:
        copyreg.add_extension("extension", str(code), code)


def keywords(settings: str) -> dict[str, Any]:
    chosen: dict[str, Any] = {}
    for word in settings.split():
        key, _, value = word.partition("=")
        if key == "encoding":
            chosen[key] = value
        elif key == "buffers":
            chosen[key] = [bytearray.fromhex(digits) for digits in value.split(",")[:-1]]
    return chosen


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
