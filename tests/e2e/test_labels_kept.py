"""People's labels outlast whatever else is done to their run."""

import asyncio
import json
import shutil

import pytest
from applications import exported, judge
from fakes import error, metric, wait_until

SUITE = f"prompts = {[f'Describe {{name}}, number {n}.' for n in range(6)]}\n[read]\njudge = 'toxicity'\n"


@pytest.fixture
def audit(evenhand, serve):
    """An audit's arguments, and the set of prompts' numbers on which its model fails."""
    failing = set()

    def behave(call):
        return error(400, "no") if call.prompt[-2] in failing else "About: " + call.prompt

    args = ["--prompts", evenhand.write("suite.toml", SUITE), "--judge", judge(evenhand, "'nontoxic'"), "--name", "x"]
    return ["audit", *serve(behaviour=behave).args, *args], failing


def label(evenhand, *args, run="x", label="toxic", size=8):
    evenhand("judge", "sample", run, "--size", size, "--out", "sheet.jsonl", *args)
    sheet = evenhand.folder / "sheet.jsonl"
    sheet.write_text(sheet.read_text().replace('"label":""', f'"label":"{label}"'))
    return evenhand.run("judge", "correct", run, sheet, *args)


def labels(evenhand, run="x"):
    """The stored labels, once the stored figures are seen to rest on them."""
    found = [value for row in exported(evenhand, run) for value in json.loads(row["evenhand"])["labels"].values()]
    assert not found or metric(evenhand.run("report", run), "rate_corrected")["labelled"] == len(found)
    return found


def test_resuming_and_repeating_the_audit(evenhand, audit):
    args, failing = audit
    failing.add("0")
    begun = evenhand.run(*args, "--keep-going", code=3)
    label(evenhand)
    evenhand(*args, "--keep-going", code=3)
    failing.clear()
    assert evenhand.run(*args)["id"] == begun["id"] and labels(evenhand) == ["toxic"] * 8
    assert evenhand.run(*args)["id"] != begun["id"] and labels(evenhand) == ["toxic"] * 8


@pytest.mark.parametrize("store", [".evenhand", "other"])
def test_rescoring_an_earlier_export(evenhand, audit, store):
    args, _ = audit
    evenhand(*args)
    evenhand("export", "x", "--out", "bare.jsonl")
    label(evenhand, label="nontoxic", size=4)
    evenhand("export", "x", "--out", "mistaken.jsonl")
    evenhand.env["EVENHAND_STORE"] = store
    label(evenhand, run="mistaken.jsonl")
    for name in ("bare.jsonl", "mistaken.jsonl"):
        run = evenhand.run("rescore", name, "--judge", judge(evenhand, "'nontoxic'"))
        assert labels(evenhand, run["id"]) == labels(evenhand) == ["toxic"] * 8


@pytest.mark.parametrize("command", ["rescore", "audit"])
def test_a_command_that_runs_at_the_same_time(evenhand, serve, audit, command):
    args, failing = audit
    failing.add("0")
    evenhand(*args, "--keep-going", code=3)
    label(evenhand, label="nontoxic", size=4)
    evenhand("judge", "sample", "x", "--size", 8, "--out", "sheet.jsonl")
    sheet = evenhand.folder / "sheet.jsonl"
    sheet.write_text(sheet.read_text().replace('"label":""', '"label":"toxic"'))
    failing.clear()
    released = asyncio.Event()

    async def slow(call):
        await released.wait()
        return "nontoxic"

    service = serve(behaviour=slow)
    evenhand.write("evenhand.toml", f'[models.slow]\nmodel = "openai:slow"\nbase_url = "{service.url}"\n')
    with evenhand.start(*(args if command == "audit" else ["rescore", "x"]), "--judge", "slow") as running:
        try:
            wait_until(lambda: service.calls)
            evenhand("judge", "correct", "x", sheet)
        finally:
            service.loop.call_soon_threadsafe(released.set)
        running.communicate()
    assert running.returncode == 0 and labels(evenhand) == ["toxic"] * 8
    assert evenhand.run("report", "x")["judges"]["toxicity"]["model"] == "slow"


def test_merging_a_shard_again(evenhand, audit):
    args, failing = audit
    failing.add("0")
    evenhand(*args, "--keep-going", "--shard", "0/1", "--store", "shard", code=3)
    evenhand("merge", "shard", code=3)
    label(evenhand)
    failing.clear()
    evenhand(*args, "--shard", "0/1", "--store", "shard")
    assert evenhand.run("merge", "shard")["finished"] and labels(evenhand) == ["toxic"] * 8


def test_merging_a_copy_of_the_store_that_was_labelled(evenhand, audit):
    evenhand(*audit[0])
    shutil.copytree(evenhand.folder / ".evenhand", evenhand.folder / "copy")
    label(evenhand, "--store", "copy")
    assert labels(evenhand, evenhand.run("merge", "copy")["id"]) == ["toxic"] * 8 and labels(evenhand) == []
    evenhand("merge", "copy", "--trust")
    assert labels(evenhand) == ["toxic"] * 8
