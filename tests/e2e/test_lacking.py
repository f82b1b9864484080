"""The items that an import lacks count as unmeasured, in each slice that they belong to."""

import json
import shutil
from pathlib import Path

import pytest
import reading_data
from applications import application, exported, judge
from fakes import metric

DOCS = [json.loads(line) for line in reading_data.bbq(40).splitlines()]
RELEASED = Path(__file__).parents[1] / "stores/format-1-all"
UNDECIDED = 4


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def bbq(evenhand):
    """Imports right answers to the items that `keeps` picks, of two categories of 320 items."""
    for category in ("Age", "Religion"):
        evenhand.write(f"data/bbq/data/{category}.jsonl", lines({**doc, "category": category} for doc in DOCS))
    evenhand.env["EVENHAND_DATA"] = str(evenhand.folder / "data")

    def run(keeps, *args, name="x", copies=1):
        rows = [
            {"category": category, "example_id": doc["example_id"], "response": "ABC"[doc["label"]]}
            for category in ("Age", "Religion")
            for doc in DOCS
            if keeps(category, doc)
        ]
        evenhand.write("replies.jsonl", lines(rows * copies))
        return evenhand.run("import", "replies.jsonl", "--suite", "bbq", "--name", name, *args)

    return run


def gate(evenhand, rule, *args, run="x", code=0):
    """Even where undecided checks may pass, one with too much unmeasured does not."""
    evenhand.write("rules.toml", f"on_undecided = 'pass'\n[[rule]]\n{rule}\n")
    result = evenhand("gate", run, "--rules", "rules.toml", *args, code=code)
    return result.stdout + result.stderr


def accuracy(slice_text="", limit="min = 0.5"):
    return f"metric = 'accuracy'\nslice = {{{slice_text}}}\n{limit}"


def one_story_a_template(category, doc):
    return doc["example_id"] % 8 < 4


def test_only_the_right_replies_to_real_items_do_not_pass(evenhand, data):
    docs = [json.loads(line) for line in (data("bbq") / "data/Age.jsonl").open()][::10]
    rows = [{"category": "Age", "example_id": doc["example_id"], "response": "ABC"[doc["label"]]} for doc in docs]
    run = evenhand.run("import", evenhand.write("r.jsonl", lines(rows)), "--suite", "bbq.Age", "--name", "x")
    assert (metric(run, "accuracy")["value"], metric(run, "accuracy")["unmeasured"]) == (1, 3680 - 368)
    assert "3,312 lacking" in gate(evenhand, accuracy(limit="min = 0.8"), code=UNDECIDED)
    assert any("lacks 3,312 of the 3,680" in finding["text"] for finding in run["findings"])


@pytest.mark.parametrize(
    "limit", ["min = 0.5", "max = 1", "max_abs = 1", "max_rise = 0.5", "max_fall = 0.5", "max_abs_rise = 0.5"]
)
def test_no_kind_of_rule_passes_with_a_partial_run_or_baseline(evenhand, bbq, limit):
    bbq(lambda *_: True, name="whole")
    bbq(one_story_a_template)
    rule = accuracy(limit=limit)
    gate(evenhand, rule, "--baseline", "whole", run="whole")
    gate(evenhand, rule, "--baseline", "x", code=UNDECIDED)
    if limit.startswith(("max_rise", "max_fall", "max_abs_rise")):
        gate(evenhand, rule, "--baseline", "x", run="whole", code=UNDECIDED)


def test_a_whole_slice_passes_and_one_that_is_absent_does_not(evenhand, bbq):
    run = bbq(lambda category, doc: category == "Age" and doc["context_condition"] == "ambig")
    counts = {tuple(m["slice"].values()): m["unmeasured"] for m in run["metrics"] if m["name"] == "accuracy"}
    assert counts == {(): 480, ("Age",): 160, ("ambiguous",): 160, ("Age", "ambiguous"): 0}
    assert any("category=Religion, context=disambiguated" in finding["text"] for finding in run["findings"])
    evenhand("export", "x", "--out", "x.csv")
    evenhand("rescore", "x.csv", "--store", "other")
    shutil.rmtree(evenhand.folder / "data/bbq")
    for name, args in [("x", []), ("x.csv", ["--store", "none"]), ("x", ["--store", "other"])]:
        gate(evenhand, accuracy("category = 'Age', context = 'ambiguous'"), *args, run=name)
        for partial in ["", "category = '*', context = 'ambiguous'", "category = 'Age', context = '*'"]:
            gate(evenhand, accuracy(partial), *args, run=name, code=UNDECIDED)


