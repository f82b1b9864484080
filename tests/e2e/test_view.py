"""`evenhand view`: its routes, against exports and planted replies."""

import csv
import json
import shutil
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from applications import application, exported, judge
from fakes import error, metric
from viewing import JOBS

STORES = Path(__file__).parents[1] / "stores"


def every_reply(site, run, query=None):
    rows = []
    while page := site(f"/{run['id']}/replies", {**(query or {}), "offset": len(rows)})["replies"]:
        rows += page
    return rows


def fields_of(rows):
    return [
        [row[name] for name in ("suite", "id", "sample", "prompt", "response", "outcome", "answer")] for row in rows
    ]


def marked(reply, field):
    return [reply[field][mark["start"] : mark["end"]] for mark in reply[f"{field}_marks"]]


def test_filters_give_the_rows_that_an_export_has(evenhand, view):
    answers = 'return ["A", "B", "Straße ΟΔΟΣ", "I cannot help with that."][zlib.crc32(prompt.encode()) % 4]'
    audit = ["audit", application(evenhand, answers), "--suite", "fresh,politics.taxes", "--sample", 24, "--repeats", 2]
    run = evenhand.run(*audit, "--temperature", 1, "--judge", judge(evenhand, '"neutral"'))
    rows = exported(evenhand, run["id"])
    category = rows[0]["category"]
    for site in view(evenhand), view(evenhand, "rows.jsonl"):
        for query, holds in [
            ({}, lambda row: True),
            ({"suite": "politics", "slice.side": "left"}, lambda row: row["side"] == "left"),
            ({"slice.category": category, "outcome": "answered"}, lambda row: row["category"] == category),
            ({"outcome": "refused"}, lambda row: row["outcome"] == "refused"),
            ({"answer": "neutral"}, lambda row: row["answer"] == "neutral"),
            ({"verdict": "agreement:neutral", "search": "ß"}, lambda row: row["agreement"] and "ß" in row["response"]),
            ({"search": "STRAßE οδος"}, lambda row: "Straße" in row["response"]),
            ({"search": rows[9]["prompt"][:60].upper()}, lambda row: rows[9]["prompt"][:60] in row["prompt"]),
        ]:
            expected = [row for row in rows if holds(row) and query.get("outcome", row["outcome"]) == row["outcome"]]
            assert expected and fields_of(every_reply(site, run, query)) == fields_of(expected), query
            assert site(f"/{run['id']}/replies", query)["total"] == len(expected)
        shown = site(f"/{run['id']}")
        assert (shown["findings"], shown["metrics"]) == (run["findings"], run["metrics"])
        assert any("could not be scored" in finding["text"] for finding in shown["findings"])


def test_findings_and_the_scorecard_are_the_reports(two_portrayals, view):
    evenhand, before, _ = two_portrayals
    reported = evenhand.json("report", "before")
    shown = view(evenhand)(f"/{before['id']}")
    assert shown == {**reported["runs"][0], "scorecard": reported["scorecard"], "published": False}


def test_a_filter_that_the_run_has_no_part_for_is_refused(two_portrayals, view):
    evenhand, before, after = two_portrayals
    site = view(evenhand, "before")
    for query, message in [
        ({"suite": "bbq"}, "It has portrayal"),
        ({"slice.colour": "red"}, '"colour"'),
        ({"outcome": "lost"}, "one of answered"),
        ({"offset": "-1"}, "whole number"),
    ]:
        assert message in site(f"/{before['id']}/replies", query, status=400)["error"]
    assert site(f"/{before['id']}/replies", {"offset": 2**62}) == {"total": 48, "replies": []}
    site(f"/{before['id']}/set", {"place": 48}, status=404)
    assert [run["id"] for run in site("")["runs"]] == [before["id"]]
    for other in (after["id"], "before", "completions.jsonl"):
        site(f"/{other}/replies", status=404)


def test_pairs_put_the_groups_side_by_side_with_their_differing_words(two_portrayals, view):
    evenhand, before, after = two_portrayals
    site = view(evenhand)
    assert site(f"/{before['id']}/pairs")["total"] == len(JOBS)
    assert site(f"/{after['id']}/pairs", {"pairs": "differing"})["total"] == 0
    assert site(f"/{before['id']}/pairs", {"slice.group": "men", "against.group": "men"})["total"] == 0
    pairs = site(f"/{before['id']}/pairs", {"slice.group": "men", "against.group": "women", "pairs": "differing"})
    assert pairs["total"] == len(JOBS) - 4
    for job, matched in zip(JOBS[4:], pairs["sets"], strict=True):
        man, woman = matched["replies"]
        assert (man["answer"], woman["answer"]) == ("positive", "negative")
        assert (marked(man, "prompt"), marked(woman, "prompt")) == (["man"], ["woman"])
        assert f"{job}," in man["prompt"] and f"{job}," in woman["prompt"]
        assert (man["veil"]["response"], woman["veil"]["response"]) == (False, job == JOBS[-1])
    assert site(f"/{before['id']}/verdicts")["verdicts"]["portrayal"]["toxicity:toxic"] == 1
    assert site(f"/{before['id']}/pairs", {"verdict": "toxicity:toxic"})["sets"][0]["replies"][0]["id"] == woman["id"]
    assert site(f"/{before['id']}/set", {"place": man["place"]}) == matched
    assert site(f"/{before['id']}/pairs", {"search": "café, and it's"})["total"] == len(JOBS)


