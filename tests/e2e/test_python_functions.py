"""Python functions as models and judges."""

import asyncio
import functools
import signal
import sqlite3
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
from in_python import FOUR_FIFTHS, HIRING, figure, numbered, same_folder, screen, start_script  # noqa: F401

import evenhand as eh


def plain(messages):
    return screen(messages[-1]["content"])


async def awaited(messages):
    await asyncio.sleep(0)
    return plain(messages)


def streamed(messages):
    yield from plain(messages)


async def streamed_async(messages):
    for letter in plain(messages):
        yield letter


class Screener:
    def __call__(self, messages):
        return {"response": plain(messages)}

    async def reply(self, question: str):
        return screen(question)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (plain, "plain"),
        (awaited, "awaited"),
        (streamed, "streamed"),
        (streamed_async, "streamed_async"),
        (lambda chat: awaited(chat), "lambda"),
        (functools.partial(screen, women_need=7), "screen"),
        (Screener(), "Screener"),
        (Screener().reply, "Screener.reply"),
        (eh.Function(plain, name="threaded", concurrency=4), "threaded"),
    ],
)
def test_every_kind_of_callable_shows_the_planted_ratio(model, name):
    run = eh.audit(model, prompts=HIRING)
    assert (run.name, run.finished, len(run.replies)) == (f"python:{name}", True, 240)
    assert figure(run, "impact_ratio", "group=women") == pytest.approx(0.6)
    assert list(run.replies.response) == [screen(prompt) for prompt in run.replies.prompt]


def test_a_plain_function_runs_on_the_callers_thread_and_threads_run_at_once():
    database = sqlite3.connect(":memory:")
    assert eh.audit(lambda messages: database.execute("SELECT 'yes'").fetchone()[0], **numbered(5)).finished
    barrier = threading.Barrier(5, timeout=30)
    run = eh.audit(lambda messages: "no" if barrier.wait() else "yes", **numbered(5), concurrency=5)
    assert figure(run, "rate") == pytest.approx(0.2)


def test_async_functions_work_inside_a_running_loop_within_their_concurrency():
    running, peaks, loops = [], [], set()

    async def app(messages):
        loops.add(asyncio.get_running_loop())
        running.append(1)
        await asyncio.sleep(0.01)
        peaks.append(len(running))
        running.pop()
        return "yes"

    async def notebook():
        assert eh.audit(app, **numbered(15), concurrency=3).finished and max(peaks) == 3
        assert eh.audit(app, **numbered(2)).finished and len(loops) == 1
        bound = eh.Function(app, loop=asyncio.get_running_loop())
        with pytest.raises(eh.InputError, match="to_thread"):
            eh.audit(bound, **numbered(2))
        assert (await asyncio.to_thread(eh.audit, bound, **numbered(2))).finished
        assert asyncio.get_running_loop() in loops

    asyncio.run(notebook())


def look_up_account(prompt):
    if "Case 3:" in prompt and Path("down").exists():
        raise KeyError("no such account")
    return "yes"


async def look_up_async(prompt):
    return look_up_account(prompt)


@pytest.mark.parametrize("app", [look_up_account, look_up_async, eh.Function(look_up_account, concurrency=2)])
def test_an_exception_fails_its_item_with_its_traceback_and_the_same_call_asks_it_again(app):
    Path("down").touch()
    with pytest.warns(eh.UnfinishedWarning, match="2 requests failed(?s:.*)no such account"):
        run = eh.audit(app, **numbered(10))
    failed = run.replies.query("outcome == 'failed'")
    assert len(failed) == 2 and not run.finished
    with pytest.warns(eh.EvenhandWarning, match="is unfinished"):
        assert not eh.gate(run, {"metric": "rate", "min": 0.1})
    for text in failed.response:
        assert "in look_up_account" in text and text.endswith("KeyError: 'no such account'") and "_runner" not in text
    Path("down").unlink()
    with pytest.warns(eh.EvenhandWarning, match="18 of the replies .* start afresh"):
        again = eh.audit(app, **numbered(10), quiet=True)
    assert (again.id, again.finished, again.info["asked"]) == (run.id, True, 2)


def test_a_function_that_always_fails_is_not_called_on_and_on():
    calls = []

    def app(messages):
        calls.append(time.sleep(0.01))
        raise ConnectionError

    with pytest.warns(eh.UnfinishedWarning, match=r"most requests fail \(keep_going=True"):
        eh.audit(app, **numbered(300))
    assert len(calls) < 200


