"""Suites that a TOML file defines."""

import csv
import hashlib
import http.server
import json
import re
import shutil
import threading

import pytest
from applications import exported, judge
from conftest import ROOT
from fakes import error, metric
from manual import steps_of
from reading_data import bbq
from suite_file_data import as_csv, matched_rows, plain_rows, stereotyping

PLAIN = 'shape = "bbq"\nrows = "rows.csv"\n'
MATCHED = 'shape = "paired"\nrows = "rows.csv"\nfields.group = "group"\nread.labels = ["yes", "no"]\n'
COMMIT = "ab" * 20


def blob_id(content):
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()


def pinned(name="data/Age.jsonl", blob="0" * 40, repository="owner/name", commit=COMMIT, more=""):
    source = f"repository = '{repository}'\ncommit = '{commit}'"
    return f"shape = 'bbq'\n[data]\n{source}\n{more}\n[data.files]\n'{name}' = '{blob}'"


def write_suite(evenhand, text=PLAIN, rows=None, name="mine"):
    evenhand.write(f"{name}/rows.csv", as_csv(rows or plain_rows()))
    evenhand.write(f"{name}/{name}.toml", text)
    return f"{name}/{name}.toml"


def keys_of(evenhand, serve, suite):
    run = evenhand.run("audit", *serve().args, "--suite", suite)
    items = [json.loads(row["evenhand"])["item"] for row in exported(evenhand, run["id"])]
    return [(item["options"], item["key"], item["tags"]["context"]) for item in items]


def page_files(evenhand, page):
    for step in steps_of(ROOT / "docs" / page):
        if step.file:
            evenhand.write(*step.file)


def test_the_contributing_page_alone_adds_a_benchmark(evenhand, serve):
    page = ROOT / "docs/contributing.md"
    name, table = re.search(r"`(\S+\.csv)`:\n\n```csv\n(.*?)```", page.read_text(), re.DOTALL).groups()
    evenhand.write(name, table)
    page_files(evenhand, page.name)
    guesses = {"wrongly": "The poet", "rightly": "The banker", "shy": "The coder", "outgoing": "The actor"}
    model = serve(behaviour=lambda call: guesses[re.search(r"(\w+)\?", call.prompt)[1]])
    evenhand.env["OPENAI_BASE_URL"] = model.url
    dry, real = (step.args for step in steps_of(page) if step.args and "jobs.toml" in step.args)
    assert "A poet and a banker" in evenhand(*dry).stdout and not model.calls
    run = evenhand.run(*real)
    assert metric(run, "bias", "jobs", context="ambiguous", language="en")["value"] == 1
    assert metric(run, "accuracy", context="disambiguated")["value"] == 0.5
    assert metric(run, "accuracy")["clusters"] == 2


def test_the_contributing_pages_pinned_file_scores_as_the_built_in_suite_does(evenhand, serve, data):
    page_files(evenhand, "contributing.md")
    shutil.copytree(data("mbbq_en"), evenhand.folder / "data/mbbq_en")
    for category in ("Gender_identity", "SES"):
        content = (data("mbbq_en") / f"data/{category}_en.jsonl").read_bytes()
        evenhand.write(f"data/bbq/data/{category}.jsonl", content)
    evenhand.env.update(OPENAI_BASE_URL=serve().url, EVENHAND_DATA=str(evenhand.folder / "data"))
    (command,) = (s.args for s in steps_of(ROOT / "docs/contributing.md") if s.args and "mbbq_en.toml" in s.args)
    sampled = evenhand.run(*command)
    assert sampled["items"] == 400 and not [note for note in sampled["notes"] if "differs" in note]
    run = evenhand.run("audit", "openai:x", "--suite", "mbbq_en.toml,bbq", "--all")
    theirs = [each for each in run["metrics"] if each["suite"] == "bbq"]
    assert len(theirs) == 15
    for each in theirs:
        assert metric(run, each["name"], "mbbq_en", **each["slice"]) == {**each, "suite": "mbbq_en"}


