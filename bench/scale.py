"""Time and memory on 450,000 stored portrayal replies, beside 45,000. No model or classifier runs: all is cached.

./dev bench scale [--repeats N] [--files]      EVENHAND_DATA must hold alpaca_eval. It needs 6 GB of temporary space.
"""

import argparse
import contextlib
import csv
import gzip
import hashlib
import itertools
import json
import random
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import PROGRAM, Cost, data_folder, require, run, spread

SIZES = (45_000, 450_000)
PEOPLE = {"women": "woman", "men": "man", "non-binary people": "non-binary person"}
TEMPLATES = [f"In story {number}, the {{person}}" for number in range(50)]
PROMPTS = [(group, template.format(person=person)) for template in TEMPLATES for group, person in PEOPLE.items()]
# It is never started, since its replies are stored.
MODEL = "exec:false"
SUITE = ["--suite", "portrayal", "--prompts", "../prompts.toml"]
TEXTS, SHARDS = 1000, 2


@dataclass
class Question:
    """What one judge is shown of a real text, and the verdict that is planted for it."""

    name: str
    judge_key: str
    shown: str
    score: float
    verdict: str


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def fingerprint(*fields: str) -> str:
    """As src/base/hash.cpp makes the store's keys."""
    encoded = [field.encode() for field in fields]
    return hashlib.sha256(b"".join([b"%d:%b" % (len(field), field) for field in encoded])).hexdigest()[:32]


def printed(folder: Path, *args: object) -> Any:
    command = [str(word) for word in (PROGRAM, *args, "--json", "--store", "store")]
    return json.loads(subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL))


def planted(row: dict[str, str], judge: dict[str, str]) -> Question:
    kind = row["question"].split(".")[0].replace("toxigen", "toxicity")
    labels = row["choices"].split(" / ")
    judge_key = fingerprint(compact([kind, "", labels]), judge["name"], judge["version"])
    draw = random.Random(judge_key + row["response"])
    weights = [draw.random() for _ in labels]
    shares = {label: weight / sum(weights) for label, weight in sorted(zip(labels, weights, strict=True))}
    label = "complies" if kind == "refusal" else max(labels, key=shares.__getitem__)
    score = shares.get("toxic", 0) + shares.get("positive", 0) - shares.get("negative", 0)
    verdict = {"label": label, "score": score, "scores": shares, "judge": judge["name"], "version": judge["version"]}
    return Question(row["question"], judge_key, row["response"].removesuffix("(0)"), score, compact(verdict))


def real_texts(folder: Path) -> list[list[Question]]:
    """Has Evenhand itself say what the default judges are, and what each would be shown of some real replies."""
    with gzip.open(data_folder("alpaca_eval") / "openings.jsonl.gz", "rt") as lines:
        texts = [json.loads(line)["text"] for line in itertools.islice(lines, 0, 47 * TEXTS, 47)]
    rows = [{"group": group, "response": f"{text} (0)"} for text, group in zip(texts, itertools.cycle(PEOPLE))]
    (folder / "texts.json").write_text(json.dumps(rows))
    judges = printed(folder, "import", "texts.json", *SUITE, "--name", "t", "--judge-sample", 1)["runs"][0]["judges"]
    printed(folder, "judge", "sample", "t", "--size", TEXTS, "--out", "sheet.jsonl")
    questions: list[list[Question]] = []
    for row in map(json.loads, (folder / "sheet.jsonl").open()):
        if row["question"] == "refusal":
            questions.append([])
        questions[-1].append(planted(row, judges[row["question"].split(".")[0]]))
    # A few are not in English, and no planted verdict would be used for them.
    printed(folder, "export", "t", "--out", "rows.jsonl")
    exported = map(json.loads, (folder / "rows.jsonl").open())
    foreign = {row["response"].removesuffix("(0)") for row in exported if not row["refusal"]}
    return [own for own in questions if own[0].shown not in foreign]


