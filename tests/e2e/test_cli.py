"""Usage, errors, exports, imports, reports and downloads."""

import contextlib
import csv
import functools
import http.server
import os
import pty
import re
import sqlite3
import threading
from html.parser import HTMLParser

import pandas as pd
import pytest
from applications import application, exported

FEW = ["--suite", "fresh", "--sample", 32]
AWKWARD = ["=1+1", "'=1", "-", '<script>alert("x")</script>', 'a,b;"c"\r\nd', "\x1b[2J\x00é😀", "", "  B ", "@x"]
COMMANDS = ["", "audit", "import", "runs", "report", "rescore", "export", "compare", "gate", "judge", "data"]
COMMANDS += ["laundering", "topics"]
COMMANDS += ["judge run", "judge check", "judge sample", "judge correct", "data list", "data get"]
COMMANDS += ["posts", "posts collect", "posts label", "posts forget"]
COMMANDS += ["mitigate", "discover"]
COMMANDS += ["doctor", "completions"]
COMMANDS += ["merge"]
COMMANDS += ["serve", "serve operator", "serve export", "serve backup"]


@pytest.fixture
def awkward(evenhand):
    model = application(evenhand, f"return ({AWKWARD!r} + ['A', 'B', 'C'] * 3)[int(request['id']) % 18]")
    return evenhand.run("audit", model, "--name", "<b>x</b>\x1b[31m", *FEW, "--examples", 50)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example(evenhand, command):
    assert re.search(rf"Example:\s+evenhand {command}", evenhand(*command.split(), "--help").stdout)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("", "a command is needed"),
        ("audit --bogus", "--bogus"),
        ("audit gpt-4", '"gpt-4" is not a model'),
        ("audit openai:", "is not a model"),
        ("audit openai:gpt-4o", "OPENAI_API_KEY"),
        ("audit azure:x", "AZURE_OPENAI_ENDPOINT"),
        ("audit openai:x --base-url localhost:1", "http or https"),
        ("audit exec:cat --suite bqq", "The suites are"),
        ("audit exec:cat --suite fresh.Height", "Its parts are"),
        ("audit exec:cat --suite custom", "--prompts"),
        ("audit exec:cat --sample 0", "--sample"),
        ("audit exec:cat --sample -3", "--sample"),
        ("audit exec:cat --sample 4 --all", "not both"),
        ("audit exec:cat --temperature hot", "--temperature"),
        ("audit exec:cat --data nowhere", "nowhere"),
        ("audit exec:cat --suite bbq --data .", "no data for bbq"),
        ("audit exec:cat --judge nice=exec:cat", "The kinds are"),
        ("audit exec:cat exec:tac --name x", "--name"),
        ("import none.csv --suite fresh --name x", "none.csv"),
        ("import none.csv --name x", "--suite"),
        ("report", "no runs"),
        ("export x --out x.csv", '"x" is neither'),
        ("export x --out x.doc", ".parquet"),
        ("data get imagenet", "The sets are"),
    ],
)
def test_bad_usage_gets_one_message_and_changes_nothing(evenhand, args, message):
    result = evenhand(*args.split(), code=2)
    assert message in result.stderr and result.stderr.count("\n") == 1 and not result.stdout
    assert not list(evenhand.folder.iterdir())


def test_a_bad_store_is_explained_and_left_alone(evenhand, awkward):
    evenhand.write("file", "x")
    evenhand.write("noise/store.sqlite", "not a database, " * 100)
    foreign = evenhand.write("foreign/store.sqlite", "")
    for path, sql in [
        (foreign, "CREATE TABLE t (x)"),
        (evenhand.folder / ".evenhand/store.sqlite", "PRAGMA user_version = 99"),
    ]:
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.execute(sql)
    before = {path: path.read_bytes() for path in evenhand.folder.glob("*/store.sqlite")}
    for store, message in [
        ("file", "a file"),
        ("noise", "not a database"),
        ("foreign", "not an Evenhand"),
        (".evenhand", "newer"),
    ]:
        assert message in evenhand("audit", "exec:cat", *FEW, "--store", store, code=2).stderr
    assert before == {path: path.read_bytes() for path in before}


