"""quarrel's driver for a Python interpreter. docs/pickle-adapters.md has the protocol.

Each finding is confirmed in a process that has loaded nothing else. A fork costs a tenth of a
start, so a spare process is put aside before the first payload, and copies of it do that.
"""
import gc
import posix

gc.disable()  # until the imports are done
try:
    from quarrel_pickle import serve, start  # type: ignore
except ImportError:  # no stable ABI: PyPy, a free-threaded build, or CPython before 3.11
    from plain import serve, start


def stand_by(calls: int, returns: int) -> None:
    """For each call, a copy answers one request. If a copy dies, the whole driver ends."""
    while posix.read(calls, 1):
        if not posix.fork():
            serve(True)
            return
        if posix.wait()[1]:
            return
        posix.write(returns, b".")


def main() -> None:
    start()
    (calls, call), (returned, returns) = posix.pipe(), posix.pipe()
    if not posix.fork():
        posix.close(call)
        stand_by(calls, returns)
        posix._exit(0)
    posix.close(returns)
    while serve(False) and posix.write(call, b".") and posix.read(returned, 1):
        pass


main()