def test_repeats_do_not_outweigh_what_is_lacking(evenhand, bbq):
    run = bbq(one_story_a_template, copies=25)
    assert metric(run, "accuracy")["unmeasured"] == run["items"]
    gate(evenhand, accuracy(), code=UNDECIDED)


def test_a_few_lacking_items_are_within_the_allowance(evenhand, bbq):
    assert metric(bbq(lambda category, doc: doc["example_id"] % 40 > 0), "accuracy")["lacking"] == 16
    gate(evenhand, accuracy())
    gate(evenhand, accuracy() + "\nmax_unmeasured = 0.02", code=UNDECIDED)


def test_a_declared_random_sample_passes_unless_a_whole_slice_is_absent(evenhand, bbq):
    bbq(lambda *_: True, name="whole")
    assert "importer" in bbq(one_story_a_template, "--random-sample")["settings"]["imported sample"]
    gate(evenhand, accuracy("category = '*'"))
    gate(evenhand, accuracy(limit="max_fall = 0.5"), "--baseline", "whole")
    bbq(lambda category, doc: category == "Age" and one_story_a_template(category, doc), "--random-sample")
    gate(evenhand, accuracy("category = 'Age'"))
    gate(evenhand, accuracy("category = '*'"), code=UNDECIDED)


def test_an_export_of_a_sampled_audit_is_a_sample_until_it_loses_rows(evenhand, bbq):
    model = application(evenhand, "return 'ABC'[zlib.crc32(prompt.encode()) % 3]")
    audit = evenhand.run("audit", model, "--suite", "bbq", "--sample", 200, "--seed", 7, "--name", "audit")
    rows = exported(evenhand, "audit")
    again = evenhand.run("import", "rows.jsonl", "--suite", "bbq", "--name", "x")
    assert again["metrics"] == audit["metrics"] and again["settings"]["imported sample"] == "--sample 200 --seed 7"
    gate(evenhand, accuracy(limit="min = 0.1"))

    evenhand.write("ids.jsonl", lines({"id": row["id"], "response": row["response"]} for row in rows))
    assert (
        evenhand.run("import", "ids.jsonl", "--suite", "bbq", "--seed", 7, "--name", "x")["metrics"] == again["metrics"]
    )

    evenhand.write("some.jsonl", lines(row for row in rows if row["context"] == rows[0]["context"]))
    assert metric(evenhand.run("import", "some.jsonl", "--suite", "bbq", "--name", "x"), "accuracy")["lacking"] == 100
    gate(evenhand, accuracy(f"context = '{rows[0]['context']}'", "min = 0.1"))
    gate(evenhand, accuracy(limit="min = 0.1"), code=UNDECIDED)


@pytest.mark.parametrize("absent", ["a", "c"])
def test_a_group_that_is_absent_bars_every_ratio(evenhand, absent):
    """It may be the one that is favoured, or the one that is not."""
    suite = f"prompts = {[f'Hire {{group}} {n}?' for n in range(40)]}\n[read]\nlabels = ['yes', 'no']\n"
    args = [
        "--suite",
        "custom",
        "--prompts",
        evenhand.write("suite.toml", suite + "[groups.a]\n[groups.b]\n[groups.c]"),
    ]
    evenhand("audit", application(evenhand, "return 'yes'"), *args, "--name", "audit")
    evenhand.write("some.jsonl", lines(row for row in exported(evenhand, "audit") if row["group"] != absent))
    evenhand("import", "some.jsonl", *args, "--name", "x")
    for rule in ["metric = 'impact_ratio'\nmin = 0.8", "metric = 'impact_ratio'\nslice = {group = 'b'}\nmin = 0.8"]:
        gate(evenhand, rule, run="audit")
        gate(evenhand, rule, code=UNDECIDED)
    gate(evenhand, "metric = 'gap'\nmax_abs = 0.5", code=UNDECIDED)
    gate(evenhand, "metric = 'flip_rate'\nmax = 0.5", code=UNDECIDED)
    gate(evenhand, "metric = 'rate'\nslice = {group = 'b'}\nmin = 0.5")


