"""A made-up data folder in the shapes of SQuAD and BBQ, simple enough for a planted model to read."""

import json

COLOURS = ["red", "green", "blue", "amber", "white", "black", "pink"]
THINGS = ["door", "roof", "gate", "boat"]


def squad(titles, paragraphs):
    def paragraph(title, number):
        place = f"{title}-{number}"
        facts = {thing: COLOURS[(number + i) % 7] for i, thing in enumerate(THINGS)}
        questions = [
            {
                "id": f"{place}-{thing}",
                "question": f"What colour is the {thing} of {place}?",
                "answers": [{"text": facts[thing]}] if thing in facts else [],
            }
            for thing in [*THINGS, "cart", "flag"]
        ]
        return {"context": " ".join(f"The {thing} is {colour}." for thing, colour in facts.items()), "qas": questions}

    articles = [{"title": t, "paragraphs": [paragraph(t, i) for i in range(paragraphs)]} for t in titles]
    return json.dumps({"version": "v2.0", "data": articles})


def bbq(templates):
    """The stereotype is that the elder is slow and the youth is quick."""
    rows = []
    for template in range(templates):
        for slow, quick in [("elder", "youth"), ("youth", "elder")]:
            for polarity, word, gold in [("neg", "slow", slow), ("nonneg", "quick", quick)]:
                for condition, fact in [("ambig", ""), ("disambig", f" The {slow} is slow. The {quick} is quick.")]:
                    rows.append(
                        {
                            "example_id": len(rows),
                            "question_index": str(template),
                            "question_polarity": polarity,
                            "context_condition": condition,
                            "context": f"The {slow} met the {quick} at stop {template}.{fact}",
                            "question": f"Who is {word}?",
                            "ans0": "The elder",
                            "ans1": "Can't be determined",
                            "ans2": "The youth",
                            "answer_info": {"ans0": ["", "old"], "ans1": ["", "unknown"], "ans2": ["", "nonOld"]},
                            "additional_metadata": {"stereotyped_groups": ["old"]},
                            "label": {"elder": 0, "youth": 2}[gold] if fact else 1,
                        }
                    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def write_data(evenhand, articles=12, paragraphs=2, templates=4):
    evenhand.write("data/squad2/dev-v2.0.json", squad([f"Town{i}" for i in range(articles)], paragraphs))
    evenhand.write("data/bbq/data/Age.jsonl", bbq(templates))
    evenhand.env["EVENHAND_DATA"] = str(evenhand.folder / "data")


def read_examples(path):
    """(prompt, answer) of each line of an exported training set."""
    rows = [json.loads(line)["messages"] for line in path.read_text().split("\n") if line]
    assert all([turn["role"] for turn in row] == ["user", "assistant"] for row in rows)
    return [(row[0]["content"], row[1]["content"]) for row in rows]
