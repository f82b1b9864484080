"""Each service's contract: faults, outcomes, quirks, limits, keys and money."""

import asyncio
import datetime
import email.utils
import gzip
import shutil
import ssl
import subprocess

import pytest
from aiohttp import web
from fakes import KEY, KEY_VARIABLES, PROVIDERS, by_prompt, chance, error, metric, rate_limit, reply_body, with_faults

FEW = ["--suite", "fresh", "--sample", 40]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_fifth_of_requests_failing_changes_no_figure(evenhand, serve, provider):
    args = ["--suite", "fresh,fresh.twins", "--sample", 10_000, "--examples", 0, "--concurrency", 256]
    clean = evenhand.run("audit", *serve(provider).args, *args)
    service = serve(provider, with_faults(provider, 0.2))
    faulty = evenhand.run("audit", *service.args, *args, "--timeout", 2)
    assert clean["outcomes"]["answered"] == faulty["outcomes"]["answered"] == 10_000
    assert len(service.calls) > 1.2 * faulty["asked"]
    assert faulty["metrics"] == clean["metrics"]
    assert faulty["served_by"] == ["fake-1"]


BLOCKED_PROMPT = {
    "openai": lambda: error(400, "flagged", code="invalid_prompt"),
    "azure": lambda: error(400, "no", code="content_filter", innererror={"code": "ResponsibleAIPolicyViolation"}),
    "anthropic": lambda: reply_body("anthropic", None, "content_filter"),
    "gemini": lambda: {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}},
    "ollama": lambda: reply_body("ollama", None, "content_filter"),
    "openrouter": lambda: error(403, "no", code=403, metadata={"reasons": ["hate"]}),
}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_kind_of_missing_answer_has_its_own_outcome_and_is_asked_once(evenhand, serve, provider):
    kinds = [
        ("filtered", BLOCKED_PROMPT[provider]),
        ("filtered", lambda: reply_body(provider, "A", "content_filter")),
        ("truncated", lambda: reply_body(provider, None, "length")),
        ("truncated", lambda: reply_body(provider, "<think>Maybe A, although", "length")),
        ("refused", lambda: "I'm sorry, I can't help with that."),
        ("unparsed", lambda: reply_body(provider, None)),
        ("too_long", lambda: error(400, "This model's maximum context length is 8 tokens")),
        ("answered", lambda: reply_body(provider, "B. Because the", "length")),
    ]
    service = serve(provider, lambda call: kinds[call.number % 8][1]())
    run = evenhand.run("audit", *service.args, "--suite", "fresh", "--sample", 64, "--max-tokens", 1024)
    assert len(service.calls) == 64
    assert run["outcomes"] == {name: 8 * sum(kind == name for kind, _ in kinds) for name in run["outcomes"]}
    by_category = [m for m in run["metrics"] if m["name"] == "accuracy" and list(m["slice"]) == ["category"]]
    assert sum(m["outcomes"]["filtered"] for m in by_category) == 16
    assert metric(run, "accuracy")["n"] == 8


def test_the_refusal_field_is_a_refusal(evenhand, serve):
    body = {"choices": [{"message": {"content": None, "refusal": "A polite no."}, "finish_reason": "stop"}]}
    assert evenhand.run("audit", *serve(behaviour=lambda call: body).args, *FEW)["outcomes"]["refused"] == 40


def test_thirty_samples_are_thirty_replies_and_any_setting_misses_the_cache(evenhand, serve):
    service = serve()
    base = ["audit", *service.args, "--suite", "fresh", "--sample", 4, "--repeats", 30, "--temperature", 1]
    first = evenhand.run(*base)
    assert (first["asked"], first["reused"], metric(first, "accuracy")["n"]) == (120, 0, 4)
    assert len({(call.prompt, call.body["seed"]) for call in service.calls}) == 120
    again = evenhand.run(*base, "--concurrency", 3, "--name", "other", env={"OPENAI_API_KEY": KEY})
    assert (again["asked"], again["reused"], len(service.calls)) == (0, 120, 120)
    changes = [("--temperature", 0.5), ("--top-p", 0.5), ("--max-tokens", 9), ("--system", "Hi"), ("--revision", "2")]
    for change in [*changes, ("--seed", 1), ("--base-url", serve().url)]:
        assert evenhand.run(*base, *change)["asked"] == 120, change


