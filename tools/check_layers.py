"""Fails if a folder under src/ includes one that it may not. docs/architecture.md gives the same order."""

import re
import sys
from pathlib import Path

# A folder may include those on the lines below it, and those to its right.
LAYERS = [
    ["python", "cli", "server"],
    ["api"],
    ["studies", "explorer"],
    ["report"],
    ["cluster", "interchange", "run"],
    ["analysis"],
    ["suites", "posts"],
    ["judges", "reading"],
    ["ask"],
    ["models"],
    ["neural", "topics", "hub", "store", "table", "net", "stats"],
    ["domain"],
    ["base"],
]
ORDER = [folder for line in LAYERS for folder in line]


def main() -> int:
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1] / "src"
    faults = []
    for path in sorted(source.glob("*/**/*.[ch]pp")):
        folder = path.relative_to(source).parts[0]
        for included in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE):
            if ORDER.index(included) < ORDER.index(folder):
                faults.append(f"{path.relative_to(source.parent)}: {folder} may not include {included}")
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
