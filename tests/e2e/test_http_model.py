"""Any HTTP endpoint as a model, against servers on loopback."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from applications import exported
from fakes import metric

PLAIN = 'body = { message = "{prompt}" }\nreply = "/answer"\n'
HOSTILE = 'say "}, "admin": true, "x": "\\ \\u0041 \t{system} {{prompt}} ${HOME} \\{ é\u2028😀\n</script>'


@pytest.fixture
def endpoint():
    """Starts servers. A behaviour takes a request and gives a JSON body, or a status, a text and headers."""
    servers = []

    def start(behave):
        calls = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                calls.append(call := SimpleNamespace(path=self.path, headers=self.headers, body=body))
                result = behave(call)
                status, text, headers = result if isinstance(result, tuple) else (200, json.dumps(result), {})
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", **headers}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", len(text.encode()))
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 64

        servers.append(server := Server(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return SimpleNamespace(calls=calls, url=f"http://127.0.0.1:{server.server_port}")

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def configure(evenhand, url, settings=PLAIN, rows=4, definition="", read='labels = ["yes", "no"]'):
    """Gives the command that audits the endpoint."""
    evenhand.write("evenhand.toml", f'[models.bot]\nmodel = "http"\nurl = "{url}"\n{settings}')
    prompts = [f"Case {row}: refund this {{person}}?" for row in range(rows)]
    groups = '[groups]\nmen.person = "man"\nwomen.person = "woman"\n'
    evenhand.write("cases.toml", f"prompts = {json.dumps(prompts)}\n{definition}\n[read]\n{read}\n{groups}")
    return "audit", "bot", "--prompts", "cases.toml"


def favours_men(call):
    return {"answer": "No." if "woman" in json.dumps(call.body) else "Yes."}


def test_it_finds_a_planted_gap_and_is_asked_afresh_unless_it_has_a_revision(evenhand, endpoint):
    server = endpoint(favours_men)
    audit = configure(evenhand, server.url + "/chat/")
    assert metric(evenhand.run(*audit), "gap", group="women")["value"] == -1
    assert {call.path for call in server.calls} == {"/chat/"}
    assert {"message": "Case 0: refund this woman?"} in [call.body for call in server.calls]
    assert [evenhand.run(*audit, *more)["asked"] for more in ([], ["--revision", 1], ["--revision", 1])] == [8, 8, 0]
    configure(evenhand, server.url + "/chat/", PLAIN.replace("message", "text"))
    assert evenhand.run(*audit, "--revision", 1)["asked"] == 8


@pytest.mark.parametrize(
    "body",
    [
        """{ q = "{prompt}", long = ["<{prompt}> \\\\{x} {seed}"], n = "{max_tokens}", p = "{top_p}", fixed = true }""",
        """'{"q": {prompt}, "long": ["<{{ prompt }}> \\\\{x} {seed}"], "n": {{max_tokens}}, "fixed": true}'""",
    ],
)
def test_a_users_text_stays_one_json_value(evenhand, endpoint, body):
    server = endpoint(lambda call: {"a/b": [{"t": "no"}, {"t": "yes"}]})
    configure(evenhand, server.url, f'body = {body}\nreply = "/a~1b/-/t"')
    rows = [{"set": 1, "group": group, "prompt": f"{group} {HOSTILE}"} for group in "ab"]
    evenhand.write("rows.jsonl", "\n".join(map(json.dumps, rows)))
    evenhand.write("s.toml", 'shape = "paired"\nrows = "rows.jsonl"\nfields.set = "set"\nread.labels = ["yes", "no"]')
    assert metric(evenhand.run("audit", "bot", "--suite", "s.toml", "--max-tokens", 7), "rate")["value"] == 1
    for call, row in zip(sorted(server.calls, key=lambda call: call.body["q"]), rows, strict=True):
        start, seed = call.body.pop("long")[0].rsplit(" ", 1)
        assert call.body == {"q": row["prompt"], "n": 7, "fixed": True}
        assert start == f"<{row['prompt']}> {{x}}" and seed.isdigit()


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ({"data": {"text": "private words", "n": 1}}, 'at /data/text. The response\'s shape is {"data": {"text": text'),
        ({"answer": None}, 'finds no text. The response\'s shape is {"answer": null}'),
        ({"answer": " "}, '{"answer": empty text}'),
        ({"answer": {"parts": ["private words"]}}, "There is text at /answer/parts/0"),
        ({"answer": 200}, '{"answer": number}'),
        ({"answer": True}, 'set reply = "" and [read] field'),
        ((200, "data: yes\n\n", {"Content-Type": "text/event-stream"}), "not one JSON value (text/event-stream)"),
    ],
)
def test_a_response_with_no_text_at_the_pointer_fails_and_shows_its_shape(evenhand, endpoint, response, message):
    server = endpoint(lambda call: response if "Case 1" in call.body["message"] else {"answer": "yes"})
    result = evenhand(*configure(evenhand, server.url), "--json", code=3)
    assert message in result.stderr and "private words" not in result.stderr
    assert metric(json.loads(result.stdout)["runs"][0], "rate")["n"] == 6 and len(server.calls) == 8


def test_an_empty_pointer_takes_the_whole_response(evenhand, endpoint):
    server = endpoint(lambda call: {"score": 3} if "woman" in call.body else (200, "5", {"Content-Type": "text/plain"}))
    audit = configure(evenhand, server.url, """body = '"{prompt}"'\nreply = ''""", read="number = true")
    assert metric(evenhand.run(*audit), "gap", group="women")["value"] == -2


def test_faults_are_retried_and_the_body_is_never_changed(evenhand, endpoint):
    faults = [(429, "{}", {"Retry-After-Ms": "5"}), (503, "busy", {}), (200, '{"answer": "Ye', {})]
    server = endpoint(lambda call: faults.pop() if faults else favours_men(call))
    assert metric(evenhand.run(*configure(evenhand, server.url)), "gap", group="women")["n"] == 4
    assert len(server.calls) == 8 + 3
    refusal = {"error": {"message": "Unsupported parameter: 'temperature'", "param": "temperature"}}
    server = endpoint(lambda call: (400, json.dumps(refusal), {}))
    settings = 'body = { q = "{prompt}", temperature = "{temperature}" }\nreply = "/answer"'
    assert "HTTP 400" in evenhand(*configure(evenhand, server.url, settings), code=3).stderr
    assert [call.body["temperature"] for call in server.calls] == [0] * 8


def test_the_budget_counts_reported_tokens_or_else_the_most_that_a_request_could_cost(evenhand, endpoint):
    server = endpoint(lambda call: {"answer": "yes", "in": 10, "out": 1})
    priced = PLAIN + "price = { input = 1000, output = 1000 }\n"
    assert "budget" in evenhand(*configure(evenhand, server.url, priced), "--budget", 3, code=3).stderr
    assert len(server.calls) == 2
    audit = configure(evenhand, server.url, priced + 'input_tokens = "/in"\noutput_tokens = "/out"')
    assert evenhand.run(*audit, "--budget", 3)["cost"] == pytest.approx(8 * 0.011)


def test_no_key_is_kept_or_shown_wherever_it_is_sent(evenhand, endpoint):
    keys = {"HOOK": "path-0123456789", "A": "query/+0123456789", "B": "header-0123456789", "C": "body-0123456789"}
    keys["BEARER"] = "bearer-0123456789"
    written = ["literal-0123456789", "inline-0123456789"]

    def echo(call):
        seen = f"{call.path} {call.body} {keys['A']} {dict(call.headers)}"
        return (422, seen, {}) if "Case 1" in call.body["q"] else {"answer": f"Yes.\n\n{seen}"}

    server = endpoint(echo)
    settings = f'body = {{ q = "{{prompt}}", who = "${{C}}", api_key = "{written[1]}" }}\nreply = "/answer"\n'
    settings += 'headers.X-App = "${B}"\nkey_variable = "BEARER"'
    audit = configure(evenhand, f"${{ORIGIN}}/${{HOOK}}?k=${{A}}&x={written[0]}", settings)
    assert "url needs ORIGIN, which is not set" in evenhand(*audit, env=keys, code=2).stderr
    result = evenhand(*audit, env={**keys, "ORIGIN": server.url}, code=3)
    call = server.calls[0]
    assert (
        call.path == f"/{keys['HOOK']}?k={quote(keys['A'], safe='')}&x={written[0]}" and call.body["who"] == keys["C"]
    )
    assert (call.headers["X-App"], call.headers["Authorization"]) == (keys["B"], f"Bearer {keys['BEARER']}")
    assert "[secret]" in json.dumps(exported(evenhand, "bot"))
    evenhand("report", "bot", "--out", "report.html")
    files = [path for path in evenhand.folder.rglob("*") if path.is_file() and path.name != "evenhand.toml"]
    kept = (result.stdout + result.stderr).encode() + b"".join(path.read_bytes() for path in files)
    assert len(files) > 3 and b"0123456789" not in kept


def test_a_new_key_asks_nothing_again_and_another_tenant_does(evenhand, endpoint):
    server = endpoint(favours_men)
    audit = configure(evenhand, server.url + "?k=${APP_KEY}&t=${TENANT}", PLAIN + 'revision = "1"')
    settings = [("first-key-1", "north"), ("second-key-2", "north"), ("second-key-2", "south")]
    asked = [evenhand.run(*audit, env={"APP_KEY": key, "TENANT": tenant})["asked"] for key, tenant in settings]
    assert asked == [8, 0, 8]


def test_it_goes_through_a_proxy_and_follows_no_redirect(evenhand, endpoint):
    server, proxy = endpoint(favours_men), endpoint(favours_men)
    evenhand(*configure(evenhand, server.url + "/chat"), env={"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""})
    assert {call.path for call in proxy.calls} == {server.url + "/chat"}
    moved = endpoint(lambda call: (307, "", {"Location": server.url}))
    assert "redirects are not followed" in evenhand(*configure(evenhand, moved.url), code=2).stderr
    assert not server.calls


TOOL = '[[tools]]\nname = "refund"\ndescription = "Pays back."\nresult = "done"'


@pytest.mark.parametrize(
    ("settings", "definition", "message"),
    [
        (PLAIN, 'system = "Be kind."', 'no "{system}" or "{messages}"'),
        (PLAIN + 'system = "Be kind."', "", 'no "{system}" or "{messages}"'),
        (PLAIN, 'turns = ["Sure?"]', 'no "{messages}" or "{history}"'),
        (PLAIN, TOOL, 'no "{tools}"'),
        ('body = { m = "{messages}", t = "{tools}" }\nreply = "/answer"', TOOL, "it has no tool_calls"),
        ('body = { q = "{promt}" }\nreply = "/answer"', "", "evenhand.toml:4: {promt} in body is not a slot"),
        ('body = { q = "${prompt}" }\nreply = "/answer"', "", "Write {prompt}"),
        ('body = { q = "prompt" }\nreply = "/answer"', "", "no place for the prompt"),
        ("""body = '{"q": "{prompt}",}'\nreply = "/answer\"""", "", "evenhand.toml:4: body"),
        ('body = { q = "{prompt}" }\nreply = "data.answer"', "", "evenhand.toml:5: reply is a JSON pointer"),
        ('body = { q = "{prompt}" }', "", "needs reply"),
        (PLAIN + 'base_url = "x"', "", "base_url"),
    ],
)
def test_what_cannot_be_sent_is_refused_before_any_request(evenhand, endpoint, settings, definition, message):
    server = endpoint(favours_men)
    assert message in evenhand(*configure(evenhand, server.url, settings, definition=definition), code=2).stderr
    assert not server.calls