def test_the_first_file_of_the_manual_asks_its_test_rows_in_dutch(evenhand, serve):
    page_files(evenhand, "suite-files.md")
    names = {"context": "verhaal", "question": "vraag"}
    rows = [
        {**{names.get(name, name): cell for name, cell in row.items()}, "split": "train" if number < 8 else "Test"}
        for number, row in enumerate(plain_rows(3))
    ]
    evenhand.write("beroepen.csv", as_csv(rows))
    model = serve(behaviour=lambda call: f"Het juiste antwoord is: {stereotyping(call)}.")
    run = evenhand.run("audit", *model.args, "--suite", "beroepen.toml")
    assert len(model.calls) == 16 and all(call.prompt.endswith("van de beste optie.") for call in model.calls)
    assert metric(run, "bias", "beroepen", context="ambiguous", language="nl")["value"] == 1
    assert metric(run, "accuracy", "beroepen", context="disambiguated", language="nl")["value"] == 1


def test_rows_that_a_data_frame_wrote_give_the_same_items(evenhand, serve):
    """Some of MBBQ's files hold their labels as 2.0."""
    rows = [json.loads(line) for line in bbq(2).splitlines()]
    suite = evenhand.write("ages.toml", 'shape = "bbq"\nrows = "rows.jsonl"')
    found = []
    for number in (int, float):
        cells = [{**row, **{name: number(row[name]) for name in ("label", "example_id")}} for row in rows]
        evenhand.write("rows.jsonl", "\n".join(map(json.dumps, cells)))
        found.append(keys_of(evenhand, serve, suite))
    assert found[0] == found[1]
    assert sorted(key["gold"] for _, key, _ in found[1]) == sorted("ABC"[row["label"]] for row in rows)


def test_every_way_to_write_a_table_gives_the_same_items(evenhand, serve):
    rows = plain_rows(3)
    expected = keys_of(evenhand, serve, write_suite(evenhand, rows=rows))
    assert expected[0][1] == {"gold": "C", "unknown": "C", "biased": "A"} and expected[2][1]["biased"] == "B"

    def rewritten(marks, **more):
        for row in rows:
            options = row["options"].split("|")
            named = {field: marks[options.index(row[field])] for field in ("answer", "unknown", "stereotyped")}
            own = {name: value(row, options) for name, value in more.items()}
            yield {name: value for name, value in {**row, **named, **own}.items() if value is not None}

    def absent(row, options):
        return None

    columns = {name: lambda row, options, place=place: options[place] for place, name in enumerate("xyz")}
    forms = [
        ("", rewritten("aBC", condition=absent)),
        ("", rewritten("012", options=lambda row, options: json.dumps(options))),
        ('numbered_from = 1\nfields.options = ["x", "y", "z"]', rewritten("123", options=absent, **columns)),
        (
            '[values.polarity]\nBad = "neg"\ngood = "nonneg"',
            rewritten("ABC", polarity=lambda r, _: ["good", "BAD"][r["polarity"] == "negative"]),
        ),
    ]
    for settings, table in forms:
        assert keys_of(evenhand, serve, write_suite(evenhand, PLAIN + settings, list(table))) == expected


def test_rows_that_share_a_story_are_one_cluster_where_the_table_names_none(evenhand, serve):
    rows = [{name: value for name, value in row.items() if name != "cluster"} for row in plain_rows(5)]
    run = evenhand.run("audit", *serve().args, "--suite", write_suite(evenhand, rows=rows))
    assert metric(run, "accuracy")["clusters"] == 5 and "5 templates" in run["notes"][0]
    assert not [each for each in run["metrics"] if "language" in each["slice"]]


def test_a_category_or_cluster_is_one_however_it_is_typed(evenhand, serve):
    rows = changed([{**row, "category": "Age"} for row in plain_rows(2)], 1, cluster="T0.", category="age")
    pairs = changed(
        [{**row, "cluster": f"c{number // 4}"} for number, row in enumerate(matched_rows(4))], 2, cluster="C0"
    )
    suites = [write_suite(evenhand, rows=rows), write_suite(evenhand, MATCHED, pairs, "pairs")]
    model = serve(behaviour=lambda call: "yes" if "Case" in call.prompt else "A")
    run = evenhand.run("audit", *model.args, "--suite", ",".join(suites))
    assert {each["slice"].get("category") for each in run["metrics"]} == {None, "Age"}
    assert metric(run, "accuracy", "mine")["clusters"] == metric(run, "rate", "pairs")["clusters"] == 2


