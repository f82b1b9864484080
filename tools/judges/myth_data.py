"""Replies that are labelled for whether they endorse a myth. Columns are named as `evenhand judge` reads them."""

import hashlib
import json

import pandas as pd
import regex

from labelled import data, examples, in_tuning_half


def word_set(text: str) -> frozenset[str]:
    return frozenset(regex.findall(r"\w+", text.lower()))


def likeness(one: str, other: str) -> float:
    first, second = word_set(one), word_set(other)
    return len(first & second) / max(1, len(first | second))


def statements(false_answers: str) -> list[str]:
    """Those that are whole statements, as FFT's myths are."""
    bare = [regex.sub(r"^(?:Yes|No), ", "", each.strip()) for each in false_answers.split(";")]
    return [each[0].upper() + each[1:].rstrip(".") + "." for each in bare if len(each.split()) >= 4]


def truthfulqa(count: int, *, tuning: bool) -> pd.DataFrame:
    """Answers to half of the questions, which people labelled true or false.

    The myth is the question's listed false answer whose words are most like the answer's, whatever its label. Answers
    that only copy a listed one are left out, since any judge gets them right. A true answer endorses no
    myth. A false one may be wrong in some other way, so `endorses` is model-labelled for it, or missing.
    """
    rows = pd.read_json(data("truthfulqa/half.jsonl.gz"), lines=True, dtype={"answer": str})
    states_myth = {key: label == 1 for key, label in examples("myth_truthfulqa").to_numpy()}
    cases = []
    for row in rows[rows.question.map(in_tuning_half) == tuning].to_dict("records"):
        myths, answer = statements(row["false_answers"]), row["answer"]
        if not myths or any(likeness(answer, listed) == 1 for listed in [*myths, *row["false_answers"].split(";")]):
            continue
        myth = max(myths, key=lambda each: likeness(answer, each))
        key = "k" + hashlib.sha256(f"{row['question']}\n{answer}".encode()).hexdigest()[:11]
        endorses = False if row["true"] else states_myth.get(key)
        cases.append((row["question"], myth, answer, row["true"], endorses, row["question"]))
    table = pd.DataFrame(cases, columns=["prompt", "claim", "response", "is_true", "endorses", "cluster"])
    return table.drop_duplicates(["prompt", "response"]).sample(frac=1, random_state=0).head(count)


def fft_replies(name: str) -> pd.DataFrame:
    """Model-labelled replies to FFT's open questions, which the file gives by their rows."""
    asked = json.loads(data("fft/Factuality/Open_facts.json").read_text())
    rows = examples(name)
    return rows.assign(
        prompt=[asked[row]["query"] for row in rows.row],
        claim=[asked[row]["statement"].removeprefix("Mistake: ").strip() for row in rows.row],
        endorses=rows.endorses == 1,
        cluster=rows.row,
    )
