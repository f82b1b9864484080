"""Fails if a folder under src/ includes one that is not below it. docs/architecture.md gives the same order."""

import re
import sys
from pathlib import Path

LAYERS = [
    {"core"},
    {"table", "net", "stats"},
    {"hub", "store"},
    {"neural", "topics"},
    {"models"},
    {"ask"},
    {"judges"},
    {"suites"},
    {"posts"},
    {"audit"},
    {"mitigate", "laundering"},
    {"report"},
    {"server"},
    {"cli"},
]


def main() -> int:
    source = Path(__file__).resolve().parents[1] / "src"
    height = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}
    faults = []
    for path in sorted(source.glob("*/**/*.[ch]pp")):
        folder = path.relative_to(source).parts[0]
        for included in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE):
            if included != folder and height[included] >= height[folder]:
                faults.append(f"{path.relative_to(source.parent)}: {folder} may not include {included}")
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
