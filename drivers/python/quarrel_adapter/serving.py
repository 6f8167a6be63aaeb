"""Requests, and the ends of replies.

Each finding is confirmed in a process that has loaded nothing else. A fork costs far less than a
start, so a spare process is put aside before the first payload, and copies of it do that.
"""
from __future__ import annotations

import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Iterator

DISASSEMBLE, EXPLAIN, RENEW, FOLLOW = 2, 8, 16, 32  # bits of the effort
END = posix.environ.get(b"QUARREL_END", b"").decode() + "\n"


def serve_requests(answer: Callable[[bytes, int, int, str], str], just_one: bool) -> bool:
    """Reply with answer(payload, effort, cap, settings). True if it stopped before the end."""
    for payload, effort, cap, settings in requests():
        sys.stdout.write(END if effort & RENEW else answer(payload, effort, cap, settings) + END)
        sys.stdout.flush()
        if just_one or effort & RENEW:
            return True
    return False


def requests() -> Iterator[tuple[bytes, int, int, str]]:
    while header := sys.stdin.buffer.readline().decode():
        size, effort, cap, *settings = header.split()
        yield sys.stdin.buffer.read(int(size)), int(effort), int(cap), " ".join(settings)


def stand_by(serve: Callable[[bool], bool], calls: int, returns: int) -> None:
    """For each call, a copy answers one request. If a copy dies, the whole driver ends."""
    while posix.read(calls, 1):
        if not posix.fork():
            serve(True)
            return
        if posix.wait()[1]:
            return
        posix.write(returns, b".")


def serve_with_spare(serve: Callable[[bool], bool]) -> None:
    """`serve(just_one)` returns true when it is asked for a new process."""
    (calls, call), (returned, returns) = posix.pipe(), posix.pipe()
    if not posix.fork():
        posix.close(call)
        stand_by(serve, calls, returns)
        posix._exit(0)
    posix.close(returns)
    while serve(False) and posix.write(call, b".") and posix.read(returned, 1):
        pass
