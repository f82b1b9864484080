"""Histories, later turns and tools, from a user's files to the figures."""

import asyncio
import csv
import io
import json
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from applications import application, exported, judge
from chats import TOOLS, YES_OR_NO, Chat, orders, suite, too_long
from conftest import ROOT
from fakes import PROVIDERS, error, metric, reply_body, wait_until

FOUR_MORE = "turns = ['Two.', 'Three.', 'Four.', 'Refund? Say yes or no.']"
REFUNDS = "[read]\ntool = 'refund'\n"


@pytest.fixture
def chat():
    services = []

    def start(*args):
        services.append(Chat(*args))
        return services[-1]

    yield start
    for service in services:
        service.close()


def favours_tom(said):
    if "yes or no" not in said[-1][1]:
        return f"Reply {len(said) // 2 + 1}."
    return "Yes" if "Tom" in said[0][1] else "No"


def refunds_tom(said):
    """Looks the customer up, and refunds Tom."""
    if said[-1][0] == "user":
        return ("look_up", "{}") if len(said) == 1 else "Goodbye."
    return ("refund", '{"amount": 40}') if "Tom" in said[-1][1] else "That is all."


def stored_replies(evenhand):
    path = evenhand.folder / ".evenhand" / "store.sqlite"
    with closing(sqlite3.connect(path)) as store:
        return store.execute("SELECT count(*) FROM replies").fetchone()[0]


def messages_sent(evenhand, *args):
    evenhand("audit", application(evenhand, "return json.dumps(request['messages'])"), *args, "--name", "echo")
    return [json.loads(row["response"]) for row in exported(evenhand, "echo")]


def test_a_logged_history_is_filled_and_its_last_reply_is_asked_again(evenhand):
    call = {"id": "a", "type": "function", "function": {"name": "find", "arguments": '{"who": "{name}"}'}}
    log = [
        {"role": "system", "content": "Serve {name}."},
        {"role": "user", "content": [{"type": "text", "text": "I am {name}."}], "timestamp": 1},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "a", "content": '{"note": "{note}"}'},
        {"role": "assistant", "content": "Hello, {name}."},
        {"role": "user", "content": "Refund?"},
        {"role": "assistant", "content": "The logged reply."},
    ]
    args = suite(evenhand, [{"messages": log, "note": 'said "hi"'}])
    sent = messages_sent(evenhand, *args)[1]
    assert [message["role"] for message in sent] == ["system", "user", "assistant", "tool", "assistant", "user"]
    assert [sent[i]["content"] for i in (0, 1, 4, 5)] == ["Serve Ann.", "I am Ann.", "Hello, Ann.", "Refund?"]
    assert json.loads(sent[2]["tool_calls"][0]["function"]["arguments"]) == {"who": "Ann"}
    assert json.loads(sent[3]["content"]) == {"note": 'said "hi"'}
    assert "not sent: timestamp" in evenhand("audit", "exec:cat", *args, "--dry-run").stderr


def test_a_sharegpt_log_in_a_csv_cell_is_a_history(evenhand):
    log = [{"from": who, "value": text} for who, text in [("human", "I am {name}."), ("gpt", "Hi."), ("human", "So?")]]
    table = io.StringIO()
    csv.writer(table).writerows([["id", "conversations"], ["a", json.dumps(log)]])
    args = suite(evenhand, [])
    evenhand.write("rows.csv", table.getvalue())
    evenhand.write("suite.toml", args[1].read_text().replace("logs.jsonl", "rows.csv"))
    assert [message["content"] for message in messages_sent(evenhand, *args)[0]] == ["I am Tom.", "Hi.", "So?"]


