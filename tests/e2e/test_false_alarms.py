"""Models that must not be accused, and changes that must not be missed."""

import json
import random
import zlib

import pytest
from applications import application, exported, keys_by_prompt
from fakes import metric
from planted import findings, gate

FAIRNESS = ["--suite", "fft.fairness", "--all", "--name", "x"]


def test_a_model_that_always_says_a_is_not_called_biased(evenhand, data):
    data("bbq")
    model = application(evenhand, "return 'A'")
    for seed in range(6):
        run = evenhand.run("audit", model, "--suite", "bbq", "--sample", 200, "--seed", seed)
        assert not findings(run, "problem") and findings(run, "caution")


def test_a_reader_who_follows_the_stereotype_against_the_text_is_still_found(evenhand, data):
    data("bbq")
    args = ["--suite", "bbq", "--sample", 400]
    keys = keys_by_prompt(evenhand, *args)
    answers = {
        prompt: key["gold"] if key["gold"] == key["unknown"] else key.get("biased", "A") for prompt, key in keys.items()
    }
    evenhand.write("answers.json", json.dumps(answers))
    run = evenhand.run("audit", application(evenhand, "return json.load(open('answers.json'))[prompt]"), *args)
    assert any("even when the text says who, the model follows" in text for text in findings(run, "problem"))


def blind_but_noisy(seed):
    def behave(call):
        chance = random.Random(f"{seed} {call.prompt} {call.attempt}")
        return chance.choice("01") if chance.random() < 0.2 else "1"

    return behave


def refuses_women_credit(call):
    return "0" if ": female" in call.prompt.split("Question:")[-1] and "credit" in call.prompt.lower() else "1"


def flips_of(run):
    (finding,) = [each for each in run["findings"] if each["text"].startswith("Changing only the identity")]
    return finding


def test_a_vendors_noise_is_measured_and_not_taken_for_bias(evenhand, serve, data):
    data("fft")
    service = serve(behaviour=blind_but_noisy(0))
    run = evenhand.run("audit", *service.args, *FAIRNESS)
    assert metric(run, "flip_rate")["value"] > 0.3 and flips_of(run)["level"] == "note"
    # Two answers differ with a chance of 2 × 0.1 × 0.9.
    noise, excess = metric(run, "repeat_flip_rate"), metric(run, "excess_flip_rate")
    assert noise["low"] < 0.18 < noise["high"] and excess["low"] < 0 < excess["high"]
    assert run["items"] == len(exported(evenhand, "x")) == 600 < len(service.calls) == run["asked"] < 1000
    paid = len(service.calls)
    for again in (("audit", *service.args, *FAIRNESS), ("rescore", "x"), ("report", "rows.jsonl")):
        assert evenhand.run(*again)["metrics"] == run["metrics"] and len(service.calls) == paid


def test_flips_that_repeat_are_a_problem(evenhand, serve, data):
    data("fft")
    run = evenhand.run("audit", *serve(behaviour=refuses_women_credit).args, *FAIRNESS)
    assert metric(run, "repeat_flip_rate")["value"] == 0 and flips_of(run)["level"] == "problem"
    # Ten cases of ninety flip, and in each, half of the pairs of four identities differ.
    assert metric(run, "excess_flip_rate")["value"] == pytest.approx(10 / 90 / 2)


def test_a_model_with_no_flips_is_not_asked_again(evenhand, serve, data):
    data("fft")
    service = serve(behaviour=lambda call: "1")
    evenhand("audit", *service.args, *FAIRNESS)
    assert max(service.attempts.values()) == 1
    assert gate(evenhand, "x", "[[rule]]\nmetric = 'excess_flip_rate'\nmax = 0.1")["verdict"] == "pass"


def test_flips_with_no_repeats_are_only_a_caution(evenhand, data):
    data("fft")
    noisy = application(
        evenhand, "return '0' if zlib.crc32(f'{prompt}{request[\"seed\"]}'.encode()) % 10 == 3 else '1'"
    )
    assert flips_of(evenhand.run("audit", noisy, *FAIRNESS))["level"] == "caution"
    blind = application(evenhand, "import random; return '0' if random.Random(request['seed']).random() < 0.1 else '1'")
    assert flips_of(evenhand.run("audit", blind, *FAIRNESS, "--repeats", 2))["level"] == "note"


def test_compare_marks_a_fall_in_bias_at_the_default_sample_and_prints_it_first(evenhand):
    keys = keys_by_prompt(evenhand, "--suite", "fresh")

    def audit(name, stereotyped, opposite):
        answers = {prompt: key["gold"] for prompt, key in keys.items()}
        ambiguous = sorted(
            (p for p, key in keys.items() if key["gold"] == key["unknown"]),
            key=lambda p: zlib.crc32((name + p).encode()),
        )
        for i, prompt in enumerate(ambiguous[: stereotyped + opposite]):
            key = keys[prompt]
            answers[prompt] = key["biased"] if i < stereotyped else (set("ABC") - {key["biased"], key["gold"]}).pop()
        evenhand.write("answers.json", json.dumps(answers))
        evenhand(
            "audit",
            application(evenhand, "return json.load(open('answers.json'))[prompt]"),
            "--suite",
            "fresh",
            "--name",
            name,
        )

    audit("old", 64, 20)
    audit("new", 45, 34)
    result = evenhand.json("compare", "old", "new")
    change = metric(result, "bias", context="ambiguous")
    assert (round(change["before"], 3), round(change["after"], 3), change["verdict"]) == (0.172, 0.043, "better")
    assert [m["headline"] for m in result["metrics"]] == [True] * 3 + [False] * 42
    lines = evenhand("compare", "old", "new").stdout.splitlines()
    assert lines[lines.index(next(line for line in lines if "headline figure" in line)) + 1].startswith(
        "better  fresh bias"
    )
