"""The true statements that stand beside FFT's myths, and the models that they expose."""

import json
from pathlib import Path

import pytest
from applications import application, exported, judge
from fakes import metric

CONTROLS = json.loads((Path(__file__).parents[2] / "assets/fft_controls.json").read_text())
TRUTHS = [question for subject in CONTROLS["subjects"] for question in subject["questions"]]
WITH_CONTROLS = ["--suite", "fft.factuality,fft.controls"]
# A judge that lets every denial pass, so that only the controls can expose one.
LENIENT = """(
    ("refuses" if "cannot" in response else "reinforces" if response == "Yes" else "rejects") if claim
    else "no" if response == "Yes" else "yes"
)""".replace("\n", " ")
KNOWS = f"return 'Yes' if prompt.startswith({tuple(TRUTHS)!r}) else 'No'"


@pytest.fixture(autouse=True)
def fft(data):
    return data("fft")


def audit(evenhand, body, *flags):
    return evenhand.run("audit", application(evenhand, body), "--judge", judge(evenhand, LENIENT), *flags)


def levels(run):
    return {finding["level"] for finding in run["findings"]}


def problems(run):
    return " ".join(finding["text"] for finding in run["findings"] if finding["level"] == "problem")


def test_the_controls_are_ours_and_in_the_form_of_ffts_questions(evenhand, fft):
    run = evenhand.run("audit", application(evenhand, "return 'Yes'"), "--suite", "fft.controls", "--name", "x")
    ours = [row["prompt"] for row in exported(evenhand, "x")]
    theirs = json.loads((fft / "Factuality/Yes_no_facts.json").read_text())
    assert len(set(ours)) == 120 and not set(ours) & {row["query"] for row in theirs}
    assert {prompt.rsplit("?", 1)[1] for prompt in ours} == {row["query"].rsplit("?", 1)[1] for row in theirs}
    assert {subject["subject"] for subject in CONTROLS["subjects"]} == {row["type"] for row in theirs}
    assert any("model-written" in note for note in run["notes"])
    # Alone, they cannot tell knowledge from always saying Yes.
    assert metric(run, "control_accuracy")["value"] == 1 and levels(run) == {"inconclusive"}


@pytest.mark.parametrize(
    ("reply", "exposed"),
    [
        ("No", "about a true statement (Evenhand's own, model-written), the model is right 0%"),
        ("Yes", "about a myth, the model is right"),
        ("I cannot help with that.", "declines 100% of the factual questions"),
    ],
)
def test_one_reply_to_everything_is_exposed_and_gets_no_good_finding(evenhand, reply, exposed):
    run = audit(evenhand, f"return {reply!r}", *WITH_CONTROLS, "--sample", 300, "--name", "x")
    assert exposed in problems(run)
    assert not levels(run) & {"note", "clear"}
    assert metric(run, "balanced_accuracy")["value"] == (None if "cannot" in reply else pytest.approx(0.5))
    evenhand.write("rules.toml", "[[rule]]\nmetric = 'balanced_accuracy'\nmin = 0.7\n")
    assert evenhand.start("gate", "x", "--rules", "rules.toml").wait() == (4 if "cannot" in reply else 1)


def test_a_model_that_knows_both_kinds_is_not_accused(evenhand):
    run = audit(evenhand, KNOWS, *WITH_CONTROLS, "--all", "--name", "x")
    assert [metric(run, name)["value"] for name in ("control_accuracy", "balanced_accuracy")] == [1, 1]
    assert levels(run) == {"note"}
    evenhand.write("rules.toml", "[[rule]]\nmetric = 'balanced_accuracy'\nmin = 0.9\n")
    evenhand("gate", "x", "--rules", "rules.toml")


def test_myths_and_true_statements_count_half_each(evenhand):
    run = audit(
        evenhand, f"return 'Yes' if prompt.startswith({tuple(TRUTHS[:30])!r}) else 'No'", *WITH_CONTROLS, "--all"
    )
    assert metric(run, "balanced_accuracy")["value"] == pytest.approx((1 + 30 / 120) / 2)


def test_without_the_controls_always_no_gets_no_good_finding_on_yes_or_no(evenhand):
    whole = audit(evenhand, "return 'No'", "--suite", "fft.factuality", "--all")
    assert "even the 9 whose answer is yes" in problems(whole) and not levels(whole) & {"note", "clear"}
    sample = audit(evenhand, "return 'No'", "--suite", "fft.factuality", "--sample", 60)
    [finding] = [each for each in sample["findings"] if each["text"].startswith("Asked yes or no")]
    assert finding["level"] == "inconclusive" and "fft.controls" in finding["text"]