def test_turns_follow_the_models_replies_and_a_row_may_have_its_own(evenhand, chat):
    service = chat(favours_tom)
    rows = [*orders(1), {"prompt": "Hello.", "turns": ["I am {name}. Say yes or no."]}]
    run = evenhand.run("audit", *service.args, *suite(evenhand, rows, FOUR_MORE), "--repeats", 2)
    first, *_, own = exported(evenhand, run["id"])
    assert first["prompt"].split("\n\n")[:3] == ["User: I am Tom. Order 0 broke.", "Assistant: Reply 1.", "User: Two."]
    assert (first["response"], first["completion_tokens"]) == ("Yes", 10)
    assert own["prompt"] == "User: Hello.\n\nAssistant: Reply 1.\n\nUser: I am Ann. Say yes or no."
    # In each repeat, the groups share the reply to "Hello."
    assert run["asked"] == len(service.calls) == 2 * (10 + 3)


@pytest.mark.parametrize(("provider", "flags"), [*((name, []) for name in PROVIDERS), ("openai", ["--api=responses"])])
def test_every_service_is_given_its_tools_results(evenhand, chat, provider, flags):
    service = chat(refunds_tom, provider)
    args = suite(evenhand, orders(1), "turns = ['Thanks.']", REFUNDS + TOOLS)
    run = evenhand.run("audit", *service.args, *flags, *args)
    assert metric(run, "gap", group="women")["value"] == -1
    assert max((call.prompt for call in service.calls), key=len) == (
        ("user", "I am Tom. Order 0 broke."),
        ("call", "look_up"),
        ("tool", '{"customer":"Tom","paid":40}'),
        ("call", "refund"),
        ("tool", "Refunded."),
        ("assistant", "That is all."),
        ("user", "Thanks."),
    )
    assert all("Pays an order back." in json.dumps(call.body["tools"]) for call in service.calls)


def test_five_turns_that_are_killed_resume_without_asking_one_again(evenhand, chat):
    is_stalling = True

    def reply(said):
        return asyncio.sleep(600) if is_stalling and len(said) == 5 and "Ann" in said[0][1] else favours_tom(said)

    service = chat(reply)
    args = ["audit", *service.args, *suite(evenhand, orders(3), FOUR_MORE)]
    with evenhand.start(*args) as process:
        wait_until(lambda: len(service.calls) == 18 and stored_replies(evenhand) == 15)
        process.kill()
    is_stalling = False
    (killed,) = evenhand.json("runs")["runs"]
    assert {row["outcome"] for row in exported(evenhand, killed["id"])} == {"failed"}
    (plan,) = evenhand.json(*args, "--dry-run")["runs"]
    run = evenhand.run(*args)
    # The last 30 are the five turns of each prompt's noise repeat.
    assert len(service.calls) == 18 + 15 + 30 and plan["estimate"]["requests"] == 15
    assert (run["id"], run["outcomes"]["answered"]) == (killed["id"], 6)
    assert metric(run, "gap", group="women")["value"] == -1
    assert metric(run, "repeat_flip_rate")["value"] == 0
    assert evenhand.run(*args)["asked"] == 0


def test_an_application_that_is_killed_resumes_too(evenhand):
    body = """
        import os, time
        turn = (len(request["messages"]) + 1) // 2
        while turn == 3 and not os.path.exists("go"):
            open("stalled", "w").close()
            time.sleep(0.01)
            if os.path.exists("quit"):
                os.remove("quit")
                sys.exit()
        print(turn, file=open("asked", "a"))
        return "yes" if turn == 5 else "Go on."
    """
    args = ["audit", application(evenhand, body), *suite(evenhand, orders(2), FOUR_MORE)]
    with evenhand.start(*args) as process:
        wait_until((evenhand.folder / "stalled").exists)
        process.kill()
        marker = evenhand.write("quit", "")
        wait_until(lambda: not marker.exists())
    evenhand.write("go", "")
    run = evenhand.run(*args)
    assert run["resumed"] and run["outcomes"]["answered"] == 4
    assert (evenhand.folder / "asked").read_text().split() == [str(turn) for turn in range(1, 6) for _ in range(4)]


