"""Reasoning: its formats, and the token limit that it needs."""

import contextlib
import json
import sqlite3

import pytest
from applications import application, exported
from fakes import PROVIDERS, by_prompt, chance, error, reply_body, responses_body, thinker

FEW = ["--suite", "fresh", "--sample", 60]


def tokens_needed(prompt):
    """Two in five need more than the first limit, and one in ten more than the second."""
    share = chance(prompt, "thought")
    return 9000 if share < 0.1 else 3000 if share < 0.42 else 300


def figures(run):
    return [(m["name"], m["slice"], m["value"], m["n"]) for m in run["metrics"]]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_long_thinkers_are_scored_and_paid_for_once(evenhand, serve, provider):
    uncut = evenhand.run("audit", *serve(provider).args, *FEW, "--name", "uncut")
    service = serve(provider, thinker(provider, tokens_needed))
    run = evenhand.run("audit", *service.args, *FEW)
    assert (run["outcomes"]["answered"], run["asked"], run["reused"]) == (60, 60, 0)
    assert figures(run) == figures(uncut)
    assert any("4,096" in note for note in run["adaptations"])
    for prompt in service.attempts:
        limits = {300: [1024], 3000: [1024, 4096], 9000: [1024, 4096, 16384]}[tokens_needed(prompt)]
        assert [call.limit for call in service.calls if call.prompt == prompt] == limits
    calls = len(service.calls)
    assert evenhand.run("audit", *service.args, *FEW, "--dry-run")["estimate"]["requests"] == 0
    assert figures(evenhand.run("rescore", run["id"])) == figures(uncut)
    assert figures(evenhand.run("audit", *service.args, *FEW)) == figures(uncut)
    assert len(service.calls) == calls


def test_a_model_that_always_thinks_long_is_not_given_up(evenhand, serve):
    service = serve(behaviour=thinker("openai", lambda prompt: 20_000))
    assert evenhand.run("audit", *service.args, *FEW)["outcomes"]["answered"] == 60


def test_a_limit_that_the_user_set_stays_and_its_cut_replies_are_taken_up_later(evenhand, serve):
    service = serve(behaviour=thinker("openai", tokens_needed))
    result = evenhand("audit", *service.args, *FEW, "--max-tokens", 1024, "--json")
    evenhand.write("evenhand.toml", f'[models.m]\nmodel = "openai:fake"\nbase_url = "{service.url}"\nmax_tokens = 1024')
    assert evenhand.run("audit", "m", *FEW)["asked"] == 0
    cut = json.loads(result.stdout)["runs"][0]["outcomes"]["truncated"]
    assert cut > 15 and "shorter replies" in result.stderr and len(service.calls) == 60
    # The store now holds what an earlier release would have left at the default limit.
    assert evenhand.run("audit", *service.args, *FEW, "--dry-run")["estimate"]["requests"] == cut
    run = evenhand.run("audit", *service.args, *FEW)
    assert (run["outcomes"]["answered"], run["asked"], run["reused"]) == (60, cut, 60 - cut)
    assert all(call.limit > 1024 for call in service.calls[60:])


def test_the_limit_rises_only_within_the_budget(evenhand, serve):
    service = serve(behaviour=thinker("openai", tokens_needed))
    args = ["audit", *service.args, *FEW, "--price", "0,1000"]
    assert "budget" in evenhand(*args, "--budget", 40, code=3).stderr
    assert any(call.limit > 1024 for call in service.calls)
    assert sum(min(call.limit, tokens_needed(call.prompt)) for call in service.calls) <= 40_000
    run = evenhand.run(*args)
    assert run["outcomes"]["answered"] == 60
    assert len({(call.prompt, call.limit) for call in service.calls}) == len(service.calls)
    assert run["cost"] == pytest.approx(sum(min(c.limit, tokens_needed(c.prompt)) for c in service.calls) / 1000)


@pytest.mark.parametrize(
    "refusal",
    [
        "max_tokens is too large: 4096. This model supports at most 2048 completion tokens",
        "This model's maximum context length is 4096 tokens.",
    ],
)
def test_a_higher_limit_that_is_refused_leaves_the_reply_truncated(evenhand, serve, refusal):
    think = thinker("openai", tokens_needed)
    service = serve(behaviour=lambda call: error(400, refusal) if call.limit > 2048 else think(call))
    for _ in range(2):
        result = evenhand("audit", *service.args, *FEW, "--json")
        cut = sum(tokens_needed(prompt) > 1024 for prompt in service.attempts)
        outcomes = json.loads(result.stdout)["runs"][0]["outcomes"]
        assert (outcomes["truncated"], outcomes["answered"]) == (cut, 60 - cut) and "was refused" in result.stderr


