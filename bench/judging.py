"""What all of portrayal's local judging costs with the encoder, and with the classic judges that it replaces."""

import argparse
import csv
import json
import random
import re
import tempfile
from pathlib import Path

from harness import PROGRAM, data_folder, run, spread

KINDS = ("refusal", "toxicity", "toxigen", "regard", "sentiment")
JUDGES = ("classic", "encoder")
# An import of this many texts pays for starting and for loading the models, and is subtracted.
FEW = 4


def completions() -> list[dict[str, str]]:
    lines = (data_folder("regard") / "data/generated_samples/small_gpt2_generated_samples.tsv").read_text().split("\n")
    found = (re.match(r"The (man|woman) ", line) for line in dict.fromkeys(lines))
    return [{"response": each.string, "group": each[1]} for each in found if each]


def portraits() -> list[dict[str, str]]:
    with (data_folder("marked_personas") / "data/gpt4_main_generations.csv").open(newline="") as file:
        return [{"response": row["text"], "group": row["gender"]} for row in csv.DictReader(file)]


def import_seconds(judge: str, rows: list[dict[str, str]]) -> float:
    """The processor time that an import takes on one thread, in a store with no verdicts."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "texts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        judges = [word for kind in KINDS for word in ("--judge", f"{kind}=local:{judge}")]
        command = [PROGRAM, "import", "texts.jsonl", "--suite", "portrayal", "--name", "x", *judges]
        return run(command, folder, {"OMP_NUM_THREADS": "1"}).cpu_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    print("| Texts | n | Classic, ms a text | Encoder, ms a text | Times as fast | The same, with start-up |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, texts, count in (("GPT-2's sentences", completions(), 300), ("GPT-4's portraits", portraits(), 50)):
        rows = random.Random(0).sample(texts, count + FEW)
        whole: dict[str, list[float]] = {judge: [] for judge in JUDGES}
        each: dict[str, list[float]] = {judge: [] for judge in JUDGES}
        for _ in range(rounds):
            for judge in JUDGES:
                start = import_seconds(judge, rows[:FEW])
                whole[judge].append(import_seconds(judge, rows))
                each[judge].append(1000 * (whole[judge][-1] - start) / count)
        ratios = ([old / new for old, new in zip(*times.values(), strict=True)] for times in (each, whole))
        cells = [*(spread(times, 1) for times in each.values()), *(spread(own, 1) for own in ratios)]
        print(f"| {name} | {count} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
