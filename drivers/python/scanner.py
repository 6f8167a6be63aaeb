"""An adapter for a scanner: it lists a pickle's globals from pickletools.genops, loading nothing.

It works as malware scanners commonly do: STACK_GLOBAL takes the last two strings that were pushed,
directly or from the memo. To test your own scanner, copy this file and replace `scan`.
"""
from __future__ import annotations

import pickletools
import warnings
from typing import Iterator

from adapter import Notation, describe, requests

STRINGS = {"STRING", "BINSTRING", "SHORT_BINSTRING",
           "UNICODE", "BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8"}


def scan(payload: bytes) -> Iterator[str]:
    """Yield "module name" for each global."""
    memo: dict[object, object] = {}
    pushed: list[object] = [None, None]
    for opcode, argument, _ in pickletools.genops(payload):
        if opcode.name.startswith("EXT"):
            raise NotImplementedError("extension codes")
        if opcode.name in ("GLOBAL", "INST"):
            yield str(argument)
        elif opcode.name == "STACK_GLOBAL":
            yield "{} {}".format(*pushed)
        if opcode.name == "MEMOIZE" or opcode.name.endswith("PUT"):
            memo[len(memo) if argument is None else argument] = pushed[1]
        elif opcode.name.endswith("GET"):
            pushed = [pushed[1], memo.get(argument)]
        elif opcode.stack_after:
            pushed = [pushed[1], argument if opcode.name in STRINGS else None]


def main() -> None:
    warnings.simplefilter("ignore")
    for payload, *_ in requests():
        print("scanner scanner.py")
        found: list[str] = []
        try:
            found.extend(scan(payload))
        except NotImplementedError as error:
            print("unsupported", error)
        except Exception as error:
            print("error", describe(error))
        print("globals", Notation().field(found))


if __name__ == "__main__":
    main()