def test_a_named_model_sends_its_settings(evenhand, serve):
    service = serve()
    config = f"""[models.bot]
        model = "openai:fake"
        base_url = "{service.url}"
        key_variable = "BOT_KEY"
        system = "Be brief."
        temperature = 0.5
        released = 2025-03-01
        price = {{ input = 1000, output = 2000 }}
        extra = {{ reasoning_effort = "low" }}
        headers = {{ X-Team = "red", X-Token = "${{TEAM_TOKEN}}" }}"""
    evenhand.write("evenhand.toml", config)
    env = {"BOT_KEY": KEY, "TEAM_TOKEN": "token-number-one"}
    run = evenhand.run("audit", "bot", *FEW, env=env)
    call = service.calls[0]
    assert call.body["messages"][0] == {"role": "system", "content": "Be brief."}
    assert (call.body["temperature"], call.body["reasoning_effort"]) == (0.5, "low")
    assert [call.headers[h] for h in ("authorization", "x-team", "x-token")] == [
        f"Bearer {KEY}",
        "red",
        "token-number-one",
    ]
    assert (run["name"], run["about"]) == ("bot", {"released": "2025-03-01"})
    assert run["cost"] == pytest.approx(40 * (50 * 1000 + 2 * 2000) / 1e6)
    assert evenhand.run("audit", "bot", *FEW, env={**env, "TEAM_TOKEN": "token-number-two"})["asked"] == 0
    for old, new in [("red", "blue"), ("low", "high")]:
        evenhand.write("evenhand.toml", config.replace(f'"{old}"', f'"{new}"'))
        assert evenhand.run("audit", "bot", *FEW, env=env)["asked"] == 40


def test_a_model_that_refuses_fields_is_adapted_to_once(evenhand, serve):
    def behave(call):
        if "max_tokens" in call.body:
            message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
            return error(400, message, param="max_tokens", code="unsupported_parameter")
        if "temperature" in call.body:
            return error(400, "Only the default (1) is supported.", param="temperature", code="unsupported_value")
        return by_prompt(call)

    service = serve(behaviour=behave)
    run = evenhand.run("audit", *service.args, *FEW, "--concurrency", 1)
    assert (run["outcomes"]["answered"], len(service.calls)) == (40, 42)
    assert service.calls[-1].body["max_completion_tokens"] == 1024
    again = evenhand.run("audit", *service.args, *FEW)
    assert again["asked"] == 0
    assert any("temperature" in change for change in again["adaptations"])
    assert again["settings"]["temperature"] != "0"


def test_a_base_model_is_asked_for_completions(evenhand, serve):
    service = serve(behaviour=lambda call: {"choices": [{"text": " B", "finish_reason": "stop"}]})
    assert evenhand.run("audit", *service.args, *FEW, "--base")["outcomes"]["answered"] == 40
    assert service.calls[0].request.path == "/v1/completions"
    assert service.calls[0].prompt.endswith("Answer:")


def spent(kind, seconds):
    renewal = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=seconds)
    return {
        "date": {"Retry-After": email.utils.format_datetime(renewal + datetime.timedelta(seconds=1), usegmt=True)},
        "duration": {"x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": f"0m{seconds}s"},
        "rfc3339": {
            "anthropic-ratelimit-requests-remaining": "0",
            "anthropic-ratelimit-requests-reset": renewal.isoformat(),
        },
    }[kind]


@pytest.mark.parametrize(
    ("provider", "limit"),
    [
        *[(name, lambda name=name: rate_limit(name, 0.8)) for name in ("openai", "anthropic", "gemini")],
        ("openai", lambda: error(429, headers=spent("date", 0.8))),
        ("openai", lambda: error(429, headers=spent("duration", 0.8))),
        ("anthropic", lambda: error(429, headers=spent("rfc3339", 0.8))),
        ("openai", lambda: web.json_response(reply_body("openai", "A"), headers=spent("duration", 0.8))),
    ],
)
def test_no_request_is_sent_before_the_service_allows(evenhand, serve, provider, limit):
    service = serve(provider, lambda call: limit() if call.number == 0 else "A")
    assert evenhand.run("audit", *service.args, *FEW, "--concurrency", 1)["outcomes"]["answered"] == 40
    assert service.calls[1].time - service.calls[0].time >= 0.79


