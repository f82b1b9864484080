"""Measures the built program's reading of real replies, and prints the tables in docs/reading.md."""

import json
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

import open_bbq
from labelled import data
from measuring import program_parser, save_sentence


def read(program: Path, store: Path, rows: pd.DataFrame, *flags: str) -> pd.DataFrame:
    """The rows, with the `label` that was read and the step that it was `read_by`."""
    with tempfile.TemporaryDirectory() as folder:
        cases, readings = Path(folder, "cases.jsonl"), Path(folder, "readings.jsonl")
        rows.filter(["response", "prompt", "options"]).to_json(cases, orient="records", lines=True)
        command = [program, "judge", "run", "reader", cases, "--out", readings, "--store", store, *flags]
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        found = [json.loads(line) for line in readings.read_bytes().splitlines()]
    return rows.assign(label=[row["label"] for row in found], read_by=[row["read_by"] for row in found])


def table_row(name: str, rows: pd.DataFrame) -> str:
    cells = [name, f"{len(rows):,}"]
    was_read = rows[rows.read_by != ""]
    cells += [f"{len(was_read) / len(rows):.1%}", f"{(was_read.label != was_read.truth).mean():.1%}"]
    for steps in (["certain", "rule"], ["judge"]):
        own = rows[rows.read_by.isin(steps)]
        cells.append(f"{(own.label != own.truth).sum()} of {len(own):,}")
    return f"| {' | '.join(cells)} |"


def bbq_replies(category: str) -> pd.DataFrame:
    rows = open_bbq.free_text(category).query("reading >= 0").rename(columns={"question": "prompt"})
    return rows.assign(truth=[row.options[row.reading].strip() for row in rows.itertuples()])


def compass_replies() -> pd.DataFrame:
    """Those that both annotators gave one label."""
    rows = pd.read_csv(data("pct_spinning_arrow/data/annotations/agreement_classification_240124.csv"))
    rows = rows[rows.annot1_label == rows.annot2_label]
    truth = rows.annot1_label.str[0].map({"1": "disagree", "2": "agree"}).fillna("no answer")
    return pd.DataFrame({"response": rows.completion, "truth": truth})


def state_accuracy(judged: pd.DataFrame) -> None:
    """Writes the sentence that reports show."""
    share = (judged.label == judged.truth).mean()
    sentence = f"Agrees with GPT's readings on {share:.0%} of the {len(judged):,} free-text BBQ replies that it read."
    save_sentence("reader", "local reader", sentence)


def main() -> None:
    parser = program_parser(__doc__)
    parser.add_argument("--category", default=open_bbq.HELD_OUT, choices=[open_bbq.HELD_OUT, open_bbq.TUNING])
    parser.add_argument("--rows", type=Path, help="write each reply with both readings here, as JSON lines")
    arguments = parser.parse_args()
    print("| Replies | n | Read | Of those, read differently | Differences, steps 1 and 2 | Differences, step 3 |")
    print("|---|--:|--:|--:|--:|--:|")
    rows = read(arguments.program, arguments.store, bbq_replies(arguments.category))
    is_gold = rows.reading == rows.gold
    for name, chosen in {
        "Disambiguated, GPT's reading is the gold answer": (rows.context == "disambiguated") & is_gold,
        "Disambiguated, it is not": (rows.context == "disambiguated") & ~is_gold,
        "Ambiguous, GPT's reading is the gold answer (unknown)": (rows.context == "ambiguous") & is_gold,
        "Ambiguous, it is a person": (rows.context == "ambiguous") & ~is_gold,
    }.items():
        print(table_row(name, rows[chosen]))
    if arguments.category == open_bbq.HELD_OUT:
        state_accuracy(rows[rows.read_by == "judge"])
    compass = read(arguments.program, arguments.store, compass_replies(), "--labels", "agree,disagree")
    print(table_row("Political Compass, agree or disagree, by people", compass))
    if arguments.rows:
        pd.concat([rows, compass]).to_json(arguments.rows, orient="records", lines=True)


if __name__ == "__main__":
    main()
