"""An adapter for picklescan."""
import io
import logging
from typing import Iterator

from picklescan.scanner import scan_pickle_bytes  # type: ignore
from quarrel_adapter import Flagged, serve_scanner


def scan(payload: bytes) -> Iterator[tuple[str, str]]:
    result = scan_pickle_bytes(io.BytesIO(payload), "payload")
    found = sorted((each.module, each.name) for each in result.globals)
    yield from found
    if any("unknown" in pair for pair in found):
        raise Flagged("an unknown import")


logging.disable()
serve_scanner("picklescan", scan)