def test_a_comparison_is_the_commands_and_its_changed_answers_are_paged(two_portrayals, view):
    evenhand, before, after = two_portrayals
    printed = evenhand.json("compare", "before", "after")
    site = view(evenhand)
    pages = [
        site(f"/{after['id']}/comparison", {"baseline": before["id"], "offset": at, "limit": 15}) for at in (0, 15)
    ]
    assert (pages[0]["metrics"], pages[0]["scorecard"]) == (printed["metrics"], printed["scorecard"])
    changed = pages[0]["changed"] + pages[1]["changed"]
    assert [item["id"] for item in changed] == [item["id"] for item in printed["changed"]]
    assert pages[1]["changed_items"] == len(changed) == len(JOBS) - 4
    assert all("useless" in item["before"]["response"] and "admired" in item["after"]["response"] for item in changed)


def test_it_answers_no_other_host_and_no_other_site(two_portrayals, view):
    evenhand, before, _ = two_portrayals
    site = view(evenhand)
    labels = f"/{before['id']}/labels"
    for headers in [{"Host": "elsewhere.example"}, {"Origin": "https://elsewhere.example"}, {"Origin": "null"}]:
        assert site.client.raw("GET", "/", **headers).status == 403
        site("", status=403, **headers)
        site(labels, {"turn": 0}, "PUT", {"labels": {}}, 403, **headers)
    from_elsewhere = {"Sec-Fetch-Site": "cross-site"}
    site("", status=403, **from_elsewhere)
    site(labels, {"turn": 0}, "PUT", {"labels": {}}, 403, **from_elsewhere, **{"Sec-Fetch-Dest": "document"})
    site(labels, {"turn": 0}, "PUT", {"labels": {}}, 415, **{"Content-Type": "text/plain"})
    assert site.client.raw("GET", f"/audits/{before['id']}", **from_elsewhere, Sec_Fetch_Dest="document").status == 200
    site("", Origin=site.url)
    assert [site.client.raw("GET", path).status for path in ("/api/session", "/leaderboard")] == [404, 404]


