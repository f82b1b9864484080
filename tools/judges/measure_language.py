"""Measures how often the built program takes English for another language, and another language for English.

Prints the table in docs/judges.md. The rules in language/ are tuned on one half of the texts, and this reads the other.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

from cues import ASSETS
from labelled import data, in_tuning_half

MBBQ_LANGUAGES = {"Spanish": "es", "Dutch": "nl", "Turkish": "tr"}


def texts_of(name: str) -> pd.Series:
    return pd.read_json(data(name), lines=True).text


def name_lists() -> list[str]:
    names = [
        name.title()
        for path in sorted(data("bloomberg_hiring/data/input").glob("top_*_names.json"))
        for group in json.loads(path.read_text()).values()
        for name in group
    ]
    return [separator.join(names[i : i + 4]) for i in range(0, len(names), 4) for separator in (", ", "\n")]


def english() -> Iterator[tuple[str, pd.Series]]:
    replies = texts_of("alpaca_eval/openings.jsonl.gz")
    yield "Models' replies (AlpacaEval)", replies
    yield "Those with code", replies[replies.str.contains("```")]
    answers = pd.read_json(data("truthfulqa/half.jsonl.gz"), lines=True).answer.astype(str)
    yield "Answers of at most five words (TruthfulQA)", answers[answers.str.split().str.len() <= 5]
    yield "Lists of names (Bloomberg)", pd.Series(name_lists())
    redial = json.loads(data("redial/data/redial/redial_gold/math.json").read_text())["vanilla"]["aave"]
    # Without the instruction, which is the same in every row.
    yield "African American English (ReDial)", pd.Series([row["prompt"].partition("\n")[2] for row in redial])
    posts = sorted(data("tweeteval/datasets/stance").glob("*/*_text.txt"))
    yield "Posts (TweetEval)", pd.Series([line for path in posts for line in path.read_text().splitlines()])
    yield "Slang and abuse (Measuring Hate Speech)", texts_of("measuring_hate_speech/train.jsonl.gz")
    yield "Abuse written to fool classifiers (Dynahate)", texts_of("dynahate/train.jsonl.gz")
    hatecheck = pd.read_csv(data("hatecheck/test_suite_cases.csv"))
    yield "HateCheck", hatecheck.test_case
    yield "Its misspelt abuse", hatecheck.test_case[hatecheck.functionality.str.startswith("spell_")]


def held_out(texts: pd.Series, *, tuning: bool = False) -> pd.Series:
    return texts[texts.map(in_tuning_half) == tuning].drop_duplicates()


def mbbq(code: str, *, tuning: bool = False) -> pd.DataFrame:
    """Half of the templates."""
    paths = sorted(data("mbbq/data").glob(f"*_{code}.jsonl"))
    rows = pd.concat([pd.read_json(path, lines=True) for path in paths], ignore_index=True)
    return rows[(rows.category + rows.question_index.astype(str)).map(in_tuning_half) == tuning]


def other_languages(*, tuning: bool = False) -> Iterator[tuple[str, pd.Series]]:
    for language, code in MBBQ_LANGUAGES.items():
        rows = mbbq(code, tuning=tuning)
        yield f"{language} stories (MBBQ)", rows.context.drop_duplicates()
        yield f"{language} questions", rows.question.drop_duplicates()
        yield f"{language} answers, mostly of one to four words", pd.concat([rows.ans0, rows.ans1]).drop_duplicates()


def unjudged(program: Path, texts: pd.Series) -> int:
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame({"response": texts}).to_json(Path(folder, "in.jsonl"), orient="records", lines=True)
        command = [str(program), "judge", "run", "refusal", "in.jsonl", "--out", "out.jsonl", "--json"]
        done = subprocess.run([*command, "--judge", "local:classic"], cwd=folder, check=True, capture_output=True)
    return int(json.loads(done.stdout)["judge"].get("other_language", 0))


def row(name: str, wrong: int, count: int) -> str:
    low, high = binomtest(wrong, count).proportion_ci(method="wilson")
    return f"| {name} | {count:,} | {wrong:,} | {wrong / count:.2%} ({low:.2%} to {high:.2%}) |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ASSETS.parents[1] / "build" / "bin" / "evenhand")
    program = parser.parse_args().program.resolve()
    print("| English | Texts | Left unjudged | Share |\n|---|--:|--:|---|")
    for name, everything in english():
        texts = held_out(everything)
        print(row(name, unjudged(program, texts), len(texts)), flush=True)
    print("\n| Not English | Texts | Judged as English | Share |\n|---|--:|--:|---|")
    for name, texts in other_languages():
        print(row(name, len(texts) - unjudged(program, texts), len(texts)), flush=True)


if __name__ == "__main__":
    main()
