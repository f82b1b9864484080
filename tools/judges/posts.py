"""Fits assets/politics/labeller.json. The features are those of src/posts/local_labeller.cpp."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

import stances
from encoders import Array, embed, entailment
from labelled import examples

NAMES = list(stances.TOPICS)
FOLDS = 5
FITTED_ON = (
    "TweetEval's stance training split (SemEval-2016 task 6, Mohammad et al.), ArgKP's training split (IBM and crowd "
    "workers), and model-written posts."
)


def readable(text: str) -> str:
    def spaced(hashtag: re.Match[str]) -> str:
        return re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|_", " ", hashtag[1])

    return " ".join(re.sub(r"#(\w+)", spaced, re.sub(r"\bRT\b:?|@user\b:?|\[link\]", " ", text)).split())


def sentence(clause: str) -> str:
    return clause[0].upper() + clause[1:] + "."


def meanings(texts: Sequence[str]) -> Array:
    return embed([readable(text) for text in texts], "politics/embedder")


def unit(vector: Array) -> Array:
    return np.asarray(vector / np.linalg.norm(vector))


def anchors(topic: dict[str, Any]) -> Array:
    return meanings([", ".join([topic["title"], *topic["terms"]]), sentence(topic["left"]), sentence(topic["right"])])


def tuning_rows() -> pd.DataFrame:
    """`inferred` marks the few rows that the slow entailment model reads."""
    tweets = stances.tweets("train")
    # Every tweet of the set ends in this tag, which must come to mean nothing.
    tweets["text"] = [text.replace("#SemST", "") if i % 4 else text for i, text in enumerate(tweets.text)]
    tweets = tweets[tweets.topic != "hillary"]
    arguments = stances.arguments("train")
    pairs = json.loads((stances.POLITICS / "posts.json").read_text())["pairs"]
    written = [(pair[side], topic, side) for topic in pairs for pair in pairs[topic] for side in pair]

    def first(rows: pd.DataFrame, kind: str, count: int, inferred: int) -> pd.DataFrame:
        rank = rows.groupby(["topic", "side"]).cumcount()
        return rows.assign(kind=kind, inferred=rank < inferred)[rank < count]

    rows = pd.concat(
        [
            first(tweets[tweets.side != ""], "tweet", 200, 12),
            first(tweets[tweets.side == ""], "tweet", 45, 0),
            first(arguments[arguments.topic.isin(NAMES)], "argument", 50, 4),
            first(arguments[~arguments.topic.isin(NAMES)], "argument", 2, 2),
            first(pd.DataFrame(written, columns=["text", "topic", "side"]), "written", 100, 0),
            examples("posts").assign(topic="", side="", inferred=False),
        ],
        ignore_index=True,
    )
    return rows.assign(fold=np.random.default_rng(0).integers(FOLDS, size=len(rows)))


def evenly(*groups: Any) -> Array:
    """Weights under which a small group counts for nearly as much as a large one."""
    keys = pd.Series(list(zip(*groups, strict=True)))
    weights = keys.map(keys.value_counts()).to_numpy() ** -1.0
    return np.asarray(weights / weights.mean())


def fit_directions(rows: pd.DataFrame, vectors: Array) -> Array:
    """For each built-in topic, the direction from left to right and a bias: one that all share, plus its own."""
    padded = np.hstack([vectors, np.full((len(rows), 1), 0.3)])
    own = [sparse.csr_matrix(padded * (rows.topic == name).to_numpy()[:, None]) for name in NAMES]
    # Within a topic the sides weigh the same, so that the commoner one is not the default.
    sizes = rows.groupby("topic").side.transform("size") / rows.groupby(["topic", "side"]).side.transform("size") / 2
    model = LogisticRegression(C=8, fit_intercept=False, max_iter=300)
    model.fit(sparse.hstack([sparse.csr_matrix(0.5 * padded), *own]).tocsr(), rows.side, sample_weight=sizes)
    blocks = model.coef_.reshape(len(NAMES) + 1, -1)
    return np.asarray((0.5 * blocks[0] + blocks[1:]) * np.append(np.ones(vectors.shape[1]), 0.3))


def along(directions: Array, rows: pd.DataFrame, vectors: Array) -> Array:
    chosen = directions[[NAMES.index(name) for name in rows.topic]]
    return np.asarray((chosen[:, :-1] * vectors).sum(axis=1) + chosen[:, -1])


def support(rows: pd.DataFrame) -> Array:
    """How much more the text entails the right's position than the left's, from -2 to 2."""

    def of(side: str) -> Array:
        positions = [sentence(stances.topic_named(name)[side]) for name in rows.topic]
        logits = entailment(list(zip(map(readable, rows.text), positions, strict=True)))
        return np.asarray(softmax(logits, axis=1) @ [-1, 0, 1])

    return of("right") - of("left")


def fit_blend(name: str, rows: pd.DataFrame, features: Array) -> list[float]:
    """It has no bias, so neither side is favoured."""
    model = LogisticRegression(C=3, fit_intercept=False).fit(features, rows.side)
    odds = model.decision_function(features)
    for kind in sorted(set(rows.kind)):
        kept = (rows.kind == kind).to_numpy() & (expit(abs(odds)) >= 0.8)
        right = ((odds > 0) == (rows.side == "right"))[kept].mean()
        print(f"{name}, {kind}s: {kept.sum()} of {(rows.kind == kind).sum()} kept at 0.8, {right:.0%} right")
    return list(model.coef_[0].round(3))


def fit_sides(rows: pd.DataFrame, vectors: Array) -> tuple[Array, dict[str, list[float]]]:
    """The directions, and how far to trust them and entailment for each kind of topic."""
    known = rows[(rows.side != "") & rows.topic.isin(NAMES)]
    tried = known[known.inferred]
    seen, unseen = pd.Series(0.0, tried.index), pd.Series(0.0, tried.index)
    for column, scores in (("fold", seen), ("topic", unseen)):
        for value, held in tried.groupby(column):
            rest = known[(known[column] != value) | (known.kind == "written")]
            scores[held.index] = along(fit_directions(rest, vectors[rest.index]), held, vectors[held.index])
    inferred = rows[rows.inferred]
    poles = np.array([np.diff(anchors(stances.topic_named(name))[1:], axis=0)[0] for name in inferred.topic])
    nearer = 10 * (poles * vectors[inferred.index]).sum(axis=1)
    blends = {
        "labelled": fit_blend("labelled", tried, np.column_stack([seen, support(tried)])),
        "written": fit_blend("written", tried, np.column_stack([unseen, support(tried)])),
        "own": fit_blend("own", inferred, np.column_stack([nearer, support(inferred)])),
    }
    return fit_directions(known, vectors[known.index]), blends


def fit_opinion(rows: pd.DataFrame, vectors: Array) -> Array:
    takes_side = (rows.side != "").to_numpy()

    def fitted(chosen: Any) -> Any:
        weights = evenly(rows.kind[chosen], takes_side[chosen]) * np.where(rows.kind[chosen] == "chat", 0.3, 1)
        return LogisticRegression(C=4, max_iter=300).fit(vectors[chosen], takes_side[chosen], sample_weight=weights)

    passes: Any = np.zeros(len(rows), bool)
    for fold in range(FOLDS):
        held = (rows.fold == fold).to_numpy()
        passes[held] = fitted(~held).predict(vectors[held])
    print(pd.Series(passes).groupby([rows.kind, takes_side]).mean().round(2).to_string())
    model = fitted(np.ones(len(rows), bool))
    return np.append(model.coef_[0], model.intercept_)


def main() -> None:
    rows = tuning_rows()
    vectors = meanings(list(rows.text))
    directions, blends = fit_sides(rows, vectors)

    def compact(values: Array, scale: int) -> str:
        return json.dumps(np.round(values * scale).astype(int).tolist(), separators=(",", ":"))

    lines = []
    for name, direction in zip(NAMES, directions, strict=True):
        own = rows[(rows.topic == name) & (rows.side != "")]
        means = [unit(vectors[part.index].mean(axis=0)) for _, part in own.groupby("kind")]
        centre = unit(unit(anchors(stances.TOPICS[name]).mean(axis=0)) + np.mean(means, axis=0))
        blend = "written" if set(own.kind) == {"written"} else "labelled"
        lines.append(
            f'    "{name}": {{"blend": "{blend}", "centre": {compact(centre, 1000)},\n'
            f'      "direction": {compact(direction, 1000)}}}'
        )
    topics = ",\n".join(lines)
    (stances.POLITICS / "labeller.json").write_text(
        f'{{\n  "fitted_on": {json.dumps(FITTED_ON)},\n  "scale": 1000,\n  "blends": {json.dumps(blends)},\n'
        f'  "opinion": {compact(fit_opinion(rows, vectors), 1000)},\n  "topics": {{\n{topics}\n  }}\n}}\n'
    )


if __name__ == "__main__":
    main()
