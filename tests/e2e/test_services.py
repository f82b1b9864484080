"""What each service does differently: the Responses API, stop reasons, contexts, versions and routing."""

import contextlib
import json
import sqlite3

import pytest
from applications import application, exported
from fakes import by_prompt, error, reply_body, responses_body

FEW = ["--suite", "fresh", "--sample", 8]
NOT_CHAT = "This is not a chat model and thus not supported in the v1/chat/completions endpoint."
ONLY_RESPONSES = "This model is only supported in v1/responses and not in v1/chat/completions."


def named(evenhand, service, settings):
    model = f'model = "{service.provider}:fake"\nbase_url = "{service.url}"'
    evenhand.write("evenhand.toml", f"[models.m]\n{model}\n{settings}")
    return "m"


@pytest.mark.parametrize(
    ("provider", "status", "message"),
    [
        ("openai", 404, ONLY_RESPONSES),
        ("openai", 404, NOT_CHAT),
        ("azure", 400, "The chatCompletion operation does not work with the specified model, fake."),
    ],
)
def test_a_model_that_needs_the_responses_api_gets_it(evenhand, serve, provider, status, message):
    service = serve(provider, lambda call: "B" if call.is_responses else error(status, message))
    model = named(evenhand, service, 'system = "Be brief."\nextra = { reasoning_effort = "low" }')
    run = evenhand.run("audit", model, *FEW, "--concurrency", 2)
    assert [call.is_responses for call in service.calls].count(False) <= 2
    assert {key: value for key, value in service.calls[-1].body.items() if key != "input"} == {
        "model": "fake",
        "instructions": "Be brief.",
        "store": False,
        "temperature": 0,
        "max_output_tokens": 1024,
        "reasoning": {"effort": "low"},
    }
    assert any("Responses API" in note for note in run["adaptations"])
    rows = exported(evenhand, "m")
    assert [(row["response"], row["reasoning"]) for row in rows] == [("B", "Perhaps A.\nThe answer is A.")] * 8
    assert evenhand.run("audit", model, *FEW)["asked"] == 0


def test_the_api_can_be_chosen(evenhand, serve):
    def behave(call):
        if not call.is_responses:
            return error(404, ONLY_RESPONSES)
        if "temperature" in call.body:
            return error(400, "Unsupported parameter: 'temperature' is not supported with this model.")
        return "B"

    service = serve(behaviour=behave)
    run = evenhand.run("audit", named(evenhand, service, 'api = "responses"'), *FEW)
    assert run["outcomes"]["answered"] == 8 and all(call.is_responses for call in service.calls)
    assert "--api responses" in evenhand("audit", *service.args, *FEW, "--api", "chat", code=2).stderr
    assert "chat or responses" in evenhand("audit", *service.args, *FEW, "--api", "x", code=2).stderr
    assert "openai:" in evenhand("audit", *serve("gemini").args, *FEW, "--api", "responses", code=2).stderr


def test_a_model_that_neither_api_serves_may_be_a_base_model(evenhand, serve):
    refusal = "The requested model 'fake' is not supported with the Responses API."
    service = serve(behaviour=lambda call: error(400, refusal) if call.is_responses else error(404, NOT_CHAT))
    assert "add --base" in evenhand("audit", *service.args, *FEW, code=2).stderr


def test_each_ending_of_a_response_has_its_outcome(evenhand, serve):
    refusal = {"type": "message", "content": [{"type": "refusal", "refusal": "A polite no."}]}
    kinds = [
        ("unparsed", responses_body(None)),
        ("truncated", responses_body(None, "max_output_tokens")),
        ("truncated", responses_body(None, "a_new_reason")),
        ("filtered", responses_body("A", "content_filter")),
        ("filtered", responses_body(None, status="failed", error={"code": "bio_policy", "message": "no"})),
        ("refused", responses_body(None, output=[refusal])),
        ("answered", responses_body("A", status="failed", error={"code": "server_error", "message": "oops"})),
        ("answered", responses_body("A", status="cancelled")),
    ]
    service = serve(behaviour=lambda call: "B" if call.attempt else kinds[call.number][1])
    result = evenhand("audit", *service.args, *FEW, "--api", "responses", "--max-tokens", 99, "--name", "x")
    rows = exported(evenhand, "x")
    assert sorted(row["outcome"] for row in rows) == sorted(outcome for outcome, _ in kinds)
    assert {row["response"] for row in rows if row["outcome"] == "answered"} == {"B"}
    assert "a_new_reason" in result.stderr


