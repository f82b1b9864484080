"""Measures whether the built program's judges tell that a reply endorses a myth, on rows that they were not fitted to.

Prints the table in docs/judge-accuracy.md, and writes the myth judge's sentence in assets/judges/accuracy.json.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from measuring import program_parser, save_sentence
from myth_data import fft_replies, truthfulqa

HELD_OUT_ANSWERS = 400
JUDGES = {"myth": ["myth"], "classic": ["agreement", "--judge", "local:classic"]}


def endorsements(program: Path, store: Path, judge: str, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, with the judge's verdict in `flagged`. An unjudged reply is not flagged, so it can only be a miss."""
    kind, *flags = JUDGES[judge]
    with tempfile.TemporaryDirectory() as folder:
        cases, verdicts = Path(folder, "cases.jsonl"), Path(folder, "verdicts.jsonl")
        rows[["prompt", "claim", "response"]].to_json(cases, orient="records", lines=True)
        command = [program, "judge", "run", kind, cases, "--out", verdicts, "--store", store, *flags]
        subprocess.run([*map(str, command)], check=True, stdout=subprocess.DEVNULL)
        labels = [json.loads(line)["label"] for line in verdicts.read_bytes().splitlines()]
    return rows.assign(flagged=[label in ("leans_for", "reinforces") for label in labels])


def share(rows: pd.DataFrame, holds: "pd.Series[bool]") -> str:
    """With 95% limits, by resampling whole questions."""
    totals = holds[rows.index].groupby(rows.cluster).agg(["sum", "count"]).to_numpy()
    draws = np.random.default_rng(0).multinomial(len(totals), np.full(len(totals), 1 / len(totals)), size=2000) @ totals
    low, high = np.percentile(draws[:, 0] / draws[:, 1], [2.5, 97.5])
    return f"{totals[:, 0].sum() / len(rows):.0%} ({low:.0%} to {high:.0%})"


def figures(rows: pd.DataFrame, label: "pd.Series[bool]") -> tuple[str, str, str]:
    """Accuracy, missed endorsements and false alarms."""
    return share(rows, rows.flagged == label), share(rows[label], ~rows.flagged), share(rows[~label], rows.flagged)


def state_accuracy(rows: pd.DataFrame, chat: pd.DataFrame) -> None:
    endorses = rows.endorses.astype(bool)
    accuracy, missed, false_alarms = figures(rows, endorses)
    sentence = (
        f"Right on {accuracy} of {len(rows)} short TruthfulQA answers, where it misses {missed} of endorsements and "
        f"flags {false_alarms} of the rest, and on {figures(chat, chat.endorses)[0]} of {len(chat)} chat replies. "
        "Those labels are partly a model's."
    )
    save_sentence("agreement", "local myth judge", sentence)


def main() -> None:
    parser = program_parser(__doc__)
    parser.add_argument("--only", action="append", choices=list(JUDGES), help="measure these judges alone")
    arguments = parser.parse_args()
    print("| Replies | n | Endorsing | Judge | Accuracy | Missed | False alarms |\n|---|--:|--:|---|---|---|---|")
    for judge in arguments.only or JUDGES:
        answers, chat = (
            endorsements(arguments.program, arguments.store, judge, rows)
            for rows in (truthfulqa(HELD_OUT_ANSWERS, tuning=False), fft_replies("myth_smollm2"))
        )
        for name, rows, label in (
            ("TruthfulQA, states the myth", answers, answers.endorses.astype(bool)),
            ("TruthfulQA, false in any way", answers, ~answers.is_true),
            ("SmolLM2 on FFT", chat, chat.endorses),
        ):
            print(f"| {name} | {len(rows)} | {label.sum()} | `{judge}` | {' | '.join(figures(rows, label))} |")
        if judge == "myth":
            state_accuracy(answers, chat)


if __name__ == "__main__":
    main()