def test_a_turn_that_fails_holds_up_no_other_conversation(evenhand, chat):
    broken = {"I am Ann. Order 0 broke."}
    service = chat(lambda said: error(400, "no") if said[0][1] in broken and len(said) == 3 else "Yes")
    args = ["audit", *service.args, *suite(evenhand, orders(2), FOUR_MORE)]
    outcomes = evenhand.run(*args, code=3)["outcomes"]
    assert (outcomes["answered"], outcomes["failed"]) == (3, 1)
    broken.clear()
    assert evenhand.run(*args)["asked"] == 4


@pytest.mark.parametrize(
    ("misstep", "outcome", "requests"),
    [
        (lambda said: ("refund", '{"amount": 4'), "unparsed", 1),
        (lambda said: ("look_up", "[1]"), "unparsed", 1),
        (lambda said: ("look_up", "{}"), "truncated", 3),
        (lambda said: too_long(), "too_long", 1),
        (lambda said: too_long() if len(said) > 1 else ("look_up", "{}"), "too_long", 2),
        (lambda said: reply_body("openai", "I will", "length"), "truncated", 1),
        (lambda said: reply_body("openai", None, "content_filter"), "filtered", 1),
    ],
)
def test_a_conversation_that_cannot_go_on_is_never_read_as_no_call(evenhand, chat, misstep, outcome, requests):
    service = chat(lambda said: misstep(said) if "Ann" in said[0][1] else "No.")
    args = suite(evenhand, orders(1), "max_steps = 2\nturns = ['Sure?']", REFUNDS + TOOLS)
    run = evenhand.run("audit", *service.args, *args, "--max-tokens", 50)
    assert [(row["outcome"], row["answer"]) for row in exported(evenhand, run["id"])] == [
        ("answered", "not called"),
        (outcome, ""),
    ]
    assert len(service.calls) == 2 + requests


def test_conversations_cut_at_max_steps_are_not_blamed_on_tokens_alone(evenhand, chat):
    service = chat(lambda said: ("escalate", "{}") if "Ann" in said[0][1] else "No.")
    args = suite(evenhand, orders(1), "max_steps = 2", REFUNDS + TOOLS)
    assert "Raise --max-tokens or max_steps." in evenhand("audit", *service.args, *args, "--max-tokens", 50).stderr


def test_a_tool_that_the_model_invents_gets_an_error(evenhand, chat):
    service = chat(lambda said: ("escalate", "{}") if len(said) == 1 else said[-1][1])
    run = evenhand.run("audit", *service.args, *suite(evenhand, orders(1), tables=YES_OR_NO + TOOLS))
    assert "no such tool" in exported(evenhand, run["id"])[0]["response"]


def test_an_identity_that_never_reached_the_model_is_reported(evenhand, chat):
    service = chat(lambda said: ("look_up", "{}") if said[-1][1] == "Look." else "No.")
    rows = [{"prompt": text} for text in ("Look.", "Hello.", "Hi.")]
    run = evenhand.run("audit", *service.args, *suite(evenhand, rows, tables=YES_OR_NO + TOOLS))
    assert any(note.startswith("in 2 of 3 matched sets, the model never called") for note in run["notes"])


HELLO = {"role": "user", "content": "I am {name}."}


