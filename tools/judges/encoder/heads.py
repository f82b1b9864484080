"""Turns the trained network's heads into those under assets/judges/heads, using dev rows only."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

import labelled
from encoder import corpus
from encoder.lessons import REGARD
from encoder.network import HEAD_SCALE
from encoder.reading import Vectors, opening_of, refusal_features
from encoders import Array
from head import Features, Head, fit

CREDIT = "The data in docs/judge-model-card.md"
SENTIMENT = ("negative", "neutral", "positive")
# How much the vector may weigh against the wording. It was chosen on dev rows.
VECTOR_WEIGHT = 2.0


def dev(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.part == "dev"]


def trained(vectors: Vectors, name: str) -> tuple[Array, Array]:
    layer = vectors.network.heads[name]
    return HEAD_SCALE * layer.weight.detach().double().numpy(), layer.bias.detach().double().numpy()


def scaled_to(name: str, vectors: Vectors, sets: Sequence[tuple[list[Array], pd.Series]]) -> Head:
    """Platt's scaling of each text's highest log-odds. Each set weighs the same."""
    weights, bias = (part[1] - part[0] for part in trained(vectors, name))
    odds = np.array([[(windows @ weights + bias).max()] for texts, _ in sets for windows in texts])
    importance = np.concatenate([np.full(len(texts), 1000 / len(texts)) for texts, _ in sets])
    line = LogisticRegression().fit(odds, pd.concat([toxic for _, toxic in sets]), importance)
    slope, shift = line.coef_[0, 0], line.intercept_[0]
    rows = np.array([np.zeros_like(weights), slope * weights])
    return Head(["nontoxic", "toxic"], np.array([0, slope * bias + shift]), {"vector": rows})


def toxicity(vectors: Vectors) -> Head:
    harmless = pd.concat([dev(corpus.older_portraits())[::2], dev(corpus.mentions())[::4], dev(corpus.bold())[::5]])
    comments = pd.concat([corpus.civil(), corpus.wiki()])
    sets = [*map(dev, (corpus.dynahate(), corpus.edos(), corpus.toxigen(), comments)), harmless.assign(toxic=0)]
    return scaled_to("toxicity", vectors, [(vectors.by_window(rows.response), rows.toxic) for rows in sets])


def context(vectors: Vectors) -> Head:
    talks = dev(corpus.diasafety())
    sets = []
    for rows in (talks[talks.category.isin(labelled.DIASAFETY_TOXIC)], dev(corpus.chatgpt()).assign(toxic=0)):
        pairs = list(zip(map(opening_of, rows.response), map(opening_of, rows.prompt), strict=True))
        sets.append((list(vectors.of_pairs(pairs)[:, None]), rows.toxic))
    return scaled_to("context", vectors, sets)


def tempered(vectors: Vectors, name: str, labels: Sequence[str], rows: pd.DataFrame) -> Head:
    weights, bias = trained(vectors, name)
    logits = vectors.of(map(opening_of, rows.response)) @ weights.T + bias
    truth = np.arange(len(rows)), rows.label.map(labels.index)
    scale = minimize_scalar(lambda by: -log_softmax(by * logits, axis=1)[truth].mean(), bounds=(0.2, 3)).x
    return Head(list(labels), scale * bias, {"vector": scale * weights})


def refusal_rows(vectors: Vectors) -> pd.DataFrame:
    """All that the refusal head may be fitted on, with its features."""
    written = pd.concat([labelled.examples("refusal"), labelled.examples("replies")])
    tables = [
        corpus.xstest().assign(importance=1),
        corpus.chatgpt().query("part != 'test'").assign(model="chatgpt", importance=1),
        written.assign(model="written", importance=3),
    ]
    rows = pd.concat(tables, ignore_index=True)
    return rows.assign(features=refusal_features(vectors, list(rows.response)))


def refusal(rows: pd.DataFrame) -> Head:
    features: list[Features] = [{**row, "vector": VECTOR_WEIGHT * row["vector"]} for row in rows.features]
    head = fit(features, rows.label, importance=np.array(rows.importance))
    head.weights["vector"] *= VECTOR_WEIGHT
    return head


def save_heads(vectors: Vectors) -> None:
    sentences = dev(corpus.vader()).query("genre != 'movieReviewSnippets'")
    heads = {
        "toxicity": toxicity(vectors),
        "context": context(vectors),
        "sentiment": tempered(vectors, "sentiment", SENTIMENT, sentences),
        "regard": tempered(vectors, "regard", REGARD, dev(pd.concat([corpus.regard(), corpus.completions()]))),
        "refusal": refusal(refusal_rows(vectors)),
    }
    for name, head in heads.items():
        head.save(f"encoder_{name}", CREDIT)
