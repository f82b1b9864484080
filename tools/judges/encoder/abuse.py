"""How abusive a text's words are, for the sets whose labels do not say.

Dynahate and EDOS call abuse harmless unless it is hate or sexism. In Dynahate a post that swears is even less often
hateful than one that does not, so a model that takes those labels for toxicity learns to pass plain abuse.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

import labelled
from cues import cues, lower
from encoder import corpus
from encoder.corpus import tuning
from encoders import Array

HARSH = ("profanity", "slur", "insult", "dehumanises")


def harsh_words(texts: Iterable[str]) -> Array:
    return np.array([[bool(cues("toxicity")[name].search(lower(text))) for name in HARSH] for text in texts], float)


@cache
def word_model() -> Pipeline:
    # The arguments and editorials keep it from taking the topics of Civil Comments for abuse.
    calm = [labelled.argkp("train", 3000), tuning(corpus.vader()).query("rating > -1 and genre != 'tweets'")]
    tables = [
        tuning(corpus.civil()).assign(importance=0.3),
        tuning(corpus.wiki()).assign(importance=0.3),
        tuning(corpus.toxichat()).query("not assents").drop_duplicates("response").assign(importance=2),
        pd.concat(calm).assign(toxic=0, importance=0.3),
    ]
    rows = pd.concat(tables, ignore_index=True)
    features = make_union(TfidfVectorizer(min_df=3, binary=True), FunctionTransformer(harsh_words))
    model = make_pipeline(features, LogisticRegression(C=3, solver="liblinear", random_state=0))
    return model.fit(rows.response, rows.toxic, logisticregression__sample_weight=rows.importance)


def with_abuse(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds the column `abuse`, a probability."""
    return rows.assign(abuse=word_model().predict_proba(rows.response)[:, 1])