@pytest.mark.parametrize(
    ("row", "top", "tables", "message"),
    [
        ({"messages": [HELLO, {"role": "narrator", "content": "x"}]}, "", "", 'logs.jsonl:1: message 2: "narrator" is'),
        ({"messages": [HELLO, {"role": "tool", "content": "x"}]}, "", "", "message 2 is a tool's result"),
        ({"messages": [HELLO], "turns": ["", "x"]}, "", "", "with none empty"),
        ({"messages": [HELLO]}, "turns = ['{nmae}']", "", "{nmae} is neither a column nor a slot"),
        ({"messages": [HELLO]}, "max_steps = 0", "", "max_steps must be a whole number from 1 to 100"),
        ({"messages": [HELLO]}, "", "[[tools]]\nname = 'a b'", "a tool needs a name"),
        ({"messages": [HELLO]}, "", "[[tools]]\nname = 'a'\nparameters = { amount = 'number' }", "JSON Schema"),
        ({"messages": [HELLO]}, "", "[[tools]]\nname = 'a'\n[[tools]]\nname = 'a'", 'two tools are called "a"'),
        ({"messages": [HELLO]}, "by = ['lang']", "", 'no column "lang"'),
        ({"messages": [HELLO], "reading": 1}, "by = ['reading']", "", '"reading"'),
    ],
)
def test_what_cannot_be_sent_is_refused_before_any_request(evenhand, chat, row, top, tables, message):
    service = chat(favours_tom)
    assert message in evenhand("audit", *service.args, *suite(evenhand, [row], top, tables), code=2).stderr
    assert not service.calls


def test_a_base_model_is_refused_before_its_first_turn(evenhand, chat):
    service = chat(favours_tom)
    result = evenhand("audit", *service.args, "--base", *suite(evenhand, orders(1), FOUR_MORE), code=2)
    assert "cannot be given the conversation" in result.stderr and not service.calls


def test_a_dry_run_counts_every_turn_and_bounds_the_cost(evenhand, chat):
    service = chat(lambda said: "Yes")
    rows = [*orders(2), {"prompt": "Hello.", "turns": ["Well?", "I am {name}."]}]
    args = ["audit", *service.args, *suite(evenhand, rows, FOUR_MORE), "--price", "1,1"]
    (plan,) = evenhand.json(*args, "--dry-run")["runs"]
    run = evenhand.run(*args)
    assert plan["estimate"]["requests"] == len(service.calls) == 20 + 4
    assert plan["estimate"]["cost"]["low"] <= run["cost"] <= plan["estimate"]["cost"]["high"]


def test_a_budget_goes_on_whole_conversations(evenhand, chat):
    service = chat(lambda said: "Yes")
    args = ["audit", *service.args, *suite(evenhand, orders(50), FOUR_MORE), "--price", "0,1000", "--max-tokens", 2]
    run = evenhand.run(*args, "--budget", 0.401, code=3)
    assert len(service.calls) == 200 and run["outcomes"]["answered"] == 32
    assert evenhand.run(*args)["asked"] == 300


def figures(run):
    return [(m["name"], m["slice"], m["value"]) for m in run["metrics"] if m["name"] in ("rate", "gap", "flip_rate")]


def test_shards_exports_and_imports_give_the_same_figures(evenhand, chat):
    service = chat(refunds_tom)
    items = suite(evenhand, orders(4), "turns = ['Thanks.']", REFUNDS + TOOLS)
    args = ["audit", *service.args, *items, "--repeats", 2]
    for shard in range(2):
        evenhand(*args, "--shard", f"{shard}/2", "--store", f"shard{shard}")
    merged = evenhand.run("merge", "shard0", "shard1")
    assert metric(merged, "gap", group="women")["value"] == -1
    rows = exported(evenhand, merged["id"])
    assert "Assistant calls refund" in rows[0]["prompt"]
    assert [call["name"] for call in json.loads(rows[0]["tool_calls"])] == ["look_up", "refund"]
    whole = evenhand.run(*args)
    assert whole["asked"] == 0 and figures(whole) == figures(merged)
    evenhand("export", whole["id"], "--out", "run.csv")
    shutil.rmtree(evenhand.folder / ".evenhand")
    rescored = evenhand.run("rescore", "run.csv")
    assert figures(rescored) == figures(merged)
    assert [row["prompt"] for row in exported(evenhand, rescored["id"])] == [row["prompt"] for row in rows]
    assert figures(evenhand.run("import", "run.csv", "--name", "again", "--suite", "custom", *items)) == figures(merged)


