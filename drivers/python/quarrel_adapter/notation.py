"""The adapter protocol's notation for values, in plain Python."""
from __future__ import annotations

import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable

STRING_MAX, FIELD_MAX, DEPTH_MAX, SET_DEPTH_MAX = 1024, 65536, 100, 4
ESCAPES = [chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\x{byte:02x}"
           for byte in range(256)]


def new_digest(data: bytes = b"") -> Any:
    import hashlib  # few processes ever need it
    return hashlib.sha256(data)


def escape(data: bytes) -> str:
    return "".join([ESCAPES[byte] for byte in data])


def quote(data: bytes) -> str:
    text = escape(data) if len(data) <= STRING_MAX else f"sha256:{new_digest(data).hexdigest()}"
    return f'"{text}"'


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
        return quote(value.encode("utf-8", "surrogatepass"))
    if type(value) is bytes:
        return "b" + quote(value)
    if isinstance(value, type):
        return f"class:{value.__name__}"
    return "()" if type(value) is tuple and not value else None


class Notation:
    """Writes the fields of one reading. Objects are numbered across all of them."""

    def __init__(self, contents: Callable[[Any], Iterable[object]] = lambda value: ()) -> None:
        self.contents = contents
        self.numbers: dict[int, int] = {}
        self.kept: list[object] = []  # so that no id is used again
        self.abridged: dict[int, str | None] = {}  # a long string may be fetched many times

    def field(self, value: object) -> str:
        self.parts: list[str] = []
        self.digest: Any = None  # of the parts that were taken out of a long field
        self.deferred = [value]
        for index, each in enumerate(self.deferred):
            self.write(" & " if index else "", each, 0)
        if not self.digest and len(text := "".join(self.parts)) <= FIELD_MAX:
            return text
        self.drain()
        return f"sha256:{self.digest.hexdigest()}"

    def drain(self) -> None:
        self.digest = self.digest or new_digest()
        self.digest.update("".join(self.parts).encode())
        self.parts.clear()

    def write(self, lead: str, value: Any, depth: int) -> None:
        if len(self.parts) > FIELD_MAX:
            self.drain()
        if (type(value) is str or type(value) is bytes) and len(value) > STRING_MAX:
            if id(value) not in self.abridged:
                self.abridged[id(value)] = atom(value)
            self.parts.append(f"{lead}{self.abridged[id(value)]}")
        elif text := atom(value):
            self.parts.append(lead + text)
        elif id(value) in self.numbers:
            self.parts.append(f"{lead}@{self.numbers[id(value)]}")
        elif depth == DEPTH_MAX:
            self.deferred.append(value)
            self.parts.append(lead + "...")
        else:
            self.numbers[id(value)] = len(self.numbers)
            self.kept.append(value)
            self.write_new(lead, value, depth + 1)

    def write_new(self, lead: str, value: Any, depth: int) -> None:
        kind = type(value)
        if kind is bytearray:
            self.parts.append(f"{lead}bytearray{quote(value)}")
        elif kind is set or kind is frozenset:
            self.parts.append(lead + self.member(value, 0))
        elif kind is dict:
            self.parts.append(lead + "{")
            for index, (key, item) in enumerate(value.items()):
                self.write(", " if index else "", key, depth)
                self.write(": ", item, depth)
            self.parts.append("}")
        else:
            own = kind is list or kind is tuple
            self.parts.append(lead + ("[" if kind is list else "(" if own else kind.__name__ + "("))
            for index, item in enumerate(value if own else self.contents_of(value)):
                self.write(", " if index else "", item, depth)
            self.parts.append("]" if kind is list else ")")

    def contents_of(self, value: object) -> Iterable[object]:
        self.kept.append(parts := self.contents(value))
        return parts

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