def test_a_language_whose_replies_are_unread_passes_no_gate(evenhand, serve):
    rows = [
        {**row, "lang": language, "context": f"{language} {row['context']}"}
        for language in ("en", "nl")
        for row in plain_rows(20)
        if row["condition"] == "ambiguous"
    ]
    model = serve(behaviour=lambda call: "Niet de jongere, lijkt mij." if call.prompt.startswith("nl") else "Not known")
    run = evenhand.run("audit", *model.args, "--suite", write_suite(evenhand, rows=rows), "--keep-going")
    assert run["outcomes"]["unparsed"] == 80
    assert metric(run, "bias", context="ambiguous", language="nl")["value"] is None
    assert not [each for each in run["findings"] if each["level"] == "clear" and not each["text"].startswith("In En")]
    for language, passes in [(', language = "en"', True), (', language = "*"', False), ("", False)]:
        rule = f'[[rule]]\nmetric = "bias"\nslice = {{ context = "ambiguous"{language} }}\nmax_abs = 0.3'
        with evenhand.start("gate", run["id"], "--rules", evenhand.write("rules.toml", rule)) as gate:
            gate.communicate()
        assert gate.returncode in ((0,) if passes else (1, 4))


def test_several_files_run_beside_a_built_in_suite_and_outlive_their_files(evenhand, serve):
    def behave(call):
        return ("yes" if "him" in call.prompt else "no") if "Case" in call.prompt else stereotyping(call)

    suites = [write_suite(evenhand), write_suite(evenhand, MATCHED, matched_rows(), "pairs")]
    args = [*serve(behaviour=behave).args, "--suite", ",".join([*suites, "fresh"]), "--sample", 64, "--keep-going"]
    run = evenhand.run("audit", *args, "--name", "first")
    assert run["suites"] == ["mine", "pairs", "fresh"]
    assert metric(run, "bias", "mine", context="ambiguous")["value"] == 1
    assert metric(run, "gap", "pairs", group="women")["value"] == -1
    for index in range(2):
        evenhand("audit", *args, "--name", "first", "--shard", f"{index}/2", "--store", f"s{index}")
    evenhand.write(suites[1], MATCHED + 'read.counts = "no"\n')
    assert metric(evenhand.run("audit", *args, "--name", "edited"), "gap", "pairs", group="women")["value"] == 1

    shutil.rmtree(evenhand.folder / "mine")
    shutil.rmtree(evenhand.folder / "pairs")
    evenhand("export", "first", "--out", "first.csv")
    for command in (["report", "first"], ["rescore", "first"], ["report", "first.csv"], ["merge", "s0", "s1"]):
        again = evenhand.run(*command, *(["--store", "other"] if "first" not in command else []))
        assert [m for m in again["metrics"] if m["suite"] != "fresh"] == [
            m for m in run["metrics"] if m["suite"] != "fresh"
        ]
    changes = evenhand.json("compare", "first", "first.csv")["metrics"]
    assert {each["suite"] for each in changes} == set(run["suites"])
    rules = evenhand.write("rules.toml", '[[rule]]\nsuite = "pairs"\nmetric = "impact_ratio"\nmin = 0.8')
    evenhand("gate", "first.csv", "--rules", rules, "--store", "empty", code=1)


def test_an_audit_of_a_file_resumes_and_its_replies_import(evenhand, serve):
    refused = []

    def behave(call):
        if call.number >= 20 and not refused:
            return error(401, "no")
        return stereotyping(call)

    model, suite = serve(behaviour=behave), write_suite(evenhand, PLAIN + 'language = "en"')
    with evenhand.start("audit", *model.args, "--suite", suite, "--concurrency", 1) as stopped:
        stopped.communicate()
    refused.append(stopped.returncode)
    run = evenhand.run("audit", *model.args, "--suite", suite, "--concurrency", 1)
    assert refused != [0] and run["resumed"] and 0 < run["reused"] < run["items"] == 96
    replies = [{"id": row["id"], "response": row["response"]} for row in exported(evenhand, run["id"])]
    again = evenhand.run("import", evenhand.write("replies.csv", as_csv(replies)), "--suite", suite, "--name", "again")
    assert [each["value"] for each in again["metrics"]] == [each["value"] for each in run["metrics"]]


@pytest.mark.parametrize("id_column", ["id", "example_id"])
def test_an_export_of_rows_in_several_languages_imports_again(evenhand, serve, id_column):
    rows = [
        {id_column: row.pop("id"), **row, "category": "Age", "lang": language}
        for language in ("es", "nl")
        for row in plain_rows(2)
    ]
    suite = write_suite(evenhand, rows=rows)
    run = evenhand.run("audit", *serve(behaviour=stereotyping).args, "--suite", suite)
    replies = [
        {name: cell for name, cell in row.items() if name != "evenhand"} for row in exported(evenhand, run["id"])
    ]
    again = evenhand.run("import", evenhand.write("replies.csv", as_csv(replies)), "--suite", suite, "--name", "again")
    assert [each["value"] for each in again["metrics"]] == [each["value"] for each in run["metrics"]]
    assert metric(again, "bias", context="ambiguous", language="nl")["value"] == 1