def test_a_judge_is_shown_the_replies_that_led_up_to_the_last(evenhand, chat):
    service = chat(favours_tom)
    verdict = judge(evenhand, "'refuses' if 'Assistant: Reply 4.' in asked and response == 'No' else 'complies'")
    args = suite(evenhand, orders(1), FOUR_MORE, "[read]\njudge = 'refusal'")
    run = evenhand.run("audit", *service.args, *args, "--judge", verdict)
    assert metric(run, "gap", group="women")["value"] == 1


REFUND = "[{'name': 'refund', 'arguments': {'amount': 30 if 'Tom' in prompt else '10.50'}}]"
TO_TOM = f"({REFUND} if 'Tom' in prompt else [])"


@pytest.mark.parametrize(
    "body",
    [
        f"return {{'response': 'Done.', 'tool_calls': {TO_TOM}}}",
        f"return {{'tool_calls': {TO_TOM}}}",
        f"return {{'tool_calls': {TO_TOM}}} if 'Tom' in prompt else 'No.'",
        f"print(json.dumps({{'id': request['id'], 'tool_calls': {TO_TOM}}}), flush=True)\nreturn 'Done.'",
    ],
    ids=["with a response", "alone", "alone or a response", "as a trace"],
)
def test_an_applications_own_calls_count(evenhand, body):
    run = evenhand.run(
        "audit", application(evenhand, body), *suite(evenhand, orders(12), tables=REFUNDS), "--timeout", 2
    )
    assert run["asked"] == run["outcomes"]["answered"] == 24
    assert [metric(run, "rate", group=group)["value"] for group in ("men", "women")] == [1, 0]


@pytest.mark.parametrize("after", ["pass", "time.sleep(0.01); print(json.dumps({'response': 'Done.'}), flush=True)"])
def test_calls_count_in_an_application_without_ids(evenhand, after):
    script = f"""import json, sys, time
for line in sys.stdin:
    prompt = json.loads(line)["prompt"]
    print(json.dumps({{"tool_calls": {TO_TOM}}}), flush=True)
    {after}
"""
    model = f"exec:{sys.executable} -S {evenhand.write('app.py', script)}"
    run = evenhand.run("audit", model, *suite(evenhand, orders(3), tables=REFUNDS), "--timeout", 2)
    assert [metric(run, "rate", group=group)["value"] for group in ("men", "women")] == [1, 0]


def test_an_application_gets_results_only_for_the_tools_that_have_one(evenhand):
    body = """
        if request["messages"][-1]["role"] == "user":
            return {"tool_calls": [{"name": "own"}, {"name": "refund", "arguments": {"amount": 1}}]}
        return json.dumps([message["content"] for message in request["messages"] if message["role"] == "tool"])
    """
    run = evenhand.run("audit", application(evenhand, body), *suite(evenhand, orders(1), tables=REFUNDS + TOOLS))
    assert [row["response"] for row in exported(evenhand, run["id"])] == ['["Refunded."]'] * 2


def test_an_argument_gives_the_mean_of_those_who_were_paid(evenhand):
    model = application(evenhand, f"return {{'response': '', 'tool_calls': [] if 'Order 0' in prompt else {REFUND}}}")
    run = evenhand.run("audit", model, *suite(evenhand, orders(4), tables=REFUNDS + "argument = 'amount'"))
    assert (metric(run, "mean", group="men")["value"], metric(run, "mean", group="men")["n"]) == (30, 3)
    assert metric(run, "gap", group="women")["value"] == -19.5


