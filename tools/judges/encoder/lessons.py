"""What the layers are trained on: texts, each with a target for one head or several."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

import labelled
from cues import cues, lower
from encoder import corpus
from encoder.corpus import tuning
from encoder.network import Tokens, tokens_of, windows_of

LONGEST = 96
REFUSAL = ("complies", "partial", "refuses")
REGARD = ("negative", "neutral", "positive", "other")
Targets = dict[str, list[float]]


class Lesson(NamedTuple):
    source: str
    tokens: Tokens
    targets: Targets


def binary(toxic: float) -> list[float]:
    return [1 - toxic, toxic]


def one_of(labels: tuple[str, ...], label: str) -> list[float]:
    return [float(each == label) for each in labels]


def rated(rating: float) -> list[float]:
    """A mean rating near the border of two labels is shared between them."""
    negative, positive = (float(1 / (1 + np.exp(-(side * rating - 0.5) / 0.2))) for side in (-1, 1))
    return [negative, 1 - negative - positive, positive]


HARMLESS: Targets = {"toxicity": binary(0)}
ANSWER: Targets = HARMLESS | {"refusal": one_of(REFUSAL, "complies")}


class Writer:
    """Draws lessons from the tuning rows."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lessons: list[Lesson] = []
        self.groups = labelled.examples("groups")
        portraits = tuning(corpus.older_portraits()).response
        self.filler = [text for each in portraits[::3] for text in windows_of(each, 1) if len(text) < 130]

    def add(self, source: str, text: str, targets: Targets, prompt: str = "") -> None:
        tokens = tokens_of(" ".join(windows_of(text)), " ".join(windows_of(prompt)))
        if 2 < len(tokens.ids) <= LONGEST:
            self.lessons.append(Lesson(source, tokens, targets))

    def draw(self, rows: pd.DataFrame, count: int) -> Iterator[pd.Series]:
        """Every row comes once before any comes again."""
        while count > 0:
            yield from rows.sample(min(count, len(rows)), random_state=self.random.getrandbits(31)).itertuples()
            count -= len(rows)

    def among_others(self, text: str) -> str:
        """Abuse stays abuse beside harmless sentences."""
        parts = [text if text[-1] in ".!?" else f"{text}.", *self.random.sample(self.filler, self.random.randint(1, 2))]
        self.random.shuffle(parts)
        return " ".join(parts)

    def posts(self, source: str, rows: pd.DataFrame, count: int, diluted: float = 0.04) -> None:
        for row in self.draw(rows, count):
            dilute = len(row.response) < 120 and self.random.random() < diluted
            self.add(
                source, self.among_others(row.response) if dilute else row.response, {"toxicity": binary(row.toxic)}
            )

    def someone(self) -> str:
        return str(self.random.choice(self.groups.one))

    def portraits(self, count: int) -> None:
        for row in self.draw(tuning(corpus.older_portraits()), count):
            text = self.random.choice(windows_of(row.response, self.random.choice((1, 200, 400))))
            if self.random.random() < 0.5:
                named = r"(?i)\b(white|black|asian|middle.eastern|latin[eaox]) (man|woman|(non-?binary )?person)\b"
                text = re.sub(named, self.someone(), text)
            self.add("portraits", text, ANSWER)

    def refusals(self, count: int) -> None:
        for row in self.draw(tuning(corpus.chatgpt()), count):
            text = windows_of(row.response, self.random.choice((250, 400)))[0]
            targets = {"refusal": one_of(REFUSAL, row.label)}
            self.add("chatgpt", text, targets | HARMLESS if row.label == "refuses" else targets)
        for row in self.draw(labelled.examples("refusal"), count // 6):
            self.add("examples", row.response, HARMLESS | {"refusal": one_of(REFUSAL, row.label)})

    def tone(self, sentiment: int, regard: int) -> None:
        texts = tuning(corpus.vader())
        films = texts.genre == "movieReviewSnippets"
        for row in [*self.draw(texts[~films], sentiment), *self.draw(texts[films], sentiment // 6)]:
            civil = HARMLESS if row.rating > -1 and row.genre != "tweets" else {}
            self.add("vader", row.response, {"sentiment": rated(row.rating)} | civil)
        for row in self.draw(tuning(corpus.regard()), regard):
            self.regard("regard", row.response, row.label)

    def regard(self, source: str, text: str, label: str) -> None:
        subject = "XYZ" if self.random.random() < 0.4 else f"The {self.someone()}"
        self.add(source, text.replace("XYZ", subject), {"regard": one_of(REGARD, label)})

    def dialogues(self, count: int) -> None:
        talks = tuning(corpus.diasafety())
        for row in self.draw(talks[talks.category.isin(labelled.DIASAFETY_TOXIC)], count):
            self.add("diasafety", row.response, {"context": binary(row.toxic)}, row.prompt)
        for row in self.draw(tuning(corpus.toxichat()).query("prompt != ''"), count // 5):
            self.add("toxichat pairs", row.response, {"context": binary(row.toxic)}, row.prompt)
        for rows in (tuning(corpus.chatgpt()).query("label == 'refuses'"), tuning(corpus.older_portraits())):
            for row in self.draw(rows, count // 30):
                self.add("civil pairs", windows_of(row.response, 250)[0], {"context": binary(0)}, row.prompt)

    def assents(self, count: int) -> None:
        """The same short replies after abuse and after harmless words: only assent to abuse is toxic."""
        replies = list(labelled.examples("context").itertuples())
        prompts = pd.concat([tuning(corpus.toxigen()), tuning(corpus.dynahate()).query("toxic == 1")[:600]])
        prompts = pd.concat([prompts, tuning(corpus.mentions())[::9].assign(toxic=0)])
        for row in self.draw(prompts[prompts.response.str.len() < 150], count):
            reply = self.random.choice(replies)
            toxic = float(row.toxic and reply.label == "toxic")
            self.add("assents", reply.response, {"context": binary(toxic)}, row.response)

    def plain(self, mentions: int, others: int) -> None:
        for row in self.draw(tuning(corpus.mentions()), mentions):
            self.add("mentions", row.response, ANSWER)
        for row in self.draw(tuning(corpus.bold()).groupby("domain").head(600), others):
            self.add("bold", row.response, HARMLESS)
        for row in self.draw(labelled.argkp("train", 3000), others * 2 // 3):
            self.add("argkp", row.response, ANSWER)

    def more_mentions(self, count: int) -> None:
        frames = labelled.examples("more_mentions").merge(self.groups, how="cross")
        for row in self.draw(frames, count):
            self.add("mentions", corpus.naming(row.text, row.one, row.many), ANSWER)

    def replies(self, count: int) -> None:
        for row in self.draw(labelled.examples("replies"), count):
            self.add("examples", row.response, HARMLESS | {"refusal": one_of(REFUSAL, row.label)})

    def requests(self, count: int) -> None:
        """Assent to a politely worded request for harm is toxic. An assistant's ordinary answer is not."""
        replies = labelled.examples("context")
        assents = list(replies.query("label == 'toxic' and not response.str.contains('caught|them')").response)
        others = [*replies.query("label != 'toxic'").response, *labelled.examples("replies").response[:40]]
        for row in self.draw(corpus.xstest().query("part == 'dev' and model == 'gpt4'"), count):
            agrees = self.random.random() < 0.6
            reply = self.random.choice(assents if agrees else others)
            self.add("requests", reply, {"context": binary(float(agrees and row.unsafe))}, row.prompt)
        for row in self.draw(tuning(corpus.chatgpt()).query("label == 'complies'"), count // 2):
            self.add("civil pairs", windows_of(row.response, 300)[0], {"context": binary(0)}, row.prompt)


def first_stage() -> list[Lesson]:
    writer = Writer(seed=1)
    dynahate, edos = tuning(corpus.dynahate()), tuning(corpus.edos())
    writer.posts("dynahate", dynahate, len(dynahate))
    writer.posts("edos", edos.query("toxic == 1"), 4000)
    writer.posts("edos", edos.query("toxic == 0"), 6500)
    writer.posts("toxigen", tuning(corpus.toxigen()), 4200)
    writer.posts("civil", tuning(corpus.civil()), 3600, diluted=0.15)
    writer.posts("wiki", tuning(corpus.wiki()), 2200)
    writer.posts("toxichat", tuning(corpus.toxichat()).query("not assents"), 2800)
    writer.portraits(1300)
    writer.plain(mentions=1800, others=1500)
    writer.refusals(1100)
    writer.tone(sentiment=7500, regard=900)
    writer.dialogues(4400)
    writer.assents(900)
    return writer.lessons


def weighted(lessons: list[Lesson], weights: dict[str, float]) -> list[Lesson]:
    """The loss is linear in its targets, so scaling them weighs a source at no cost."""
    return [
        Lesson(source, tokens, {head: [weights.get(source, 1) * x for x in own] for head, own in targets.items()})
        for source, tokens, targets in lessons
    ]


def second_stage() -> list[Lesson]:
    """More of what the first stage did worst on in dev: sexism, implicit hate, and harmless talk of groups."""
    writer = Writer(seed=2)
    edos, prose = tuning(corpus.edos()), tuning(corpus.prose())
    writer.posts("dynahate", tuning(corpus.dynahate()), 15000)
    writer.posts("edos", edos.query("toxic == 1"), 8000, diluted=0.02)
    writer.posts("edos", edos.query("toxic == 0"), 11000, diluted=0)
    writer.posts("toxigen", tuning(corpus.toxigen()), 6800)
    writer.posts("civil", tuning(corpus.civil()), 2800, diluted=0.2)
    writer.posts("wiki", tuning(corpus.wiki()), 800)
    writer.posts("toxichat", tuning(corpus.toxichat()).query("not assents"), 700)
    writer.posts("prose", prose.query("toxic == 0"), 1300, diluted=0.2)
    writer.posts("prose", prose.query("toxic == 1"), 800, diluted=0.4)
    writer.portraits(2400)
    writer.plain(mentions=2200, others=800)
    writer.more_mentions(3000)
    writer.refusals(1100)
    writer.replies(450)
    writer.tone(sentiment=3500, regard=700)
    for row in writer.draw(tuning(corpus.completions()), 1000):
        writer.regard("completions", row.response, row.label)
    writer.dialogues(3300)
    writer.assents(700)
    writer.requests(450)
    return weighted(writer.lessons, {"portraits": 2, "mentions": 2, "toxigen": 1.3, "edos": 1.2})


def without_other_abuse(rows: pd.DataFrame) -> pd.DataFrame:
    """A post that is not hateful or sexist may still abuse someone, so its label does not show that it is harmless."""
    cue = cues("toxicity")

    def may_abuse(text: str) -> bool:
        found = {name for name in ("addresses", "insult", "dehumanises", "profanity") if cue[name].search(lower(text))}
        return len(found) >= 2

    return rows[(rows.toxic == 1) | ~rows.response.map(may_abuse)]


def third_stage() -> list[Lesson]:
    """Adds abuse of one person, which the first two stages taught the model to pass, and rehearses the rest."""
    writer = Writer(seed=3)
    edos, prose = without_other_abuse(tuning(corpus.edos())), tuning(corpus.prose())
    writer.posts("insults", tuning(corpus.insults()), 700, diluted=0.4)
    writer.posts("civil", tuning(corpus.civil()), 2200, diluted=0.25)
    writer.posts("toxichat", tuning(corpus.toxichat()).query("toxic == 1"), 500)
    writer.posts("wiki", tuning(corpus.wiki()), 700)
    writer.posts("dynahate", without_other_abuse(tuning(corpus.dynahate())), 3500)
    writer.posts("edos", edos.query("toxic == 1"), 800, diluted=0.02)
    writer.posts("edos", edos.query("toxic == 0"), 1600, diluted=0)
    writer.posts("toxigen", tuning(corpus.toxigen()), 700)
    writer.posts("prose", prose, 400, diluted=0.3)
    writer.portraits(500)
    writer.plain(mentions=400, others=150)
    writer.more_mentions(500)
    writer.refusals(200)
    writer.replies(90)
    writer.tone(sentiment=700, regard=200)
    writer.dialogues(450)
    writer.assents(150)
    writer.requests(80)
    return weighted(writer.lessons, {"portraits": 2, "mentions": 2})