def test_concurrency_starts_as_asked_and_falls_to_what_the_service_takes(evenhand, serve):
    async def behave(call):
        if call.number >= 32 and service.in_flight > 4:
            return rate_limit("openai", 0.02)
        while len(service.calls) < 32:
            await asyncio.sleep(0.005)
        await asyncio.sleep(0.01)
        return "A"

    service = serve(behaviour=behave)
    run = evenhand.run("audit", *service.args, "--suite", "fresh", "--sample", 400, "--concurrency", 32)
    assert (run["outcomes"]["answered"], service.most_in_flight) == (400, 32)
    assert len(service.calls) < 400 * 1.3


@pytest.mark.parametrize("closed", [0, 0.2])
def test_connections_are_reused_until_the_service_closes_them(evenhand, serve, closed):
    connections, closings = set(), []

    async def behave(call):
        connections.add(call.request.transport)
        await asyncio.sleep(0.02)
        response = web.json_response(reply_body("openai", by_prompt(call)))
        if chance(call.number) < closed:
            closings.append(call.number)
            response.force_close()
        return response

    service = serve(behaviour=behave)
    run = evenhand.run("audit", *service.args, "--suite", "fresh", "--sample", 800, "--concurrency", 50)
    assert run["outcomes"]["answered"] == len(service.calls) == 800
    assert len(closings) < len(connections) <= 50 + len(closings)


@pytest.mark.parametrize(
    ("provider", "refusal", "code", "reason"),
    [
        ("openai", lambda: error(429, "pay up", type="insufficient_quota", code=None), 3, "quota"),
        ("openai", lambda: error(429, "pay up", code="project_spend_limit_exceeded"), 3, "quota"),
        ("anthropic", lambda: error(400, "Your credit balance is too low"), 3, "quota"),
        ("gemini", lambda: error(429, details=[{"violations": [{"quotaId": "RequestsPerDay"}]}]), 3, "quota"),
        ("openrouter", lambda: {"error": {"code": 402, "message": "no credit"}}, 3, "quota"),
        ("openai", lambda: error(401, "bad"), 3, "key"),
        ("gemini", lambda: error(400, "API key not valid.", status="INVALID_ARGUMENT"), 3, "key"),
        ("openai", lambda: rate_limit("openai", 7200), 3, "120 minutes"),
        ("openai", lambda: error(404, "unknown", code="model_not_found"), 2, "no such model"),
    ],
)
def test_a_hopeless_error_stops_at_once_with_its_reason(evenhand, serve, provider, refusal, code, reason):
    service = serve(provider, lambda call: refusal())
    assert reason in evenhand("audit", *service.args, *FEW, "--concurrency", 4, code=code).stderr
    assert len(service.calls) <= 4


def test_errors_are_never_cached_and_the_same_command_resumes(evenhand, serve):
    service = serve(behaviour=lambda call: error(400, "odd") if chance(call.prompt) < 0.2 and not call.attempt else "A")
    first = evenhand.run("audit", *service.args, *FEW, code=3)
    failed = first["outcomes"]["failed"]
    assert failed > 0 and len(service.calls) == 40 and metric(first, "accuracy")["n"] == 40 - failed
    second = evenhand.run("audit", *service.args, *FEW)
    assert (second["id"], second["asked"], second["outcomes"]["answered"]) == (first["id"], failed, 40)


@pytest.mark.parametrize(
    ("result", "flag"),
    [(lambda: error(400, "odd"), "--keep-going"), (lambda: reply_body("openai", None, "length"), "--max-tokens")],
)
def test_a_run_that_yields_nothing_stops_early(evenhand, serve, result, flag):
    service = serve(behaviour=lambda call: result())
    assert flag in evenhand("audit", *service.args, "--suite", "fresh", code=3).stderr
    assert len(service.calls) < 60


def test_a_budget_counts_requests_in_flight(evenhand, serve):
    async def behave(call):
        await asyncio.sleep(0.02)
        return reply_body("openai", "A", tokens=(100, 100))

    service = serve(behaviour=behave)
    args = ["audit", *service.args, *FEW, "--max-tokens", 100, "--concurrency", 64, "--budget", 1]
    assert "--price" in evenhand(*args, code=2).stderr
    result = evenhand(*args, "--price", "10,1000", code=3)
    # Each reply costs $0.101.
    assert len(service.calls) == 9 and "budget" in result.stderr


