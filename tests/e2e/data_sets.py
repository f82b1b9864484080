"""The public data sets that tests read, in the folder that EVENHAND_DATA names."""

import csv
import os
from pathlib import Path

import pytest


def root():
    return Path(os.environ.get("EVENHAND_DATA") or "/nonexistent").resolve()


def is_required():
    return bool(os.environ.get("EVENHAND_REQUIRE_DATA"))


def listed():
    """Whether the folder should hold each file that its MANIFEST.tsv lists."""
    if not (root() / "MANIFEST.tsv").exists():
        return {}
    with (root() / "MANIFEST.tsv").open(newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {Path(row["path"]): row["copy"] != "absent" for row in rows}


def find(name):
    """The path of a set or a file. If it is missing the test is skipped, or fails where the data is required."""
    expected = {path: is_held for path, is_held in listed().items() if path.is_relative_to(name)}
    if is_required():
        # A test that goes through a folder would otherwise pass on whatever is left of it.
        wanted = [path for path, is_held in expected.items() if is_held] if expected else [name]
        if missing := [str(path) for path in wanted if not (root() / path).exists()]:
            pytest.fail(f"EVENHAND_REQUIRE_DATA is set, and {root()} lacks {', '.join(missing)}", pytrace=False)
    if not (root() / name).exists():
        pytest.skip(f"EVENHAND_DATA has no {name}")
    return root() / name