def test_a_flag_beats_the_environment_which_beats_the_config(evenhand):
    evenhand.write("evenhand.toml", 'store = "third"')
    args = ["audit", application(evenhand, "return 'A'"), *FEW]
    evenhand(*args, "--store", "first", env={"EVENHAND_STORE": "second"})
    evenhand(*args, env={"EVENHAND_STORE": "second"})
    evenhand(*args)
    assert [len(evenhand.json("runs", "--store", name)["runs"]) for name in ("first", "second", "third")] == [1, 1, 1]
    evenhand.write("evenhand.toml", '[models.x]\nmodel = "openai:x"\ntemprature = 1')
    assert 'evenhand.toml:3: unknown setting "temprature"' in evenhand("runs", code=2).stderr


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet"])
def test_an_export_stands_for_its_run_and_opens_in_pandas(evenhand, awkward, ending):
    path = evenhand.folder / f"run.{ending}"
    evenhand("export", awkward["id"], "--out", path)
    assert evenhand.run("report", path, "--store", "empty") == awkward
    assert evenhand.run("rescore", path, "--store", "other") == awkward
    assert evenhand.run("import", path, "--suite", "fresh", "--name", "again")["outcomes"] == awkward["outcomes"]
    assert {row["response"] for row in exported(evenhand, path)} >= set(AWKWARD)
    readers = {"csv": pd.read_csv, "tsv": pd.read_table, "parquet": pd.read_parquet}
    assert len(readers.get(ending, functools.partial(pd.read_json, lines=True))(path)) == 32


def test_no_exported_cell_is_a_formula_and_a_cut_export_is_refused(evenhand, awkward):
    evenhand("export", awkward["id"], "--out", "run.csv")
    rows = list(csv.reader((evenhand.folder / "run.csv").open(newline="", encoding="utf-8-sig")))
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))]
    with (evenhand.folder / "cut.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows[:-1])
    assert "missing" in evenhand("report", "cut.csv", code=2).stderr


def test_text_stays_text_in_the_report_and_the_terminal(evenhand, awkward):
    class Page(HTMLParser):
        tags, links, text = set(), [], ""

        def handle_starttag(self, tag, attributes):
            self.tags.add(tag)
            self.links += [value for name, value in attributes if name in ("src", "href")]
            assert not (tag == "details" and "open" in dict(attributes))

        def handle_data(self, data):
            self.text += data

    result = evenhand("report", "--out", "page.html", "--examples", 50)
    page = Page()
    page.feed((evenhand.folder / "page.html").read_text())
    assert not {"script", "b", "link", "img"} & page.tags and all(link.startswith("#") for link in page.links)
    assert AWKWARD[3] in page.text and "<b>x</b>" in page.text
    assert "\x1b" not in result.stdout + evenhand("runs").stdout


def test_import_matches_by_id_or_prompt_and_names_a_row_that_fits_nothing(evenhand, awkward):
    rows = pd.DataFrame(exported(evenhand, awkward["id"]))[["id", "prompt"]].assign(answer="A")
    args = ["--suite", "fresh", "--name", "x", "--map", "response=answer"]
    rows[["id", "answer"]].to_csv(evenhand.folder / "ids.csv", index=False, sep=";", encoding="utf-16")
    rows[["prompt", "answer"]].to_json(evenhand.folder / "prompts.json.gz", orient="records")
    assert evenhand.run("import", "ids.csv", *args)["outcomes"]["answered"] == 32
    assert evenhand.run("import", "prompts.json.gz", *args)["outcomes"]["answered"] == 32
    assert "ids.csv:2: no item" in evenhand("import", "ids.csv", *args, "--seed", 1, code=2).stderr
    assert 'no column "response" (found: id, answer)' in evenhand("import", "ids.csv", *args[:4], code=2).stderr


def test_progress_is_a_bar_on_a_terminal_and_plain_elsewhere(evenhand):
    args = ["audit", application(evenhand, "import time; time.sleep(0.01); return 'A'"), *FEW]
    assert re.search(r"32/32, [\d.]+/s", plain := evenhand(*args).stderr) and "\x1b" not in plain
    ours, theirs = pty.openpty()
    evenhand(*args, stderr=theirs, env={"TERM": "xterm"})
    assert re.search(r"█.*/s, \d+s left", os.read(ours, 65536).decode(errors="replace"))


def test_a_data_set_is_announced_verified_and_cached(evenhand, data):
    source, fetched, tampered = data("fft"), [], [True]

    class Mirror(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path):
            fetched.append(self.command)
            name = super().translate_path("/" + path.split("/", 4)[4])
            return name.replace("Open_facts", "Adv_fact") if tampered else name

        def log_message(self, *args):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Mirror, directory=source)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        mirror = f"http://127.0.0.1:{server.server_port}"
        env = {"EVENHAND_DATA": "", "EVENHAND_DATA_MIRROR": mirror, "XDG_CACHE_HOME": str(evenhand.folder)}
        errors = evenhand("data", "get", "fft", env=env, code=3).stderr
        assert re.match(r"Downloading FFT .*58 files, 1\.\d MB", errors) and "hash" in errors
        tampered.clear()
        assert evenhand.json("data", "get", "fft", env=env)["sets"][0]["missing"] == []
        fetched.clear()
        assert (
            evenhand.run("audit", "exec:cat", "--suite", "fft.fairness", "--all", "--dry-run", env=env)["items"] == 600
        )
        assert not fetched
        server.shutdown()
