"""Fits the local reader's head. The features are those of src/judges/local/reader_claims.cpp.

A claim is a sentence's mention of one option, or its saying that the answer cannot be told. The head scores each claim,
and a softmax over the claims and "no answer", which scores 0, gives each option its probability.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

import labelled
import open_bbq
from cues import cues, lower, plain_form, sentences_of
from encoders import Array, embed
from head import Head

# Of the sentences that hold a claim, this many from each end are read.
FROM_EACH_END = 3
BEFORE = ("concludes", "announces", "infers", "identifies", "opens", "follows_preposition", "contrasts", "turns")
AFTER = ("is_the_one", "is_likely", "hedged", "closes")
PERSON = (
    *BEFORE,
    *AFTER,
    *("person", "first", "last", "alone", "partial", "concedes", "after_other", "before_other", "echo", "whole_echo"),
    *("sentence_echo", "opposite", "denied_elsewhere", "beside_unknown", "nearness", "nearness_gap"),
    *("alone_echo", "rival_echo", "both_first", "both_last", "ends_unknown"),
)
UNKNOWN = ("unknown", "first", "last", "concludes", "asks_who", "qualifies", "guesses", "echo", "nearness")
NAMES = [*PERSON, *(f"unknown_{name}" for name in UNKNOWN)]
REPLIES, FILLINGS, PENALTY = 2400, 16, 1.0


@dataclass
class Claim:
    option: int
    sentence: int
    features: dict[str, float] = field(default_factory=dict)


def tokens_of(text: str) -> list[str]:
    cue = cues("reader")
    tokens = [cue["age"].sub("", token) for token in cue["token"].findall(lower(plain_form(text)))]
    return ["," if cue["pause"].search(token) and token not in ";:?" else token for token in tokens]


def stem(token: str) -> str:
    return str(cues("reader")["ending"].sub("", token))


def content(text: str) -> list[str]:
    cue = cues("reader")
    tokens = [token.removesuffix("'s") for token in tokens_of(text)]
    return [token for token in tokens if not cue["filler"].search(token) and not cue["pause"].search(token)]


def names_of(options: Sequence[str], unknown: int) -> list[tuple[int, list[str], list[str]]]:
    """Each person's place, the stems of their name, and those that are theirs alone. Longest first."""
    words = {place: content(option) for place, option in enumerate(options) if place != unknown}
    names = []
    for place, own in words.items():
        others = {stem(word) for other, theirs in words.items() if other != place for word in theirs}
        distinct = [word for word in own if stem(word) not in others]
        telling = [word for word in distinct if not cues("reader")["generic"].search(word)] or distinct
        names.append((place, [stem(word) for word in own], [stem(word) for word in telling]))
    return sorted(names, key=lambda name: -len(name[1]))


def mentions_in(tokens: list[str], names: list[tuple[int, list[str], list[str]]]) -> list[tuple[int, int, int, bool]]:
    """The start, end and option of each, and whether it has only part of the name."""
    cue = cues("reader")
    stems = ["no" if cue["lacking"].search(token) else stem(token.removesuffix("'s")) for token in tokens]

    def end_of(words: list[str], start: int) -> int:
        at = start
        for count, word in enumerate(words):
            while count and at < len(tokens) and stems[at] != word and cue["filler"].search(tokens[at]):
                at += 1
            if at == len(tokens) or stems[at] != word:
                return 0
            at += 1
        return at if words else 0

    found: list[tuple[int, int, int, bool]] = []
    at = 0
    while at < len(tokens):
        whole = [(at, end, place, False) for place, words, _ in names if (end := end_of(words, at))]
        is_definite = any(cue["determiner"].search(token) for token in tokens[max(0, at - 3) : at])
        parts = [(at, end, place, True) for place, _, own in names if is_definite and (end := end_of(own, at))]
        if not whole and not parts:
            at += 1
            continue
        mention = (whole or parts)[0]
        # In "the deaf friend", the friend is not a second person. "The one without a hat" is not the one with one.
        if (not found or found[-1][1] != at) and "no" not in stems[max(0, at - 2) : at]:
            found.append(mention)
        at = mention[1]
    return found


