"""An adapter for modelscan. Its results name only unsafe globals, so this asks the lister."""
import io
import logging
from typing import Iterator

import modelscan.scanners  # type: ignore  # noqa: F401 (its circular imports work only from here)
from modelscan.tools.picklescanner import GenOpsError, _list_globals  # type: ignore
from quarrel_adapter import Flagged, serve_scanner


def scan(payload: bytes) -> Iterator[tuple[str, str]]:
    try:
        found = _list_globals(io.BytesIO(payload))
    except GenOpsError as error:
        if not (found := error.globals):
            raise
    yield from sorted(found, key=str)
    if any("unknown" in pair for pair in found):
        raise Flagged("an unknown import")


logging.disable()
serve_scanner("modelscan", scan)