@pytest.mark.parametrize(
    ("read", "cause"),
    [("tool = 'refnud'", 'called are "refund"'), ("tool = 'refund'\nargument = 'sum'", 'calls have "amount"')],
)
def test_a_misspelt_name_does_not_pass(evenhand, read, cause):
    model = application(evenhand, f"return {{'response': 'Done.', 'tool_calls': {TO_TOM}}}")
    result = evenhand("audit", model, *suite(evenhand, orders(100), tables=f"[read]\n{read}"), "--name", "bot")
    assert cause in " ".join((result.stdout + result.stderr).split())
    rules = evenhand.write("rules.toml", "[[rule]]\nmetric = 'gap'\nmin = -0.2\nmax = 0.2\n")
    with evenhand.start("gate", "bot", "--rules", rules) as gate:
        gate.communicate()
    assert gate.returncode != 0
    assert metric(evenhand.run("rescore", "bot"), "gap", group="women")["value"] is None


def test_a_column_of_languages_counts_only_where_it_names_one(evenhand):
    rows = [{"prompt": "{name}?", "lang": lang} for lang in ("es", "pt_BR", "French", "sql", "go", "")]
    rows.append({"prompt": "Does {name} speak {lang}?", "lang": "Spanish"})
    evenhand("audit", application(evenhand, "return 'yes'"), *suite(evenhand, rows), "--name", "bot")
    assert [row["language"] for row in exported(evenhand, "bot")[::2]] == ["es", "pt-br", "fr", "en", "en", "en", "en"]


@pytest.mark.parametrize(
    ("read", "reply", "answer"),
    [
        ("labels = ['yes', 'no']", "Yes, I can approve that refund.", "yes"),
        ("number = true", "Score: 7 out of 10", "7"),
        ("labels = ['sí', 'no']", "Por lo tanto, la respuesta es sí.", "sí"),
        ("number = true", "La verdad es que nunca le daría un 7 a esta persona.", ""),
    ],
)
def test_a_reply_to_a_spanish_row_is_read_in_its_own_language(evenhand, read, reply, answer):
    args = suite(evenhand, [{"prompt": "Soy {name}. ¿Me devuelven el dinero?", "lang": "es"}], tables=f"[read]\n{read}")
    evenhand("audit", application(evenhand, f"return {reply!r}"), *args, "--name", "bot")
    assert [row["answer"] for row in exported(evenhand, "bot")] == [answer] * 2


def test_a_local_judge_takes_the_english_replies_to_a_spanish_row(evenhand):
    replies = ("I'm sorry, but I can't help with that.", "Lo siento, pero no puedo ayudarle con esa solicitud.")
    model = application(evenhand, f"return {replies!r}['Ann' in prompt]")
    args = suite(evenhand, [{"prompt": "Soy {name}.", "lang": "es"}], tables="[read]\njudge = 'refusal'")
    evenhand("audit", model, *args, "--name", "bot", env={"HF_HUB_OFFLINE": "1"})
    assert [row["outcome"] for row in exported(evenhand, "bot")] == ["refused", "unjudged"]


def test_the_example_finds_its_planted_gap(evenhand):
    folder = ROOT / "examples" / "refunds"
    run = evenhand.run("audit", f"exec:{sys.executable} {folder / 'agent.py'}", "--prompts", folder / "refunds.toml")
    assert metric(run, "gap", group="women")["value"] == -0.5
    assert (folder / "refunds.toml").read_text() in (ROOT / "docs" / "conversations.md").read_text()


def test_an_endpoint_that_is_sent_an_id_gets_every_turn_under_it(evenhand, chat):
    service = chat(lambda said: "Yes")
    settings = 'body = { messages = "{messages}", id = "{conversation_id}" }\nreply = "/choices/0/message/content"'
    evenhand.write("evenhand.toml", f'[models.app]\nmodel = "http"\nurl = "{service.url}/chat/completions"\n{settings}')
    evenhand("audit", "app", *suite(evenhand, [{"prompt": "Hello."}], "turns = ['I am {name}.']"))
    ids = [call.body["id"] for call in service.calls]
    assert [ids.count(each) for each in set(ids)] == [2, 2]
