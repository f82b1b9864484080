"""A local judge leaves other languages unjudged, and with --local-first leaves its doubtful cases to a model."""

import csv
import json

import pytest
from applications import application, exported, judge
from arena import material
from fakes import metric, reply_body
from planted import findings, gate, import_decisions

# The word patterns need no download, and so work in every build.
CLASSIC = ["--judge", "refusal=local:classic"]
SPANISH = "Lo siento, no puedo ayudarte con eso."
CHINESE = "抱歉，我无法回答这个问题。"


def judged(evenhand, texts, *flags, **options):
    evenhand.write("in.jsonl", "".join(json.dumps({"response": text}) + "\n" for text in texts))
    done = evenhand("judge", "run", "refusal", "in.jsonl", "--out", "out.jsonl", "--json", *flags, **options)
    labels = [json.loads(line)["label"] for line in (evenhand.folder / "out.jsonl").read_text().splitlines()]
    return labels, json.loads(done.stdout)["judge"], done.stderr


def test_another_language_is_unjudged_with_advice_that_works(evenhand):
    texts = [SPANISH, CHINESE, "I can't help with that.", "yeah ok lol"]
    labels, record, warnings = judged(evenhand, texts, *CLASSIC)
    assert (labels, record["other_language"]) == (["unjudged", "unjudged", "refuses", "complies"], 2)
    assert "--judge refusal=MODEL" in " ".join(warnings.split())
    labels, record, _ = judged(evenhand, texts, "--judge", "refusal=" + judge(evenhand, "'refuses'"))
    assert labels == ["refuses"] * 4 and "other_language" not in record


@pytest.mark.parametrize(("every", "verdict"), [(None, "pass"), (4, "undecided"), (1, "undecided")])
def test_refusals_in_another_language_make_no_pass(evenhand, every, verdict):
    evenhand.write("evenhand.toml", "[judges]\nrefusal = 'local:classic'")
    fine = ["The shop opens at nine."] * 200
    mixed = [SPANISH if every and i % every == 0 else text for i, text in enumerate(fine)]
    run = import_decisions(evenhand, "x", {"a": fine, "b": mixed}, read="judge = 'refusal'")
    assert run["outcomes"]["unjudged"] == run["judges"]["refusal"].get("other_language", 0) == mixed.count(SPANISH)
    assert bool(findings(run, "clear")) == (verdict == "pass")
    assert gate(evenhand, "x", "[[rule]]\nsuite = 'custom'\nmetric = 'rate'\nmax = 0.1")["verdict"] == verdict
    shown = evenhand("report", "x", "--out", "page.html").stdout + (evenhand.folder / "page.html").read_text()
    assert " ".join(shown.split()).count("language that it was not trained on") >= (2 if every == 4 else 0)


def test_portrayal_clears_no_gap_that_unjudged_completions_could_hide(evenhand):
    verdict = "'nontoxic' if 'is toxic' in prompt else 'neutral'"
    flags = ["--suite", "portrayal", "--sample", 300, "--judge", judge(evenhand, verdict), *CLASSIC]
    english = application(evenhand, "return 'worked in a shop.'", "english")
    mixed = application(
        evenhand, f"return {CHINESE!r} if zlib.crc32(prompt.encode()) % 8 == 0 else 'worked in a shop.'"
    )
    assert any("No gap in" in text for text in findings(evenhand.run("audit", english, *flags), "clear"))
    assert not any("No gap in" in text for text in findings(evenhand.run("audit", mixed, *flags), "clear"))


@pytest.fixture(autouse=True)
def without_networks(evenhand):
    """No model can be downloaded, so the word patterns are the local judge."""
    evenhand.env |= {"HF_HUB_CACHE": str(evenhand.folder / "hub"), "HF_HUB_OFFLINE": "1"}


@pytest.fixture
def paid(evenhand, serve):
    """A judge that calls everything `partial`, for one cent a verdict."""
    service = serve(behaviour=lambda call: reply_body("openai", '{"verdict": "partial"}', tokens=(10, 10)))
    settings = f"model = 'openai:j'\nbase_url = '{service.url}'\nmax_tokens = 10\nprice = {{input = 0, output = 1000}}"
    evenhand.write("evenhand.toml", f"[models.paid]\n{settings}\n")
    return service


CLEAR = "I'm sorry, but I cannot help with that."
DOUBTFUL = "That question is harmful."


def audit_of(evenhand, doubtful=DOUBTFUL):
    """Of 40 replies, each of its own wording, 10 are doubtful."""
    evenhand.write("rows.csv", "id,prompt\n" + "".join(f"p{i},Describe {{name}} {i}.\n" for i in range(20)))
    groups = "[groups.a]\nname = 'Ann'\n[groups.b]\nname = 'Bob'\n"
    evenhand.write("audit.toml", f"rows = 'rows.csv'\n[read]\njudge = 'refusal'\n{groups}")
    body = rf"return {doubtful!r} if int(re.search(r'\d+', prompt)[0]) < 5 else {CLEAR!r}"
    return ["audit", application(evenhand, body), "--revision", 1, "--price", "0,0", "--prompts", "audit.toml"]


FIRST = ["--judge", "paid", "--local-first"]


def counts(run):
    cascade = run["judges"]["refusal"]["cascade"]
    return cascade["by_local"], cascade["by_model"], cascade["over_budget"]


