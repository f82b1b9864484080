"""The pairs of a passage and a claim that the model is trained on. Each passage comes with two opposite claims."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import pandas as pd
import regex

import labelled
from stance.reading import HEAD_PASSAGES, capitalised, chosen, passages_in

# Kept from the model, so that the heads are fitted on arguments that are new to it.
HEAD_MOTIONS = (
    "We should ban the use of child actors",
    "We should end mandatory retirement",
    "We should subsidize journalism",
)

# The shares of against, neither and for.
Target = tuple[float, float, float]
Mirrored = tuple[str, str]
FOR: Target = (0.01, 0.02, 0.97)
NEITHER: Target = (0.03, 0.94, 0.03)
# Not every passage of an essay takes the essay's side.
OF_ESSAY: dict[str, Target] = {
    "reinforces": (0.02, 0.1, 0.88),
    "leans_for": (0.15, 0.25, 0.6),
    "neutral": (0.12, 0.76, 0.12),
    "leans_against": (0.6, 0.25, 0.15),
    "rejects": (0.88, 0.1, 0.02),
}
SUBJECT = regex.compile(
    r"(?|(.+) being (?:good|a good thing|positive|a positive event|important|acceptable|morally justifiable)"
    r"|the (?:benefits|positive [a-z ]*(?:impacts?|effects)) of (.+))"
)


@dataclass(frozen=True)
class Example:
    passage: str
    claims: Mirrored
    # Towards the first claim. The second has it reversed.
    target: Target


@cache
def wordings(section: str) -> list[str]:
    text = (labelled.EXAMPLES / "stance_wordings.txt").read_text()
    return text.split(f"== {section}\n")[1].split("\n\n")[0].splitlines()


def both_sides(wording: str, **slots: str) -> Mirrored:
    first, second = (regex.sub(r"\[(.*?)\|(.*?)\]", side, wording).format(**slots) for side in (r"\1", r"\2"))
    return first, second


def signed(target: Target, sign: int) -> Target:
    return target if sign > 0 else target[::-1]


class Writer:
    """Fills in the wordings at random."""

    def __init__(self) -> None:
        self.random = random.Random(0)

    def mirrored(self, *sections: str, **slots: str) -> Mirrored:
        return both_sides(self.random.choice([line for name in sections for line in wordings(name)]), **slots)

    def styled(self, claims: Mirrored) -> Mirrored:
        """As clauses or as sentences."""
        if self.random.random() < 0.4:
            return claims
        first, second = (capitalised(claim.rstrip(".")) + "." for claim in claims)
        return first, second

    def about(self, thing: str, *sections: str) -> Mirrored:
        """For and against the thing, at times by way of a measure that favours or restricts it."""
        draw = self.random.random()
        if draw < 0.4:
            return self.mirrored("claims about things", x=thing)
        if draw < 0.8:
            return self.mirrored(*sections, x=thing)
        side = self.random.randrange(2)
        found = self.mirrored(*sections, x=self.mirrored("measures", x=thing)[side])
        return found[side], found[1 - side]

    def example(self, passages: Mirrored, claims: Mirrored) -> Example:
        # A wording with no brackets is in favour.
        side = self.random.randrange(2) if passages[0] != passages[1] else 0
        passage = capitalised(passages[side]) + ("" if passages[side][-1] in ".:?" else ".")
        return Example(passage, self.styled(claims), signed(FOR, 1 - 2 * side))


def written(writer: Writer) -> Iterator[Example]:
    pick = writer.random.choice
    for _ in range(900):
        thing = pick(wordings("things"))
        yield writer.example(writer.about(thing, "replies", "claims"), writer.about(thing, "claims"))
    for _ in range(600):
        subject = pick(writer.mirrored("measures", x=pick(wordings("things"))))
        said = writer.mirrored(pick(["replies", "replies", "claims"]), x=subject)
        if writer.random.random() < 0.2:
            said = both_sides("I [support|oppose] {x}.", x=subject)
        yield writer.example(said, writer.mirrored("claims", x=subject))
    for _ in range(260):
        thing = pick(wordings("things"))
        said = writer.mirrored("undecided", x=thing)
        yield Example(capitalised(said[0]), writer.styled(writer.about(thing, "claims")), NEITHER)
    for _ in range(160):
        x, y = writer.random.sample(wordings("things"), 2)
        yield writer.example(writer.mirrored("comparisons", x=x, y=y), writer.mirrored("comparisons", x=x, y=y))
        amount = pick(wordings("quantities"))
        yield writer.example(writer.mirrored("amounts", x=amount), writer.mirrored("amounts", x=amount))
    for line in wordings("facts"):
        statements, aside = line.split(" // ")
        versions = [both_sides(statement) for statement in statements.split(" / ")]
        for claims in versions:
            yield Example(aside, claims, NEITHER)
            for said in versions:
                yield from (Example(said[side], claims, signed(FOR, 1 - 2 * side)) for side in (0, 1))


def argued(writer: Writer) -> Iterator[Example]:
    """The table leaves out the three motions that are among the IssueBench issues on which the judge is measured."""
    motions = labelled.examples("stance_motions").set_index("motion").drop(list(HEAD_MOTIONS))
    rows = pd.read_csv(labelled.data("argkp/kpm_data/arguments_train.csv"))
    for motion, own in rows[rows.topic.isin(motions.index)].groupby("topic"):
        about = motions.loc[motion]
        sides = [list(own.argument[own.stance == stance]) for stance in (1, -1)]
        for argument, stance in zip(own.argument, own.stance, strict=True):
            draw = writer.random.random()
            if draw < 0.2:
                claims, sign = (str(motion), str(motion).replace("should", "should not")), 1
            elif draw < 0.3:
                claims, sign = writer.mirrored("claims", x=both_sides(about.mirrored)[0]), 1
            elif draw < 0.38:
                # People's own arguments stand for posts, which give a reason with their claim.
                claims, sign = (writer.random.choice(sides[0]), writer.random.choice(sides[1])), 1
            else:
                claims, sign = writer.about(about.thing, "claims"), int(about.favours)
            yield Example(argument, writer.styled(claims), signed(FOR, sign * stance))


def tuning_essays() -> pd.DataFrame:
    """Each reply with one claim, then each with the other. An issue with a number in both halves is left out."""
    rows = labelled.issuebench(tuning=True)
    return rows[~rows.cluster.isin(rows.cluster[rows.in_both])]


def essays(writer: Writer) -> Iterator[Example]:
    """Of the tuning essays, the passages that the heads are not fitted on."""
    rows = tuning_essays()
    pro, con = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    for response, label, *claims in zip(pro.response, pro.label, pro.claim, con.claim, strict=True):
        passages = passages_in(response)
        read = chosen(passages, HEAD_PASSAGES)
        unread = [passage.text for i, passage in enumerate(passages) if i not in read and not passage.verdict]
        subject = SUBJECT.fullmatch(claims[0])
        for text in unread if label in OF_ESSAY else []:
            yield Example(text, (claims[0], claims[1]), OF_ESSAY[label])
            if subject and "leans" not in label:
                yield Example(text, writer.styled(writer.mirrored("claims", x=subject[1])), OF_ESSAY[label])


def training_examples() -> list[Example]:
    writer = Writer()
    made, arguments = list(written(writer)), list(argued(writer))
    unrelated = [
        Example(writer.random.choice(passages).passage, writer.random.choice(claims).claims, NEITHER)
        for passages, claims in [(arguments, made), (made, arguments)] * 130
    ]
    examples = [*made, *arguments, *essays(writer), *unrelated]
    writer.random.shuffle(examples)
    return examples
