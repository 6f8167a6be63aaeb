"""A scanner that follows the stack and the memo, with the flaws that its arguments name."""
import io
import pickletools
import sys

from quarrel_adapter import Flagged, serve_scanner

FLAWS = sys.argv[1:]


def scan_one(file):
    stack, marks, memo = [], [], {}
    for opcode, argument, start in pickletools.genops(file):
        name, operands = opcode.name, opcode.stack_before
        if name.startswith("EXT"):
            raise Flagged("an extension code")
        if name == "GLOBAL" or (name == "INST" and "INST" not in FLAWS):
            yield tuple(file.getvalue()[start + 1:file.tell() - 1].decode().split("\n"))
        if name == "STACK_GLOBAL":
            yield str(stack[-2]), str(stack[-1])
        if name == "MARK":
            marks.append(len(stack))
        elif name == "POP" and marks[-1:] == [len(stack)]:
            marks.pop()
        elif name == "MEMOIZE" or name.endswith("PUT"):
            memo[len(memo) if argument is None else argument] = stack[-1]
        elif name.endswith("GET"):
            stack.append(memo.get(argument))
        elif name == "DUP":
            stack.append(stack[-1])
        elif name not in FLAWS or name == "INST":
            if pickletools.markobject in operands:
                del stack[marks.pop():]
                operands = operands[:operands.index(pickletools.markobject)]
            taken = [stack.pop() for _ in operands]
            stack += [taken[-1] if taken else argument] * len(opcode.stack_after)


def scan(payload):
    file = io.BytesIO(payload)
    while file.tell() < len(payload):
        yield from list(scan_one(file)) if "error" in FLAWS else scan_one(file)
        if "later" in FLAWS:
            return


serve_scanner("flawed", scan)
