"""The helpers of the pickler's cases. A case gets a copy of those that it names.

Each stands between two blank lines, and is copied without its annotations, which are single words.
src/lang/pickler/compare.c reads what they print.
"""
import _testcapi  # type: ignore
import array  # noqa: F401
import collections
import copyreg  # noqa: F401
import datetime  # noqa: F401
import enum  # noqa: F401
import functools  # noqa: F401
import gc
import io
import operator  # noqa: F401
import os
import pickle
import pickletools  # noqa: F401
import re
import sys
import threading
import types
from pickle import Pickler  # noqa: F401
from pickle import Unpickler
from typing import Any

countdown = 0  # the case has its own


held: Any = []


kept: Any = []


buffers: Any = []


class Plain:
    pass


def set_state(instance: Any, state: Any) -> None:
    vars(instance).update(state)


def hold(container: Any) -> Any:
    if hasattr(container, "clear"):
        held.append(container)
    return container


def shrink(container: Any) -> None:
    if container:
        container.popitem() if isinstance(container, dict) else container.pop()


def grow(container: Any) -> None:
    if isinstance(container, (dict, set)):
        container.update(dict.fromkeys(range(100, 200)))
    else:
        container.extend(range(100, 200))


def refill(container: Any) -> None:
    """Free the items, and put as many new ones in their place."""
    size = len(container)
    container.clear()
    if isinstance(container, (dict, set)):
        container.update({str(n) * 9: [n] for n in range(size)})
    elif isinstance(container, bytearray):
        container.extend(bytes(size))
    else:
        container.extend([n] for n in range(size))


def push(*values: Any) -> bytes:
    """The opcodes that put these on the stack."""
    return b"".join(pickle.dumps(value, 3)[2:-1] for value in values)


def describe(error: Exception) -> str:
    return re.sub(" at 0x[0-9a-f]+", "", f"{type(error).__name__}: {ascii(str(error))[1:-1]:.200}")


def attempt(function: Any, *args: Any) -> Any:
    try:
        function(*args)
    except RecursionError:
        raise  # too slow to go through again
    except Exception as error:
        print(describe(error))
        return type(error)


def each_turn(run: Any) -> None:
    """Let each call of hook() in turn be the one that interferes."""
    global countdown
    for turn in range(1, 13):
        countdown = 0
        held.clear(), kept.clear()
        attempt(run, turn)
        if countdown > 0:
            break
    countdown = 0


def find_leak(run: Any, turn: int) -> None:
    """Caches fill and then stop growing. A leak grows on every run."""
    global countdown
    count = getattr(sys, "gettotalrefcount", sys.getallocatedblocks)
    before = 0
    gc.freeze()  # so that collections are quick
    for _ in range(20):
        countdown = 0
        attempt(run, turn)
        left, countdown = countdown, 0
        held.clear(), kept.clear(), buffers.clear(), sys.stdout.flush()
        getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
        gc.collect()
        countdown, now = left, count()
        if now <= before:
            return
        before = now
    print("leak")


def starve(turn: int, function: Any, *args: Any) -> None:
    """Call the function, and make one of its allocations fail."""
    _testcapi.set_nomemory(turn, turn + 1)
    try:
        function(*args)
    finally:
        _testcapi.remove_mem_hooks()


def each_allocation(run: Any) -> None:
    spared = 0
    for turn in range(300):
        spared = 0 if attempt(run, turn) is MemoryError else spared + 1
        if spared == 8:
            break


def race(*functions: Any) -> None:
    """Call each function over and over, on two threads of its own."""
    def repeat(function: Any) -> None:
        os.sched_setaffinity(0, range(os.cpu_count() or 1))
        start.wait()
        for _ in range(40):
            try:
                function()
            except Exception:
                pass

    threads = [threading.Thread(target=repeat, args=(each,)) for each in functions * 2]
    start = threading.Barrier(len(threads))
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def scan(*parts: Any) -> None:
    """PYTHONMALLOC=debug fills freed memory with 0xDD, which no case has in its data."""
    for part in parts:
        if r"\xdd" * 4 in (part if isinstance(part, str) else repr(bytes(part))):
            print("freed memory")


def shape(value: Any, seen: Any) -> str:
    """Types, contents and sharing, as words of the form TYPE:DETAIL."""
    kind = type(value)
    if isinstance(value, (type, types.FunctionType, types.BuiltinFunctionType, types.MethodType)):
        return f"global:{value.__qualname__!a}"
    if kind in (type(None), bool, int, float, str, bytes):
        text = hex(value) if kind is int else ascii(value)
        return f"{kind.__name__}:{text[:40].replace(' ', '_')}{hash(text) if text[40:] else ''}"
    if id(value) in seen:
        return f"shared:{seen[id(value)][0]}"
    if kind not in (tuple, frozenset):
        seen[id(value)] = len(seen), value
    if isinstance(value, (set, frozenset)):
        parts = sorted(shape(member, dict(seen)) for member in value)
    else:
        parts = [shape(part, seen) for part in contents(value)]
    if state := object.__getstate__(value):  # type: ignore
        parts.append(shape(state, seen))
    name = "instance" if kind.__module__ == "__main__" else kind.__name__
    return " ".join([f"{name}:{kind.__name__}", *parts, "end:"])


def contents(value: Any) -> Any:
    if isinstance(value, dict):
        return dict.items(value)
    if isinstance(value, (list, tuple, collections.deque)) or hasattr(type(value), "__next__"):
        return value
    if isinstance(value, (bytes, bytearray, memoryview, pickle.PickleBuffer)):
        return [bytes(value)]
    if isinstance(value, (int, float, str, Exception)):
        return [str(value)]
    opaque = type(value).__module__ in ("__main__", "types")
    return [] if opaque else [re.sub(" at 0x[0-9a-f]+", "", repr(value))]


def show(name: str, build: Any, dump: Any, writer: Any, reader: Any = Unpickler,
         rewrite: Any = bytes) -> None:
    """Print what the last pickle that `dump` writes loads as."""
    value, stage = build(), "dump"
    buffers.clear()
    try:
        data = dump(writer, value)
        stage = "load"
        file = io.BytesIO(data := rewrite(data))
        persistent = {"persistent_load": lambda self, key: ["persistent", key]}
        unpickler = type("Reader", (reader,), persistent)(file, buffers=buffers)
        while file.tell() < len(data):
            value = unpickler.load()
    except Exception as error:
        print(name, "fails to", stage, "with", describe(error))
    else:
        print(name, "gives", shape(value, {}))
