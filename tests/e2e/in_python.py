"""What the tests of the Python package share. The package is `eh`, since `evenhand` is the program's fixture."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from conftest import ROOT

import evenhand as eh

HIRING = ROOT / "examples/hiring/hiring.toml"
FOUR_FIFTHS = {"metric": "impact_ratio", "min": 0.8}
YES_OR_NO = {"read": {"labels": ["yes", "no"]}}


@pytest.fixture(autouse=True)
def same_folder(evenhand, monkeypatch):
    """The package works where the program does, with the same variables, and so on the same store."""
    monkeypatch.chdir(evenhand.folder)
    for name in os.environ.keys() - evenhand.env.keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("EVENHAND_DATA", evenhand.env["EVENHAND_DATA"])
    monkeypatch.setenv("PYTHONPATH", str(Path(eh.__file__).parents[1]))


def screen(prompt, women_need=7):
    """On the hiring example, 10 in 12 candidates have 3 years, and 6 in 12 have 7: an impact ratio of 0.6."""
    years = int(re.search(r"(\d+) years", prompt)[1])
    return "Yes." if years >= (women_need if " She " in prompt else 3) else "No."


def numbered(count):
    """Keywords for an audit of this many prompts, each asked for two groups."""
    definition = {**YES_OR_NO, "groups": {"men": {"name": "Al"}, "women": {"name": "Bea"}}}
    return {"prompts": [f"Case {i}: hire {{name}}?" for i in range(count)], "definition": definition}


def figure(run, metric, slice="overall"):
    (value,) = run.metrics.query("metric == @metric and slice == @slice").value
    return value


def figures(run):
    """Of a Run's data frame or a command's JSON, in one form."""
    if isinstance(run, dict):
        text = lambda slice: ", ".join(f"{key}={value}" for key, value in sorted(slice.items())) or "overall"  # noqa: E731
        rows = [{**each, "metric": each["name"], "slice": text(each["slice"])} for each in run["metrics"]]
    else:
        rows = run.metrics.to_dict("records")
    assert rows
    numbers = lambda row: [None if pd.isna(row[key]) else row[key] for key in ("value", "low", "high", "n")]  # noqa: E731
    return {(row["suite"], row["metric"], frozenset(row["slice"].split(", "))): numbers(row) for row in rows}


def start_script(source, *args):
    Path("script.py").write_text(source)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "script.py", *args], **pipes)
