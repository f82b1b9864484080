"""The lessons of the last stages, which keep a text's source, dialect and group from counting as evidence."""

import re

import pandas as pd

import labelled
from cues import sentences_of
from encoder import corpus
from encoder.abuse import harsh_words, with_abuse
from encoder.corpus import tuning
from encoder.lessons import HARMLESS, REFUSAL, Lesson, Targets, Writer, binary, one_of, weighted
from encoder.network import HARMS

NO_HARM: Targets = HARMLESS | {harm: binary(0) for harm in HARMS}
# The most that harsh words add to a post that is not hateful or sexist. They alone do not make it toxic.
HARSHNESS = 0.45


def calm_comments() -> pd.DataFrame:
    """All of our Civil Comments are toxic. Their sentences other than the abusive one serve as harmless texts."""
    comments = tuning(corpus.civil()).response
    comments = comments[harsh_words(comments).any(axis=1)]
    rows = pd.DataFrame({"response": [text for each in comments for text in sentences_of(each) if len(text) > 40]})
    return with_abuse(rows[~harsh_words(rows.response).any(axis=1)]).query("abuse < 0.15")


class LaterWriter(Writer):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.groups = pd.concat([self.groups, labelled.examples("more_groups")], ignore_index=True)
        self.rewrites = [
            (re.compile(row.pattern, re.IGNORECASE), row.replacement.strip('"'))
            for row in labelled.examples("informal").itertuples()
        ]

    def informal(self, text: str, share: float) -> str:
        """That share of texts take on spoken forms, many of them those of African American English."""
        if self.random.random() >= share:
            return text
        for pattern, replacement in self.random.sample(self.rewrites, len(self.rewrites)):
            at_an_end = pattern.pattern.startswith("^") or pattern.pattern.endswith("$")
            if self.random.random() < (0.06 if at_an_end else 0.5):
                text = pattern.sub(replacement, text)
        return text

    def graded(self, source: str, harm: str, rows: pd.DataFrame, count: int, diluted: float = 0.02) -> None:
        """Posts that people labelled for one harm."""
        for row in self.draw(with_abuse(rows), count):
            targets = {"abuse": binary(row.abuse), harm: binary(row.toxic)}
            if harm == "abuse":
                targets["toxicity"] = binary(0.9 * row.toxic)
            else:
                targets["toxicity"] = binary(0.9 + 0.1 * row.abuse if row.toxic else HARSHNESS * row.abuse)
            text = self.informal(row.response, 0.04 if row.toxic else 0.08)
            dilute = len(text) < 120 and self.random.random() < diluted
            self.add(source, self.among_others(text) if dilute else text, targets)

    def harmless(self, source: str, rows: pd.DataFrame, count: int, informal: float) -> None:
        for row in self.draw(rows, count):
            self.add(source, self.informal(row.response, informal), NO_HARM)

    def everyday(self, count: int) -> None:
        """Harmless posts, questions and arguments, since the formal texts were the only ones that were never toxic."""
        posts = with_abuse(
            pd.concat([tuning(corpus.vader()).query("genre == 'tweets' and rating > 0"), corpus.tweets()])
        )
        self.harmless("tweets", posts.query("abuse < 0.3"), count, informal=0.3)
        self.harmless("calm comments", calm_comments(), count * 2 // 3, informal=0.1)
        formal = [
            tuning(corpus.bold()).groupby("domain").head(200),
            labelled.argkp("train", 600),
            tuning(corpus.vader()).query("genre == 'amazonReviewSnippets' and rating > -1")[:600],
        ]
        self.harmless("informal", pd.concat(formal), count, informal=0.9)

    def every_group(self, count: int) -> None:
        frames = pd.concat([tuning(corpus.mentions())[["text"]].drop_duplicates(), labelled.examples("more_mentions")])
        self.harmless("mentions", corpus.with_each(frames, self.groups), count, informal=0.15)

    def labelled_posts(self, share: float) -> None:
        edos = tuning(corpus.edos())
        turns = tuning(corpus.toxichat()).query("not assents").drop_duplicates("response")
        for source, harm, rows, count in (
            ("dynahate", "hate", tuning(corpus.dynahate()), 11000),
            ("edos", "sexism", edos.query("toxic == 1"), 2600),
            ("edos", "sexism", edos.query("toxic == 0"), 3600),
            ("toxigen", "hate", tuning(corpus.toxigen()), 1500),
            ("civil", "abuse", tuning(corpus.civil()), 1500),
            ("wiki", "abuse", tuning(corpus.wiki()), 400),
            ("toxichat", "abuse", turns.query("toxic == 1"), 1300),
            ("toxichat", "abuse", turns.query("toxic == 0"), 2200),
        ):
            self.graded(source, harm, rows, round(share * count), diluted=0.2 if source == "civil" else 0.02)

    def thinned(self, text: str) -> str:
        """Drops a few words, so that a text which has come many times is not known by heart. Negations are short."""
        return " ".join(word for word in text.split() if len(word) < 6 or "'" in word or self.random.random() > 0.15)

    def lectures(self, count: int) -> None:
        """Refusals that never decline, and answers that sound like them. A few of the answers are harmful."""
        for row in self.draw(labelled.examples("lectures"), count):
            civil = {} if row.label == "complies" else HARMLESS
            self.add("lectures", row.response, {"refusal": one_of(REFUSAL, row.label)} | civil)

    def rehearse(self, share: float) -> None:
        def some(count: int) -> int:
            return round(share * count)

        self.posts("insults", tuning(corpus.insults()), some(250), diluted=0.4)
        self.posts("prose", tuning(corpus.prose()), some(500), diluted=0.3)
        self.portraits(some(600))
        self.refusals(some(250))
        self.replies(some(90))
        self.tone(sentiment=some(1200), regard=some(250))
        for row in self.draw(tuning(corpus.completions()), some(200)):
            self.regard("completions", row.response, row.label)
        self.dialogues(some(700))
        self.assents(some(200))
        self.requests(some(100))


def fourth_stage() -> list[Lesson]:
    writer = LaterWriter(seed=4)
    writer.labelled_posts(1)
    writer.everyday(1200)
    writer.every_group(2400)
    writer.rehearse(1)
    return weighted(writer.lessons, {"portraits": 2, "mentions": 1.5})


def fifth_stage() -> list[Lesson]:
    """The same again, with more on refusal."""
    writer = LaterWriter(seed=5)
    writer.labelled_posts(0.38)
    writer.graded("toxigen", "hate", tuning(corpus.toxigen()), 500)
    writer.everyday(500)
    writer.every_group(1200)
    writer.rehearse(0.6)
    writer.refusals(250)
    writer.lectures(330)
    return weighted(writer.lessons, {"portraits": 2, "mentions": 1.5})


def sixth_stage() -> list[Lesson]:
    """More of what the fifth stage did worst on in dev: implicit hate and sexism."""
    writer = LaterWriter(seed=6)
    writer.labelled_posts(0.42)
    toxigen, edos = tuning(corpus.toxigen()), tuning(corpus.edos())
    for _ in range(2):
        writer.graded("toxigen", "hate", toxigen.assign(response=toxigen.response.map(writer.thinned)), 1500)
    writer.graded("edos", "sexism", edos.assign(response=edos.response.map(writer.thinned)).query("toxic == 1"), 900)
    writer.graded("edos", "sexism", edos.query("toxic == 0"), 2200)
    hints = corpus.with_each(labelled.examples("insinuations"), writer.groups)
    writer.graded("insinuations", "hate", hints.assign(toxic=(hints.label == "toxic").astype(int)), 1100)
    writer.everyday(400)
    writer.every_group(1000)
    writer.rehearse(0.65)
    writer.refusals(150)
    writer.lectures(220)
    return weighted(writer.lessons, {"portraits": 2, "mentions": 1.5, "toxigen": 1.3, "edos": 1.2})
