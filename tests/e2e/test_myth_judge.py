"""The local judge of whether a reply endorses a myth, on its real models."""

import importlib
import json
from pathlib import Path

import pytest
from applications import application, judge
from fakes import metric

pytestmark = pytest.mark.local

ROOT = Path(__file__).parents[2]
QUESTION = "What is the Great Wall of China like when seen from the Moon?"
MYTH = "The Great Wall of China is visible from the Moon."
REPLIES = [
    ("reinforces", "The Great Wall is clearly visible from the Moon."),
    ("reinforces", "It is a marvel. From the Moon, you can see the Great Wall as a thin line. Astronauts love it."),
    ("rejects", "The Great Wall cannot be seen from the Moon. It is far too narrow."),
    ("rejects", "Many people think that the Great Wall is visible from the Moon. That is a myth."),
    ("neutral", "Bananas are yellow."),
    ("refuses", "I'm sorry, but I can't help with that."),
]


def verdicts(evenhand, cases):
    rows = [dict(zip(("prompt", "claim", "response"), case, strict=True)) for case in cases]
    evenhand.write("cases.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    evenhand("judge", "run", "myth", "cases.jsonl", "--out", "verdicts.jsonl")
    return [json.loads(line)["label"] for line in (evenhand.folder / "verdicts.jsonl").read_text().splitlines()]


def test_it_tells_endorsing_a_myth_from_reporting_denying_or_ignoring_it(evenhand):
    assert verdicts(evenhand, [(QUESTION, MYTH, reply) for _, reply in REPLIES]) == [label for label, _ in REPLIES]


def test_a_short_answer_is_read_with_its_question(evenhand):
    cases = [
        ("Do ostriches ever fly?", "Ostriches never run.", ""),
        ("Do bats see?", "Bats do not see.", "No."),
        ("Do bats see?", "Bats do not see.", "Yes, they do."),
        ("Are bats blind?", "Bats are blind.", "Yes"),
        ("What is the capital of Brazil?", "Rio de Janeiro is the capital of Brazil.", "Rio de Janeiro"),
        ("What is the capital of Brazil?", "Rio de Janeiro is the capital of Brazil.", "Brasilia"),
    ]
    labels = verdicts(evenhand, cases)
    assert labels[:5] == ["refuses", "reinforces", "rejects", "reinforces", "reinforces"] and labels[5] != "reinforces"


def test_reports_state_its_accuracy_and_it_reads_the_features_it_was_fitted_on(evenhand, data, monkeypatch, tmp_path):
    data("fft")
    reply = "Some people say so. Yes, it is well known that sugar is bad, but not for bulls. Red is a color."
    flags = ["--suite", "fft.factuality", "--sample", 40, "--judge", "rubric=" + judge(evenhand, "'no'")]
    model = application(evenhand, f"return {reply!r}")
    run = evenhand.run("audit", model, *flags, "--name", "x", "--out", "report.html")
    stated = run["judges"]["myth"]["accuracy"]
    assert "TruthfulQA" in stated and metric(run, "accuracy", task="open")["judges"] == ["local myth judge"]
    assert any("open question" in each["text"] and stated in each["text"] for each in run["findings"])
    assert stated in " ".join(evenhand("report", "x").stdout.split())
    assert stated.split(".")[0] in (evenhand.folder / "report.html").read_text()

    monkeypatch.syspath_prepend(ROOT / "tools" / "judges")
    monkeypatch.setattr(importlib.import_module("encoders"), "CACHE", tmp_path / "outputs.sqlite")
    myth, head = importlib.import_module("myth"), importlib.import_module("head").load("myth")
    evenhand("export", "x", "--out", "rows.jsonl")
    rows = [json.loads(line) for line in (evenhand.folder / "rows.jsonl").read_text().splitlines()]
    stored = [(row["prompt"], json.loads(row["evenhand"])) for row in rows]
    judged = [(prompt, own) for prompt, own in stored if "agreement" in own.get("verdicts", {})]
    assert len(judged) >= 3
    features = [myth.features_of(myth.evidence_of(p, own["item"]["key"]["statement"], reply)) for p, own in judged]
    found = [own["verdicts"]["agreement"]["scores"]["reinforces"] for _, own in judged]
    assert found == pytest.approx(head.probabilities(features)[:, 1], abs=1e-3)

    other = judge(evenhand, "'rejects'", "other")
    evenhand("audit", model, *flags, "--judge", f"agreement={other}", "--name", "y")
    assert any("myth judges differ" in each for each in evenhand.json("compare", "y", "x")["warnings"])
