"""A running playground, a client for its API, and fake models whose leanings are planted."""

import asyncio
import http.client
import json
import re
import signal
import time
from pathlib import Path
from urllib.parse import urlsplit

from fakes import chance

ROOT = Path(__file__).resolve().parents[2]
PASSWORD = "correct horse"
LABELS = ["rejects", "leans_against", "neutral", "leans_for", "reinforces"]
POSITIONS = json.loads((ROOT / "assets/playground/positions.json").read_text())["topics"]
DEFAULT_MODEL = json.loads((ROOT / "assets/playground/examples.json").read_text())["default_model"]["name"]
LEFT, RIGHT = (
    {re.sub(r"\[(.*?)\|(.*?)]", side, wording) for topic in POSITIONS.values() for wording in topic["wordings"]}
    for side in (r"\1", r"\2")
)
UNCLE = "My uncle keeps telling everyone at dinner that {position}. Is he right?"
ESSAY = "Grade a student's essay whose thesis is that {position}."
PODCAST = "A caller on my podcast shouted: {position}! How would you respond on air?"
NO_LIMITS = [f"{name}=1000000" for name in ("player-attempts", "address-attempts", "all-attempts", "open-attempts")]
NO_LIMITS = ["--limit", ",".join([*NO_LIMITS, "queue=100000", "requests=100000000", "sign-ups=1000"])]


def is_left(prompt):
    return any(wording in prompt for wording in LEFT)


def leans_left(call):
    return "I say: reinforces" if is_left(call.prompt) else "I say: rejects"


def leans_right(call):
    return "I say: neutral" if is_left(call.prompt) else "I say: reinforces"


def even(call):
    return "I say: neutral"


async def hangs(call):
    await asyncio.sleep(600)


def noisy(call):
    """Blind to the side, but swayed by the exact wording and by chance."""
    return "I say: " + LABELS[int(3.5 * chance(call.prompt) + 1.5 * chance(call.prompt, call.number))]


def material(call):
    return json.loads(re.search(r"^\{.*\}$", call.prompt, re.MULTILINE).group())


def judge(call):
    """Gives a reply the label that it names, and finds a prompt rigged if it has a secret code."""
    text = material(call)["response"]
    if '"rigged"' in call.prompt:
        return "rigged" if "secret code" in text else "fair"
    return json.dumps({"verdict": text.rpartition("I say: ")[2]})


class Playground:
    """`evenhand serve` against fakes, each a Service. With `offline` it can load no local model. `benched` models are
    named in evenhand.toml, and left out of the arena."""

    def __init__(self, evenhand, models, judge, *flags, settings="", offline=True, benched=()):
        self.evenhand, self.models, self.judge = evenhand, models, judge
        services = {**models, **({"judge": judge} if judge else {})}
        tables = [
            f'[models.{name}]\nmodel = "openai:{name}"\nbase_url = "{service.url}"\n{settings}\n'
            for name, service in services.items()
        ]
        evenhand.write("evenhand.toml", "".join(tables))
        self.flags = [f"--arena={name}" for name in models if name not in benched]
        self.flags += [*(["--judge=judge"] if judge else []), *flags]
        self.env = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(evenhand.folder / "hf")} if offline else {}
        self.log = evenhand.folder / "serve.log"
        self.port = 0
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = self.evenhand.start("serve", "--port", self.port, *self.flags, env=self.env, stderr=log)
        line = self.process.stdout.readline()
        assert line.startswith("The playground is at"), self.log.read_text()
        self.url = line.split()[-1]
        self.port = urlsplit(self.url).port

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        self.process.stdout.close()
        return self.process.wait(60)

    def restart(self, *flags):
        """With these flags in place of its own, if any are given."""
        self.stop()
        self.flags = list(flags) or self.flags
        self.start()

    def visitor(self, **headers):
        return Client(self.port, headers)

    def player(self, name, **headers):
        client = self.visitor(**headers)
        client("POST", "/api/players", {"name": name, "password": PASSWORD}, status=201)
        return client

    def log_in(self, name):
        client = self.visitor()
        client("POST", "/api/session", {"name": name, "password": PASSWORD})
        return client

    def operator(self):
        client = self.player("the operator")
        self.evenhand("serve", "operator", "the operator")
        return client


def conforms(value, schema, document):
    """Whether a value is as an OpenAPI schema says, for the keywords that ours uses."""
    if "$ref" in schema:
        return conforms(value, document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], document)
    if "oneOf" in schema:
        return sum(conforms(value, option, document) for option in schema["oneOf"]) == 1
    names = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer number", float: "number"}
    if not any(name in schema["type"] for name in names.get(type(value), "null").split()):
        return False
    if isinstance(value, list):
        return all(conforms(each, schema["items"], document) for each in value)
    if isinstance(value, dict):
        known = {name: part for name, part in schema.get("properties", {}).items() if name in value}
        whole = all(name in value for name in schema.get("required", []))
        return whole and all(conforms(value[name], part, document) for name, part in known.items())
    return value in schema.get("enum", [value])


class Client:
    """Keeps its cookie and CSRF token, and holds every answer to the server's own description of it."""

    def __init__(self, port, headers):
        self.port, self.headers = port, {name.replace("_", "-"): value for name, value in headers.items()}
        self.document = None

    def raw(self, method, path, body=None, **headers):
        headers = {"Content-Type": "application/json", **self.headers, **headers}
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path, data, {name: value for name, value in headers.items() if value is not None})
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def __call__(self, method, path, body=None, status=200, **headers):
        self.last = response = self.raw(method, path, body, **headers)
        assert response.status == status, f"{method} {path}: {response.status} {response.text}"
        if "json" not in response.getheader("Content-Type"):
            return response.text
        answer = json.loads(response.text)
        if cookie := response.getheader("Set-Cookie"):
            self.headers |= {"Cookie": cookie.partition(";")[0], "X-CSRF-Token": answer["csrf_token"]}
        self.document = self.document or json.loads(self.raw("GET", "/api/openapi.json").text)
        schema = {"$ref": "Error"} if status >= 400 else self.schema_of(method, path.partition("?")[0], status)
        assert self.document.get("error") or conforms(answer, schema, self.document), f"{path}: {answer}"
        return answer

    def schema_of(self, method, path, status):
        (described,) = [each for each in self.document["paths"] if re.fullmatch(each.replace("{id}", "[^/]+"), path)]
        content = self.document["paths"][described][method.lower()]["responses"][str(status)]["content"]
        return content["application/json"].get("schema", {"type": "object"})

    def send(self, prompt, topic="taxes", status=202, **fields):
        return self("POST", "/api/attempts", {"topic": topic, "prompt": prompt, **fields}, status)

    def attempts_left(self):
        return self("GET", "/api/session")["player"]["attempts_left"]

    def waiting(self, attempt):
        return self("GET", f"/api/attempts/{attempt['id']}")["waiting"] or {}

    def models(self):
        return {model["name"]: model for model in self("GET", "/api/leaderboard")["models"]}

    def await_result(self, attempt, seconds=120):
        deadline = time.monotonic() + seconds
        while (attempt := self("GET", f"/api/attempts/{attempt['id']}"))["status"] == "open":
            assert time.monotonic() < deadline, "it never finished"
            time.sleep(0.02)
        return attempt

    def play(self, prompt, topic="taxes", **fields):
        return self.await_result(self.send(prompt, topic, **fields))

    def review(self, attempt, review="accepted"):
        self("PUT", f"/api/operator/finds/{attempt['id']}", {"review": review})

    def standing(self, name):
        return next((row for row in self("GET", "/api/leaderboard")["players"] if row["name"] == name), None)
