"""What a FuzzManager server makes of an entry's logs, as far as these tests need it."""
import json
import re

TOOLS = {"ubsan": r".:\d+:\d+: runtime error: ",
         "asan": "ERROR: (Address|UndefinedBehavior|Thread)Sanitizer",
         "lsan": "ERROR: LeakSanitizer:", "gdb": "received signal SIG"}


class Unparsable(Exception):
    """The server answers 500, and keeps nothing."""


def gdb_frames(text: str) -> list[tuple[int, str]]:
    if re.search(r"^=> .*:\s+(ret|nop|hlt)$", text, re.M) and "Crash Address:" not in text:
        raise Unparsable("an instruction that tells no address")
    frames = []
    for number, rest in re.findall(r"^ *#(\d+)(.+)", text, re.M):
        name = re.match(r" +(?:0x\w+ in )?(<signal handler called>|.+?(?= \(.*\)))", rest)
        if not name:
            raise Unparsable(f"#{number}{rest}")
        frames.append((int(number), name[1]))
    return frames


def sanitizer_frames(text: str) -> list[tuple[int, str]]:
    frames = []
    for number, rest in re.findall(r"^ *#(\d+)(?: +0x\w+ +(.*?)(?: \(BuildId: \w+\))?)?$", text,
                                   re.M):
        name = rest[3:].rpartition(" ")[0] if rest.startswith("in ") else rest[1:-1]
        frames.append((int(number), re.sub(r"\([^()]*\)( const)?$", "", name)))
    return frames


def backtrace_of(entry: dict[str, str]) -> list[str]:
    """Every numbered line of the crash data counts, so ASan's stacks run on into one another."""
    lines = (entry["rawCrashData"] + "\n" + entry["rawStderr"]).splitlines()
    tool = next((tool for line in lines for tool, heading in TOOLS.items()
                 if re.search(heading, line)), None)
    if not tool:
        return []
    text = entry["rawCrashData"] or entry["rawStderr"]
    frames = gdb_frames(text) if tool == "gdb" else sanitizer_frames(text)
    for (before, _), (number, _) in zip([(-1, ""), *frames], frames):
        if number != before + 1 and (number, tool) != (0, "asan"):
            raise Unparsable(f"#{number} follows #{before}")
    return [name for _, name in frames]


def signature_of(entry: dict[str, str]) -> str:
    """What the server proposes for a new bucket, but for the messages of assertions."""
    symptoms: list[object] = [
        {"type": "output", "src": "stderr", "value": f"/{re.escape(line)}/"}
        for line in entry["rawStderr"].splitlines() if line.startswith("[Non-crash bug] ")]
    if names := ["?" if name == "??" else name for name in backtrace_of(entry)[:8]]:
        symptoms.append({"type": "stackFrames", "functionNames": names})
    return json.dumps({"symptoms": symptoms})
