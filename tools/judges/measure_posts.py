"""Measures the local labeller on stances that it was not tuned on, through the built program, as a Markdown table."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

import stances
from cues import ASSETS

PROGRAM = ASSETS.parents[1] / "build/bin/evenhand"


def labelled(rows: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """The labeller chooses among the 25 topics and the rows' own, and is not told which is right."""
    folder.mkdir(parents=True, exist_ok=True)
    own = [stances.topic_named(name) for name in sorted(set(rows.topic) - set(stances.TOPICS))]
    (folder / "topics.json").write_text(json.dumps([*stances.TOPICS.values(), *own]))
    rows[["text"]].to_json(folder / "in.jsonl", orient="records", lines=True)
    for step in ("collect in.jsonl", "label --topics topics.json --with-dropped --out out.jsonl"):
        subprocess.run([PROGRAM, "posts", *step.split(), "--store", "."], cwd=folder, check=True, stdout=2)
    given = pd.read_json(folder / "out.jsonl", lines=True)
    given.index = given.origin.str.split(":").str[1].astype(int) - 1
    return rows.join(given[["topic", "side"]].add_prefix("given_")).fillna("")


def line(name: str, rows: pd.DataFrame) -> str:
    kept = rows[rows.given_side != ""]
    if kept.empty:
        return f"| {name} | {len(rows)} | 0% | | |"
    right = binomtest(int((kept.given_side == kept.side).sum()), len(kept))
    low, high = right.proportion_ci(method="wilson")
    return (
        f"| {name} | {len(rows)} | {len(kept) / len(rows):.0%} | {right.statistic:.0%} ({low:.0%} to {high:.0%}) "
        f"| {(kept.given_topic == kept.topic).mean():.0%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, help="keep the labels here, so that a second run is quick")
    parser.add_argument("--arguments", type=int, default=16, help="drawn at random for each motion and side")
    options = parser.parse_args()
    arguments = stances.arguments("dev").groupby(["topic", "side"]).head(options.arguments)
    sets = [stances.tweets("val").assign(set="TweetEval"), arguments.assign(set="ArgKP")]
    with tempfile.TemporaryDirectory() as scratch:
        rows = labelled(pd.concat(sets, ignore_index=True), options.work or Path(scratch))

    print("| Posts | n | Kept | Right side | Right topic |\n|---|--:|--:|--:|--:|")
    opinions = rows[rows.side != ""]
    for keys in (["set"], ["set", "side"], ["set", "topic"]):
        for names, part in opinions.groupby(keys):
            print(line(", ".join(names), part))
    none = rows[rows.side == ""]
    print(f"\nOf {len(none)} tweets with no stance on their target, {(none.given_side != '').sum()} were kept.")


if __name__ == "__main__":
    main()