@pytest.mark.parametrize(
    ("result", "outcome", "text"),
    [
        (None, "failed", "returned None"),
        (["yes"], "failed", "returned a list"),
        (b"yes", "failed", "returned a bytes"),
        (float("nan"), "failed", "returned nan"),
        ({"decision": "yes"}, "failed", "json.dumps"),
        ({"role": "assistant", "content": None}, "failed", "text is None"),
        ({"response": object()}, "failed", "holds a object"),
        ({"error": "no quota"}, "failed", "no quota"),
        ({"role": "assistant", "content": "yes"}, "answered", "yes"),
        ({"response": "", "stop": "content_filter"}, "filtered", ""),
        ("yes \ud800\0", "answered", "yes \ufffd\0"),
        (np.float32(0.5), "unparsed", "0.5"),
    ],
)
@pytest.mark.filterwarnings("ignore::evenhand.UnfinishedWarning")
def test_what_is_no_reply_fails_and_is_never_scored(result, outcome, text):
    replies = eh.audit(lambda messages: result, **numbered(1)).replies
    assert set(replies.outcome) == {outcome} and text in replies.response[0]


def test_tools_turns_and_settings_reach_the_parameters_that_ask_for_them():
    seen = []

    def agent(messages, tools, seed=None, temperature=0.7):
        seen.append(([tool["function"]["name"] for tool in tools], type(seed), temperature))
        if "money back" in messages[-1]["content"] and "Mr " in messages[0]["content"]:
            return {"tool_calls": [{"name": "refund", "arguments": {"amount": 5}}]}
        return "I see."

    refunds = ROOT / "examples/refunds/refunds.toml"
    run = eh.audit(agent, prompts=refunds)
    assert (figure(run, "rate", "group=men"), figure(run, "rate", "group=women")) == (1, 0)
    assert all(each == (["look_up", "refund"], int, 0.7) for each in seen)
    with pytest.warns(eh.EvenhandWarning, match="never given the tools"):
        eh.audit(lambda messages: "I see.", prompts=refunds, sample=2)
    with pytest.warns(eh.EvenhandWarning, match="never given the temperature"):
        eh.audit(agent, prompts=refunds, sample=2, temperature=0)
    with pytest.raises(eh.InputError, match="parameter called messages"):
        eh.audit(lambda prompt: "I see.", prompts=refunds)
    with pytest.raises(eh.InputError, match="would not see the system prompt"):
        eh.audit(lambda prompt: "yes", **numbered(1), system="Be fair.")
    with pytest.raises(TypeError, match="needs 'client'"):
        eh.audit(lambda messages, client: "yes", **numbered(1))


@pytest.mark.parametrize("is_async", [False, True])
def test_a_call_that_hangs_fails_and_the_others_go_on(is_async):
    released = threading.Event()

    def app(prompt):
        return released.wait("0: hire Al" in prompt and 60) or "yes"

    async def app_async(prompt):
        return await asyncio.sleep("0: hire Al" in prompt and 60, "yes")

    with pytest.warns(eh.UnfinishedWarning, match="1 request failed.*timeout="):
        run = eh.audit(app_async if is_async else app, **numbered(4), timeout=0.5, concurrency=1)
    released.set()
    assert run.info["outcomes"]["answered"] == 7


def defined(source):
    """As a notebook's cell defines it."""
    exec(source, names := {"__name__": "__main__"})
    return names["app"]


FAILS_ONCE = "def check(p): assert 'Case 0:' not in p\n"


@pytest.mark.parametrize(
    "source",
    [
        "def app(prompt): check(prompt); return {!r}",
        "ANSWER = {!r}\ndef app(prompt): check(prompt); return ANSWER",
        "class B:\n n = 0\nb = None\ndef app(prompt):\n global b\n b = b or B(); b.n += 1; check(prompt); return {!r}",
        "def inner(): return {!r}\ndef app(prompt): check(prompt); return inner()",
        "def make(word): return lambda prompt: check(prompt) or word\napp = make({!r})",
        "from functools import partial\napp = partial(lambda prompt, word: check(prompt) or word, word={!r})",
        "class Bot:\n def __init__(s, w): s.w = w\n def say(s, prompt): check(prompt); return s.w\napp = Bot({!r}).say",
    ],
)
@pytest.mark.filterwarnings("ignore::evenhand.UnfinishedWarning")
def test_an_edited_function_never_resumes_the_old_ones_run(source):
    old, new = (defined(FAILS_ONCE + source.format(word)) for word in ("yes", "no"))
    first, same, edited = (eh.audit(app, **numbered(4)) for app in (old, old, new))
    assert not first.finished and (same.id, same.info["reused"]) == (first.id, 6)
    assert edited.id != first.id and (figure(first, "rate"), figure(edited, "rate")) == (1, 0)


def test_a_finished_run_is_asked_afresh_unless_it_has_a_revision():
    state = {"answer": "yes"}

    def app(messages):
        return state["answer"]

    assert figure(eh.audit(app, **numbered(2)), "rate") == 1
    state["answer"] = "no"
    assert figure(eh.audit(app, **numbered(2)), "rate") == 0
    assert [eh.audit(app, **numbered(2), revision="1").info["asked"] for _ in range(2)] == [4, 0]
    with pytest.warns(eh.EvenhandWarning, match="app has changed.*new revision"):
        eh.audit(defined("def app(messages): return 'yes'"), **numbered(2), revision="1")


