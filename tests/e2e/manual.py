"""Finds the `evenhand …` commands in the manual's code blocks."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAM = re.compile(r"(?:(?:\S*/)?evenhand|\./dev run)(?= )")
# What may stand before the program on a line.
LEAD_IN = re.compile(r"(?:\$ |\w+=\S+ |(?:srun|time|exec|do) )*")


@dataclass
class Step:
    """A command's arguments, a change of folder, or a file that the page shows."""

    line: int
    args: list[str] | None = None
    folder: str | None = None
    file: tuple[str, str] | None = None


def code_lines(text):
    """(number, line) of each line in a fenced or indented block, with continued lines joined."""
    fenced, held = False, None
    for number, line in enumerate(text.splitlines(), 1):
        if line.lstrip().startswith("```"):
            fenced = not fenced
        elif held or fenced or line.startswith("    "):
            number, line = (held[0], f"{held[1]} {line.strip()}") if held else (number, line.strip())
            held = (number, line[:-1]) if line.endswith("\\") else None
            if not held:
                yield number, line


def arguments(command):
    """Up to a pipe, a redirection or a comment. What a shell would fill in stays, as $X."""
    lexer = shlex.shlex(re.sub(r"\$\(.*?\)+", "$X", command), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = []
    for word in lexer:
        if set(word) <= set("|&;<>()"):
            break
        words.append(word)
    return words


def steps_of(page):
    text = page.read_text()
    # A TOML block whose first line is a comment with a file's name is that file.
    shown = re.finditer(r"^```toml\n(# (\S+\.toml)\n.*?)^```", text, re.MULTILINE | re.DOTALL)
    steps = [Step(text.count("\n", 0, block.start()) + 1, file=(block[2], block[1])) for block in shown]
    for number, line in code_lines(text):
        for part in line.split(" && "):
            part = part[LEAD_IN.match(part).end() :]
            if program := PROGRAM.match(part):
                steps.append(Step(number, args=arguments(part[program.end() :])))
            elif part.startswith("cd examples/"):
                steps.append(Step(number, folder=part.split()[1]))
    return sorted(steps, key=lambda step: step.line)
