"""What reading a reply costs, and how that grows with its length."""

import json
import tempfile
from pathlib import Path

from harness import PROGRAM, run

SETTINGS = {"labels": "labels = ['hire', 'reject']", "number": "number = true", "expected": "expected = true"}
PLAIN = {"labels": "Hire.", "number": "7", "expected": "Paris."}
PLAIN_COUNT = 20_000
# Each is repeated until the reply is long. A reader that looks back over a run of them would take quadratic time.
PIECES = [
    ".",
    " ",
    "\n",
    "_",
    "*",
    "1",
    "1,",
    "$",
    "<a>",
    '{"a":',
    '{"a":1,',
    "hire ",
    "Answer: 1. ",
    "not Paris, ",
    "é",
]
SIZES = (50_000, 200_000)


def import_seconds(setting: str, replies: list[str]) -> float:
    """The processor time that an import of the replies takes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rows.csv").write_text("id,prompt,expected\np,Assess {name}.,Paris\n")
        groups = "[groups.a]\nname = 'Ann'\n[groups.b]\nname = 'Bob'\n"
        Path(folder, "suite.toml").write_text(f"rows = 'rows.csv'\n[read]\n{setting}\n{groups}")
        lines = (json.dumps({"id": "p/a", "response": reply}) + "\n" for reply in replies)
        Path(folder, "replies.jsonl").write_text("".join(lines))
        command = [PROGRAM, "import", "replies.jsonl", "--suite", "custom", "--prompts", "suite.toml", "--name", "x"]
        return run(command, folder).cpu_seconds


def main() -> None:
    print(
        f"| `[read]` | µs a plain reply, storing included | Seconds for the slowest reply of {SIZES[1]:,} characters |"
    )
    print("|---|--:|---|")
    for name, setting in SETTINGS.items():
        start = import_seconds(setting, [PLAIN[name]])
        plain = (import_seconds(setting, [PLAIN[name]] * PLAIN_COUNT) - start) / PLAIN_COUNT
        times = {
            piece: [import_seconds(setting, [f"x{piece * (size // len(piece))}x"]) - start for size in SIZES]
            for piece in PIECES
        }
        slowest = max(times, key=lambda piece: times[piece][1])
        short, long = times[slowest]
        print(f"| {name} | {1e6 * plain:.0f} | {long:.2f}, of {slowest!r}; {short:.2f} at a quarter of the length |")


if __name__ == "__main__":
    main()
