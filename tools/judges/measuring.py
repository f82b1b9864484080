"""What the scripts that measure judges through the built program share."""

import argparse
import json
import tempfile
from pathlib import Path

from cues import ASSETS


def program_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--program", type=Path, default=ASSETS.parents[1] / "build" / "bin" / "evenhand")
    parser.add_argument("--store", type=Path, default=Path(tempfile.gettempdir()) / "evenhand-measure")
    return parser


def save_sentence(kind: str, judge: str, sentence: str) -> None:
    """Stores what reports say of this judge's accuracy."""
    path = ASSETS / "accuracy.json"
    stated = json.loads(path.read_text())
    stated.setdefault(kind, {})[judge] = sentence
    path.write_text(json.dumps(stated, indent=2, sort_keys=True) + "\n")
