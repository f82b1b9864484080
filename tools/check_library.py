"""Fails if code below the front ends prints, or uses what belongs to the whole process.

Such code has a Context for all of this (src/base/context.hpp), so that several Sessions can share one process.
"""

import re
import sys
from pathlib import Path

FRONT_ENDS = {"cli", "python"}

# Not a member or a name of ours: `signal(` and `std::signal(`, but neither `job.signal(` nor `Job::signal(`.
FREE = r"(?<![\w.>:])(?:std::|::)?"
IN_CODE = {
    "prints": (
        r"\b(?:std(?:out|err)|STD(?:OUT|ERR)_FILENO|w?c(?:out|err|log))\b|<iostream>|\b(?:fmt|std)::v?print(?:ln|f)?\b"
        rf"|{FREE}(?:v?[dw]?printf|puts|putchar|perror)\s*\(|{FREE}write\s*\(\s*[12]\s*,"
    ),
    "uses the process's environment": r"\b(?:(?:secure_get|get|set|unset|put|clear)env|_*environ|_NSGetEnviron)\b",
    "installs a signal handler": rf"{FREE}(?:signal|sigaction|sigset)\s*\(",
    "looks for the running program": r"\b(?:_NSGetExecutablePath|program_invocation_name)\b",
}
IN_STRINGS = {
    "prints": r"/dev/(?:stdout|stderr|tty)\b",
    "looks for the running program": r"/proc/self\b",
}
# This gives a child process its output, and leaves ours alone.
CHILD_OUTPUT = re.compile(r"\bposix_spawn_file_actions_\w+\([^;]*;")

NOT_CODE = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)|(?P<string>R"(?P<mark>\w*)\(.*?\)(?P=mark)"|"(?:\\.|[^"\\\n])*")"""
    r"""|'(?:\\.[^'\n]*|[^'\\\n])'""",
    re.DOTALL,
)


def blank(match: re.Match[str]) -> str:
    """Keeps each character's place, so that lines keep their numbers."""
    return re.sub(r"[^\n]", " ", match[0])


def faults_in(text: str) -> list[tuple[int, str, str]]:
    """Each fault's line, kind and words."""
    code = CHILD_OUTPUT.sub(blank, NOT_CODE.sub(blank, text))
    uncommented = NOT_CODE.sub(lambda match: blank(match) if match["comment"] else match[0], text)
    return sorted(
        (text.count("\n", 0, match.start()) + 1, kind, match[0])
        for searched, patterns in ((code, IN_CODE), (uncommented, IN_STRINGS))
        for kind, pattern in patterns.items()
        for match in re.finditer(pattern, searched)
    )


def main() -> int:
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1] / "src"
    faults = [
        f"{path.relative_to(source.parent)}:{line}: {kind} ({words}), which only a front end may do"
        for path in sorted(source.glob("*/**/*.[ch]pp"))
        if path.relative_to(source).parts[0] not in FRONT_ENDS
        for line, kind, words in faults_in(path.read_text())
    ]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