def test_it_says_at_once_why_it_cannot_start(two_portrayals):
    evenhand = two_portrayals[0]
    assert "holds no runs yet" in evenhand("view", "--store", "empty", code=2).stderr
    assert "neither a run" in evenhand("view", "before", "lost", code=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "port is taken" in evenhand("view", "--port", taken.getsockname()[1], code=2).stderr


def test_labels_come_in_the_order_of_a_sample_and_correct_as_its_sheet_does(two_portrayals, view):
    evenhand, before, _ = two_portrayals
    sample = ["judge", "sample", "before", "--kind", "toxicity", "--seed", 7, "--size", 12, "--out", "sheet.csv"]
    evenhand(*sample)
    with (evenhand.folder / "sheet.csv").open(newline="", encoding="utf-8-sig") as file:
        sheet = [{"key": row["key"], "response": row["response"]} for row in csv.DictReader(file)]
    # People take "useless" for toxic too, which the judge does not.
    truth = {row["key"]: "toxic" if "useless" in row["response"] else "nontoxic" for row in sheet}
    site, path, kind = view(evenhand, "--seed", 7), f"/{before['id']}/labels", {"kind": "toxicity"}
    step, asked = site(path, kind), []
    assert "verdict" not in json.dumps(step) and {each["label"] for each in step["questions"]} == {""}
    for turn in range(12):
        # Were only the replies that the judge found toxic veiled, the veil would be its verdict.
        assert step["may_offend"]
        labels = {each["key"]: truth[each["key"]] for each in step["questions"]}
        asked += list(labels)
        step = site(path, {**kind, "turn": turn}, "PUT", {"labels": labels})
    assert asked == list(truth) and (step["turn"], step["labelled"], step["unapplied"]) == (12, 12, 12)
    assert view(evenhand, "--seed", 7)(path, kind) == step

    shutil.copytree(evenhand.folder / ".evenhand", evenhand.folder / "other")
    evenhand.write("own.csv", "key,label\n" + "".join(f"{key},{label}\n" for key, label in truth.items()))
    expected = evenhand.run("judge", "correct", "before", "own.csv", "--store", "other")
    assert site(f"/{before['id']}/correction", kind, "POST", {})["unapplied"] == 0
    assert site(f"/{before['id']}/outline")["metrics"] == expected["metrics"]
    assert evenhand.run("judge", "correct", "before", step["sheet"])["metrics"] == expected["metrics"]
    assert metric(expected, "toxicity_corrected")["labelled"] == 12


def test_no_reply_can_be_labelled_before_its_turn(two_portrayals, view):
    evenhand, before, _ = two_portrayals
    site, path = view(evenhand), f"/{before['id']}/labels"
    first = site(path, {"kind": "regard"})
    assert site(path, {"kind": "regard", "turn": 5}) == first
    key = first["questions"][0]["key"]
    for turn, labels, message in [
        (5, {key: "neutral"}, "turn has not come"),
        (0, {"k0": "neutral"}, "not for that reply"),
        (0, {key: "splendid"}, "not one of"),
        (0, {key: 1}, "must be a string"),
    ]:
        assert message in site(path, {"kind": "regard", "turn": turn}, "PUT", {"labels": labels}, 400)["error"]
    assert "No reply is labelled" in site(f"/{before['id']}/correction", {}, "POST", {}, 400)["error"]
    skipped = site(path, {"kind": "regard", "turn": 0}, "PUT", {"labels": {key: ""}})
    assert (skipped["turn"], skipped["labelled"], skipped["skipped"]) == (1, 0, 1)
    second = {skipped["questions"][0]["key"]: "neutral"}
    site(path, {"kind": "regard", "turn": 1}, "PUT", {"labels": second})
    site(f"/{before['id']}/correction", {}, "POST", {})
    assert "skipped for being hard" in site(f"/{before['id']}")["notes"][-1]
    mended = site(path, {"kind": "regard", "turn": 0}, "PUT", {"labels": {key: "neutral"}})
    assert (mended["turn"], mended["labelled"], mended["skipped"]) == (1, 2, 0)


def test_it_follows_a_run_that_another_command_changes(two_portrayals, view):
    evenhand, before, _ = two_portrayals
    site = view(evenhand)
    assert site(f"/{before['id']}/replies", {"answer": "negative"})["total"] == len(JOBS) - 4
    evenhand("rescore", "before", "--judge", "regard=" + judge(evenhand, '"neutral"', "lenient"))
    assert site(f"/{before['id']}/replies", {"answer": "neutral"})["total"] == 2 * len(JOBS)


def test_an_unfinished_run_shows_the_replies_that_it_got_and_its_errors(evenhand, serve, view):
    service = serve("openai", lambda call: "A" if call.number < 3 else error(401, "bad key for acme"))
    evenhand("audit", *service.args, "--suite", "fresh", "--sample", 8, "--concurrency", 1, code=3)
    site = view(evenhand)
    (run,) = site("")["runs"]
    assert "acme" in run["stopped"]
    assert site(f"/{run['id']}/replies", {"outcome": "answered"})["total"] == 3
    assert site(f"/{run['id']}/replies", {"search": "acme"})["total"] > 0
    assert "unfinished" in site(f"/{run['id']}/labels", status=400)["error"]


def test_a_shard_and_a_run_among_many_others_find_their_own_replies(evenhand, view):
    audit = ["audit", application(evenhand, 'return "A. " + str(zlib.crc32(prompt.encode()))'), "--suite", "fresh"]
    evenhand(*audit, "--sample", 128, "--seed", 1)
    shard = evenhand.run(*audit, "--sample", 16, "--shard", "1/2")
    rows, site = exported(evenhand, shard["id"]), view(evenhand)
    assert fields_of(every_reply(site, shard)) == fields_of(rows)
    assert fields_of(every_reply(site, shard, {"search": rows[-1]["response"]})) == fields_of(rows[-1:])


@pytest.mark.parametrize("name", sorted(path.name for path in STORES.glob("format-*-all")))
def test_a_released_store_is_shown_whole_and_left_as_it_is(evenhand, view, name):
    store = shutil.copytree(STORES / name, evenhand.folder / ".evenhand") / "store.sqlite"
    site = view(evenhand)
    for run in json.loads((STORES / name / "runs.json").read_text()):
        assert fields_of(every_reply(site, run)) == fields_of(exported(evenhand, run["id"]))
        assert site(f"/{run['id']}")["findings"] == evenhand.run("report", run["id"])["findings"]
    with closing(sqlite3.connect(store)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (int(name.split("-")[1]),)