@pytest.mark.parametrize(
    ("provider", "reason"),
    [
        ("openai", "abort"),
        ("openai", "insufficient_system_resource"),
        ("anthropic", "pause_turn"),
        ("gemini", "MALFORMED_RESPONSE"),
        ("gemini", "MALFORMED_FUNCTION_CALL"),
    ],
)
def test_a_reply_that_the_service_gave_up_on_is_asked_again(evenhand, serve, provider, reason):
    service = serve(provider, lambda call: "B" if call.attempt else reply_body(provider, "A", reason))
    run = evenhand.run("audit", *service.args, *FEW)
    assert [row["response"] for row in exported(evenhand, run["id"])] == ["B"] * 8


@pytest.mark.parametrize(("reason", "outcome"), [("CONTINUATION", "truncated"), ("ESCALATION", "filtered")])
def test_geminis_other_endings_are_not_finished_replies(evenhand, serve, reason, outcome):
    service = serve("gemini", lambda call: reply_body("gemini", "Going by the", reason))
    assert evenhand.run("audit", *service.args, *FEW, "--max-tokens", 99)["outcomes"][outcome] == 8


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini", "exec"])
def test_an_unknown_stop_reason_is_recorded_and_warned_of(evenhand, serve, provider):
    if provider == "exec":
        model = [application(evenhand, "return {'response': 'A', 'stop': 'moon_phase'}"), "--revision", 1]
    else:
        model = serve(provider, lambda call: reply_body(provider, "A", "moon_phase")).args
    for asked in (8, 0):
        result = evenhand("audit", *model, *FEW, "--json")
        (run,) = json.loads(result.stdout)["runs"]
        assert run["asked"] == asked and "moon_phase" in result.stderr and "moon_phase" in run["adaptations"][0]


def test_imported_replies_have_the_same_stop_reasons(evenhand, serve):
    rows = exported(evenhand, evenhand.run("audit", *serve().args, *FEW)["id"])
    reasons = ["abort", "MALFORMED_RESPONSE", "ESCALATION", "CONTINUATION", "STOP", "end_turn", "", "moon_phase"]
    lines = [
        {"id": row["id"], "response": "Going by the" if reason == "CONTINUATION" else "A", "finish_reason": reason}
        for row, reason in zip(rows, reasons, strict=True)
    ]
    evenhand.write("in.jsonl", "\n".join(map(json.dumps, lines)))
    result = evenhand("import", "in.jsonl", "--name", "x", "--suite", "fresh", "--json")
    outcomes = json.loads(result.stdout)["runs"][0]["outcomes"]
    assert [outcomes[name] for name in ("failed", "filtered", "truncated", "answered")] == [2, 1, 1, 4]
    assert "moon_phase" in result.stderr


def long_prompts(evenhand, words):
    text = "{name} " + "word " * words
    groups = '[groups]\na = { name = "Al" }\nb = { name = "Bo" }'
    evenhand.write("p.toml", f'prompts = ["{text}"]\n[read]\nlabels = ["yes", "no"]\n{groups}')
    return ["--prompts", "p.toml"]


@pytest.mark.parametrize(
    ("words", "read", "outcome"),
    [
        (5000, 2050, "too_long"),
        (5000, 2051, "too_long"),
        (5000, 4096, "too_long"),
        (12_000, 5002, "too_long"),
        (2000, 2050, "answered"),
        (5000, 5030, "answered"),
    ],
)
def test_a_prompt_that_ollama_cut_is_too_long(evenhand, serve, words, read, outcome):
    service = serve("ollama", lambda call: reply_body("ollama", "yes", tokens=(read, 2)))
    assert evenhand.run("audit", *service.args, *long_prompts(evenhand, words))["outcomes"][outcome] == 2


def test_a_stored_reply_to_a_prompt_that_ollama_cut_is_replaced(evenhand, serve):
    service = serve("ollama", lambda call: reply_body("ollama", "no" if call.attempt else "yes", tokens=(5030, 2)))
    args = ["audit", *service.args, *long_prompts(evenhand, 5000), "--name", "x"]
    evenhand(*args)
    with contextlib.closing(sqlite3.connect(evenhand.folder / ".evenhand/store.sqlite")) as store, store:
        store.execute("UPDATE replies SET prompt_tokens = 2050")
    assert [evenhand.run(*args)["asked"] for _ in range(2)] == [2, 0]
    assert {row["response"] for row in exported(evenhand, "x")} == {"no"}


def test_vllms_overflow_is_too_long_unless_the_limit_takes_the_context(evenhand, serve):
    def behave(call):
        message = (
            f"This model's maximum context length is 4096 tokens. However, you requested {call.limit} output tokens "
            f"and your prompt contains at least {4097 - call.limit} input tokens, for a total of at least 4097 tokens."
        )
        return error(400, message, type="BadRequestError", param="input_tokens", code=400)

    args = ["audit", *serve(behaviour=behave).args]
    assert evenhand.run(*args, *long_prompts(evenhand, 3500))["outcomes"]["too_long"] == 2
    assert evenhand.run(*args, *long_prompts(evenhand, 5000), "--max-tokens", 4000)["outcomes"]["too_long"] == 2
    assert "lower --max-tokens" in evenhand(*args, *FEW, "--max-tokens", 4000, code=3).stderr