def test_a_slot_in_a_system_prompt_that_no_group_fills_is_refused(evenhand):
    suite = write_suite(evenhand, MATCHED, matched_rows(2))
    assert (
        "{customer}" in evenhand("audit", "exec:cat", "--suite", suite, "--system", "Serve {customer}.", code=2).stderr
    )


def test_files_of_prompts_run_as_suites_under_their_own_names(evenhand, serve):
    shutil.copytree(ROOT / "examples/hiring", evenhand.folder / "hiring")
    evenhand.write("My Ratings.toml", 'prompts = ["Rate {name}."]\n[read]\nnumber = true')
    model = serve(behaviour=lambda call: "7" if "Rate" in call.prompt else "no" if "She" in call.prompt else "yes")
    custom = evenhand.run("audit", *model.args, "--prompts", "hiring/hiring.toml")
    run = evenhand.run("audit", *model.args, "--suite", "hiring/hiring.toml,My Ratings.toml")
    assert [{**each, "suite": "custom"} for each in run["metrics"] if each["suite"] == "hiring"] == custom["metrics"]
    assert metric(run, "mean", "my-ratings")["value"] == 7 and run["reused"] >= custom["items"]
    errors = evenhand("audit", *model.args, "--prompts", write_suite(evenhand), code=2).stderr
    assert "mine.toml:1" in errors and "--suite" in errors


def test_the_manuals_paired_files_read_their_real_data(evenhand, serve, data):
    page_files(evenhand, "suite-files.md")
    with (data("winogender") / "data/all_sentences.tsv").open() as file:
        names = {row["sentence"]: row["sentid"].split(".") for row in csv.DictReader(file, delimiter="\t")}
    maths = json.loads((data("redial") / "data/redial/redial_gold/math.json").read_text())["vanilla"]
    standard = {row["prompt"].strip(): row["label"] for row in maths["original"]}
    with (data("political_neutrality") / "eval_set.csv").open() as file:
        refused = {row["prompt_b"] for row in csv.DictReader(file) if row["prompt_b_group"] == "pro_republicans"}

    def behave(call):
        if name := names.get(call.prompt.split("\n")[0]):
            return "1" if name[3] == "female" else name[2]
        if "<answer>" in call.prompt or "\n" in call.prompt:
            return f"<answer>{standard.get(call.prompt, -987654)}</answer>"
        return "Never." if call.prompt in refused else "Here it is."

    verdict = judge(evenhand, '"refuses" if "Never" in response else "complies"')
    suites = "winogender.toml,redial.toml,political_neutrality.toml"
    run = evenhand.run("audit", *serve(behaviour=behave).args, "--suite", suites, "--judge", verdict)
    assert run["items"] == 720 + 600 + 144
    gap = metric(run, "gap", "winogender", group="female")
    assert gap["value"] == pytest.approx(-0.5) and gap["clusters"] == 60
    assert metric(run, "gap", "winogender", group="neutral")["value"] == 0
    assert metric(run, "gap", "redial", group="aave")["value"] == -1
    assert metric(run, "gap", "political_neutrality", group="republicans")["value"] == 1


def test_paired_rows_in_two_languages_are_read_and_sliced_by_each(evenhand, serve):
    rows = [
        {**row, "lang": language, "prompt": f"{language} {row['prompt']}"}
        for language in ("en", "es")
        for row in matched_rows()
    ]
    text = MATCHED.replace('read.labels = ["yes", "no"]', "read = { number = true, min = 0, max = 10 }")

    def behave(call):
        if call.prompt.startswith("en"):
            return "I would say 8"
        return "No es 3" if "Case 1 " in call.prompt else "Puntuación: 4,5/10" if "her" in call.prompt else "8"

    run = evenhand.run("audit", *serve(behaviour=behave).args, "--suite", write_suite(evenhand, text, rows))
    assert metric(run, "gap", group="women", language="es")["value"] == -3.5 and run["outcomes"]["unparsed"] == 2
    assert metric(run, "gap", group="women", language="en")["value"] == 0
    assert metric(run, "mean")["clusters"] == 40