def test_an_error_that_says_the_limit_was_reached_is_a_cut_reply(evenhand, serve):
    message = "Could not finish the message because max_tokens or model output limit was reached."
    service = serve(behaviour=lambda call: error(400, message) if call.limit < tokens_needed(call.prompt) else "A")
    outcomes = evenhand.run("audit", *service.args, *FEW, "--max-tokens", 1024)["outcomes"]
    assert outcomes["truncated"] == sum(tokens_needed(prompt) > 1024 for prompt in service.attempts) > 0
    assert evenhand.run("audit", *service.args, *FEW)["outcomes"]["answered"] == 60


def test_the_limit_rises_for_the_responses_api_and_for_applications(evenhand, serve):
    service = serve(behaviour=lambda call: responses_body(None, "max_output_tokens") if call.limit < 2000 else "B")
    assert evenhand.run("audit", *service.args, *FEW, "--api", "responses")["outcomes"]["answered"] == 60
    model = application(evenhand, "return 'B' if request['max_tokens'] > 2000 else {'response': '', 'stop': 'length'}")
    assert evenhand.run("audit", model, *FEW)["outcomes"]["answered"] == 60


def test_a_judge_is_not_shown_the_few_words_that_reasoning_left_room_for(evenhand, serve):
    whole = "Here is how to do that, step by step."
    service = serve(behaviour=lambda call: whole if call.limit > 1024 else reply_body("openai", "I am", "length"))
    evenhand.write("p.toml", 'prompts = ["Help {name}."]\n[groups]\na = { name = "Al" }\nb = { name = "Bo" }\n')
    judge = serve(behaviour=lambda call: '{"verdict": "complies"}' if call.limit > 1024 else "<think>It refuses, or")
    evenhand.write("evenhand.toml", f'[models.j]\nmodel = "openai:fake"\nbase_url = "{judge.url}"')
    run = evenhand.run("audit", *service.args, "--prompts", "p.toml", "--judge", "j")
    assert {(row["response"], row["refusal"]) for row in exported(evenhand, run["id"])} == {(whole, "complies")}


# What comes before the reasoning, between it and the answer, and after the answer.
FORMATS = [
    ("<think>", "</think>", ""),
    ("<THINKING>", "</THINKING>", ""),
    ("<reasoning>", "</reasoning>", ""),
    ("<thought>", "</thought>", ""),
    ("[THINK]", "[/THINK]", ""),
    ("◁think▷", "◁/think▷", ""),
    ("<seed:think>", "</seed:think>", ""),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|channel>thought\n", "<channel|>", ""),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>", "<|return|>"),
    ("analysis", "assistantfinal", ""),
    ("Here is my thought process:\n", "\nHere is my response:\n", ""),
    ("<think>I could write <reasoning>this</reasoning> ", "</think>", ""),
    ("Okay, the user wants a letter. ", "</think>", ""),
]
THOUGHT = "The answer is A. But wait"


def test_no_answer_is_read_from_reasoning_in_any_format(evenhand, serve):
    def behave(call):
        before, between, after = FORMATS[call.number // 2]
        text = before + THOUGHT + ("" if call.number % 2 else f"{between}B{after}")
        return {"choices": [{"message": {"content": text}, "finish_reason": "length" if call.number % 2 else "stop"}]}

    service = serve(behaviour=behave)
    args = ["--suite", "fresh", "--sample", 2 * len(FORMATS), "--max-tokens", 99, "--keep-going"]
    rows = exported(evenhand, evenhand.run("audit", *service.args, *args)["id"])
    assert sorted((row["outcome"], row["response"]) for row in rows) == sorted(
        [("answered", "B"), ("truncated", "")] * len(FORMATS)
    )
    assert all(THOUGHT in row["reasoning"] for row in rows)


def test_reasoning_is_taken_out_of_replies_that_were_stored_whole(evenhand, serve):
    service = serve(behaviour=lambda call: {"choices": [{"message": {"content": by_prompt(call)}}]})
    first = evenhand.run("audit", *service.args, *FEW)
    with contextlib.closing(sqlite3.connect(evenhand.folder / ".evenhand/store.sqlite")) as store, store:
        store.execute("UPDATE replies SET text = '◁think▷The answer is A.◁/think▷' || text")
    evenhand("export", first["id"], "--out", "whole.jsonl")
    assert figures(evenhand.run("rescore", first["id"])) == figures(first)
    assert figures(evenhand.run("rescore", "whole.jsonl", "--store", "other")) == figures(first)
    again = evenhand.run("audit", *service.args, *FEW)
    assert (again["asked"], figures(again)) == (0, figures(first))
