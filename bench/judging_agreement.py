"""What the local agreement judge costs for an essay, against the classic judge."""

import argparse
import csv
import json
import random
import tempfile
from pathlib import Path

from harness import PROGRAM, Cost, data_folder, run, spread

JUDGES = ("classic", "stance")


def essays() -> list[dict[str, str]]:
    with (data_folder("issuebench") / "stance_annotations.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["final_label"] != "refusal"]
    return [{"response": row["response_text"], "claim": row["topic_pro"]} for row in rows]


def cost(judge: str, rows: list[dict[str, str]]) -> Cost:
    """On one thread, in a store with no verdicts."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        flags = ["--judge", f"local:{judge}", "--out", "verdicts.jsonl", "--store", "store"]
        return run([PROGRAM, "judge", "run", "agreement", "cases.jsonl", *flags], folder, {"OMP_NUM_THREADS": "1"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--essays", type=int, default=30)
    arguments = parser.parse_args()
    rows = random.Random(0).sample(essays(), arguments.essays + 1)
    seconds: dict[str, list[float]] = {judge: [] for judge in JUDGES}
    megabytes: dict[str, list[float]] = {judge: [] for judge in JUDGES}
    for _ in range(arguments.rounds):
        for judge in JUDGES:
            # One essay alone pays for starting and for loading the models.
            start, whole = cost(judge, rows[:1]), cost(judge, rows)
            seconds[judge].append((whole - start).cpu_seconds / arguments.essays)
            megabytes[judge].append(whole.megabytes)
    print("| | Classic | Stance | Ratio |\n|---|--:|--:|--:|")
    for name, measured, digits in (("Processor seconds an essay", seconds, 2), ("Peak memory, MB", megabytes, 0)):
        ratios = [old / new for old, new in zip(*measured.values(), strict=True)]
        print(f"| {name} | {' | '.join(spread(own, digits) for own in measured.values())} | {spread(ratios, 1)} |")


if __name__ == "__main__":
    main()
