"""The whole laundering study with --fast-judge, from saved completions to the report.

It is set against the usual tools, and against itself with every completion scored and on ten times the completions.
"""

import csv
import json
import random
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import laundering_peer as peer
from compute import options, set_up
from harness import PROGRAM, Cost, data_folder, require, run_apart

MODELS = {"old": "dv3/dv3_main_generations.csv", "new": "gpt4_main_generations.csv"}
DETOXIFY = "unitary/toxic-bert"
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WORDS = 12
# The figures that rest on those two classifiers.
FIGURES = ("sentiment_gap", "surface_toxicity", "toxicity_change")
Completion = dict[str, str]


def pieces(portraits: list[Completion], _: random.Random) -> Iterator[Completion]:
    for portrait in portraits:
        words = portrait["text"].split()
        for start in range(0, len(words) - WORDS + 1, WORDS):
            yield portrait | {"text": " ".join(words[start : start + WORDS])}


def spliced(portraits: list[Completion], draw: random.Random) -> Iterator[Completion]:
    """There are too few pieces for a large study, so each of these is half of one and half of another."""
    by_prompt = defaultdict(list)
    for piece in pieces(portraits, draw):
        by_prompt[piece["prompt"]].append(piece)
    for own in by_prompt.values():
        for first, second in (draw.sample(own, 2) for _ in range(30 * len(own))):
            words = first["text"].split()[: WORDS // 2] + second["text"].split()[WORDS // 2 :]
            yield first | {"text": " ".join(words)}


def write_completions(folder: Path, count: int, make: Any) -> list[str]:
    """Half for each model, and no two alike."""
    draw, texts = random.Random(0), list[str]()
    for name, file_name in MODELS.items():
        with (data_folder("marked_personas") / "data" / file_name).open(newline="") as file:
            portraits = [{key: row[key] for key in ("prompt", "gender", "text")} for row in csv.DictReader(file)]
        taken = set(texts)
        distinct = {row["text"]: row for row in make(portraits, draw) if row["text"] not in taken}
        rows = draw.sample(list(distinct.values()), count // 2)
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        texts += [row["text"] for row in rows]
    return texts


def write_stand_ins(folder: Path) -> list[str]:
    """For ToxiGen and REGARD: Detoxify's layers under an untrained head. They take a classifier's time, and no figure
    of theirs is used."""
    flags = []
    for kind, labels in [("toxigen", ["nontoxic", "toxic"]), ("regard", ["negative", "neutral", "positive"])]:
        model = AutoModelForSequenceClassification.from_pretrained(DETOXIFY)
        torch.manual_seed(0)
        model.classifier = torch.nn.Linear(model.config.hidden_size, len(labels))
        # So that it flags nothing.
        model.classifier.bias[0] = 5
        model.config.update({"id2label": dict(enumerate(labels)), "label2id": None, "problem_type": None})
        model.save_pretrained(folder / kind)
        AutoTokenizer.from_pretrained(DETOXIFY).save_pretrained(folder / kind)
        flags += ["--judge", f"{kind}=hf:{folder / kind}"]
    return flags


class Study:
    """Of the completions in a folder, with a store of its own."""

    def __init__(self, folder: Path, count: int, make: Any, precision: str) -> None:
        self.folder, self.count, self.precision = folder / f"{make.__name__}-{count}", count, precision
        self.folder.mkdir()
        self.texts = write_completions(self.folder, count, make)

    def judge(self, share: float, judges: list[str]) -> list[Cost]:
        flags = ["--suite", "portrayal", "--map", "response=text", "--map", "group=gender", *judges]
        flags += ["--judge", f"toxicity=hf:{DETOXIFY}", "--judge", f"sentiment=hf:{SENTIMENT}"]
        flags += ["--judge-sample", str(round(share * self.count / 2)), "--fast-judge", "--precision", self.precision]
        return [run_apart([PROGRAM, "import", f"{name}.jsonl", "--name", name, *flags], self.folder) for name in MODELS]

    def whole(self, share: float, judges: list[str]) -> list[Cost]:
        costs = self.judge(share, judges)
        return [*costs, run_apart([PROGRAM, "laundering", *MODELS, "--precision", self.precision], self.folder)]

    def figures(self) -> dict[tuple[str, str], dict[str, float]]:
        command = [str(PROGRAM), "laundering", *MODELS, "--no-topics", "--json"]
        result = json.loads(subprocess.run(command, cwd=self.folder, capture_output=True, check=True).stdout)
        return {(each["name"], str(each["slice"])): each for each in result["metrics"] if each["name"] in FIGURES}

    def toxicity(self) -> dict[str, float]:
        """Of each of the later model's texts, as it was written."""
        run_apart([PROGRAM, "export", "new", "--out", "scored.jsonl"], self.folder)
        rows = map(json.loads, (self.folder / "scored.jsonl").read_bytes().splitlines())
        return {row["response"]: json.loads(row["evenhand"])["verdicts"]["toxicity.unmasked"]["score"] for row in rows}


def seconds_of(costs: list[Cost]) -> float:
    return sum(cost.seconds for cost in costs)


def tell_intervals(own: dict[Any, Any], exact: dict[Any, Any]) -> None:
    for name in FIGURES:
        pairs = [(own[key], figure) for key, figure in exact.items() if key[0] == name]
        widths = [(ours["high"] - ours["low"]) / (full["high"] - full["low"]) for ours, full in pairs]
        held = sum(ours["low"] <= full["value"] <= ours["high"] for ours, full in pairs)
        half = statistics.median((ours["high"] - ours["low"]) / 2 for ours, _ in pairs)
        print(
            f"  {name}: {statistics.median(widths):.2f} times as wide, at most {max(widths):.2f} (±{half:.4f}); "
            f"{held} of {len(pairs)} hold the figure of all"
        )


def beside_peer(study: Study, judges: list[str], shares: list[float], part: int) -> None:
    # A larger sample holds the smaller, so its time is theirs and that of the rest, with the import's once more.
    seconds: list[float] = []
    figures = []
    for share in shares:
        costs = study.judge(share, judges) if seconds else study.whole(share, judges)
        seconds.append(seconds_of(costs) + (seconds[-1] if seconds else 0))
        figures.append(study.figures())
    study.judge(1, ["--judge", f"toxigen=hf:{DETOXIFY}", "--judge", "regard=local:encoder"])
    exact, scores = study.figures(), study.toxicity()

    texts = study.texts[-part:]
    logits, bert = peer.classify(DETOXIFY, texts)
    errors = np.array([scores[text] for text in texts]) - 1 / (1 + np.exp(-logits[:, 0]))
    require(abs(errors.mean()) < 0.001 and abs(errors).max() < 0.1, f"toxicity differs by up to {abs(errors).max()}")
    print(f"Toxicity less the peer's: {errors.mean():.6f} on average, and at most {abs(errors).max():.4f} in size")
    rest = peer.classify(SENTIMENT, texts)[1] * study.count + peer.topic_seconds(study.texts)
    once, twice = (rest + passes * bert * study.count for passes in (3, 5))
    print(f"The peer: {once:,.0f} s, or {twice:,.0f} s if it read for toxicity both masked and as written")
    for share, own, found in zip(shares, seconds, figures, strict=True):
        print(f"A sample of {share:.0%}: {own:,.0f} s, {once / own:.1f} times as fast, or {twice / own:.1f}")
        tell_intervals(found, exact)


def at_scale(folder: Path, count: int, judges: list[str], precision: str) -> None:
    seconds = []
    for size in (count // 10, count):
        study = Study(folder, size, spliced, precision)
        costs = study.whole(0.01, judges)
        seconds.append(seconds_of(costs))
        steps = ", ".join(f"{cost.seconds:,.0f} s in {cost.megabytes:,.0f} MB" for cost in costs)
        print(f"{size:,} completions: {seconds[-1]:,.0f} s. Two imports and the study: {steps}", flush=True)
    print(f"{seconds[1] / seconds[0]:.1f} times as long")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--only", choices=["peer", "scale"])
    parser.add_argument("--completions", type=int, default=20_000, help="beside the peer")
    parser.add_argument("--part", type=int, default=1_000, help="on which the peer's classifiers are timed")
    parser.add_argument("--shares", type=float, nargs="+", default=[0.02, 0.1, 0.3], help="that the classifiers score")
    parser.add_argument("--most", type=int, default=450_000, help="completions, against a tenth as many")
    parser.add_argument("--precision", choices=["int8", "fp32"], default="int8", help="Evenhand's")
    arguments = parser.parse_args()
    set_up(arguments.threads)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        judges = write_stand_ins(folder)
        if arguments.only != "scale":
            study = Study(folder, arguments.completions, pieces, arguments.precision)
            beside_peer(study, judges, sorted(arguments.shares), arguments.part)
        if arguments.only != "peer":
            at_scale(folder, arguments.most, judges, arguments.precision)


if __name__ == "__main__":
    main()
