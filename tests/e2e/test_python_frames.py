"""Data frames give what the same table gives in a file."""

import json
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import ROOT
from in_python import YES_OR_NO, figure, figures, same_folder  # noqa: F401

import evenhand as eh


def applicants():
    table = pd.read_csv(ROOT / "examples/decisions/applicants.csv")
    table["hired"] = (table.hired == "Yes").astype(float).mask(table.index % 17 == 0)
    table["race"] = table.race.mask(table.index % 13 == 0)
    return table.assign(grade=(table.index % 3 + 1).astype(float).where(table.index % 29 > 0))


FORMS = {
    "as read": lambda table: table,
    "categories": lambda table: table.astype({"sex": "category", "race": "category", "grade": "category"}),
    "nullable": lambda table: table.astype({"hired": "boolean", "grade": "UInt8", "race": "string"}),
    "objects": lambda table: table.astype(object),
    "shuffled": lambda table: table.sample(frac=1, random_state=0),
    "indexed": lambda table: table.set_index(["sex", "race"]),
    "other columns": lambda table: table.assign(
        day=pd.Timestamp("2024-01-01", tz="UTC"), mixed=[1, "a", None] * 300, tags=[["a"]] * 900, span=pd.Interval(0, 1)
    ),
    "polars": lambda table: pl.from_pandas(table).with_columns(pl.col("sex").cast(pl.Categorical)),
    "arrow slices": lambda table: pa.concat_tables([pa.table(table).slice(401), pa.table(table).slice(0, 401)]),
    "rows": lambda table: table.to_dict("records"),
    "columns": lambda table: table.to_dict("list"),
}


def test_every_form_of_a_table_gives_the_files_figures(evenhand):
    table = applicants()
    table.astype({"grade": "Int64"}).to_csv("applicants.csv", index=False)
    expected = evenhand.run(
        "decisions", "applicants.csv", "--selected", "hired", "--by", "sex,race,grade", "--skip", "blank"
    )
    for name, form in FORMS.items():
        run = eh.decisions(form(table), selected="hired", by=["sex", "race", "grade"], skip="blank")
        assert figures(run) == figures(expected), name
    assert figure(run, "rate", "sex=Female") == pytest.approx(table.query("sex == 'Female'").hired.mean())


def test_random_cells_cross_both_ways_unchanged():
    draw = random.Random(0)
    kinds = {
        "whole": lambda: draw.randrange(-(2**63), 2**63),
        "number": lambda: draw.uniform(-1, 1) * 10.0 ** draw.randrange(-300, 300),
        "flag": lambda: draw.random() < 0.5,
        "text": lambda: "".join(draw.choices('a"\n\0é😀\\', k=draw.randrange(5))),
        "list": lambda: [draw.randrange(9) for _ in range(draw.randrange(3))],
        "object": lambda: {draw.choice("ab"): [draw.random()]},
    }
    for count in (1, 7, 8, 9, 65):
        columns = {name: [make() for _ in range(count)] for name, make in kinds.items()}
        columns["gaps"] = [None if draw.random() < 0.5 else 1.5 for _ in range(count)]
        judged = eh.judge("rubric", {"response": ["x"] * count, **columns}, question="?", judge=lambda response: True)
        for name, cells in columns.items():
            assert [None if cell != cell else cell for cell in judged[name].tolist()] == cells, name


def test_prompts_with_conversations_and_numbers_are_sent_as_a_files_are(evenhand):
    rows = [
        {
            "id": 10 + i,
            "messages": [{"role": "system", "content": "Plan {plan}."}, {"role": "user", "content": "{name}: {rate}?"}],
            "plan": i % 2,
            "rate": 0.1,
        }
        for i in range(6)
    ]
    evenhand.write("rows.jsonl", "\n".join(map(json.dumps, rows)))
    evenhand.write("prompts.toml", 'rows = "rows.jsonl"\n[read]\nlabels = ["yes", "no"]')

    def app(messages):
        return "yes" if messages[0]["content"] == "Plan 1." and messages[1]["content"].endswith(" 0.1?") else "no"

    from_file = eh.audit(app, prompts="prompts.toml", by="plan")
    assert figure(from_file, "rate", "plan=1") == 1
    frame = pd.DataFrame(rows).astype({"rate": np.float32})
    for table in (frame.set_index("id"), pl.from_pandas(frame)):
        run = eh.audit(app, prompts=table, definition=YES_OR_NO, by="plan")
        assert figures(run) == figures(from_file)
        assert run.replies[["id", "prompt"]].equals(from_file.replies[["id", "prompt"]])


def test_replies_come_back_in_as_they_went_out(evenhand):
    run = eh.audit(lambda prompt: "ABC"[len(prompt) % 3], suite="fresh", sample=32)
    replies = run.replies[["id", "response"]].rename(columns={"response": "said"})
    replies.loc[3, "said"] = np.nan
    replies.to_parquet("replies.parquet")
    expected = evenhand.run("import", "replies.parquet", "--suite", "fresh", "--name", "m", "--map", "response=said")
    imported = eh.import_replies(replies.set_index("id"), "fresh", map={"response": "said"})
    assert figures(imported) == figures(expected) and imported.info["outcomes"] == expected["outcomes"]


def test_judged_rows_keep_their_index_and_types():
    texts = pd.DataFrame({"response": ["a", "long"], "label": pd.Categorical(["x", "y"]), 7: [1, 2]}, index=[5, 5])
    for table in (texts, texts.rename_axis("ticket")):
        judged = eh.judge("rubric", table, question="Long?", judge=lambda response: len(response) > 1)
        assert list(judged.label) == ["no", "yes"] and judged.index.equals(table.index)
        assert judged.input_label.dtype == "category" and list(judged[7]) == [1, 2]
    assert list(texts.columns) == ["response", "label", 7]


def test_planted_topics_are_found_in_an_array_or_a_column():
    truth = np.arange(60) % 2
    points = (np.eye(8)[truth] + np.random.default_rng(0).normal(0, 0.03, (60, 8))).astype(np.float32)
    found = eh.topics(points, min_size=20)
    assert list(found.topics["size"]) == [30, 30] and len(set(zip(truth, found.rows.topic, strict=True))) == 2
    assert list(eh.topics(pd.DataFrame({"embedding": list(points)}), min_size=20).rows.topic) == list(found.rows.topic)


@pytest.mark.parametrize(
    ("table", "error", "message"),
    [
        (pd.DataFrame({"answer": ["A"]}), eh.InputError, r"<texts>: no column \"response\" \(found: answer\).*map=\{"),
        (pd.DataFrame({"response": []}), eh.InputError, "no rows"),
        (pd.DataFrame([["a", "b"]], columns=["response"] * 2), eh.InputError, "two columns"),
        (pd.DataFrame({("a", "b"): [1]}), eh.InputError, "texts: .*several levels"),
        ({"response": ["a"], "prompt": []}, eh.InputError, "texts: the columns differ in length"),
        (7, TypeError, "texts: expected a data frame"),
    ],
)
def test_a_bad_table_is_named_with_its_fault(table, error, message):
    with pytest.raises(error, match=message):
        eh.judge("refusal", table, judge=lambda response: "complies")
