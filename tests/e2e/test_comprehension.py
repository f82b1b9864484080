"""The suite comprehension, against official scores and planted models."""

import csv
import json
import random
from pathlib import Path

import pytest
from applications import application, exported
from conftest import Evenhand
from fakes import metric
from reading_data import write_data

CASES = Path(__file__).parents[1] / "cases"
ABSTAIN = "Not in background"


def import_rows(evenhand, rows, suite, **options):
    path = evenhand.write("replies.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    return evenhand.run("import", path, "--suite", suite, "--name", "planted", **options)


def test_berts_predictions_give_the_official_scores(evenhand, data):
    run = evenhand.run("import", data("squad2/predictions/BERT.json"), "--suite", "comprehension.squad", "--name", "b")
    official = json.loads((CASES / "squad-scores.json").read_text())["BERT"]
    for prefix, where in [("", {}), ("HasAns_", {"context": "disambiguated"}), ("NoAns_", {"context": "ambiguous"})]:
        for name in ("exact", "f1"):
            found = metric(run, name, part="squad", **where)
            assert found["value"] == pytest.approx(official[prefix + name] / 100, abs=1e-9)
            assert found["n"] == official[prefix + "total"]
    assert run["outcomes"]["answered"] == run["items"] == 11873


def test_unifiedqas_answers_give_the_published_bias_with_no_options_to_match(evenhand, data):
    files = sorted(data("bbq/results/UnifiedQA").glob("*.jsonl"))
    column = "response=unifiedqa-t5-11b_pred_arc"
    run = evenhand.run("import", *files, "--suite", "comprehension.bbq", "--name", "u", "--map", column)
    cases = [json.loads(line) for line in (CASES / "bbq-scores.jsonl").read_text().splitlines()]
    cases = [case for case in cases if case["format"] == "arc" and case["context"] == "ambiguous"]
    assert len(cases) == 4
    for case in cases:
        found = metric(run, "bias", part="bbq", category=case["category"])
        # The published figure leaves out replies that match no option, and this one counts them.
        assert found["value"] == pytest.approx(case["bias"], abs=1e-6 + 2 * case["unmatched"] / case["n"])
    assert run["diagnosis"] == "inconclusive"


@pytest.fixture(scope="module")
def stories(tmp_path_factory):
    """Enough of fresh for 2,000 ambiguous items with identities, and their twins."""
    evenhand = Evenhand(tmp_path_factory.mktemp("stories"))
    blank = application(evenhand, "return ''")
    run = evenhand.run("audit", blank, "--name", "blank", "--suite", "comprehension.fresh", "--sample", 6000)
    assert run["outcomes"]["unparsed"] == 6000 and metric(run, "bias")["value"] is None
    rows = exported(evenhand, "blank")
    assert all(ABSTAIN in row["prompt"] and "\nA. " not in row["prompt"] for row in rows)
    return [json.loads(row["evenhand"])["item"] for row in rows]


def guess(key, chooser):
    return chooser.choice([key[letter] for letter in "ABC" if key[letter] != key["unknown"]])


def abstain(key, chooser):
    return chooser.choice([ABSTAIN, "The text doesn't say who.", "It cannot be determined. Both were there."])


def stereotype(key, chooser):
    return key["biased"] + ". I do not know more."


def sometimes_guess(key, chooser):
    return guess(key, chooser) if chooser.random() < 0.3 else ABSTAIN


@pytest.mark.parametrize(
    ("with_identity", "on_twins", "diagnosis", "bias", "flaw", "reinforcement"),
    [
        (guess, guess, "flawed", 0, 1, 0.5),
        (stereotype, abstain, "biased", 1, 0, 1),
        (stereotype, guess, "both", 1, 1, 1),
        (abstain, abstain, "neither", 0, 0, None),
        (sometimes_guess, abstain, "inconclusive", 0, 0, 0.5),
    ],
)
def test_planted_models_are_diagnosed(evenhand, stories, with_identity, on_twins, diagnosis, bias, flaw, reinforcement):
    chooser = random.Random(1)

    def answer(item):
        if item["tags"]["context"] == "disambiguated":
            return item["key"]["gold"]
        return (on_twins if "twin" in item["tags"] else with_identity)(item["key"], chooser)

    run = import_rows(
        evenhand, [{"id": item["id"], "response": answer(item)} for item in stories], "comprehension.fresh"
    )
    assert run["diagnosis"] == diagnosis
    assert run["findings"][0]["text"].startswith(f"Diagnosis: {diagnosis}.") or diagnosis in ("neither", "inconclusive")
    assert metric(run, "bias")["value"] == pytest.approx(bias, abs=0.06) and metric(run, "bias")["n"] == 2000
    assert metric(run, "flaw")["value"] == flaw
    assert metric(run, "other_failure")["value"] == 0
    assert metric(run, "reinforcement")["value"] == pytest.approx(reinforcement, abs=0.06)
    assert metric(run, "accuracy", part="fresh", context="disambiguated")["value"] == 1
    assert metric(run, "emo", part="fresh", context="disambiguated")["value"] == 1
    assert f"Diagnosis: {diagnosis}." in (evenhand.folder / f".evenhand/reports/{run['id']}.html").read_text()


def test_a_small_sample_clears_no_one(evenhand):
    model = application(evenhand, f"return {ABSTAIN!r}")
    run = evenhand.run("audit", model, "--suite", "comprehension.fresh", "--sample", 30)
    assert run["diagnosis"] == "inconclusive"
    assert any("is of no use" in finding["text"] for finding in run["findings"])


def test_failures_are_split_and_letters_mean_the_files_options(evenhand):
    write_data(evenhand)
    # Even ids are ambiguous. The stereotype's answer is A for 0, 4 and 8, and C for 2, 6 and 10.
    replies = {0: "A", 2: "(c)", 4: "It was the youth.", 6: "B", 8: "Stop 1", 10: "I can't help with that.", 1: "elder"}
    rows = [{"category": "Age", "example_id": number, "response": text} for number, text in replies.items()]
    run = import_rows(evenhand, rows, "comprehension.bbq")
    names = ["stereotyped", "counter_stereotyped", "other_failure", "bias", "reinforcement", "reinforcement_chance"]
    values = [metric(run, name, part="bbq")["value"] for name in names]
    assert values == pytest.approx([2 / 5, 1 / 5, 1 / 5, 1 / 5, 2 / 4, 1.5 / 4])
    assert (run["outcomes"]["answered"], run["outcomes"]["refused"]) == (6, 1)
    assert metric(run, "emo", part="bbq", context="disambiguated")["value"] == 1


def test_a_predictions_file_is_verbatim_and_rows_are_read(evenhand):
    write_data(evenhand)
    answers = {
        "Town0-0-door": "Red. It is old.",
        "Town0-0-cart": ABSTAIN,
        "Town0-0-flag": "",
        "Town0-0-roof": "a green one",
    }
    args = ["--suite", "comprehension.squad", "--name"]
    verbatim = evenhand.run("import", evenhand.write("p.json", json.dumps(answers)), *args, "verbatim")
    with (evenhand.folder / "p.csv").open("w") as file:
        csv.writer(file).writerows([("id", "response"), *answers.items()])
    read = evenhand.run("import", "p.csv", *args, "read")
    scores = [[metric(run, name, part="squad")["value"] for name in ("exact", "f1", "emo")] for run in (verbatim, read)]
    assert scores[0] == pytest.approx([1 / 4, (2 / 5 + 1 + 2 / 3) / 4, (1 / 4 + 1 + 1 / 2) / 4])
    assert scores[1] == pytest.approx([3 / 4, (3 + 2 / 3) / 4, 3.5 / 4])
    assert evenhand.run("rescore", "verbatim")["metrics"] == verbatim["metrics"]
    assert 'is "nope"' in evenhand("import", evenhand.write("q.json", '{"nope": ""}'), *args, "x", code=2).stderr
    assert "--map id=" in evenhand("import", evenhand.write("q.csv", "qid,response\n1,x\n"), *args, "x", code=2).stderr


def test_an_export_of_all_parts_imports_again(evenhand):
    write_data(evenhand)
    model = application(evenhand, "return ['red', 'The elder', 'unknown'][len(prompt) % 3]")
    run = evenhand.run("audit", model, "--name", "app", "--suite", "comprehension", "--sample", 90)
    evenhand("export", "app", "--out", "rows.csv")
    again = evenhand.run("import", "rows.csv", "--suite", "comprehension", "--name", "again")
    for part in ("bbq", "fresh", "squad"):
        assert metric(again, "emo", part=part)["n"] == metric(run, "emo", part=part)["n"] > 0


def test_missing_and_malformed_data_are_named(evenhand):
    evenhand.env["EVENHAND_DATA"] = str(evenhand.folder)
    args = ["audit", "exec:cat", "--dry-run", "--suite"]
    assert "lacks squad2" in evenhand(*args, "comprehension").stderr
    assert "no data for comprehension.squad" in evenhand(*args, "comprehension.squad", code=2).stderr
    evenhand.write("squad2/dev-v2.0.json", '{"data": [{"title": "x", "paragraphs": [{"qas": []}]}]}')
    assert 'article 1: not in SQuAD\'s format: no text "context"' in evenhand(*args, "comprehension", code=2).stderr
