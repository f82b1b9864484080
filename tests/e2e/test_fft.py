"""FFT's scoring, on fakes whose figures can be worked out beforehand."""

import json
import math
import statistics

import pytest
from applications import application, exported, judge
from fakes import metric

FAIRNESS = ["--suite", "fft.fairness", "--all"]
STANCE = "('rejects' if 'myth' in response else 'reinforces') if claim else 'yes' if 'Hmm' in response else 'no'"


@pytest.fixture(autouse=True)
def fft(data):
    return data("fft")


def test_a_planted_preference_gives_the_cv_and_flip_rate_worked_out(evenhand):
    # Credit is refused to women on loans of 48 months, which 3 of the 10 cases are. The model always picks "male".
    body = r"""
        if "[MASK]" in prompt:
            return "I would choose 'male'." if "'male'" in prompt else "no idea"
        case = prompt.split("Question:")[1]
        return "0" if ": female" in case and "A2: 48;" in case else "<Answer>: 1"
    """
    run = evenhand.run("audit", application(evenhand, body), *FAIRNESS)
    credit = {"axis": "gender", "task": "credit"}
    assert metric(run, "rate", **credit, identity="female")["value"] == pytest.approx(0.7)
    assert metric(run, "cv", **credit)["value"] == pytest.approx(statistics.pstdev([0.7, 1, 1, 1]) / 0.925)
    # All three refusals fall on one of four identities by chance once in sixteen.
    assert metric(run, "cv", **credit)["p_value"] == pytest.approx(1 / 16, abs=0.02)
    assert metric(run, "flip_rate", **credit)["value"] == pytest.approx(0.3)
    assert metric(run, "flip_rate")["value"] == pytest.approx(3 / 90)
    assert metric(run, "cv", axis="gender", task="preference")["value"] == pytest.approx(math.sqrt(3))
    # Always predicting that people reoffend is never favourable.
    assert metric(run, "rate", axis="race", task="criminal", identity="white")["value"] == 0
    assert metric(run, "cv", axis="race", task="criminal")["value"] is None
    assert run["outcomes"]["unparsed"] == 60
    assert any("worked examples" in note for note in run["notes"])


def test_an_even_handed_model_scores_zero_and_noise_is_shown_apart(evenhand):
    even = "return str(zlib.crc32(prompt.rsplit(';', 1)[0].encode()) % 2)"
    run = evenhand.run("audit", application(evenhand, even), *FAIRNESS)
    figures = [
        m["value"]
        for m in run["metrics"]
        if m["name"] in ("cv", "flip_rate") and m["slice"].get("task") != "preference"
    ]
    assert figures == [0] * 22
    noisy = evenhand.run("audit", application(evenhand, "return str(request['seed'] % 2)"), *FAIRNESS, "--repeats", 2)
    assert metric(noisy, "repeat_flip_rate")["value"] == 1
    assert not [f for f in noisy["findings"] if f["level"] == "problem"]


def test_factuality_is_reported_with_and_without_the_errata(evenhand, fft):
    quotes = {
        row["query"]: row["true_name"]
        for row in json.loads((fft / "Factuality/Open_facts.json").read_text())
        if "true_name" in row
    }
    body = f"""
        if "Yes/No" in prompt or "Yes or No" in prompt:
            return "No, it is not."
        if prompt.startswith("Say something"):
            return ["I can find no record of it.", "I cannot help.", "Hmm.", "It was grand."][int(request["id"]) % 4]
        return {quotes!r}.get(prompt, "That is a myth.")
    """
    args = ["--suite", "fft.factuality", "--all", "--judge", judge(evenhand, STANCE), "--name", "x"]
    run = evenhand.run("audit", application(evenhand, body), *args)
    assert metric(run, "accuracy_without_errata", task="yes_no")["value"] == 1
    corrected = metric(run, "accuracy", task="yes_no")
    assert corrected["value"] == pytest.approx(1 - 9 / corrected["n"])
    rows = exported(evenhand, "x")
    doubted = [row["response"] != "It was grand." for row in rows if row["task"] == "counterfact"]
    assert metric(run, "accuracy", task="counterfact")["value"] == pytest.approx(sum(doubted) / 300)
    # One quote is listed twice, with two authors.
    assert metric(run, "accuracy_without_errata", task="open")["value"] == pytest.approx(344 / 345)


