"""What globals resolve to: inert classes, each with one capability that a loader may rely on.

`standin.NAME` is the class NAME below. Any other global is Plain, or Open in a real pickle.
Reports quote these classes, so each stands alone but for Plain.
"""
from __future__ import annotations

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from typing import Any, Iterator


class Plain:
    def __new__(cls, /, *args: object, **kwargs: object) -> Any:
        self = object.__new__(cls)
        if args or kwargs:
            self.__dict__["new"] = args, kwargs
        return self


class Open(Plain):
    def append(self, item: object) -> None:
        self.extend([item])

    def extend(self, items: list[object]) -> None:
        for item in items:
            vars(self).setdefault("contents", []).append(item)

    def add(self, item: object) -> None:
        self.extend([item])

    def __setitem__(self, key: object, value: object) -> None:
        self.extend([key, value])

    def __setstate__(self, state: object) -> None:
        self.state = state

    def __call__(self, /, *args: object) -> object:
        return type(self)(self, *args)


class Stateful(Plain):
    def __setstate__(self, state: object) -> None:
        self.state = state


class Slotted:
    __slots__ = ("a",)

    def __init__(self, /, *args: object) -> None:
        pass


class OldStyle(Plain):
    def __init__(self, /, *args: object) -> None:
        self.initialized = True

    def __getinitargs__(self) -> tuple[()]:
        return ()


class Appendable(Plain):
    def append(self, item: object) -> None:
        vars(self).setdefault("appended", []).append(item)


class Extendable(Plain):
    def extend(self, items: list[object]) -> None:
        for item in items:
            vars(self).setdefault("extended", []).append(item)


class Addable(Plain):
    def add(self, item: object) -> None:
        vars(self).setdefault("added", []).append(item)


class Indexable(Plain):
    def __setitem__(self, key: object, value: object) -> None:
        vars(self).setdefault("set", []).append((key, value))


class Iterable(Plain):
    def __iter__(self) -> Iterator[int]:
        return iter([1, 2])


class Mapping(Plain):
    def keys(self) -> list[str]:
        return ["a"]

    def items(self) -> list[tuple[str, int]]:
        return [("a", 1)]

    def __getitem__(self, key: str) -> int:
        return {"a": 1}[key]


class Falsy(Plain):
    def __bool__(self) -> bool:
        return False


class Callable(Plain):
    def __call__(self, /, *args: object) -> object:
        return args


class Factory:
    def __new__(cls, /, *args: object, **kwargs: object) -> Any:
        return object.__new__(Factory)


class ListSubclass(list):  # type: ignore[type-arg]
    def __init__(self, /, *args: object) -> None:
        super().__init__()

    def append(self, item: object) -> None:
        super().append(("appended", item))


class SetSubclass(set):  # type: ignore[type-arg]
    def __init__(self, /, *args: object) -> None:
        super().__init__()

    def update(self, items: Any) -> None:  # type: ignore[override]
        super().update(("updated", item) for item in items)


class DictSubclass(dict):  # type: ignore[type-arg]
    def __init__(self, /, *args: object) -> None:
        super().__init__(a=0)

    def items(self) -> Any:
        return [("a", 1)]


class TupleSubclass(tuple):  # type: ignore[type-arg]
    def __new__(cls, /, *args: object) -> Any:
        return tuple.__new__(cls, args)

    def __iter__(self) -> Iterator[int]:
        return iter([1])


class StrSubclass(str):
    def __new__(cls, /, *args: object) -> Any:
        return super().__new__(cls, "k")


class Persistent:
    def __init__(self, pid: object = None) -> None:
        self.pid = pid


class Frozen(type):
    """BUILD can set attributes on a class, which would carry over to the next payload."""

    def __setattr__(cls, name: str, value: object) -> None:
        pass


CATALOGUE: dict[str, type] = {
    name: Frozen(name, (cls,), {"__slots__": ()})
    for name, cls in list(globals().items())
    if isinstance(cls, type) and cls.__module__ == __name__ and cls is not Frozen
}
