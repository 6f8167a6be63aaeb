"""An adapter for fickling: the imports in the program that it makes of a pickle."""
import ast
from typing import Iterator

import fickling  # type: ignore
from fickling.analysis import Severity, check_safety  # type: ignore
from fickling.fickle import OPCODES_BY_NAME, StackedPickle  # type: ignore
from quarrel_adapter import Flagged, serve_scanner


def scan(payload: bytes) -> Iterator[tuple[str, str]]:
    for pickled in StackedPickle.load(payload, fail_on_decode_error=False):
        imports = pickled.properties.imports
        named = [node for node in imports if isinstance(node, ast.ImportFrom)]
        yield from ((str(node.module), alias.name) for node in named for alias in node.names)
        if pickled.has_invalid_opcode or len(named) < len(imports):
            raise Flagged("an invalid opcode, or an extension code")
        if not imports and check_safety(pickled).severity != Severity.LIKELY_SAFE:
            raise Flagged("it is not likely to be safe")


serve_scanner("fickling", scan, version=fickling.__version__, opcodes=OPCODES_BY_NAME)