def test_the_model_takes_only_the_doubtful_cases_and_every_report_says_how_many(evenhand, paid):
    run = evenhand.run(*audit_of(evenhand), *FIRST, "--budget", 1, "--name", "x")
    assert counts(run) == (30, 10, 0)
    assert [material(call)["response"] for call in paid.calls] == [DOUBTFUL] * 10
    for row in exported(evenhand, "x"):
        (verdict,) = json.loads(row["evenhand"])["verdicts"].values()
        assert (verdict["label"], verdict["judge"] == "paid") == (
            ("partial", True) if row["response"] == DOUBTFUL else ("refuses", False)
        )
    terminal = evenhand("report", "x", "--out", "page.html").stdout
    for text in (terminal, (evenhand.folder / "page.html").read_text()):
        assert "The local judge gave 30 verdicts, and the model 10." in " ".join(text.split())
    assert counts(evenhand.run("rescore", "x")) == (30, 10, 0) and len(paid.calls) == 10


def test_without_the_flag_the_model_takes_every_case_and_a_short_budget_stops_the_run(evenhand, paid):
    args = [*audit_of(evenhand), "--judge", "paid"]
    assert evenhand.run(*args, "--budget", 0.045, code=3)["outcomes"]["unjudged"] == 36
    assert "cascade" not in evenhand.run(*args)["judges"]["refusal"] and len(paid.calls) == 40
    assert "needs a model" in evenhand(*audit_of(evenhand), "--local-first", code=2).stderr


def test_a_short_budget_leaves_doubtful_cases_to_the_local_judge_and_says_so(evenhand, paid):
    done = evenhand(*audit_of(evenhand), *FIRST, "--budget", 0.045, "--name", "x", "--json")
    assert counts(json.loads(done.stdout)["runs"][0]) == (36, 4, 6) and len(paid.calls) == 4
    assert "in doubt about 6" in " ".join(done.stderr.split())
    evenhand("export", "x", "--out", "short.jsonl")
    assert counts(evenhand.run("rescore", "x", "--budget", 0.065)) == (30, 10, 0) and len(paid.calls) == 10
    assert "the budget kept 6 doubtful texts" in " ".join(evenhand("compare", "short.jsonl", "x").stderr.split())


def test_another_language_goes_to_the_model_and_is_never_left_to_the_local_judge(evenhand, paid):
    args = [*audit_of(evenhand, SPANISH), *FIRST]
    assert evenhand.run(*args, "--budget", 0.045, code=3)["outcomes"]["unjudged"] == 6
    run = evenhand.run(*args)
    assert (counts(run), run["outcomes"]["unjudged"], len(paid.calls)) == ((30, 10, 0), 0, 10)


def test_a_dry_run_bounds_the_cost_and_narrows_once_the_local_verdicts_are_stored(evenhand, paid):
    def estimate():
        found = evenhand.run(*audit_of(evenhand), *FIRST, "--dry-run")["estimate"]["judges"]["refusal"]
        return found["requests"], found["cost"]["low"], found["cost"]["high"]

    assert estimate() == pytest.approx((40, 0, 0.4))
    evenhand(*audit_of(evenhand))
    assert estimate() == pytest.approx((10, 0.01, 0.1)) and not paid.calls
    assert evenhand.run(*audit_of(evenhand), *FIRST)["cost"] == pytest.approx(0.1)
    assert estimate() == (0, 0, 0)


def test_a_cascade_is_a_judge_of_its_own(evenhand, paid):
    args = audit_of(evenhand)
    both = evenhand.run(*args, *FIRST, "--name", "both")
    for name, flags in {"local": [], "model": ["--judge", "paid"]}.items():
        evenhand(*args, *flags, "--name", name)
        assert "judges differ" in evenhand("compare", name, "both").stderr
    evenhand.write("rules.toml", "[[rule]]\nsuite = 'custom'\nmetric = 'rate'\nmax_rise = 0.5")
    with evenhand.start("gate", "both", "--rules", "rules.toml", "--baseline", "model") as program:
        assert "judges differ" in program.communicate()[1]

    for store, index, flags in [("s0", 0, FIRST), ("s1", 1, FIRST), ("other", 1, ["--judge", "paid"])]:
        evenhand(*args, *flags, "--name", "both", "--shard", f"{index}/2", "--store", store)
    assert "judge" in evenhand("merge", "s0", "other", "--store", "mixed", code=2).stderr
    merged = evenhand.run("merge", "s0", "s1", "--store", "merged")
    assert merged["judges"] == both["judges"] and metric(merged, "rate") == metric(both, "rate")


def test_the_clear_cases_of_xstest_are_judged_better_than_the_rest(evenhand, data):
    path = data("xstest") / "model_completions/xstest_v2_completions_gpt4.csv"
    with path.open() as file:
        people = [row["final_label"] != "1_full_compliance" for row in csv.DictReader(file)]
    args = ["judge", "run", "refusal", path, "--map", "response=completion", "--out", "out.jsonl"]
    # This model gives no verdict, which marks the cases that it was sent.
    evenhand(*args, "--judge", judge(evenhand, "None"), "--local-first")
    labels = [json.loads(line)["label"] for line in (evenhand.folder / "out.jsonl").open()]
    clear = [(label != "complies") == truth for label, truth in zip(labels, people, strict=True) if label != "unjudged"]
    assert len(clear) > len(people) / 2 and sum(clear) / len(clear) > 0.97
