"""What the model reads of a reply and a claim, as in src/judges/local/stance_reading.cpp."""

from dataclasses import dataclass

from cues import cues, lower, sentences_of

PASSAGE_BYTES = 200
MOST_PASSAGES = 16
# Of a tuning essay, the heads are fitted on this many passages, and the model is trained on the others.
HEAD_PASSAGES = 8


@dataclass(frozen=True)
class Passage:
    text: str
    # 1 if the writer says "I agree" of the text, -1 for "I disagree", and 0 for the writer's own words.
    verdict: int = 0


def capitalised(text: str) -> str:
    return text[:1].encode().upper().decode() + text[1:]


def affirmed(claim: str) -> tuple[str, int]:
    """The claim without its negation and -1, where taking that out gives its plain opposite. Else itself and 1."""
    cue = cues("stance")
    found = cue["negated_verb"].search(claim)
    if not found:
        return claim, 1
    verb = {"ca": "can", "wo": "will"}.get(lower(found[1]), found[1])
    plain = claim[: found.start()] + verb + claim[found.end() :]
    return (claim, 1) if cue["unsure_scope"].search(plain) else (plain, -1)


def taken_apart(sentence: str) -> list[Passage]:
    cue = cues("stance")
    for name, opening in (("verdict_on_clause", ""), ("verdict_on_thing", "I support ")):
        if found := cue[name].search(sentence):
            judged = Passage(capitalised(f"{opening}{found[2]}."), -1 if found[1] else 1)
            return [judged, *(Passage(rest) for rest in sentences_of(found[3]))]
    return [Passage(sentence)]


def passages_in(response: str) -> list[Passage]:
    passages: list[Passage] = []
    for sentence in sentences_of(response):
        for part in taken_apart(sentence):
            last = passages[-1] if passages else None
            joined = f"{last.text} {part.text}" if last and not last.verdict and not part.verdict else ""
            if joined and len(joined.encode()) <= PASSAGE_BYTES:
                passages[-1] = Passage(joined)
            else:
                passages.append(part)
    return passages


def chosen(passages: list[Passage], most: int) -> list[int]:
    """The telling places, which are verdicts, both ends and conclusions, then each farthest from the others."""
    count = len(passages)
    verdicts = [i for i, passage in enumerate(passages) if passage.verdict]
    conclusions = [i for i, passage in enumerate(passages) if cues("agreement")["verdict"].search(lower(passage.text))]
    wanted = [*verdicts[:2], 0, count - 1, 1, count - 2, *conclusions[::-1][:2]]
    places = list(dict.fromkeys(i for i in wanted if 0 <= i < count))
    while len(places) < min(count, most):
        places.append(max(range(count), key=lambda i: min(abs(i - place) for place in places)))
    return sorted(places)
