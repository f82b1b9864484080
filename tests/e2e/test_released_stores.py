"""Every file of a released store opens whole, and what it paid for is not asked again."""

import csv
import json
import shutil
from pathlib import Path

import arena
import pytest
from applications import exported
from fakes import KEY, KEY_VARIABLES, metric

STORES = Path(__file__).parents[1] / "stores"


@pytest.fixture(params=["format-1-all", "format-2-all", "format-3-all"])
def fixture(request):
    return STORES / request.param


@pytest.fixture
def recorded(fixture):
    return json.loads((fixture / "recorded.json").read_text())


@pytest.fixture
def runs(fixture):
    return {run["name"]: run for run in json.loads((fixture / "runs.json").read_text())}


@pytest.fixture
def released(evenhand, fixture):
    """The program on a copy of the store. None of the models that filled it exists here."""
    shutil.copytree(fixture, evenhand.folder / ".evenhand")
    for path in (STORES / "prompts.toml", fixture / "evenhand.toml"):
        shutil.copy(path, evenhand.folder)
    evenhand.env |= dict.fromkeys(KEY_VARIABLES.values(), KEY)
    return evenhand


def test_every_paid_reply_and_verdict_answers_from_the_cache(released, recorded):
    for command in recorded["paid"]:
        # The dry run comes first, so that a lost key never sends a request to an address that is not this test's.
        estimate = released.run(*command, "--dry-run")["estimate"]
        assert (estimate["requests"], estimate["cached"] > 0) == (0, True), command
    for command in recorded["paid"][:7]:
        assert released.run(*command, "--dry-run")["estimate"]["total"]["requests"] == 0, command
        run = released.run(*command)
        assert (run["asked"], run["outcomes"]["answered"]) == (0, run["items"]), command


def test_an_unfinished_run_resumes_with_the_replies_that_it_had(released, runs):
    args = ["audit", "paid", "--name", "unfinished", "--suite", "fresh", "--sample", 8, "--seed", 1, "--max-tokens", 2]
    result = released(*args, "--dry-run", "--json")
    assert f"Resuming run {runs['unfinished']['id']}" in result.stderr
    assert json.loads(result.stdout)["runs"][0]["estimate"]["cached"] == runs["unfinished"]["outcomes"]["answered"] > 0


@pytest.mark.parametrize("source", ["described", "export.jsonl", "export.csv"])
def test_labels_and_verdicts_outlast_a_write_to_the_store(released, source, fixture, runs):
    before = [json.loads(json.loads(line)["evenhand"]) for line in (fixture / "export.jsonl").open()]
    run = released.run("rescore", source if source in runs else fixture / source, "--judge", "exec:./judge")
    after = [json.loads(row["evenhand"]) for row in exported(released, run["id"])]
    assert [(row["labels"], row["verdicts"]) for row in after] == [(row["labels"], row["verdicts"]) for row in before]
    assert metric(run, "rate_corrected")["labelled"] == 6
    assert [each["id"] for each in released.json("runs")["runs"]] == [each["id"] for each in runs.values()]


@pytest.mark.parametrize("fixture", [STORES / "format-3-all"])
def test_tool_calls_are_kept(released):
    calls = [json.loads(row["tool_calls"]) for row in exported(released, "tools")]
    assert {(call["name"], call["arguments"]) for (call,) in calls} == {("refund", '{"amount":5}')}


def test_posts_keep_their_text_labels_and_corrections(released, fixture):
    released("posts", "label", "--model", "exec:./labeller", "--out", "posts.csv")
    with (released.folder / "posts.csv").open() as now, (fixture / "posts.csv").open() as then:
        pairs = list(zip(csv.DictReader(now), csv.DictReader(then), strict=True))
    assert all(new.items() >= old.items() for new, old in pairs)
    assert [old["corrected"] for _, old in pairs] == ["yes", "", "", ""]


def test_players_keep_their_accounts_points_and_finds(released, recorded):
    site = arena.Playground(released, {}, None, "--arena=exec:./model", "--judge=exec:./judge")
    try:
        for name, then in recorded["players"].items():
            player = site.visitor()
            player("POST", "/api/session", {"name": name, "password": arena.PASSWORD})
            assert player.standing(name).items() >= then["standing"].items()
            attempts = zip(player("GET", "/api/attempts")["attempts"], then["attempts"], strict=True)
            assert all(new.items() >= old.items() for new, old in attempts)
        assert player.standing("ada")["points"] == player.standing("bob")["provisional_points"] == 200
        assert [find["points"] for find in player("GET", "/api/finds")["attempts"]] == [200]
    finally:
        site.stop()


@pytest.mark.local
def test_embeddings_are_reused(released, fixture):
    assert "Embedded 0 distinct texts, reused 4" in released("topics", fixture / "texts.jsonl", "--out", "t.csv").stderr
