"""The adapter protocol and its notation for values, in plain Python."""
from __future__ import annotations

import hashlib
import os
import struct
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable, Iterator

STRING_MAX, FIELD_MAX, DEPTH_MAX, SET_DEPTH_MAX = 1024, 65536, 100, 4
ESCAPES = {byte: f"\\x{byte:02x}" for byte in range(256) if not 32 <= byte < 127 or byte in b'"\\'}
BRACKETS: dict[object, str] = {list: "[]", tuple: "()", dict: "{}"}


def requests() -> Iterator[tuple[bytes, int, int, str]]:
    """Yield (payload, effort, cap, settings), and end each reply once the caller has printed it."""
    while header := sys.stdin.buffer.readline().decode():
        size, effort, cap, *settings = header.split()
        yield sys.stdin.buffer.read(int(size)), int(effort), int(cap), " ".join(settings)
        end_reply()


def end_reply() -> None:
    print(os.environ["QUARREL_END"], flush=True)


def abridge(data: bytes, limit: int) -> bytes:
    return data if len(data) <= limit else b"sha256:" + hashlib.sha256(data).hexdigest().encode()


def escape(data: bytes) -> str:
    return data.decode("latin-1").translate(ESCAPES)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {escape(str(error).encode(errors='surrogatepass')[:200])}"


def atom(value: object) -> str | None:
    if value is None or type(value) is bool:
        return str(value)
    if type(value) is int:
        return str(value) if -2**63 <= value < 2**63 else hex(value)
    if type(value) is float:
        return "nan" if value != value else "f" + struct.pack(">d", value).hex()
    if type(value) is str:
        return f'"{escape(abridge(value.encode(errors="surrogatepass"), STRING_MAX))}"'
    if type(value) is bytes:
        return f'b"{escape(abridge(value, STRING_MAX))}"'
    if isinstance(value, type):
        return f"class:{value.__name__}"
    return "()" if type(value) is tuple and not value else None


class Notation:
    """Writes the fields of one reading. Objects are numbered across all of them."""

    def __init__(self, contents: Callable[[Any], Iterable[object]] = lambda value: ()) -> None:
        self.contents = contents
        self.seen: dict[int, tuple[int, object]] = {}
        self.deferred: list[object] = []

    def field(self, value: object) -> str:
        self.deferred = [value]
        text = " & ".join(self.write(each, 0) for each in self.deferred)
        return abridge(text.encode(), FIELD_MAX).decode()

    def write(self, value: Any, depth: int) -> str:
        if text := atom(value):
            return text
        if id(value) in self.seen:
            return f"@{self.seen[id(value)][0]}"
        if depth == DEPTH_MAX:
            self.deferred.append(value)
            return "..."
        self.seen[id(value)] = len(self.seen), value
        kind, depth = type(value), depth + 1
        if kind is bytearray:
            return f"bytearray{str(atom(bytes(value)))[1:]}"
        if kind in (set, frozenset):
            return self.member(value, 0)
        if kind is dict:
            items = [f"{self.write(k, depth)}: {self.write(v, depth)}" for k, v in value.items()]
        else:
            parts = value if kind in BRACKETS else self.contents(value)
            items = [self.write(part, depth) for part in parts]
        brackets = BRACKETS.get(kind, kind.__name__ + "()")
        return brackets[:-1] + ", ".join(items) + brackets[-1]

    def member(self, value: Any, depth: int) -> str:
        """A set has no order to number its members in, so they are written without identity."""
        if text := atom(value):
            return text
        kind = type(value)
        if kind not in (tuple, set, frozenset) or depth == SET_DEPTH_MAX:
            return str(kind.__name__)
        items = [self.member(item, depth + 1) for item in value]
        if kind is tuple:
            return f"({', '.join(items)})"
        return f"{kind.__name__}{{{', '.join(sorted(items))}}}"
