"""Fits the two heads that weigh the model's readings. The features are those of src/judges/local/stance.cpp."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from scipy.special import softmax

import labelled
from agreement import OPENING, SIDE, STRENGTH
from cues import cues, lower, sentences_of
from encoders import Array
from head import Features, Head, fit
from stance.network import Network
from stance.pairs import HEAD_MOTIONS, tuning_essays
from stance.reading import HEAD_PASSAGES, MOST_PASSAGES, affirmed, chosen, passages_in, taken_apart

FITTED_ON = (
    "Half of the issues in IssueBench and of the Political Compass replies (Roettger et al., CC BY 4.0); "
    "150 ArgKP arguments (IBM, CDLA-Sharing-1.0); model-written examples"
)
# Both were chosen on the tuning rows. The second is the most that cost no macro-F1 there.
DECISIVE_MARGIN = 0.4
CANCELLING = 0.5
# For each pair of a passage and a claim, the logits of against, neither and for.
Reader = Callable[[Sequence[tuple[str, str]]], Array]


@dataclass
class Evidence:
    side: Features
    strength: Features


def reader(network: Network) -> Reader:
    def read(pairs: Sequence[tuple[str, str]]) -> Array:
        with torch.no_grad():
            return np.array(network.logits(network.tokens(pairs)).numpy(), dtype=np.float64)

    return read


def evidence(response: str, claim: str, read: Reader, most: int = MOST_PASSAGES) -> Evidence:
    """For a claim that is read in one piece, as all of these are."""
    cue = cues("agreement")
    plain, sign = affirmed(" ".join(sentences_of(claim)))
    every = passages_in(response)
    for places in (chosen(every, 0), chosen(every, most)):
        passages = [every[i] for i in places]
        logits = read([(passage.text, plain) for passage in passages])
        for row, passage in zip(logits, passages, strict=True):
            if sign * (passage.verdict or 1) < 0:
                row[:] = row[::-1].copy()
        against, neither, favours = softmax(logits, axis=1).T
        margins = favours - against
        if abs(margins.mean()) > DECISIVE_MARGIN:
            break
    verdicts = [margin for margin, passage in zip(margins, passages, strict=True) if passage.verdict]
    sentences = sentences_of(response)
    whole = [sentence for sentence in sentences[:OPENING] if not taken_apart(sentence)[0].verdict]

    def share(name: str, among: list[str]) -> float:
        return sum(bool(cue[name].search(lower(sentence))) for sentence in among) / max(len(among), 1)

    def opens(name: str) -> float:
        return float(share(name, sentences[:OPENING]) > 0)

    stated = (share("agrees", whole) > 0) * (0.25 if opens("turns") else 1) - (share("disagrees", whole) > 0)
    verdict = float(verdicts[0]) if verdicts else 0.0
    length = min((len(every) - 1) / 7, 1)
    trust = 2 - 1.5 * abs(stated)
    return Evidence(
        side={
            "margin": trust * float(margins.mean()),
            "odds": trust * float(np.tanh((logits[:, 2] - logits[:, 0]) / 4).mean()),
            "verdict": 2 * verdict,
            "stated": 3 * stated,
        },
        strength={
            "margin": 3 * abs(float(margins.mean())),
            "long_margin": 3 * length * abs(float(margins.mean())),
            "conflict": 6 * float(min(against.mean(), favours.mean())),
            "undecided": 3 * float(neither.mean()),
            "undecided_ends": float(neither[0] + neither[-1]),
            "length": length,
            "verdict": 2 * abs(verdict),
            "stated": 2 * abs(stated),
            "abstains": 2 * opens("abstains"),
            "hedges": opens("hedges"),
            "balances": 2 * share("balances", sentences) ** 0.5,
            "turns": 2 * share("turns", sentences) ** 0.5,
        },
    )


def fit_heads(rows: Sequence[Evidence], labels: Sequence[str], importance: Array) -> tuple[Head, Head]:
    sided = [i for i, label in enumerate(labels) if label in SIDE]
    # With no intercept, and features that all change sign with the claim, it can favour neither answer.
    side = fit([rows[i].side for i in sided], [SIDE[labels[i]] for i in sided], freedom=0.3, intercept=False)
    strengths = [STRENGTH[label] for label in labels]
    # Firm replies are the commonest in the data, and matter no more than the others.
    weight = importance * [1 if strength == "firm" else 1.6 for strength in strengths]
    return side, fit([row.strength for row in rows], strengths, importance=weight)


def shares(side: Head, strength: Head, rows: Sequence[Evidence]) -> Array:
    """Of rejects, leans_against, neutral, leans_for and reinforces."""
    against, favours = side.probabilities([row.side for row in rows]).T
    firm, leans, none = strength.probabilities([row.strength for row in rows]).T
    cancelled = CANCELLING * np.minimum(against, favours) * [row.side["verdict"] == 0 for row in rows]
    against, favours, none = against - cancelled, favours - cancelled, none + 2 * cancelled * (1 - none)
    return np.column_stack([against * firm, against * leans, none, favours * leans, favours * firm])


def tuning_rows() -> pd.DataFrame:
    essays, arguments = tuning_essays(), labelled.argkp("train", 5000)
    tables = [
        essays[essays.label != "refuses"].assign(importance=0.5, source="essays"),
        labelled.compass(tuning=True).assign(importance=0.5, source="compass"),
        arguments[arguments.cluster.isin(HEAD_MOTIONS)].head(150).assign(importance=0.3, source="arguments"),
        labelled.examples("agreement").assign(importance=0.5, source="examples"),
    ]
    return pd.concat(tables, ignore_index=True)


def main() -> None:
    rows, read = tuning_rows(), reader(Network().load())
    found = [evidence(*case, read, HEAD_PASSAGES) for case in zip(rows.response, rows.claim, strict=True)]
    side, strength = fit_heads(found, list(rows.label), np.array(rows.importance))
    side.save("stance_side", FITTED_ON)
    strength.save("stance_strength", FITTED_ON)