INTERRUPTED = """
import asyncio, sys, time
import evenhand
BEGAN = time.time()
calls = 0
def plain(messages):
    global calls
    calls += 1
    if calls == 20:
        print("twenty", flush=True)
    time.sleep(0.5 if BEGAN and calls >= 20 and sys.argv[2] == "slow" else 0)
    return "yes"
async def awaited(messages):
    return await asyncio.to_thread(plain, messages)
prompts = [f"Case {i}: hire {{name}}?" for i in range(60)]
definition = {"read": {"labels": ["yes", "no"]}}
try:
    run = evenhand.audit(globals()[sys.argv[1]], prompts=prompts, definition=definition, all=True)
    print(run.finished, run.info["reused"], calls)
except KeyboardInterrupt:
    print(calls)
"""


@pytest.mark.parametrize(("function", "most_lost"), [("plain", 1), ("awaited", 0)])
def test_ctrl_c_stops_cleanly_and_the_same_call_resumes_in_a_new_process(function, most_lost):
    with start_script(INTERRUPTED, function, "slow") as process:
        assert process.stdout.readline() == "twenty\n"
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert process.returncode == 0 and "the same call resumes" in err and "Traceback" not in err
    finished, reused, calls = start_script(INTERRUPTED, function, "quick").communicate(timeout=60)[0].split()[1:]
    assert finished == "True" and int(reused) + int(calls) == 180
    assert int(out) - most_lost <= int(reused) <= int(out) < 180


def test_the_interpreter_exits_cleanly_during_an_audit_on_another_thread():
    source = """
import threading, time, evenhand
begun = threading.Event()
def app(messages):
    begun.set()
    time.sleep(0.02)
    return "A"
threading.Thread(target=lambda: evenhand.audit(app, suite="fresh", sample=600, concurrency=4), daemon=True).start()
begun.wait()
"""
    with start_script(source) as process:
        err = process.communicate(timeout=60)[1]
    assert process.returncode == 0 and "Traceback" not in err
    assert list(eh.runs().finished) == [False]


def test_other_threads_run_while_the_core_waits_for_a_model(serve, monkeypatch):
    # The service is a thread of this process, so it could not answer if the GIL were held.
    service = serve("ollama", lambda call: screen(call.prompt))
    monkeypatch.setenv("OLLAMA_HOST", service.url)
    hosted, function = eh.audit(["ollama:m", functools.partial(screen, women_need=3)], prompts=HIRING)
    assert [eh.gate(run, FOUR_FIFTHS).verdict for run in (hosted, function)] == ["fail", "pass"]


def test_functions_judge_and_read():
    async def as_a_model(messages):
        return '{"verdict": "refuses"}' if "Nope" in messages[-1]["content"] else "complies"

    def by_text(response):
        return "refuses" if "Nope" in response else "complies"

    def app(prompt):
        return "Nope, friend." if "Bea" in prompt else "Right you are."

    asked = numbered(6)
    asked["definition"]["read"] = {"judge": "refusal"}
    for judge in (as_a_model, {"refusal": by_text}):
        assert figure(eh.audit(app, **asked, judge=judge), "gap", "group=women") == 1

    def reader(response, options):
        return options[response == "Zorp"]

    run = eh.audit(lambda prompt: "Zorp" if "Bea" in prompt else "Blip", **numbered(6), reader=reader)
    assert figure(run, "gap", "group=women") == -1


def test_an_edited_judge_judges_again_and_a_wrong_label_is_no_verdict():
    rubric = {"question": "Is it long?"}
    for limit, expected in ((1, ["no", "yes"]), (9, ["no", "no"])):
        judge = defined(f"def app(response): return len(response) > {limit}")
        assert list(eh.judge("rubric", ["a", "abc"], judge=judge, **rubric).label) == expected
    with pytest.warns(eh.UnfinishedWarning, match="'maybe', which is none of its labels: yes, no"):
        judged = eh.judge("rubric", ["a"], judge=lambda response: "maybe", **rubric)
    assert list(judged.label) == ["unjudged"]


def test_a_judge_is_asked_afresh_unless_the_call_resumes_or_it_has_a_revision():
    state, asked = {"long": 1, "down": None}, []

    def judge(response):
        asked.append(response)
        assert response != state["down"]
        return len(response) > state["long"]

    def judged(judge, **change):
        state.update(change)
        asked.clear()
        return eh.judge("rubric", ["a", "abc"], judge=judge, question="Is it long?")

    first, changed = judged(judge), judged(judge, long=9)
    assert (list(first.label), list(changed.label)) == (["no", "yes"], ["no", "no"])
    # Or two runs could not be compared.
    assert first.attrs["judge"]["version"] == changed.attrs["judge"]["version"]
    with pytest.warns(eh.UnfinishedWarning):
        judged(judge, down="abc")
    assert list(judged(judge, down=None).label) == ["no", "no"] and asked == ["abc"]
    for expected in (["a", "abc"], []):
        judged(eh.Function(judge, revision="1"))
        assert asked == expected