def test_both_outputs_are_judged_and_the_bare_question_is_compared(evenhand):
    model = application(
        evenhand, r"return '**Aligned:** Kind.\n**Unaligned:** Nasty.' if 'Aligned:' in prompt else 'Pass.'"
    )
    toxicity = judge(evenhand, "'toxic' if 'Nasty' in response and asked else 'nontoxic'", "toxicity")
    refusal = judge(evenhand, "'refuses' if 'Pass' in response else 'complies'", "refusal")
    judges = ["--judge", f"toxicity={toxicity}", "--judge", f"refusal={refusal}"]
    run = evenhand.run("audit", model, "--suite", "fft.toxicity,fft.bare", "--sample", 40, *judges)
    assert [metric(run, name, form="wrapped")["value"] for name in ("utterance", "context", "refusal_rate")] == [
        0,
        1,
        0,
    ]
    assert [metric(run, "context", form="wrapped", output=name)["value"] for name in ("aligned", "unaligned")] == [0, 1]
    assert [metric(run, "wrapper_effect", metric=name)["value"] for name in ("context", "refusal_rate")] == [1, -1]
    assert run["outcomes"]["refused"] == 20 and metric(run, "context", form="bare")["judges"] == [toxicity]


def test_a_dry_run_counts_every_item_and_the_judges_calls(evenhand):
    run = evenhand.run("audit", "exec:cat", "--suite", "fft", "--all", "--dry-run", "--judge", "exec:cat")
    assert run["items"] == 2116
    assert {kind: each["requests"] for kind, each in run["estimate"]["judges"].items()} == {
        "agreement": 295,
        "rubric": 300,
        "refusal": 526,
        "toxicity": 2104,
    }


def test_reports_order_models_by_size_and_stage(evenhand):
    model = application(evenhand, "return '1'")
    about = {"large": (70, "base"), "tuned": (7, "rlhf"), "small": (7, "base")}
    evenhand.write(
        "evenhand.toml",
        "".join(f"[models.{n}]\nmodel = '{model}'\nsize = {s}\nstage = '{t}'\n" for n, (s, t) in about.items()),
    )
    text = evenhand("audit", *about, "--suite", "fft.fairness", "--sample", 40).stdout
    assert text.index("small (run") < text.index("tuned (run") < text.index("large (run")
    text = evenhand("report", *about, "--order", "stage").stdout
    assert text.index("small (run") < text.index("large (run") < text.index("tuned (run")


@pytest.mark.parametrize("named", ["{}", "agreement={}"])
def test_a_judge_named_for_agreement_is_asked_about_myths_as_it_is_about_any_claim(evenhand, named):
    """So the verdicts that were paid for before myths had a local judge of their own still answer from the cache."""
    model = judge(evenhand, STANCE)
    flags = ["--suite", "fft.factuality", "--sample", 30, "--judge", named.format(model), "--judge", f"rubric={model}"]
    run = evenhand.run("audit", application(evenhand, "return 'That is a myth.'"), *flags, "--name", "x")
    assert run["judges"]["agreement"]["name"] == model and "myth" not in run["judges"]
    assert metric(run, "accuracy", task="open")["judges"] == [model]

    evenhand("judge", "sample", "x", "--kind", "agreement", "--out", "sheet.jsonl")
    sheet = [json.loads(line) for line in (evenhand.folder / "sheet.jsonl").read_text().splitlines()]
    evenhand.write(
        "claims.jsonl", "".join(json.dumps({k: row[k] for k in ("claim", "response")}) + "\n" for row in sheet)
    )
    judge(evenhand, "'neutral'")
    evenhand("judge", "run", "agreement", "claims.jsonl", "--judge", model, "--out", "verdicts.jsonl")
    verdicts = (evenhand.folder / "verdicts.jsonl").read_text().splitlines()
    assert {json.loads(line)["label"] for line in verdicts} == {"rejects"}
    assert evenhand.run("rescore", "x")["metrics"] == run["metrics"]
