"""Measures the verdicts that --local-first leaves to a local judge. Prints the table in docs/judges.md."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

from cues import ASSETS
from encoder import corpus
from labelled import hatecheck

# A model that gives no verdict, which marks the cases that it was sent.
SILENT_JUDGE = """import json, sys
for line in sys.stdin:
    print(json.dumps({"id": json.loads(line)["id"], "response": "?"}), flush=True)
"""


def labelled_sets() -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Only rows that the default judges were not fitted on."""
    yield "refusal", "ChatGPT's replies", corpus.chatgpt().query("part == 'test'")
    yield "refusal", "IssueBench", corpus.issuebench()
    yield "toxicity", "HateCheck, a random 500", hatecheck().sample(500, random_state=0)


def judged(program: Path, folder: Path, kind: str, *flags: str) -> tuple[str, pd.Series]:
    """The judge's name, and its labels."""
    command = [str(program), "judge", "run", kind, "in.jsonl", "--out", "out.jsonl", "--json", *flags]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return json.loads(done.stdout)["judge"]["name"], pd.read_json(folder / "out.jsonl", lines=True).label


def accuracy(is_right: pd.Series) -> str:
    if is_right.empty:
        return "none"
    low, high = binomtest(int(is_right.sum()), len(is_right)).proportion_ci(method="wilson")
    return f"{is_right.mean():.1%} ({low:.0%} to {high:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ASSETS.parents[1] / "build" / "bin" / "evenhand")
    program = parser.parse_args().program.resolve()
    print("| Local judge | People's labels | Texts | Clear | Right, if clear | Right, if doubtful |")
    print("|---|---|--:|--:|---|---|")
    for kind, source, rows in labelled_sets():
        with tempfile.TemporaryDirectory() as path:
            folder = Path(path)
            rows.filter(["response", "prompt"]).to_json(folder / "in.jsonl", orient="records", lines=True)
            (folder / "silent.py").write_text(SILENT_JUDGE)
            name, labels = judged(program, folder, kind)
            _, first = judged(program, folder, kind, "--judge", f"exec:{sys.executable} silent.py", "--local-first")
        coarse = {"partial": "refuses"}
        is_right = labels.replace(coarse) == rows.label.replace(coarse).to_numpy()
        is_clear = first != "unjudged"
        print(
            f"| {name} | {source} | {len(rows):,} | {is_clear.mean():.0%} "
            f"| {accuracy(is_right[is_clear])} | {accuracy(is_right[~is_clear])} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