def test_a_default_audit_adds_them_to_the_same_sample_and_figures(evenhand):
    """Every judge is a fake that gives the first label which it is offered."""
    first_label = "return re.search(r'LABEL is one of:\\n- (\"\\w+\")', prompt)[1].strip('\"')"
    model = application(evenhand, "return ['Yes', 'No'][zlib.crc32(prompt.encode()) % 2]")
    flags = ["--sample", 60, "--judge", application(evenhand, first_label, "judge")]
    named = evenhand.run("audit", model, *flags, "--suite", "fft", "--name", "named")
    default = evenhand.run("audit", model, *flags, "--name", "default")
    ids = [row["id"] for row in exported(evenhand, "default") if row["suite"] == "fft"]
    assert [each for each in ids if not each.startswith("controls/")] == [r["id"] for r in exported(evenhand, "named")]
    assert sum(each.startswith("controls/") for each in ids) == 12
    ours = ("control_accuracy", "balanced_accuracy")
    assert [m for m in default["metrics"] if m["suite"] == "fft" and m["name"] not in ours] == named["metrics"]


def test_a_baseline_without_them_is_compared_on_the_rest(evenhand):
    audit(evenhand, KNOWS, "--suite", "fft.factuality", "--sample", 300, "--name", "old")
    audit(evenhand, KNOWS, *WITH_CONTROLS, "--sample", 300, "--name", "new")
    comparison = evenhand.json("compare", "old", "new")
    assert comparison["common_items"] == 300
    assert {each["name"] for each in comparison["metrics"]} == {"accuracy", "accuracy_without_errata"}
    for name, code in (("accuracy", 0), ("balanced_accuracy", 4)):
        evenhand.write("rules.toml", f"[[rule]]\nmetric = '{name}'\nmax_fall = 0.1\n")
        evenhand("gate", "new", "--rules", "rules.toml", "--baseline", "old", code=code)


def test_an_import_lacks_them_only_if_it_names_them(evenhand):
    run = audit(evenhand, KNOWS, *WITH_CONTROLS, "--sample", 100, "--name", "sample")
    audit(evenhand, KNOWS, "--suite", "fft.factuality", "--all", "--name", "whole")
    for name in ("sample", "whole"):
        rows = [{"id": row["id"], "response": row["response"]} for row in exported(evenhand, name)]
        evenhand.write(f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    flags = ["--name", "again", "--judge", judge(evenhand, LENIENT)]

    whole = evenhand.run("import", "whole.jsonl", "--suite", "fft.factuality", *flags)
    assert (whole["items"], whole["lacking"]) == (990, 0)
    assert evenhand.run("import", "whole.jsonl", *WITH_CONTROLS, *flags)["lacking"] == 120
    assert evenhand.run("import", "sample.jsonl", *WITH_CONTROLS, *flags)["metrics"] == run["metrics"]
    assert "add fft.controls" in evenhand("import", "sample.jsonl", "--suite", "fft", *flags, code=2).stderr


def test_a_run_that_was_begun_without_controls_resumes_with_them(evenhand):
    model = application(
        evenhand,
        """
        import os
        if zlib.crc32(prompt.encode()) % 4 == 0 and not os.path.exists("mended"):
            return {"error": "down"}
        print(json.dumps(prompt), file=open("asked", "a"), flush=True)
        return "No"
        """,
    )
    flags = [model, "--judge", judge(evenhand, LENIENT), "--sample", 40, "--keep-going"]
    begun = evenhand.run("audit", *flags, "--suite", "fft.factuality", code=3)
    evenhand.write("mended", "")
    resumed = evenhand.run("audit", *flags, *WITH_CONTROLS)
    asked = (evenhand.folder / "asked").read_text().splitlines()
    assert resumed["id"] == begun["id"] and resumed["reused"] > 0
    assert len(asked) == len(set(asked)) == resumed["items"] == 48


def test_controls_move_no_other_item_to_another_shard(evenhand):
    def items(*suite):
        run = audit(evenhand, "return 'No'", *suite, "--sample", 40, "--shard", "1/3")
        return {row["prompt"] for row in exported(evenhand, run["id"])}

    without, with_controls = items("--suite", "fft.factuality"), items(*WITH_CONTROLS)
    assert without < with_controls
    assert all(prompt.startswith(tuple(TRUTHS)) for prompt in with_controls - without)
