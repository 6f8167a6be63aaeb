"""An adapter for a scanner: it lists a pickle's globals from pickletools.genops, loading nothing.

It works as malware scanners commonly do: STACK_GLOBAL takes the last two strings that were pushed,
directly or from the memo. To test your own scanner, copy this file and replace `scan`.
"""
from __future__ import annotations

import pickletools
from typing import Iterator

from quarrel_adapter import Unsupported, serve_scanner

STRINGS = {"STRING", "BINSTRING", "SHORT_BINSTRING",
           "UNICODE", "BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8"}


def scan(payload: bytes) -> Iterator[tuple[str, str]]:
    memo: dict[object, object] = {}
    pushed: list[object] = [None, None]
    for opcode, argument, _ in pickletools.genops(payload):
        if opcode.name.startswith("EXT"):
            raise Unsupported("extension codes")
        if opcode.name in ("GLOBAL", "INST"):
            module, _, name = str(argument).partition(" ")
            yield module, name
        elif opcode.name == "STACK_GLOBAL":
            yield str(pushed[0]), str(pushed[1])
        if opcode.name == "MEMOIZE" or opcode.name.endswith("PUT"):
            memo[len(memo) if argument is None else argument] = pushed[1]
        elif opcode.name.endswith("GET"):
            pushed = [pushed[1], memo.get(argument)]
        elif opcode.stack_after:
            pushed = [pushed[1], argument if opcode.name in STRINGS else None]


serve_scanner("scanner.py", scan)