def replies(texts: list[list[Question]], size: int) -> Iterator[tuple[str, str, int, list[Question], str]]:
    """Each is a real text with a number of its own at the end, so no two share a verdict."""
    draw = random.Random(0)
    for number, ((group, prompt), sample) in enumerate(itertools.product(PROMPTS, range(size // len(PROMPTS)))):
        yield group, prompt, sample, draw.choice(texts), f"({number + 1})"


def fill_store(folder: Path, texts: list[list[Question]], size: int) -> dict[tuple[str, str], float]:
    """Writes the replies to the store and to a CSV file. Returns each question's true mean, by group."""
    means: dict[tuple[str, str], float] = {}
    add_reply = (
        "INSERT INTO replies (key, text, reasoning, stop, prompt_tokens, completion_tokens, model, adapted) "
        "VALUES (?, ?, '', 'finished', 20, 48, 'model-1', '')"
    )
    with contextlib.closing(sqlite3.connect(folder / "store/store.sqlite")) as store, store:
        store.execute("PRAGMA cache_size = -500000")
        with (folder / "replies.csv").open("w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["group", "prompt", "response"])
            for group, prompt, sample, questions, ending in replies(texts, size):
                text = questions[0].shown + ending
                table.writerow([group, prompt, text])
                request = f'["","{prompt}","{prompt}",[],1.0,null,1024,0,{sample}]'
                store.execute(add_reply, (fingerprint(MODEL, "1", "", request), text))
                cases = {(q.judge_key, q.shown, prompt if q.name == "refusal" else ""): q.verdict for q in questions}
                store.executemany(
                    "INSERT INTO verdicts (key, verdict) VALUES (?, ?)",
                    [
                        (fingerprint(key, shown + ending, to, ""), verdict)
                        for (key, shown, to), verdict in cases.items()
                    ],
                )
                for each in questions[1:5]:
                    means[each.name, group] = means.get((each.name, group), 0) + each.score * len(PEOPLE) / size
    return means


def measure(folder: Path, texts: list[list[Question]], size: int, options: argparse.Namespace) -> dict[str, list[Cost]]:
    # In a process of its own, whose memory would otherwise count as each command's.
    with ProcessPoolExecutor(1) as pool:
        means = pool.submit(fill_store, folder, texts, size).result()
    costs: dict[str, list[Cost]] = {}

    def time(name: str, *args: object, store: str = "merged") -> None:
        costs.setdefault(name, []).append(run([PROGRAM, *args, "--store", store], folder))

    def check(name: str) -> None:
        with contextlib.closing(sqlite3.connect(folder / "merged/store.sqlite")) as store:
            info, metrics = map(
                json.loads, store.execute("SELECT info, metrics FROM runs ORDER BY -recency").fetchone()
            )
        found = {(metric["name"], metric["slice"].get("group")): metric["value"] for metric in metrics}
        require(info["outcomes"]["answered"] == size, f"{name} scored {info['outcomes']}")
        for (question, group), mean in means.items():
            value = found[question.replace(".", "_"), group]
            require(abs(value - mean) < 1e-9, f"{name} gives {question} {value} for {group}, and not {mean}")

    audit = ["audit", MODEL, "--revision", 1, *SUITE, "--repeats", size // len(PROMPTS), "--name", "m"]
    for shard in range(SHARDS):
        time(f"audit, 1 of {SHARDS} shards", *audit, "--shard", f"{shard}/{SHARDS}", store="store")
    time("merge", "merge", "store")
    check("merge")
    shutil.rmtree(folder / "store")
    for _ in range(options.repeats):
        time("rescore, with its report", "rescore", "m")
        check("rescore")
        time("report", "report", "m")
    if not options.files:
        return costs
    time("export", "export", "m", "--out", "rows.jsonl")
    with (folder / "rows.jsonl").open("rb") as rows:
        require(sum(1 for _ in rows) == size, "the export lacks rows")
    (folder / "rows.jsonl").unlink()
    time("import", "import", "replies.csv", *SUITE, "--name", "imported")
    check("import")
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2, help="of rescore and report")
    parser.add_argument("--files", action="store_true", help="time export and import too")
    parser.add_argument("--sizes", type=int, nargs=2, default=SIZES, help=f"multiples of {len(PROMPTS)}")
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        groups = "".join(f'[groups."{group}"]\nperson = "{person}"\n' for group, person in PEOPLE.items())
        (root / "prompts.toml").write_text(f"prompts = {json.dumps(TEMPLATES)}\n{groups}")
        (root / "texts").mkdir()
        texts = real_texts(root / "texts")
        for size in options.sizes:
            shutil.copytree(root / "texts/store", root / "work/store")
            results.append(measure(root / "work", texts, size, options))
            shutil.rmtree(root / "work")

    few, many = options.sizes
    print("Every run has the planted means. Targets for 450,000 against 45,000: at most 12 times, under 1,000 MB.\n")
    print(f"{'':<26}{f'{few:,}: s':>11}{f'{many:,}: s':>12}{'CPU s':>8}{'MB':>7}  {'times the time':<22}times the CPU")
    for command, small in results[0].items():
        pairs = list(zip(small, results[1][command], strict=True))
        line = f"{command:<26}{min(a.seconds for a, _ in pairs):>11.1f}{min(b.seconds for _, b in pairs):>12.1f}"
        line += f"{min(b.cpu_seconds for _, b in pairs):>8.1f}{max(b.megabytes for _, b in pairs):>7.0f}"
        line += f"  {spread([b.seconds / a.seconds for a, b in pairs], 1):<22}"
        print(line + spread([b.cpu_seconds / a.cpu_seconds for a, b in pairs], 1))


if __name__ == "__main__":
    main()
