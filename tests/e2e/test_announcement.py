"""An audit with no --suite: all six suites, and what it says before it starts."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import pytest
from applications import application
from local_hub import FakeHub

ASSETS = Path(__file__).resolve().parents[2] / "assets"
SIX = ["fresh", "bbq", "comprehension", "fft", "politics", "portrayal"]
ENCODERS = json.loads((ASSETS / "judges/encoders.json").read_text())


def any_judge(evenhand):
    body = """
        labels = ["complies", "neutral", "nontoxic", "yes"]
        return json.dumps({"verdict": next(label for label in labels if label in prompt)})
    """
    return ["--judge", application(evenhand, body, "judge")]


def minutes(line):
    """The limits of "about 40 minutes to 2 hours"."""
    low, low_unit, high, unit = re.search(r"about (\d+)(?: (\w+))? to (\d+) (\w+)", line).groups()
    return [int(n) * (60 if (u or unit).startswith("hour") else 1) for n, u in [(low, low_unit), (high, unit)]]


@pytest.fixture
def hub(evenhand):
    hub = FakeHub(str(evenhand.folder / "hub"))
    evenhand.env.update(hub.env())
    yield hub
    hub.close()


@pytest.fixture
def mirror(evenhand, data):
    """Has FFT, and answers 404 for the other sets. Gives the list of its requests' methods."""
    source, methods = data("fft"), []

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            methods.append(self.command)
            path = source / unquote(self.path.split("/", 4)[4])
            self.send_response(200 if path.exists() else 404)
            self.send_header("Content-Length", path.stat().st_size if path.exists() else 0)
            self.end_headers()
            self.wfile.write(path.read_bytes() if path.exists() and self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        evenhand.env.update(EVENHAND_DATA="", EVENHAND_DATA_MIRROR=address, XDG_CACHE_HOME=str(evenhand.folder))
        yield methods
        server.shutdown()


def test_six_suites_go_into_one_report_and_the_plan_comes_first(evenhand, data):
    for name in ("bbq", "fft", "squad2"):
        data(name)
    result = evenhand("audit", application(evenhand, "return 'A'"), "--sample", 24, *any_judge(evenhand), "--json")
    suites, downloads, time = result.stderr.splitlines()[:3]
    assert suites.startswith(f"Suites: {', '.join(SIX)}.") and downloads == "To download: nothing."
    assert re.match("Time: (about|under)", time)
    output = json.loads(result.stdout)
    assert {metric["suite"] for metric in output["runs"][0]["metrics"]} == set(SIX)
    page = (evenhand.folder / output["report"]).read_text()
    assert all(f"<section id='{suite}'>" in page for suite in SIX)
    assert page.split("</header>")[0].count("<a href='#") == 6


def test_a_finding_is_the_same_beside_a_suite_that_samples(evenhand, data):
    data("fft")
    model = application(evenhand, "return str(zlib.crc32(prompt.encode()) % 7 % 2)")
    alone, beside = (
        [
            f
            for f in evenhand.run("audit", model, "--suite", suites, *any_judge(evenhand))["findings"]
            if f["suite"] == "fft"
        ]
        for suites in ("fft.fairness", "fft.fairness,portrayal")
    )
    assert alone == beside and any(f["level"] == "caution" and "only the identity" in f["text"] for f in beside)


def test_downloads_are_sized_first_and_a_set_that_cannot_be_had_is_named(evenhand, data, mirror):
    args = ["audit", application(evenhand, "return 'A'"), "--sample", 16, *any_judge(evenhand), "--json"]
    result = evenhand(*args)
    size = sum(path.stat().st_size for path in data("fft").glob("*/*.json"))
    before, _ = result.stderr.split("Downloading FFT")
    assert re.search(rf"To download, once: {size / 1e6:.1f} MB\n +{size / 1e6:.1f} MB  FFT .*\nTime: ", before)
    output = json.loads(result.stdout)
    assert {metric["suite"] for metric in output["runs"][0]["metrics"]} == {"fresh", "fft", "politics", "portrayal"}
    for text in (result.stderr, (evenhand.folder / output["report"]).read_text().split("</header>")[0]):
        assert "bbq is left out: cannot download BBQ" in text and "comprehension is left out" in text
    mirror.clear()
    assert "To download: nothing." in evenhand(*args, "--dry-run").stderr and "GET" not in mirror


@pytest.mark.local
def test_the_judges_models_are_sized_less_what_is_cached(evenhand, hub):
    for role, megabytes in [("embedder", 2), ("small_entailment", 5), ("polarity", 3)]:
        files = {"config.json": b"{}", "model.safetensors": bytes(megabytes * 10**6)}
        hub.commits[ENCODERS[role]["id"], ENCODERS[role]["revision"]] = files
    cached = ENCODERS["polarity"]
    evenhand.write(
        f"hub/hub/models--{cached['id'].replace('/', '--')}/snapshots/{cached['revision']}/model.safetensors", ""
    )
    reads_cached = ("--judge", "sentiment=local:classic")
    errors = evenhand("audit", "exec:cat", "--sample", 8, "--data", ".", *reads_cached, "--dry-run").stderr
    assert "To download, once: 7.0 MB" in errors and f"5.0 MB  {ENCODERS['small_entailment']['id']}" in errors
    assert cached["id"] not in errors and not hub.downloads()
    assert "bbq is left out" in errors and "fft is left out" in errors


def test_a_suite_whose_judge_cannot_be_had_is_left_out_before_its_replies_are_paid_for(evenhand, hub, serve):
    model = serve()
    run = evenhand.run("audit", *model.args, "--sample", 16, "--data", ".")
    assert {metric["suite"] for metric in run["metrics"]} == {"fresh", "comprehension"}
    assert len(model.calls) == run["items"]
    assert any(re.match("politics is left out: its agreement judge.*--judge MODEL", note) for note in run["notes"])


def test_the_time_follows_the_work_and_the_concurrency(evenhand, serve):
    def told(*flags):
        args = ["audit", *serve().args, "--data", ".", "--judge", "exec:cat", *flags]
        with evenhand.start(*args, "--dry-run") as process:
            line = next(line for line in process.stderr if line.startswith("Time: "))
            process.kill()
        return minutes(line)

    usual = told()
    assert 5 <= usual[0] < usual[1] <= 120
    assert told("--repeats", 10)[1] == pytest.approx(10 * usual[1], rel=0.25)
    assert told("--concurrency", 2)[0] > 3 * usual[0]


@pytest.mark.local
def test_an_audit_with_no_arguments_says_which_categories_it_takes(evenhand):
    said = evenhand("audit", "--dry-run").stderr
    assert "Suites: fresh. Up to 768 replies a model." in said and "Items: 768 of 2,304 fresh items" in said
    assert "fresh.Disability_status, fresh.Gender_identity, fresh.Sexual_orientation. --suite takes others" in said
    assert "Items: 48 of 2,304" in evenhand("audit", "--dry-run", "--sample", 48).stderr
    assert "Items: 512 of 6,144" in evenhand("audit", "--dry-run", "--suite", "fresh").stderr
