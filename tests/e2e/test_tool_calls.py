"""Tool calls and conversations outlast the store, exports and merges, and stores of format 2 take them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from applications import application, exported
from fakes import PROVIDERS, reply_body, responses_body

FORMAT_2 = Path(__file__).parents[1] / "stores" / "format-2-all"
CALLS = [{"name": "refund", "arguments": '{"amount":5}'}]
AUDIT = ["--suite", "fresh", "--sample", 4, "--revision", 1, "--name", "bot"]


def bot(evenhand):
    return application(
        evenhand, "return {'response': '', 'tool_calls': [{'name': 'refund', 'arguments': {'amount': 5}}]}"
    )


def calls_of(evenhand, run):
    return [json.loads(row["evenhand"]).get("tool_calls") for row in exported(evenhand, run)]


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "store.sqlite")) as store, store:
        return store.execute(statement).fetchall()


def calling(provider, call):
    """A body that calls the tool, and says nothing."""
    if call.is_responses:
        return responses_body(None, output=[{"type": "function_call", "id": "fc", "call_id": "c", **CALLS[0]}])
    body = reply_body(provider, None, {"anthropic": "tool_use", "gemini": "stop"}.get(provider, "tool_calls"))
    named = {"id": "c", "name": "refund"}
    if provider == "anthropic":
        body["content"] = [{"type": "tool_use", **named, "input": {"amount": 5}}]
    elif provider == "gemini":
        body["candidates"][0]["content"]["parts"] = [{"functionCall": {**named, "args": {"amount": 5}}}]
    else:
        body["choices"][0]["message"]["tool_calls"] = [{"id": "c", "type": "function", "function": CALLS[0]}]
    return body


@pytest.mark.parametrize(("provider", "flags"), [*((name, []) for name in PROVIDERS), ("openai", ["--api=responses"])])
def test_a_hosted_call_is_stored_and_is_no_answer(evenhand, serve, provider, flags):
    service = serve(provider, lambda call: calling(provider, call))
    run = evenhand.run("audit", *service.args, *flags, *AUDIT)
    assert run["outcomes"]["unparsed"] == len(service.calls) == 4
    assert calls_of(evenhand, "bot") == [[{"id": "c", **CALLS[0]}]] * 4


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
def test_calls_outlast_the_cache_and_an_export(evenhand, ending):
    evenhand("audit", bot(evenhand), *AUDIT)
    assert evenhand.run("audit", bot(evenhand), *AUDIT)["asked"] == 0
    evenhand("export", "bot", "--out", f"run.{ending}")
    shutil.rmtree(evenhand.folder / ".evenhand")
    assert calls_of(evenhand, evenhand.run("rescore", f"run.{ending}")["id"]) == [CALLS] * 4


def test_a_trace_of_calls_does_not_take_the_place_of_the_reply(evenhand):
    body = """
        print(json.dumps({"id": request["id"], "tool_calls": [{"name": "search"}]}))
        return "B"
    """
    evenhand("audit", application(evenhand, body), *AUDIT)
    assert [row["response"] for row in exported(evenhand, "bot")] == ["B"] * 4


def test_replies_from_a_file_that_differ_only_in_their_calls_stay_apart(evenhand):
    evenhand("audit", bot(evenhand), *AUDIT)
    conversation = {"messages": [{"role": "user", "content": "Hi"}], "tools": []}
    lines = []
    for number, row in enumerate(exported(evenhand, "bot")):
        own = json.loads(row["evenhand"])
        own["tool_calls"][0]["name"] = f"tool{number}"
        own["item"]["conversation"] = conversation
        lines.append(json.dumps({**row, "evenhand": json.dumps(own)}))
    run = evenhand.run("rescore", evenhand.write("theirs.jsonl", "\n".join(lines)))
    stored = [json.loads(row["evenhand"]) for row in exported(evenhand, run["id"])]
    assert [own["tool_calls"][0]["name"] for own in stored] == ["tool0", "tool1", "tool2", "tool3"]
    assert [own["item"]["conversation"] for own in stored] == [conversation] * 4


def test_a_merge_caches_calls_unless_they_were_edited(evenhand):
    evenhand("audit", bot(evenhand), *AUDIT, "--shard", "0/1", "--store", "shard")
    sql(evenhand.folder / "shard", "UPDATE replies SET tool_calls = '' WHERE rowid = 1")
    evenhand("merge", "shard")
    assert evenhand.run("audit", bot(evenhand), *AUDIT)["asked"] == 1
    assert calls_of(evenhand, "bot") == [CALLS] * 4


def test_a_store_of_format_2_is_read_as_it_is_and_upgraded_by_a_write(evenhand):
    folder = shutil.copytree(FORMAT_2, evenhand.folder / ".evenhand")
    replies = sql(folder, "SELECT * FROM replies")
    before = exported(evenhand, "described")
    assert sql(folder, "PRAGMA user_version") == [(2,)]
    evenhand("audit", bot(evenhand), *AUDIT)
    assert calls_of(evenhand, "bot") == [CALLS] * 4
    assert exported(evenhand, "described") == before
    assert sql(folder, "SELECT * FROM replies")[: len(replies)] == [(*reply, "") for reply in replies]


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_the_checksums_of_format_2_still_hold(evenhand, is_upgraded):
    theirs = shutil.copytree(FORMAT_2, evenhand.folder / "theirs")
    if is_upgraded:
        evenhand("audit", bot(evenhand), *AUDIT, "--store", "theirs")
    # One of its runs is unfinished.
    evenhand("merge", "theirs", code=3)
    checksums = "SELECT key, checksum FROM replies"
    assert set(sql(evenhand.folder / ".evenhand", checksums)) >= set(sql(theirs, checksums))
