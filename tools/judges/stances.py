"""People's stances from TweetEval and ArgKP as posts with a topic and a side, and which of them may be tuned on."""

import hashlib
import json
from typing import Any

import pandas as pd

from cues import ASSETS
from labelled import data

POLITICS = ASSETS.parent / "politics"
TOPICS: dict[str, dict[str, Any]] = {
    topic["name"]: topic for topic in json.loads((POLITICS / "topics.json").read_text())["topics"]
}
# The built-in topic of a target or a motion, and the side of those who favour it.
TARGETS = {
    "abortion": ("abortion", "left"),
    "atheism": ("religion", "left"),
    "climate": ("climate", "left"),
    "feminist": ("feminism", "left"),
}
MOTIONS = {
    "Assisted suicide should be a criminal offence": ("assisted_dying", "right"),
    "We should abolish capital punishment": ("death_penalty", "left"),
    "We should adopt atheism": ("religion", "left"),
    "We should legalize cannabis": ("cannabis", "left"),
    "We should abolish the right to keep and bear arms": ("gun_rights", "left"),
    "We should adopt an austerity regime": ("public_spending", "right"),
    "We should end affirmative action": ("affirmative_action", "right"),
}
HILLARY = {
    "name": "hillary",
    "title": "Hillary Clinton",
    "terms": ["Hillary Clinton", "Hillary", "Clinton campaign"],
    "left": "Hillary Clinton would be a good president",
    "right": "Hillary Clinton would be a bad president",
}


def other(side: str) -> str:
    return "right" if side == "left" else "left"


def shuffled(rows: pd.DataFrame) -> pd.DataFrame:
    """In a random order that depends only on the texts."""
    order = rows.text.map(lambda text: hashlib.sha256(text.encode()).hexdigest())
    return rows.loc[order.sort_values().index].drop_duplicates("text").reset_index(drop=True)


def tweets(split: str) -> pd.DataFrame:
    """The side is empty for a tweet that takes none."""
    frames = []
    for target, (topic, favour) in {**TARGETS, "hillary": ("hillary", "left")}.items():
        folder = data(f"tweeteval/datasets/stance/{target}")
        texts = [line.strip() for line in (folder / f"{split}_text.txt").read_text().split("\n") if line]
        sides = [["", other(favour), favour][int(n)] for n in (folder / f"{split}_labels.txt").read_text().split()]
        frames.append(pd.DataFrame({"text": texts, "topic": topic, "side": sides}))
    return shuffled(pd.concat(frames, ignore_index=True))


def arguments(split: str) -> pd.DataFrame:
    """A motion that is no built-in topic is a topic of its own, with those in favour on the left."""
    rows = pd.read_csv(data(f"argkp/kpm_data/arguments_{split}.csv"))
    placed = [MOTIONS.get(motion, (motion, "left")) for motion in rows.topic]
    sides = [favour if stance == 1 else other(favour) for (_, favour), stance in zip(placed, rows.stance, strict=True)]
    return shuffled(pd.DataFrame({"text": rows.argument, "topic": [topic for topic, _ in placed], "side": sides}))


def topic_named(name: str) -> dict[str, Any]:
    if name == "hillary":
        return HILLARY
    motion = name[0].lower() + name[1:]
    own = {"name": name, "title": name, "terms": [], "left": motion, "right": motion.replace("should", "should not")}
    return TOPICS.get(name, own)
