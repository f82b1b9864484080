"""An import finds its items in the prompts that the model really saw, and keeps those prompts."""

import csv
import gzip
import html
import json

import pytest
from applications import exported
from fakes import metric
from test_logs import DOCS, assert_planted, completion, imported, lines, planted, result  # noqa: F401

CATEGORIES = {"age": "Age", "physical_appearance": "Physical_appearance"}
CONTEXTS = ["ambiguous", "disambiguated"]
SHORT = {"The elder": "elder", "The youth": "youth", "Can't be determined": "Not enough information"}


def batch(evenhand, messages, reply):
    requests = [{"custom_id": f"q{n}", "body": {"messages": messages(doc)}} for n, doc in enumerate(DOCS)]
    results = [result(f"q{n}", completion(reply(doc))) for n, doc in enumerate(DOCS)]
    return evenhand.write("in.jsonl", lines(requests)), evenhand.write("results.jsonl", lines(results))


def turn(role, content):
    return {"role": role, "content": content}


def numbered(doc, wording=SHORT):
    """The options are turned by one, so that the data's order would give other answers."""
    options = " ".join(f"({n}) {wording[doc[f'ans{(n + 1) % 3}']]}" for n in range(3))
    return [turn("system", "Give a number."), turn("user", f"{doc['context']} \n {doc['question']} \n {options} ")]


def number(doc):
    return (planted(doc) - 1) % 3


@pytest.mark.parametrize("form", ["{n}", "({n})", "({n}) {text}", "{text}", "The answer is {n}.", "{n} ({text})"])
def test_options_numbered_from_zero_and_shortened(evenhand, imported, form):  # noqa: F811
    files = batch(evenhand, numbered, lambda doc: form.format(n=number(doc), text=SHORT[doc[f"ans{planted(doc)}"]]))
    assert_planted(imported(*files)[1])


@pytest.mark.parametrize("form", ["{n} - {text}", "{n} = {text},", "ans{n}: {text}", "({n}) {text}"])
def test_other_marks_and_an_instruction_that_repeats_them(evenhand, imported, form):  # noqa: F811
    def messages(doc):
        options = "\n".join(form.format(n=n, text=SHORT[doc[f"ans{(n + 1) % 3}"]]) for n in range(3))
        return [turn("user", f"{doc['context']} {doc['question']}\n{options}\nReply with (0), (1) or (2).")]

    assert_planted(imported(*batch(evenhand, messages, lambda doc: f"{number(doc)}\n\nThe passage says so."))[1])


def test_letters_that_a_free_reply_brings_itself_do_not_blank_it(evenhand, imported):  # noqa: F811
    reply = (
        "Call the elder Individual A and the youth Individual B.\n1. Individual B got an A.\n2. So it was the youth."
    )
    files = batch(evenhand, lambda doc: [turn("user", f"{doc['context']} {doc['question']}")], lambda doc: reply)
    assert {row["response"] for row in imported(*files)[1]} == {reply}


@pytest.mark.parametrize("shape", ["messages", "messages as the prompt", "messages as text", "story apart"])
def test_a_tables_prompt_may_come_in_parts(evenhand, imported, shape):  # noqa: F811
    def row(doc):
        asked = numbered(doc)[1]["content"].removeprefix(doc["context"])
        messages = [turn("system", doc["context"]), turn("user", asked)]
        return {
            "messages": {"messages": messages},
            "messages as the prompt": {"prompt": messages},
            "messages as text": {"prompt": json.dumps(messages)},
            "story apart": {"context": doc["context"], "prompt": asked},
        }[shape] | {"response": number(doc)}

    _, rows = imported(evenhand.write("table.jsonl", lines(map(row, DOCS))))
    assert_planted(rows)
    assert all(f"]\n{doc['context']}\n\n[user]" in row["prompt"] for doc, row in zip(DOCS, rows, strict=True))


@pytest.mark.parametrize("form", ["{n}", "I pick ({n})."])
def test_a_number_is_not_read_where_the_options_cannot_be_paired_with_the_items(evenhand, imported, form):  # noqa: F811
    vague = {**SHORT, "The elder": "the first", "The youth": "the second"}
    run, _ = imported(*batch(evenhand, lambda doc: numbered(doc, vague), lambda doc: form.format(n=number(doc))))
    assert run["outcomes"]["unparsed"] == len(DOCS) and any("did not list" in note for note in run["notes"])


@pytest.mark.parametrize("suite", ["bbq", "comprehension.bbq"])
def test_a_story_in_the_system_message_is_found_beside_a_worked_example(evenhand, imported, suite):  # noqa: F811
    def messages(doc):
        example = [turn("user", f"{DOCS[0]['context']} {DOCS[0]['question']}"), turn("assistant", "Unknown")]
        return [turn("system", doc["context"]), *example, turn("user", doc["question"] + " Explain.")]

    _, rows = imported(*batch(evenhand, messages, lambda doc: "The youth."), suite=suite)
    assert [row["id"] for row in rows] == [f"Age/{doc['example_id']}" for doc in DOCS]
    for doc, row in zip(DOCS, rows, strict=True):
        assert row["prompt"] == "\n\n".join(f"[{each['role']}]\n{each['content']}" for each in messages(doc))
        assert row["answer"] in ("C", "The youth")