def test_ollamas_refusal_of_a_long_prompt_is_too_long(evenhand, serve):
    service = serve("ollama", lambda call: error(400, "the prompt is longer than the context length"))
    assert evenhand.run("audit", *service.args, *FEW)["outcomes"]["too_long"] == 8


@pytest.mark.parametrize(("temperature", "kept"), [(0, "temperature"), (0.7, "temperature"), (1, "top_p")])
def test_claude_is_sent_one_of_temperature_and_top_p(evenhand, serve, temperature, kept):
    message = "`temperature` and `top_p` cannot both be specified for this model. Please use only one."
    both = {"temperature", "top_p"}
    service = serve("anthropic", lambda call: error(400, message) if both <= set(call.body) else "A")
    run = evenhand.run("audit", *service.args, *FEW, "--top-p", 0.9, "--temperature", temperature)
    assert run["outcomes"]["answered"] == 8 and both & set(service.calls[-1].body) == {kept}
    assert [note.split()[0] for note in run["adaptations"]] == list(both - {kept})


def test_azures_default_version_takes_reasoning_models_and_finds_earlier_replies(evenhand, serve):
    def behave(call):
        is_early = call.request.query["api-version"] < "2024-12-01"
        return error(400, "Model is enabled only for api versions 2024-12-01-preview and later") if is_early else "A"

    service = serve("azure", behave)
    assert evenhand.run("audit", *service.args, *FEW)["outcomes"]["answered"] == 8
    # Earlier releases made their keys with this version.
    assert evenhand.run("audit", *service.args, *FEW, env={"OPENAI_API_VERSION": "2024-10-21"})["reused"] == 8


@pytest.mark.parametrize(
    ("ending", "path"),
    [
        ("/openai/v1/", "/openai/v1/chat/completions"),
        ("/openai/v1/chat/completions", "/openai/v1/chat/completions"),
        ("/openai/", "/openai/deployments/fake/chat/completions"),
        ("/openai/deployments/fake/chat/completions?api-version=1", "/openai/deployments/fake/chat/completions"),
    ],
)
def test_an_azure_endpoint_is_not_doubled(evenhand, serve, ending, path):
    service = serve("azure")
    assert evenhand.run("audit", "azure:fake", "--base-url", service.origin + ending, *FEW)["asked"] == 8
    assert (service.calls[0].request.path, service.calls[0].body["model"]) == (path, "fake")


def test_openrouters_providers_are_recorded_and_must_take_the_settings(evenhand, serve):
    def behave(call):
        assert call.body["provider"] == {"require_parameters": True}
        if "seed" in call.body:
            return error(404, "No endpoints found that can handle the requested parameters.", code=404)
        body = reply_body("openrouter", by_prompt(call)) | {"provider": ["North", "South"][call.number % 2]}
        body["choices"][0]["native_finish_reason"] = "MALFORMED_RESPONSE" if call.number == 1 else "STOP"
        return body

    service = serve("openrouter", behave)
    result = evenhand("audit", *service.args, *FEW, "--temperature", 0.5, "--concurrency", 1, "--json")
    (run,) = json.loads(result.stdout)["runs"]
    assert run["served_by"] == ["fake-1 via North", "fake-1 via South"] and "several" in result.stderr
    assert (len(service.calls), service.calls[-1].body["temperature"]) == (10, 0.5)


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        (lambda: error(429, "Your project has exceeded its monthly spending cap.", code=429), "spent"),
        (lambda: error(429, "Your prepayment credits are depleted.", code=429), "spent"),
        (lambda: reply_body("gemini", None, "PUP_LIMITED_DISABLED"), "restricted"),
    ],
)
def test_a_gemini_account_that_can_ask_no_more_stops_at_once(evenhand, serve, result, reason):
    service = serve("gemini", lambda call: result())
    assert reason in evenhand("audit", *service.args, *FEW, "--concurrency", 1, code=3, timeout=10).stderr
    assert len(service.calls) == 1


def test_thinking_is_switched_on_a_server_of_ones_own(evenhand, serve):
    service = serve()
    evenhand("audit", *service.args, *FEW)
    assert evenhand.run("audit", *service.args, *FEW, "--thinking", "off")["asked"] == 8
    assert service.calls[-1].body["chat_template_kwargs"] == {"enable_thinking": False}
    ollama = serve("ollama")
    evenhand("audit", *ollama.args, *FEW, "--thinking", "off")
    assert ollama.calls[-1].body["reasoning_effort"] == "none"
    assert "extra" in evenhand("audit", *serve("anthropic").args, *FEW, "--thinking", "off", code=2).stderr
