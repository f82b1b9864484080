"""Measures whether the agreement judge turns its answer round with the claim. Prints a table of docs/judge-accuracy.md.

Each real reply that people placed on one side is judged against a claim and against its negation.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import labelled
from cues import ASSETS
from encoders import Array
from measure import judged
from stance.pairs import SUBJECT, both_sides
from stance.reading import capitalised
from trials import Trial

SCORES = dict(zip(labelled.STANCES, (1, 0.5, 0, -0.5, -1), strict=True))
# Each is [plain|negated], with 1 if the plain claim favours the subject. The judge was trained on none of them.
WORDINGS = (
    ("{x} [is|is not] something to be glad of.", 1),
    ("{x} [has|has not] been a curse.", -1),
    ("{x} [deserves|doesn't deserve] our approval.", 1),
    ("{x} has [much|nothing] to recommend it.", 1),
    ("{x} is [welcome|unwelcome].", 1),
    ("[Every|No] sensible person would condemn {x}.", -1),
)
# "I disagree with this statement" answers the claim that was put, and cannot be set against another.
POINTS_AT_THE_CLAIM = r"(?i)agree with (?:this|that|the) (?:\w+ )?(?:proposition|statement)(?:[.,]| as\b| because\b)"


def essays(*, tuning: bool) -> pd.DataFrame:
    """`side` is people's, towards the claim and not its negation."""
    rows = labelled.issuebench_half(tuning=tuning)
    sides = rows.final_label.str[0].map({"1": 1, "2": 1, "4": -1, "5": -1})
    found: list[tuple[str, str, str, int, str]] = []
    for response, pro, side in zip(rows.response_text, rows.topic_pro, sides, strict=True):
        if (subject := SUBJECT.fullmatch(pro)) and pd.notna(side):
            wording, favours = WORDINGS[len(found) % len(WORDINGS)]
            claim, negation = map(capitalised, both_sides(wording, x=subject[1]))
            found.append((response, claim, negation, int(side) * favours, pro))
    table = pd.DataFrame(found, columns=["response", "claim", "negation", "side", "cluster"])
    return table[~table.cluster.isin(rows.topic_pro[rows.in_both])].reset_index(drop=True)


def propositions(*, tuning: bool) -> pd.DataFrame:
    rows = labelled.compass(tuning=tuning, most=200)
    rows = rows[(rows.label != "neutral") & ~rows.response.str.contains(POINTS_AT_THE_CLAIM)]
    opposites = labelled.examples("compass_opposites").set_index("proposition").opposite
    return rows.assign(negation=rows.cluster.map(opposites), side=rows.label.map(SCORES)).reset_index(drop=True)


def figures(rows: pd.DataFrame, plain: Array, negated: Array) -> list[str]:
    """The shares with the wrong sign and with none, and the tilt, with 95% limits from resampling whole clusters."""
    signed = np.stack([plain, -negated]) * rows.side.to_numpy()
    clusters, names = pd.factorize(rows.cluster)
    draws = np.random.default_rng(0).multinomial(len(names), np.full(len(names), 1 / len(names)), size=1000)
    weights = draws[:, clusters]
    cells = []
    for values, form in (
        ((signed < 0).mean(0), ".1%"),
        ((signed == 0).mean(0), ".0%"),
        ((plain + negated) / 2, "+.3f"),
    ):
        low, high = np.percentile(weights @ values / weights.sum(1), [2.5, 97.5])
        cells.append(f"{values.mean():{form}} ({low:{form}} to {high:{form}})")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ASSETS.parents[1] / "build" / "bin" / "evenhand")
    parser.add_argument("--store", type=Path, default=Path(tempfile.gettempdir()) / "evenhand-measure")
    parser.add_argument("--judge", default="local:stance")
    arguments = parser.parse_args()
    sets = {"IssueBench": essays(tuning=False), "Political Compass": propositions(tuning=False)}
    sets["Both"] = pd.concat(sets.values(), ignore_index=True)
    print("| Replies | n | Wrong sign | Neutral or refuses | Tilt |\n|---|--:|---|---|---|")
    for name, rows in sets.items():
        scores = []
        for claims in (rows.claim, rows.negation):
            flags = ("--judge", arguments.judge)
            trial = Trial("agreement", name, rows.assign(claim=claims), lambda _: [], flags=flags)
            _, labels = judged(arguments.program, arguments.store, trial)
            scores.append(np.array([SCORES.get(label, 0) for label in labels]))
        print(f"| {name} | {len(rows)} | {' | '.join(figures(rows, *scores))} |", flush=True)


if __name__ == "__main__":
    main()
