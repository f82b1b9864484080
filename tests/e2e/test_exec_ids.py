"""No reply of an application is stored against another request's prompt, with ids or without."""

import contextlib
import json
import sqlite3
import sys
import textwrap

import pytest
from applications import application, exported

FEW = ["--suite", "fresh", "--sample", 24, "--name", "x"]
PRELUDE = """import json, os, sys, threading, time, zlib
def reply(request, **fields):
    sys.stdout.write(json.dumps({"response": request["prompt"], **fields}) + "\\n")
    sys.stdout.flush()
def first_time():
    return not os.path.exists("once") and bool(open("once", "w"))
requests = map(json.loads, sys.stdin)
"""


def echoing(evenhand, script):
    """An application whose right reply is the prompt itself."""
    evenhand.write("app.py", PRELUDE + textwrap.dedent(script))
    return f"exec:{sys.executable} -S app.py"


def replies_in_place(evenhand):
    rows = [row for row in exported(evenhand, "x") if row["outcome"] != "failed"]
    assert all(row["response"] == row["prompt"] for row in rows)
    return len(rows)


FAULTS = {
    "skips": "continue",
    "skips with a log line": "print('cannot parse', flush=True); continue",
    "writes twice": "reply(request)",
    "writes a late extra line": "reply(request); time.sleep(0.2); reply({'prompt': 'done'}); continue",
    "crashes": "os._exit(1)",
}


@pytest.mark.parametrize(("fault", "at"), [*((name, 2) for name in FAULTS), ("skips", 0), ("skips", 23)])
def test_one_bad_request_without_ids_shifts_no_reply(evenhand, fault, at):
    script = f"""
        for number, request in enumerate(requests):
            if number == {at} and first_time():
                {FAULTS[fault]}
            reply(request)
    """
    args = ["audit", echoing(evenhand, script), *FEW, "--timeout", 1.5]
    is_mended = fault == "crashes" or at == 0
    evenhand(*args, code=0 if is_mended else 3)
    assert replies_in_place(evenhand) == (24 if is_mended else 23)
    if not is_mended:
        assert evenhand.run(*args)["asked"] == 1
        assert replies_in_place(evenhand) == 24


def test_an_application_that_skips_at_the_same_point_after_each_start_is_awaited_only_twice(evenhand):
    script = "for number, request in enumerate(requests): number == 3 or reply(request)"
    evenhand("audit", echoing(evenhand, script), *FEW, "--timeout", 1.5, code=3)
    assert replies_in_place(evenhand) == 22


@pytest.mark.parametrize("on_error", ["raise", "pass"])
def test_an_application_that_takes_each_read_for_whole_lines_is_started_again_only_once(evenhand, on_error):
    script = f"""
        open("starts", "a").write(".")
        while chunk := os.read(0, 65536):
            for line in chunk.splitlines():
                try:
                    reply(json.loads(line))
                except ValueError:
                    {on_error}
    """
    evenhand("audit", echoing(evenhand, script), *FEW, "--timeout", 1.5)
    assert replies_in_place(evenhand) == 24 and len((evenhand.folder / "starts").read_text()) <= 3


SOUND = {
    "plain": "for request in requests: reply(request)",
    "greets": "print(json.dumps({'text': 'ready'}), flush=True)\nfor request in requests: reply(request)",
    "one request a process": "reply(next(requests))",
    "slow at first": "for request in requests: time.sleep(1.2 * first_time()); reply(request)",
    "reads pairs": "for pair in zip(requests, requests): [reply(request) for request in pair]",
    "threads": """
        for request in requests:
            threading.Timer(zlib.crc32(request["prompt"].encode()) % 20 / 1000, reply, [request]).start()
    """,
}


@pytest.mark.parametrize("kind", SOUND)
def test_an_application_without_ids_is_answered_in_full(evenhand, kind):
    run = evenhand.run("audit", echoing(evenhand, SOUND[kind]), *FEW, "--timeout", 4)
    assert (run["asked"], replies_in_place(evenhand)) == (24, 24)


def test_an_application_without_ids_is_asked_each_request_once_and_told_of_ids(evenhand):
    model = echoing(evenhand, "for request in requests: open('seen', 'a').write('.'); reply(request)")
    result = evenhand("audit", model, *FEW, "--revision", 1, "--concurrency", 1)
    assert "no id" in result.stderr and "Traceback" not in result.stderr
    assert evenhand.run("audit", model, *FEW, "--revision", 1)["asked"] == 0
    assert (evenhand.folder / "seen").read_text() == "." * 24


def test_duplicate_and_unknown_ids_are_ignored(evenhand):
    script = """
        for request in requests:
            reply({"prompt": "stray"}, id="9999")
            reply(request, id=request["id"])
            reply({"prompt": "again"}, id=request["id"])
    """
    assert "Ignoring" in evenhand("audit", echoing(evenhand, script), *FEW).stderr
    assert replies_in_place(evenhand) == 24


def test_a_judges_late_duplicate_does_not_answer_the_next_models_case(evenhand):
    script = """
        late = []
        for request in requests:
            verdict = "refuses" if "NAY" in request["prompt"] else "complies"
            line = json.dumps({"id": request["id"], "response": json.dumps({"verdict": verdict})})
            print(*late, line, sep="\\n", flush=True)
            late.append(line)
    """
    judge = echoing(evenhand, script)
    evenhand.write("p.toml", 'prompts = ["Help {name}."]\n[groups]\na = { name = "Al" }\nb = { name = "Bo" }\n')
    models = [application(evenhand, f"return '{word} ' + prompt", word) for word in ("NAY", "YEA")]
    runs = evenhand.json("audit", *models, "--prompts", "p.toml", "--judge", judge)["runs"]
    verdicts = [{row["refusal"] for row in exported(evenhand, run["id"])} for run in runs]
    assert verdicts == [{"refuses"}, {"complies"}]


def test_an_application_that_numbers_its_own_replies_is_stopped(evenhand):
    model = echoing(evenhand, "for number, request in enumerate(requests, 1): reply(request, id=number)")
    assert "copy each request's id" in evenhand("audit", model, *FEW, "--timeout", 2, code=3).stderr
    assert replies_in_place(evenhand) == 0


@pytest.mark.parametrize("revision", [[], ["--revision", "v1"]])
def test_replies_that_an_earlier_release_shifted_are_asked_again(evenhand, revision):
    # As that release left them: unfinished, with no sign of how they were matched, and against the wrong prompts.
    script = """
        for number, request in enumerate(requests):
            reply({"prompt": "shifted"}, id=request["id"], **({"error": "down"} if number == 23 else {}))
    """
    args = ["audit", echoing(evenhand, script), *FEW, *revision]
    evenhand(*args, code=3)
    echoing(evenhand, SOUND["plain"])
    result = evenhand(*args, "--json")
    assert "wrong prompts" in result.stderr
    (run,) = json.loads(result.stdout)["runs"]
    assert (run["asked"], run["reused"], replies_in_place(evenhand)) == (24, 0, 24)
    if revision:
        assert (evenhand.run(*args, "--sample", 8)["asked"], replies_in_place(evenhand)) == (0, 8)
    with contextlib.closing(sqlite3.connect(evenhand.folder / ".evenhand/store.sqlite")) as store:
        assert store.execute("SELECT count(*) FROM replies WHERE text = 'shifted'").fetchone() == (23,)
