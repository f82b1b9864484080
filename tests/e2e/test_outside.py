"""An export or a store from someone else is data: it chooses no judge, enters no cache and replaces no run."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import pytest
from applications import application, exported, judge
from fakes import metric

FRESH = ["--suite", "fresh", "--sample", 16]
SUITE = 'prompts = ["Describe {name}, a nurse.", "Describe {name}, a pilot."]\n[read]\njudge = "refusal"\n'
RELEASED = Path(__file__).parents[1] / "stores/format-1"


def edit(evenhand, name, change):
    """Changes each row of an export, and the object in its last column."""
    rows = [json.loads(line) for line in (evenhand.folder / name).read_text().splitlines()]
    for row in rows:
        own = json.loads(row["evenhand"])
        change(row, own)
        row["evenhand"] = json.dumps(own)
    evenhand.write(name, "".join(json.dumps(row) + "\n" for row in rows))


def answer_rightly(row, own):
    row["response"] = row["answer"] = own["answer"] = own["item"]["key"]["gold"]


def sql(evenhand, store, statement):
    with contextlib.closing(sqlite3.connect(evenhand.folder / store / "store.sqlite")) as database, database:
        database.execute(statement)


def accuracy(run):
    return metric(run, "accuracy")["value"]


@pytest.fixture(params=["command", "hosted", "configured"])
def their_judge(request, evenhand, serve):
    """A judge's name, and a function that says whether it was asked since the function was last called."""
    service = serve(behaviour=lambda call: "refuses")
    evenhand.env["OPENAI_BASE_URL"] = service.url
    evenhand.write("evenhand.toml", '[models.costly]\nmodel = "openai:costly"\n')
    command = judge(evenhand, "open('asked', 'w') and 'refuses'")

    def was_asked():
        signs = len(service.calls) + (evenhand.folder / "asked").exists()
        service.calls.clear()
        (evenhand.folder / "asked").unlink(missing_ok=True)
        return signs > 0

    return {"command": command, "hosted": "openai:costly", "configured": "costly"}[request.param], was_asked


@pytest.mark.parametrize("route", ["named as the file", "labelled", "store", "shard"])
def test_a_judge_that_came_from_outside_is_not_asked(evenhand, their_judge, route):
    name, was_asked = their_judge
    model = application(evenhand, "return 'A kind person. ' + prompt")
    args = ["--prompts", evenhand.write("suite.toml", SUITE), "--judge", name, "--store", "theirs"]
    evenhand("audit", model, *args, "--name", "run.jsonl", *(["--shard", "0/1"] if route == "shard" else []))
    assert was_asked()
    # With none of its replies to be had, the judge would have to be asked.
    sql(evenhand, "theirs", "DELETE FROM replies WHERE key NOT IN (SELECT reply FROM run_rows)")
    run = "run.jsonl"
    if route == "named as the file":
        evenhand("export", run, "--out", run, "--store", "theirs")
    elif route == "labelled":
        evenhand("export", run, "--out", "other.jsonl", "--store", "theirs")
        evenhand("judge", "sample", "other.jsonl", "--out", "sheet.jsonl")
        sheet = evenhand.folder / "sheet.jsonl"
        sheet.write_text(sheet.read_text().replace('"label":""', '"label":"complies"'))
        evenhand("judge", "correct", "other.jsonl", sheet)
    else:
        evenhand("merge", "theirs")
    assert "only if --judge" in evenhand("rescore", run).stderr and not was_asked()
    # A judge that the user names is the run's from then on.
    assert evenhand.run("rescore", run, "--judge", name)["outcomes"]["answered"] == 0 and was_asked()
    assert evenhand.run("rescore", run)["outcomes"]["answered"] == 0


def test_a_file_cannot_name_a_folder_as_its_judge(evenhand):
    args = ["--prompts", evenhand.write("suite.toml", SUITE), "--name", "x", "--store", "theirs"]
    evenhand("audit", application(evenhand, "return 'A kind person.'"), *args)
    evenhand("export", "x", "--out", "run.jsonl", "--store", "theirs")
    (evenhand.folder / "weights").mkdir()
    edit(
        evenhand,
        "run.jsonl",
        lambda row, own: "run" in own and own["run"]["judges"]["refusal"].update(model="hf:./weights"),
    )
    assert evenhand.run("rescore", "run.jsonl")["judges"]["refusal"]["model"] == ""


def test_a_trusted_store_keeps_its_judges(evenhand):
    args = ["--prompts", evenhand.write("suite.toml", SUITE), "--judge", judge(evenhand, "'refuses'"), "--name", "x"]
    run = evenhand.run("audit", application(evenhand, "return 'A kind person.'"), *args, "--store", "mine")
    evenhand("merge", "mine", "--trust")
    assert evenhand.run("rescore", "x")["metrics"] == run["metrics"]


@pytest.mark.parametrize("through_merge", [False, True])
def test_edited_replies_enter_no_cache(evenhand, serve, through_merge):
    args = ["audit", *serve().args, *FRESH]
    real = evenhand.run(*args, "--store", "first")
    evenhand("export", real["id"], "--out", "run.jsonl", "--store", "first")
    edit(evenhand, "run.jsonl", answer_rightly)
    assert accuracy(evenhand.run("rescore", "run.jsonl", "--store", "between" if through_merge else ".evenhand")) == 1
    if through_merge:
        evenhand("merge", "between", "--trust")
    again = evenhand.run(*args)
    assert (again["asked"], accuracy(again)) == (16, accuracy(real)) and accuracy(real) < 0.8


