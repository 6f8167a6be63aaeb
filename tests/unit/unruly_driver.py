"""A driver that misbehaves on request, in ways that no real engine can be made to."""
import os
import signal
import sys
import time

TOKEN, HOLDS_REPLIES = sys.argv[1], len(sys.argv) > 2


def flood():
    while True:
        print("x" * 1000)


def eat():
    hoard = []
    while True:
        hoard.append(bytearray(b"x") * (1 << 20))


def stall():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(60)


def close():
    for descriptor in range(3):
        os.close(descriptor)
    stall()


def fork():
    child = os.fork()
    if not child:
        stall()
    print(child, end="")


def stray():
    child = os.fork()
    if not child:
        os.setsid()
        os._exit(0)
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    print(child, end="")


ORDERS = {
    "echo": lambda: print("hello", end=""),
    "retire": lambda: None,
    "forge": lambda: print("Q0123456789abcdefc"),
    "abort": os.abort,
    "leave": lambda: os._exit(3),
    "flood": flood, "eat": eat, "stall": stall, "close": close, "fork": fork, "stray": stray,
}

while orders := os.read(0, 1 << 16).decode().split():
    for order in orders:
        ORDERS[order]()
        print(TOKEN + ("C" if order == "retire" else "c"), flush=not HOLDS_REPLIES)
    sys.stdout.flush()