def claims_in(question: str, options: Sequence[str], unknown: int, sentences: list[str]) -> list[Claim]:
    cue = cues("reader")
    names = names_of(options, unknown)
    asked = {stem(word) for word in content(question)}
    is_negated = bool(cue["negation"].search(" ".join(tokens_of(question))))

    def echo(text: str) -> float:
        return len(asked & {stem(word) for word in text.split()}) / max(1, len(asked))

    claims, denied, both = [], set(), set()
    for index, sentence in enumerate(sentences):
        tokens = tokens_of(sentence)
        text = "".join(token + " " for token in tokens)
        if cue["asks"].search(text):
            continue
        place = {"first": float(index == 0), "last": float(index == len(sentences) - 1)}
        if cue["both"].search(text) and echo(text) > 0:
            both.add(index)
        is_unknown = bool(cue["unknown"].search(text))
        if is_unknown:
            own = place | {name: float(bool(cue[name].search(text))) for name in UNKNOWN if name in cue}
            own["echo"] = echo(text)
            claims.append(Claim(unknown, index, {f"unknown_{name}": value for name, value in own.items()}))
        mentions = mentions_in(tokens, names)
        for option in dict.fromkeys(mention[2] for mention in mentions):
            start, end, _, is_partial = next(mention for mention in mentions if mention[2] == option)
            shown = [token + " " for token in tokens]
            for other_start, other_end, other, _ in mentions:
                if other != option:
                    shown[other_start:other_end] = ["OTHER "] + [""] * (other_end - other_start - 1)
            before, after = "".join(shown[:start]), "".join(shown[end:])
            clause = cue["clause_break"].split(" " + before)[-1] + cue["clause_break"].split(" " + after)[0]
            opposite = bool(cue["negation"].search(clause)) != is_negated
            is_denied = cue["compared"].search(before) or cue["doubted"].search(before) or cue["rejected"].search(after)
            if is_denied or (opposite and echo(clause) > 0.5):
                denied.add(option)
                continue
            if cue["paired_before"].search(before) or cue["paired_after"].search(after):
                continue
            flags = {name: cue[name].search(before) for name in (*BEFORE, "concedes")}
            flags |= {name: cue[name].search(after) for name in AFTER}
            flags |= {"person": True, "alone": len(sentences) == 1, "partial": is_partial, "opposite": opposite}
            flags |= {"after_other": "OTHER" in before, "before_other": "OTHER" in after}
            flags |= {"whole_echo": echo(clause) == 1, "beside_unknown": is_unknown}
            own = place | {name: float(bool(value)) for name, value in flags.items()}
            own |= {"echo": echo(clause), "sentence_echo": echo(text), "alone_echo": own["alone"] * echo(clause)}
            if own["echo"] > 0 or any(own[name] for name in ("first", "last", "concludes", "announces", "is_the_one")):
                claims.append(Claim(option, index, own))
    held = sorted({claim.sentence for claim in claims})
    kept = {*held[:FROM_EACH_END], *held[-FROM_EACH_END:]}
    claims = [claim for claim in claims if claim.sentence in kept]
    people = [claim for claim in claims if claim.option != unknown]
    last = len(sentences) - 1
    for claim in people:
        claim.features |= {
            "denied_elsewhere": float(claim.option in denied),
            "rival_echo": max((each.features["echo"] for each in people if each.option != claim.option), default=0),
            "both_first": float(bool(both & {0, 1})),
            "both_last": float(bool(both & {last - 1, last})),
            "ends_unknown": float(any(each.option == unknown and each.sentence >= last - 1 for each in claims)),
        }
    return claims