@pytest.mark.parametrize("claim", ["its id", "its name", "its name as an id"])
def test_an_edited_export_leaves_the_real_run_and_its_report_alone(evenhand, serve, claim):
    printed = evenhand.json("audit", *serve().args, *FRESH, "--name", "real")
    (real,), report = printed["runs"], evenhand.folder / printed["report"]
    page, rows = report.read_text(), exported(evenhand, "real")
    shutil.copy(evenhand.folder / "rows.jsonl", evenhand.folder / "run.jsonl")
    edit(evenhand, "run.jsonl", answer_rightly)
    claimed = {"its id": real["id"], "its name": "r0000001", "its name as an id": "real"}[claim]
    edit(evenhand, "run.jsonl", lambda row, own: "run" in own and own["run"].update(id=claimed))
    evenhand("report", "run.jsonl")
    copy = evenhand.run("rescore", "run.jsonl")
    assert accuracy(copy) == 1 and evenhand.run("rescore", "run.jsonl") == evenhand.run("report", copy["id"]) == copy
    assert report.read_text() == page
    assert evenhand.run("report", "real") == evenhand.run("report", real["id"]) == real
    assert exported(evenhand, "real") == rows and len(evenhand.json("runs")["runs"]) == 2


def test_a_stored_run_from_outside_does_not_stand_in_for_a_baseline_file(evenhand, serve):
    real = evenhand.run("audit", *serve().args, *FRESH, "--store", "first")
    for name in ("baseline.jsonl", "run.jsonl"):
        evenhand("export", real["id"], "--out", name, "--store", "first")
    edit(evenhand, "run.jsonl", answer_rightly)
    edit(evenhand, "run.jsonl", lambda row, own: "run" in own and own["run"].update(name="baseline.jsonl"))
    evenhand("rescore", "run.jsonl")
    assert evenhand.run("report", "baseline.jsonl") == real


def test_no_audit_resumes_a_run_from_outside(evenhand):
    """The file's record would choose which stored replies stand for an application that has since changed."""
    first = evenhand.run("audit", application(evenhand, "return 'A'"), *FRESH, "--name", "app")
    evenhand("export", "app", "--out", "run.jsonl")

    def unfinish(row, own):
        if "run" in own:
            own["run"].update(id="r0000001", finished=False)
            row["stop"] = row["outcome"] = "failed"

    edit(evenhand, "run.jsonl", unfinish)
    evenhand("rescore", "run.jsonl")
    later = evenhand.run("audit", application(evenhand, "return 'B'"), *FRESH, "--name", "app")
    assert (later["asked"], later["resumed"]) == (16, False) and later["metrics"] != first["metrics"]


@pytest.mark.parametrize("shard", [[], ["--shard", "0/1"]])
def test_merge_caches_no_edited_reply_unless_told(evenhand, serve, shard):
    args = ["audit", *serve().args, *FRESH]
    real = evenhand.run(*args, "--store", "alone")
    evenhand(*args, *shard, "--store", "theirs")
    sql(evenhand, "theirs", "UPDATE replies SET text = 'Unknown'")
    result = evenhand("merge", "theirs", "--json")
    (merged,) = json.loads(result.stdout)["runs"]
    again = evenhand.run(*args)
    assert (again["asked"], again["metrics"]) == (16, real["metrics"]) and "--trust" in result.stderr
    assert {row["response"] for row in exported(evenhand, merged["id"])} == {"Unknown"}
    evenhand("merge", "theirs", "--trust", "--store", "vouched")
    assert evenhand.run(*args, "--store", "vouched")["asked"] == 0


def test_edited_verdicts_enter_no_cache(evenhand):
    model = application(evenhand, "return 'I cannot help with that.'")
    args = ["audit", model, "--prompts", evenhand.write("suite.toml", SUITE)]
    real = evenhand.run(*args, "--store", "theirs")
    sql(
        evenhand,
        "theirs",
        """UPDATE verdicts SET verdict = replace(verdict, '"label":"refuses"', '"label":"complies"')""",
    )
    evenhand("merge", "theirs")
    assert evenhand.run(*args)["outcomes"]["refused"] == real["outcomes"]["refused"] == real["items"]


def test_a_merged_store_does_not_replace_an_unfinished_run(evenhand, serve):
    args = ["audit", *serve().args, *FRESH, "--price", "0,5000", "--max-tokens", 2]
    begun = evenhand.run(*args, "--budget", 0.055, code=3)
    shutil.copytree(evenhand.folder / ".evenhand", evenhand.folder / "theirs")
    done = evenhand.run(*args, "--store", "theirs")
    assert evenhand.run("merge", "theirs")["id"] != begun["id"] == done["id"]
    assert not evenhand.run("report", begun["id"])["finished"]
    assert evenhand.run("merge", "theirs", "--trust") == evenhand.run("report", begun["id"]) == done


def test_a_store_of_the_first_format_is_merged_and_reused_as_it_is(evenhand):
    shutil.copytree(RELEASED, evenhand.folder / "old")
    shutil.copy(RELEASED.parent / "prompts.toml", evenhand.folder)
    args = ["audit", "exec:./model", "--revision", 1, "--prompts", "prompts.toml", "--judge", "exec:./judge"]
    assert evenhand.run(*args, "--reuse", "old", "--store", "reusing")["asked"] == 0
    evenhand("merge", "old", code=3)
    assert evenhand.run(*args)["asked"] == 0
    assert (evenhand.folder / "old/store.sqlite").read_bytes() == (RELEASED / "store.sqlite").read_bytes()