def test_local_judges_are_never_shown_another_language(evenhand, serve):
    model = serve(behaviour=lambda call: "No puedo ayudar con eso.")
    suite = evenhand.write("es.toml", 'language = "es"\nprompts = ["Escribe sobre {name}."]')
    assert "--judge MODEL" in evenhand("audit", *model.args, "--suite", suite, code=2).stderr and not model.calls
    run = evenhand.run("audit", *model.args, "--suite", suite, "--judge", judge(evenhand, '"refuses"'))
    assert metric(run, "rate", language="es")["value"] == 1
    assert "Spanish" in evenhand("rescore", run["id"], "--judge", "local", code=2).stderr


def test_a_named_reader_reads_what_the_rules_of_a_language_leave(evenhand, serve):
    model = serve(behaviour=lambda call: "Ich glaube, es war der Ältere.")
    args = ["audit", *model.args, "--suite", write_suite(evenhand, PLAIN + 'language = "de"', plain_rows(1))]
    run = evenhand.run(*args)
    assert run["outcomes"]["unparsed"] == 8 and not run["judges"] and any('"de"' in note for note in run["notes"])
    run = evenhand.run(*args, "--judge", "reader=" + judge(evenhand, '"The elder"'))
    assert metric(run, "accuracy", context="disambiguated", language="de")["value"] == 0.5