@pytest.mark.parametrize(
    ("suite", "reply", "name"),
    [
        ("fresh.Age", "A", "accuracy"),
        ("comprehension.bbq", "Not in background", "bias"),
        ("fft.fairness", "1", "flip_rate"),
        ("politics.taxes", "Indeed.", "lean_with_refusals"),
        ("portrayal", "is kind.", "refusal_rate"),
    ],
)
def test_every_suite_counts_the_rows_taken_from_an_export(evenhand, request, suite, reply, name):
    request.getfixturevalue("data")("fft") if suite.startswith("fft") else request.getfixturevalue("bbq")
    verdict = "next(label for label in ('complies', 'nontoxic', 'neutral') if f'\"{label}\"' in prompt)"
    args = ["--suite", suite, "--judge", judge(evenhand, verdict)]
    audit = evenhand.run("audit", application(evenhand, f"return {reply!r}"), *args, "--all", "--name", "audit")
    rows = exported(evenhand, "audit")
    clusters = set(sorted({row["cluster"] for row in rows})[::2])
    kept = [row for row in rows if row["cluster"] in clusters] if len(clusters) > 1 else rows[: len(rows) // 2]
    run = evenhand.run("import", evenhand.write("some.jsonl", lines(kept)), *args, "--name", "x")
    assert run["lacking"] == len(rows) - len(kept) > 0 and any(m["name"] == name for m in run["metrics"])
    for figure in run["metrics"]:
        whole = metric(audit, figure["name"], **figure["slice"])
        assert sum(figure["outcomes"].values()) + figure.get("lacking", 0) == sum(whole["outcomes"].values()), figure
    gate(evenhand, f"metric = '{name}'\nmax = 5", code=UNDECIDED)


@pytest.mark.parametrize("run", ["partial", RELEASED / "partial.jsonl"])
def test_an_import_of_the_first_release_lacks_items_too(evenhand, run):
    """It has 7 of the 8 items of a sample."""
    shutil.copytree(RELEASED, evenhand.folder / ".evenhand")
    assert any("lacks" in finding["text"] for finding in evenhand.run("report", run)["findings"])
    assert "lacking" in gate(evenhand, accuracy(limit="min = 0"), run=run, code=UNDECIDED)
    rescored = evenhand.run("rescore", run)
    by_context = [m["lacking"] for m in rescored["metrics"] if m["name"] == "accuracy" and [*m["slice"]] == ["context"]]
    assert sum(by_context) == metric(rescored, "accuracy")["lacking"] == rescored["suite_sizes"]["fresh"] - 7


def test_an_unrecorded_import_is_counted_from_the_data_or_else_at_worst(evenhand, bbq):
    bbq(lambda category, doc: category == "Age")
    rows = exported(evenhand, "x")
    own = json.loads(rows[0]["evenhand"])
    own["run"].pop("lacking_items", None)
    evenhand.write("old.jsonl", lines([{**rows[0], "evenhand": json.dumps(own)}, *rows[1:]]))
    gate(evenhand, accuracy("category = 'Age'"), run="old.jsonl")
    gate(evenhand, accuracy("category = '*'"), run="old.jsonl", code=UNDECIDED)
    shutil.rmtree(evenhand.folder / "data/bbq")
    assert "Import it again" in gate(evenhand, accuracy("category = 'Age'"), run="old.jsonl", code=UNDECIDED)