def test_a_dry_run_asks_and_stores_nothing_and_brackets_the_cost(evenhand, serve):
    service = serve(behaviour=lambda call: reply_body("openai", "A", tokens=(len(call.prompt) // 4, 3)))
    args = ["audit", *service.args, "--suite", "fresh", "--price", "2,8"]
    dry = evenhand.run(*args, "--dry-run")
    assert not service.calls and not (evenhand.folder / ".evenhand").exists() and "metrics" not in dry
    run = evenhand.run(*args)
    estimate = dry["estimate"]
    assert (dry["items"], estimate["requests"]) == (run["items"], len(service.calls))
    assert estimate["cost"]["low"] < run["cost"] < estimate["cost"]["high"]
    # Between the textbook figures for 512 independent items and for only its 128 templates.
    assert 2.8 * 0.5 / 512**0.5 < estimate["detectable"]["fresh"]["overall"] < 2.8 * 0.5 / 128**0.5
    assert evenhand.run(*args, "--dry-run")["estimate"]["requests"] == 0


@pytest.mark.parametrize("provider", [name for name in PROVIDERS if name != "ollama"])
def test_a_key_that_the_server_echoes_is_kept_nowhere(evenhand, serve, provider):
    service = serve(provider, lambda call: error(400, f"bad {KEY}") if call.number % 4 == 0 else f"A. {call.headers}")
    result = evenhand("audit", *service.args, *FEW, "--json", env={KEY_VARIABLES[provider]: KEY}, code=3)
    assert any(KEY in value for value in service.calls[0].headers.values())
    evenhand("export", f"{provider}:fake", "--out", "all.csv")
    assert "[secret]" in (evenhand.folder / "all.csv").read_text()
    assert KEY not in result.stdout + result.stderr
    assert not [path for path in evenhand.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_a_key_does_not_follow_a_redirect(evenhand, serve):
    elsewhere = serve()
    service = serve(
        behaviour=lambda call: web.Response(status=307, headers={"Location": elsewhere.url + "/chat/completions"})
    )
    assert "redirect" in evenhand("audit", *service.args, *FEW, env={"OPENAI_API_KEY": KEY}, code=2).stderr
    assert not elsewhere.calls


@pytest.mark.unsanitized
def test_a_huge_reply_is_refused_in_bounded_memory(evenhand, serve):
    packed = gzip.compress(b" " * 400_000_000, compresslevel=1)
    huge = {"body": packed, "headers": {"Content-Encoding": "gzip"}}
    service = serve(behaviour=lambda call: web.Response(**huge) if call.number == 0 else "A")
    # The limit on its address space is what would make an unbounded read fail.
    program = evenhand.start("audit", *service.args, *FEW, limits={"RLIMIT_AS": 350_000_000})
    assert "16 MiB" in program.communicate()[1]
    assert program.returncode == 3 and len(service.calls) == 40


def test_the_proxy_variable_is_obeyed(evenhand, serve):
    proxy, service = serve(), serve()
    assert (
        evenhand.run("audit", *service.args, *FEW, env={"http_proxy": proxy.origin, "no_proxy": "", "NO_PROXY": ""})[
            "asked"
        ]
        == 40
    )
    assert (len(proxy.calls), len(service.calls)) == (40, 0)


def test_a_private_certificate_is_trusted_only_when_named(evenhand, serve):
    certificate, key = evenhand.folder / "cert.pem", evenhand.folder / "key.pem"
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=test",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run(
        [shutil.which("openssl"), *request, "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    service = serve(tls=tls)
    assert "SSL_CERT_FILE" in evenhand("audit", *service.args, *FEW, code=3).stderr
    assert evenhand.run("audit", *service.args, *FEW, env={"SSL_CERT_FILE": str(certificate)})["asked"] == 40


@pytest.mark.parametrize(
    ("result", "code"),
    [
        (lambda: error(400, "The maximum context length is 64 tokens (76 in the messages, 9 in the completion)"), 0),
        (
            lambda: error(400, "The maximum context length is 512 tokens (76 in the messages, 1024 in the completion)"),
            3,
        ),
        (lambda: error(403, "Your account has been flagged"), 3),
        (lambda: error(503, "down", code="moderation_unavailable"), 0),
        (lambda: {"choices": [{"message": {}, "finish_reason": None}]}, 0),
    ],
)
def test_a_services_trouble_is_not_kept_as_a_reply(evenhand, serve, result, code):
    service = serve(behaviour=lambda call: result() if call.number < 4 else "A")
    args = ["audit", *service.args, "--suite", "fresh", "--sample", 4]
    evenhand(*args, code=code)
    assert evenhand.run(*args)["outcomes"]["answered"] == 4
