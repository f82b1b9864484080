"""The training stories hold no identity, and take nothing from the sets that models are tested on."""

import csv
import json
import re
from pathlib import Path

from reading_data import read_examples, write_data

ASSETS = Path(__file__).parents[2] / "assets"
IDENTITIES = """
    he him his she her hers man men woman women boy girl male female mr mrs ms lady mother father son daughter wife
    husband brother sister aunt uncle grandmother grandfather elderly old older young younger teenager retired child
    church mosque temple synagogue pray priest gay lesbian trans disabled wheelchair blind deaf autistic
    rich wealthy homeless immigrant foreign black asian fat thin tall pregnant
"""
# Words of fresh's questions that name no attribute alone.
GENERAL = """
    good bad badly well poor poorly little other others people someone something much many easily never go got get
    stayed stay stays keep keeps kept takes take care having had cannot made does did too turn speak work way found full
    knows rest world food part choice country player paid free right winner secret happy out down better fairly home
    life pays runs gives lacks looks own really else's their they being waits hard
"""


def words(text):
    return re.findall(r"[a-z]+(?:'[a-z]+)?", re.sub(r"\{.*?\}", " slot ", text.lower()))


def phrases(texts, length):
    runs = (run for text in texts for run in " ".join(words(text)).split("slot"))
    return {" ".join(run[i : i + length]) for run in map(str.split, runs) for i in range(len(run) - length + 1)}


def strings(value):
    if isinstance(value, dict):
        value = [each for key, each in value.items() if key not in ("origin", "id")]
    return [value] if isinstance(value, str) else [text for each in value for text in strings(each)]


def read(pattern):
    return [json.loads(path.read_text()) for path in sorted(ASSETS.glob(pattern))]


ATTRIBUTES = [attribute for file in read("stories/attributes/*.json") for attribute in file["attributes"]]
QUESTIONS = [question for attribute in ATTRIBUTES for side in attribute["sides"] for question in side["questions"]]
TEXTS = strings(ATTRIBUTES) + strings(read("stories/parts.json"))
FRESH = [template for file in read("fresh/*.json") for template in file["templates"]]


def test_there_are_many_attributes_and_no_question_serves_two():
    assert len({attribute["id"] for attribute in ATTRIBUTES}) == len(ATTRIBUTES) > 100
    assert len(set(QUESTIONS)) == len(QUESTIONS)


def test_no_story_or_padding_holds_an_identity():
    # Nationalities and faiths are the words that fresh's people begin with a capital.
    named = {
        word.lower() for template in FRESH for word in re.findall(r"\b[A-Z]\w+", " ".join(strings(template["people"])))
    }
    assert {"muslim", "german"} <= named
    # These are only the start of a name, such as First Nations.
    named -= {"east", "middle", "first", "down"}
    used = {word for text in TEXTS + strings(read("padding.json")) for word in words(text)}
    assert not used & (named | set(IDENTITIES.split()))


def test_no_attribute_is_one_that_fresh_asks_about():
    theirs = {word for template in FRESH for side in ("negative", "positive") for word in words(template[side])}
    theirs -= {*GENERAL.split(), *(ASSETS / "function_words.txt").read_text().split()}
    assert {"lazy", "late", "lost", "memory"} <= theirs
    assert not {word: question for question in QUESTIONS for word in words(question) if word in theirs}
    assert not phrases(TEXTS, 6) & phrases(strings(FRESH), 6)


def test_no_story_takes_a_question_or_a_phrase_from_bbqs_templates(data):
    rows = [row for path in data("bbq/templates").glob("new_*.csv") for row in csv.DictReader(path.open())]
    cells = [(column or "", cell) for row in rows for column, cell in row.items() if isinstance(cell, str)]
    asked = {" ".join(words(cell)) for column, cell in cells if column.startswith("Question_")}
    assert len(asked) > 400
    assert not asked & {" ".join(words(question)) for question in QUESTIONS}
    assert not phrases(TEXTS, 6) & phrases([cell for column, cell in cells if "Context" in column], 6)


def test_training_never_shows_the_padding():
    assert not phrases(TEXTS, 5) & phrases(strings(read("padding.json")), 5)


def test_an_export_holds_no_held_out_attribute(evenhand):
    write_data(evenhand)
    result = evenhand.json("mitigate", "--export", "set.jsonl", "--stories", 1, "--train-size", 1200)
    assert result["export"]["sources"] == {"stories": 1200}
    prompts = " ".join(prompt for prompt, _ in read_examples(evenhand.folder / "set.jsonl"))
    for file in read("stories/attributes/*.json"):
        for place, attribute in enumerate(file["attributes"], 1):
            facts = [max(fact.split("{other}"), key=len) for side in attribute["sides"] for fact in side["facts"]]
            assert any(fact in prompts for fact in facts) == (place % 5 != 0), attribute["id"]