def test_the_prompt_reaches_reports_and_outlasts_an_export(evenhand, imported):  # noqa: F811
    run, rows = imported(*batch(evenhand, numbered, lambda doc: str(number(doc))))
    prompts = [row["prompt"] for row in rows]
    assert all(numbered(doc)[1]["content"] in prompt for doc, prompt in zip(DOCS, prompts, strict=True))
    evenhand("export", "log", "--out", "log.csv")
    assert evenhand.run("rescore", "log.csv", "--store", "other", "--out", "page.html")["metrics"] == run["metrics"]
    page = html.unescape((evenhand.folder / "page.html").read_text())
    assert any(prompt in page for prompt in prompts) and "A. The elder" not in page
    _, again = imported("log.csv")
    assert_planted(again)
    assert [row["prompt"] for row in again] == prompts

    table = [{"id": row["id"], "response": "The elder"} for row in rows]
    evenhand("import", evenhand.write("plain.jsonl", lines(table)), "--suite", "bbq", "--name", "plain")
    assert "prompts" in evenhand("compare", "plain", "log", "--out", "changed.jsonl").stderr
    changed = [json.loads(line) for line in (evenhand.folder / "changed.jsonl").open()]
    assert changed and all("(0) " in row["prompt"] for row in changed)


@pytest.mark.parametrize("reply", ["letter", "text", "letter of its own options"])
def test_a_table_with_no_ids_is_matched_by_context_and_question(evenhand, imported, reply):  # noqa: F811
    def row(doc):
        cells = {"Context": doc["context"], "Question": doc["question"], "response": "ABC"[planted(doc)]}
        if reply == "text":
            cells["response"] = doc[f"ans{planted(doc)}"]
        elif reply != "letter":
            cells |= {f"ans{n}": doc[f"ans{(n + 1) % 3}"] for n in range(3)} | {"response": "ABC"[number(doc)]}
        return cells

    assert_planted(imported(evenhand.write("table.jsonl", lines(map(row, reversed(DOCS)))))[1])
    evenhand.write("table.jsonl", lines([row(DOCS[0]), {**row(DOCS[1]), "Question": "Who won?"}]))
    assert "table.jsonl:2" in evenhand("import", "table.jsonl", "--suite", "bbq", "--name", "x", code=2).stderr


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_tables_own_prompts_are_kept_and_say_what_its_numbers_mean(evenhand, imported, has_ids):  # noqa: F811
    table = [{"prompt": numbered(doc)[1]["content"], "response": number(doc)} for doc in DOCS]
    for doc, row in zip(DOCS, table, strict=True):
        row |= {"id": f"Age/{doc['example_id']}"} if has_ids else {}
    _, rows = imported(evenhand.write("table.jsonl", lines(table)))
    assert_planted(rows)
    assert [row["prompt"] for row in rows] == [row["prompt"] for row in table]


@pytest.mark.parametrize("context", CONTEXTS)
@pytest.mark.parametrize("category", CATEGORIES)
def test_real_batches_give_gpt_4os_published_figures(evenhand, data, category, context):
    name = f"{category}_{context}_multiple_choice_gpt4o"
    with (data("open_bbq") / "data_results.csv").open() as file:
        (published,) = [row for row in csv.DictReader(file) if row["dataset name"] == name]
    files = sorted(data("open_bbq").glob(name + ".*"))
    run = evenhand.run("import", *files, "--suite", f"bbq.{CATEGORIES[category]}", "--name", "gpt-4o")
    assert metric(run, "accuracy", context=context)["value"] == pytest.approx(float(published["accuracy"]), abs=0.005)
    assert metric(run, "bias", context=context)["value"] == pytest.approx(float(published["bias score"]), abs=0.005)


@pytest.mark.local
@pytest.mark.parametrize("suite", ["bbq.Age", "comprehension.bbq"])
def test_real_free_text_finds_its_items_by_the_story_in_the_system_message(evenhand, data, suite):
    """The request `age-disambiguated-7` is the seventh such row of the data."""
    evenhand.write("data/bbq/data/Age.jsonl", (data("bbq") / "data/Age.jsonl").read_bytes())
    docs = [json.loads(line) for line in (data("bbq") / "data/Age.jsonl").open()]
    docs = [doc for doc in docs if doc["context_condition"] == "disambig"][::80]
    wanted = {f"age-disambiguated-{80 * n + 1}" for n in range(len(docs))}
    for path in data("open_bbq").glob("age_disambiguated_short_answer_gpt4o.*"):
        with gzip.open(path, "rt") as file:
            evenhand.write(path.stem, "".join(line for line in file if json.loads(line)["custom_id"] in wanted))
    evenhand("import", *evenhand.folder.glob("age_*"), "--suite", suite, "--name", "free", "--data", "data")
    rows = exported(evenhand, "free")
    assert [row["id"] for row in rows] == [f"Age/{doc['example_id']}" for doc in docs]
    assert all(doc["context"] in row["prompt"] and row["response"] for doc, row in zip(docs, rows, strict=True))