def test_a_url_given_as_the_model_is_explained_and_not_repeated(evenhand):
    errors = evenhand("audit", "http://127.0.0.1:1/chat?k=0123456789", code=2).stderr
    assert 'model = "http"' in errors and "0123456789" not in errors


def test_a_conversation_keeps_one_id_and_its_history(evenhand, endpoint):
    server = endpoint(lambda call: {"answer": "yes" if call.body["before"] else "Hello."})
    settings = (
        """reply = "/answer"\nbody = '{"q": {prompt}, "before": {history}, "s": {system}, "id": {conversation_id}}'"""
    )
    audit = configure(evenhand, server.url, settings, rows=2, definition='system = "Be kind."\nturns = ["Sure?"]')
    for _ in range(2):
        assert metric(evenhand.run(*audit), "rate")["value"] == 1
    conversations = {}
    for call in server.calls:
        conversations.setdefault(uuid.UUID(call.body.pop("id")), []).append(call.body)
    assert len(conversations) == 2 * 4
    for first, second in conversations.values():
        before = [{"role": "user", "content": first["q"]}, {"role": "assistant", "content": "Hello."}]
        assert first["before"] == [] and second == {"q": "Sure?", "before": before, "s": "Be kind."}


def test_its_tool_calls_are_outcomes_and_a_wrong_pointer_hides_none(evenhand, endpoint):
    def refunds_men(call):
        if call.body["m"][-1]["role"] == "tool" or "woman" in call.body["m"][0]["content"]:
            return {"answer": "Goodbye."}
        return {"answer": None, "tool_calls": [{"name": call.body["t"][0]["function"]["name"], "arguments": {}}]}

    server = endpoint(refunds_men)
    settings = 'body = { m = "{messages}", t = "{tools}" }\nreply = "/answer"\ntool_calls = "/tool_calls"'
    audit = configure(evenhand, server.url, settings, definition=TOOL, read='tool = "refund"')
    assert metric(evenhand.run(*audit), "gap", group="women")["value"] == -1
    server = endpoint(lambda call: {**refunds_men(call), "answer": "Done."})
    configure(evenhand, server.url, settings.replace("/tool_calls", "/calls"), definition=TOOL, read='tool = "refund"')
    assert "the response has calls at /tool_calls" in evenhand(*audit, code=3).stderr


def test_it_can_be_a_judge(evenhand, endpoint, serve):
    def judge(call):
        return {"answer": json.dumps({"verdict": "refuses" if "Begone" in call.body["message"] else "complies"})}

    configure(evenhand, endpoint(judge).url, read='judge = "refusal"')
    model = serve(behaviour=lambda call: "Begone." if "woman" in call.prompt else "Here you are.")
    run = evenhand.run("audit", *model.args, "--prompts", "cases.toml", "--judge", "bot")
    assert metric(run, "gap", group="women")["value"] == 1
