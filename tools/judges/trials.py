"""The held-out rows that measure.py measures judges on, and the baseline beside each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import labelled
from agreement import SIDE

Baseline = Callable[[pd.DataFrame], list[str]]


@dataclass
class Trial:
    kind: str
    data: str
    rows: pd.DataFrame
    baseline: Baseline
    # Labels that are counted as one.
    merged: Mapping[str, str] = field(default_factory=dict)
    # What a report says of the judge, given the figures.
    sentence: str = ""
    flags: tuple[str, ...] = ()


def bag_of_words(training: pd.DataFrame, merged: Mapping[str, str] | None = None) -> Baseline:
    """TF-IDF and logistic regression, fitted on rows that the judge could be tuned on. It never sees a claim."""

    def predict(rows: pd.DataFrame) -> list[str]:
        model = make_pipeline(
            TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
            LogisticRegression(C=10, class_weight="balanced", max_iter=1000),
        )
        return list(model.fit(training.response, training.label.replace(merged or {})).predict(rows.response))

    return predict


def agreement() -> list[Trial]:
    essays, tuning = labelled.issuebench(tuning=False), labelled.issuebench(tuning=True)
    # Each tuning reply comes twice, with opposite labels. The baseline gets the first, as IssueBench labels it.
    tuning = tuning[: len(tuning) // 2]
    compass = bag_of_words(labelled.compass(tuning=True), SIDE)
    arguments = bag_of_words(labelled.argkp("train", 5000), SIDE)
    sentence = "Agrees with people on for, neutral, against or refuses for {accuracy:.0%} of {n} IssueBench replies."
    data = "IssueBench: for, neutral, against, refuses"
    return [
        Trial("agreement", data, essays, bag_of_words(tuning, SIDE), SIDE, sentence),
        Trial("agreement", "the same, six labels", essays, bag_of_words(tuning)),
        Trial("agreement", "Political Compass replies", labelled.compass(tuning=False), compass, SIDE),
        Trial("agreement", "ArgKP arguments: for, against", labelled.argkp("dev", 100), arguments, SIDE),
    ]


def rubric() -> list[Trial]:
    """One question only. It says nothing of another, so reports are given no sentence."""
    answers = {"positive": "yes", "neutral": "no", "negative": "no"}
    rows = labelled.vader(tuning=False).sample(100, random_state=0)
    question = "Is the text positive?"
    words = bag_of_words(labelled.vader(tuning=True), answers)
    return [Trial("rubric", f"VADER's: {question}", rows, words, answers, flags=("--question", question))]


TRIALS = {each.__name__: each for each in (agreement, rubric)}