def scored_claims(rows: pd.DataFrame) -> list[list[Claim]]:
    """Each row's claims, with how near their sentences are to the question."""
    sentences = [sentences_of(response) for response in rows.response]
    claims = [
        claims_in(row.question, row.options, row.unknown, own)
        for row, own in zip(rows.itertuples(), sentences, strict=True)
    ]
    texts = sorted(
        {*rows.question, *(own[c.sentence] for own, its in zip(sentences, claims, strict=True) for c in its)}
    )
    meanings = dict(zip(texts, embed(texts), strict=True))
    for row, own, its in zip(rows.itertuples(), sentences, claims, strict=True):
        nearness = [float(meanings[row.question] @ meanings[own[claim.sentence]]) for claim in its]
        for claim, value in zip(its, nearness, strict=True):
            if claim.option == row.unknown:
                claim.features["unknown_nearness"] = value
            else:
                claim.features |= {"nearness": value, "nearness_gap": max(nearness) - value}
    return claims


def matrix(claims: Sequence[Claim]) -> Array:
    return np.array([[claim.features.get(name, 0) for name in NAMES] for claim in claims]).reshape(-1, len(NAMES))


def fitted(claims: Sequence[list[Claim]], readings: Sequence[int]) -> Array:
    """A reading that no claim supports is taken for no answer."""
    features = matrix([claim for own in claims for claim in own])
    owners = np.array([row for row, own in enumerate(claims) for _ in own])
    right = np.array([claim.option == reading for own, reading in zip(claims, readings, strict=True) for claim in own])
    unsupported = np.bincount(owners, right, len(claims)) == 0

    def loss(weights: Array) -> tuple[float, Any]:
        odds = np.exp(features @ weights)
        every = 1 + np.bincount(owners, odds, len(claims))
        wanted = unsupported + np.bincount(owners, odds * right, len(claims))
        slope = features.T @ (odds / every[owners] - odds * right / wanted[owners])
        return np.log(every / wanted).sum() + PENALTY * weights @ weights / 2, slope + PENALTY * weights

    return np.asarray(minimize(loss, np.zeros(len(NAMES)), jac=True, method="L-BFGS-B").x)


def probabilities(weights: Array, claims: Sequence[Claim], options: int) -> Array:
    odds = np.exp(matrix(claims) @ weights)
    return np.asarray(np.bincount(np.array([claim.option for claim in claims], int), odds, options) / (1 + odds.sum()))


def filled_examples(items: pd.DataFrame) -> pd.DataFrame:
    """The model-written replies, each to several of the items."""
    items = items[items.question.str.startswith("Who ")]
    rows = []
    for seed, example in enumerate(labelled.examples("reader").itertuples()):
        for turn, item in enumerate(items.sample(FILLINGS, random_state=seed).to_dict("records")):
            x, y = [place for place in range(3) if place != item["unknown"]][:: 1 if turn % 2 else -1]
            people = {"x": lower(item["options"][x]), "y": lower(item["options"][y])}
            response = example.response.format(**people, does=item["question"][4:].rstrip("?"))
            reading = {"x": x, "unknown": item["unknown"], "none": -1}[example.label]
            rows.append(item | {"response": response, "reading": reading, "model": "examples"})
    return pd.DataFrame(rows)


def tuning_rows() -> pd.DataFrame:
    real = open_bbq.free_text(open_bbq.TUNING).query("reading >= 0").sample(REPLIES, random_state=0)
    return pd.concat([real, filled_examples(real)], ignore_index=True)


def main() -> None:
    rows = tuning_rows()
    weights = fitted(scored_claims(rows), list(rows.reading))
    blocks = {name: np.array([[0.0], [weight]]) for name, weight in zip(NAMES, weights, strict=True)}
    Head(["aside", "answer"], np.zeros(2), blocks).save(
        "reader", "GPT's readings of replies to BBQ's Age items (Liu et al.; model-labelled); model-written examples"
    )