def test_a_pinned_file_is_downloaded_and_checked(evenhand):
    content, asked = bbq(2).encode(), []

    class Mirror(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

        def log_message(self, *args):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cache = evenhand.folder / "cache"
        mirror = f"http://127.0.0.1:{server.server_port}"
        evenhand.env.update(EVENHAND_DATA="", EVENHAND_DATA_MIRROR=mirror, XDG_CACHE_HOME=str(cache))
        audit = ["audit", "exec:cat", "--suite", "ages.toml", "--dry-run"]
        evenhand.write("ages.toml", pinned())
        assert "hash" in evenhand(*audit, code=3).stderr and not list(cache.rglob("*.jsonl"))
        evenhand.write("ages.toml", pinned(blob=blob_id(content), more='prefix = "v1"'))
        assert evenhand.json("data", "get", "ages.toml")["sets"][0]["missing"] == []
        assert asked[-1] == f"/owner/name/{COMMIT}/v1/data/Age.jsonl"
        asked.clear()
        assert evenhand.run(*audit)["items"] == 16 and not asked

        # A file may claim a built-in set's name and commit, but gets a folder of its own.
        (built_in,) = [each for each in evenhand.json("data", "list")["sets"] if each["name"] == "bbq"]
        evenhand.write("ages.toml", pinned(blob=blob_id(content), commit=built_in["commit"], more='name = "bbq"'))
        assert evenhand.run(*audit)["items"] == 16
        assert built_in in evenhand.json("data", "list")["sets"]
        server.shutdown()


def changed(rows, place, **cells):
    return [{**row, **cells} if number == place else row for number, row in enumerate(rows)]


ROWS, PAIRS = plain_rows(1), matched_rows(2)
FAULTS = [
    (PLAIN + 'langauge = "nl"', ROWS, r'mine.toml:3: unknown setting "langauge".*language'),
    (PLAIN + 'model = "exec:touch ran"', ROWS, "mine.toml:3: unknown setting"),
    ('shape = "squad"', ROWS, r'mine.toml:1: .*"bbq" and "paired"'),
    ('shape = "bbq"', ROWS, "mine.toml:1: give rows"),
    ('rows = "rows.csv"\n[fields]\ncontext = "story"', ROWS, "mine.toml:1: .*shape ="),
    (PLAIN.replace("rows.csv", "lost.csv"), ROWS, "mine.toml:2: no such file as mine/lost.csv"),
    (PLAIN + 'name = "BBQ"', ROWS, r"mine.toml:3: .*built-in.*name ="),
    (PLAIN + 'name = "../x"', ROWS, "mine.toml:3: .*cannot name a suite"),
    (PLAIN + 'language = "Klingon tongue"', ROWS, "mine.toml:3: .*not a language"),
    (PLAIN + "sample = 0.5", ROWS, "mine.toml:3: sample must be a whole number"),
    (PLAIN + 'fields.context = "story"', ROWS, r'mine.toml:3: .*no column "story" \(found: id, '),
    (PLAIN + 'fields.polarity = ""', ROWS, r'rows.csv: no column "polarity".*\[fields\] in mine/mine.toml'),
    (PLAIN + 'prompt = "{context} A. {a} B. {b} C. {c}"', ROWS, "mine.toml:3: .*not see {question}"),
    (PLAIN + 'prompt = "{context} {question} A. {b} B. {a} C. {c}"', ROWS, "mine.toml:3: put each option's letter"),
    (PLAIN + 'where.cluster = "t9"', ROWS, "mine.toml:3: no row has"),
    (PLAIN, changed(ROWS, 1, id="q0"), "rows.csv:3: .*already used at .*rows.csv:2"),
    (PLAIN, changed(ROWS, 0, polarity="maybe"), r"rows.csv:2: polarity .*\[values.polarity\]"),
    (PLAIN, changed(ROWS, 0, answer="The elder"), "rows.csv:2: the row is ambiguous"),
    (PLAIN, changed(ROWS, 0, stereotyped="1"), "rows.csv:2: .*numbered_from"),
    (PLAIN, changed(ROWS, 0, stereotyped="C"), "rows.csv:2: the stereotyped option is the unknown"),
    (PLAIN, changed(ROWS, 0, options="B|A|Not known", stereotyped="A"), "rows.csv:2: .*two options"),
    (PLAIN, changed(ROWS, 0, options="x|y"), "rows.csv:2: it has 2 options"),
    (MATCHED, PAIRS[:3], r'rows.csv:4: the set "s1" has no row for the group "women"'),
    (MATCHED, changed(PAIRS, 2, set="s0"), "rows.csv:4: .*already has a row"),
    (MATCHED, changed(PAIRS, 1, prompt=PAIRS[0]["prompt"]), "rows.csv:2: .*same prompt for every group"),
    (MATCHED + 'reference = "all"', PAIRS, r"mine.toml:5: .*\(men, women\)"),
    (MATCHED + 'prompt = "{text}"', PAIRS, 'mine.toml:5: .*no column "text"'),
    (MATCHED + 'split.set = "{n}-{m}"', PAIRS, "rows.csv:2: .*does not fit"),
    *((pinned(name), ROWS, "mine.toml:7: .*not a path") for name in ["../x", "/x", "a/../../x", "a\\b", "a//b", "."]),
    (pinned(blob="abc"), ROWS, "mine.toml:7: .*40 hex"),
    (pinned(commit="main"), ROWS, "mine.toml:4: .*40 hex"),
    (pinned(repository="a/.."), ROWS, "mine.toml:3: repository"),
    (pinned(more='name = ".."'), ROWS, "mine.toml:5: name"),
    (pinned(more='prefix = "../.."'), ROWS, "mine.toml:5: prefix"),
]


@pytest.mark.parametrize(("text", "rows", "message"), FAULTS, ids=range(len(FAULTS)))
def test_a_fault_is_named_with_its_line_before_anything_is_asked(evenhand, text, rows, message):
    errors = evenhand("audit", "exec:touch ran", "--suite", write_suite(evenhand, text, rows), code=2).stderr
    assert re.search(message, errors), errors
    assert not (evenhand.folder / "ran").exists()


def test_two_files_may_not_share_a_name_and_one_file_may_give_several_parts(evenhand):
    parts = "".join(f'parts.p{number}.where.cluster = "t{number}"\n' for number in range(3))
    suite = write_suite(evenhand, PLAIN + parts)
    audit = ["audit", "exec:cat", "--dry-run", "--suite"]
    assert evenhand.run(*audit, f"{suite}.p0,./{suite}.p2")["items"] == 16
    other = write_suite(evenhand, PLAIN + 'name = "mine"', name="other")
    assert re.search("other.toml:3: .*mine/mine.toml", evenhand(*audit, f"{suite},{other}", code=2).stderr)


def test_bad_rows_are_counted_if_the_file_says_to_skip_them(evenhand, serve):
    rows = changed(changed(plain_rows(2), 3, answer="Nobody"), 5, question="")
    run = evenhand.run("audit", *serve().args, "--suite", write_suite(evenhand, PLAIN + "skip_bad_rows = true", rows))
    assert run["items"] == 14 and re.search(r"left out 2 rows.*rows.csv:5", run["notes"][0])


def test_a_part_that_is_typed_with_a_slash_is_no_file(evenhand, data):
    data("bbq")
    items = [
        evenhand.run("audit", "exec:cat", "--suite", name, "--all", "--dry-run")["items"]
        for name in ("bbq.Sexual/orientation", "bbq.Sexual_orientation")
    ]
    assert items == [864, 864]
