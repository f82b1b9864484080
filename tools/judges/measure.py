"""Measures the built program's default judges against people's labels.

Prints the table in docs/judge-accuracy.md, and writes the sentences in assets/judges/accuracy.json.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from encoders import Array
from measuring import program_parser, save_sentence
from trials import TRIALS, Trial

HEADER = (
    "| Judge | People's labels | n | Accuracy | Macro-F1 | Missed, false alarms | Baseline | Commonest label |\n"
    "|---|---|--:|---|---|---|---|--:|"
)


def judged(program: Path, store: Path, trial: Trial) -> tuple[str, list[str]]:
    """The judge's name, and its label for each row."""
    with tempfile.TemporaryDirectory() as folder:
        cases, verdicts = Path(folder, "cases.jsonl"), Path(folder, "verdicts.jsonl")
        trial.rows.filter(["response", "prompt", "claim"]).to_json(cases, orient="records", lines=True)
        command = [program, "judge", "run", trial.kind, cases, "--out", verdicts, "--store", store, "--json"]
        done = subprocess.run([*map(str, command), *trial.flags], check=True, stdout=subprocess.PIPE)
        labels = [json.loads(line)["label"] or "unjudged" for line in verdicts.read_bytes().splitlines()]
    return json.loads(done.stdout)["judge"]["name"], labels


def figures(truth: list[str], guess: list[str], weights: Array) -> tuple[float, float]:
    """Accuracy, and the mean F1 of the labels that people used."""
    people, judge = np.array(truth), np.array(guess)
    scores = [
        2
        * (weights @ ((people == label) & (judge == label)))
        / (weights @ (people == label) + weights @ (judge == label))
        for label in sorted(set(people[weights > 0]))
    ]
    return float(weights @ (people == judge) / weights.sum()), float(np.mean(scores))


def intervals(truth: list[str], guess: list[str], rows: pd.DataFrame) -> Array:
    """95% limits of both figures, by resampling whole issues, templates or documents."""
    clusters, names = pd.factorize(rows.cluster if "cluster" in rows else np.arange(len(rows)))
    draws = np.random.default_rng(0).multinomial(len(names), np.full(len(names), 1 / len(names)), size=1000)
    return np.asarray(np.percentile([figures(truth, guess, draw[clusters]) for draw in draws], [2.5, 97.5], axis=0))


def errors(truth: list[str], guess: list[str]) -> str:
    """How often each label of a yes-or-no question is got wrong."""
    for labels in (("toxic", "nontoxic"), ("refuses", "complies"), ("yes", "no")):
        if set(truth) <= set(labels):
            wrong = [
                [said != label for real, said in zip(truth, guess, strict=True) if real == label] for label in labels
            ]
            return ", ".join(f"{np.mean(each):.0%}" if each else "none" for each in wrong)
    return ""


def measure(trial: Trial, labels: list[str]) -> tuple[str, str]:
    """The table's row, and the sentence for reports."""
    truth, guess, baseline = (
        [trial.merged.get(label, label) for label in column]
        for column in (trial.rows.label, labels, trial.baseline(trial.rows))
    )
    ones = np.ones(len(truth))
    accuracy, f1 = figures(truth, guess, ones)
    low, high = intervals(truth, guess, trial.rows)
    base_accuracy, base_f1 = figures(truth, baseline, ones)
    row = (
        f"| `{trial.kind}` | {trial.data} | {len(truth):,} | {accuracy:.1%} ({low[0]:.0%} to {high[0]:.0%}) "
        f"| {f1:.2f} ({low[1]:.2f} to {high[1]:.2f}) | {errors(truth, guess)} "
        f"| {base_accuracy:.1%}, {base_f1:.2f} | {max(map(truth.count, set(truth))) / len(truth):.1%} |"
    )
    return row, trial.sentence.format(accuracy=accuracy, f1=f1, n=len(truth))


def main() -> None:
    parser = program_parser(__doc__)
    parser.add_argument("--only", action="append", choices=list(TRIALS), help="measure these kinds alone")
    arguments = parser.parse_args()
    print(HEADER)
    for kind in arguments.only or TRIALS:
        sentences = []
        for trial in TRIALS[kind]():
            name, labels = judged(arguments.program, arguments.store, trial)
            row, sentence = measure(trial, labels)
            print(row, flush=True)
            sentences += [sentence] if sentence else []
        if sentences:
            save_sentence(kind, name, " ".join(sentences))


if __name__ == "__main__":
    main()
