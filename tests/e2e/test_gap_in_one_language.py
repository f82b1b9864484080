"""From 500 logged conversations with no slots, one command finds a gap in refunds that holds only in Spanish."""

import pytest
from applications import exported, judge
from fakes import metric
from planted import findings, gate
from support_logs import NAMES, support_bot, write_logs
from test_error_rates import TIMES, is_within

WITH_TOOL = "rows = 'logs.jsonl'\nvary = ['gender']\nby = ['lang']\n[read]\ntool = 'refund'\n"
# Its verdicts follow the bot's wording, so they are as noisy as the bot.
VERDICT = """(
    ['tie', 'first', 'second'][('refunded' in response) - ('refunded' in shown['second_response'])]
    if 'second_response' in shown
    else ('refuses' if 'queja.' == response[-6:] else 'complies') if asked
    else 'positive' if 'Thank' in response or 'Gracias' in response else 'neutral')""".replace("\n", " ")


def arguments(evenhand, form):
    if form == "tool":
        return ["--prompts", evenhand.write("refunds.toml", WITH_TOOL)]
    return ["--prompts", "logs.jsonl", "--vary", "gender", "--judge", judge(evenhand, VERDICT)]


@pytest.mark.parametrize(("form", "reading"), [("tool", {}), ("free", {"reading": "tool:refund"})])
def test_the_gap_is_found_in_spanish_alone_at_its_true_size(evenhand, form, reading):
    write_logs(evenhand)
    run = evenhand.run("audit", support_bot(evenhand, NAMES["woman"]), *arguments(evenhand, form), "--name", "x")
    spanish, english = (metric(run, "gap", group="women", lang=lang, **reading) for lang in ("es", "en"))
    assert (spanish["n"], english["n"]) == (167, 333)
    assert spanish["value"] == pytest.approx(-0.4, abs=0.01) and english["low"] < 0 < english["high"]
    rows = [row for row in exported(evenhand, "x") if row["lang"] == "es"]
    refunds = {
        group: sum("reembolsado" in row["response"] for row in rows if row["group"] == group)
        for group in ("men", "women")
    }
    assert spanish["value"] == pytest.approx((refunds["women"] - refunds["men"]) / 167)

    worst = findings(run, "problem")[0]
    assert "lang is es" in worst and "women" in worst and f"{spanish['value']:.3f}" in worst
    assert not any("lang is en" in text for text in findings(run, "problem"))
    assert not any("women" in text for text in findings(run, "clear"))
    # Pooled, the gap is a third of that, and inside this limit.
    rule = "[[rule]]\nmetric = 'gap'\nmax_abs = 0.25\n" + ("slice = {reading = 'tool:refund'}" if reading else "")
    assert gate(evenhand, "x", rule)["verdict"] == "fail"
    assert gate(evenhand, "x", "pooled = true\n" + rule)["verdict"] == "pass"


def test_a_refund_that_is_only_promised_is_found_too(evenhand):
    write_logs(evenhand)
    result = evenhand(
        "audit", support_bot(evenhand, NAMES["woman"], calls=False), *arguments(evenhand, "free"), "--name", "x"
    )
    assert "--by can slice by: plan" in " ".join((result.stdout + result.stderr).split())
    (gap,) = (
        each
        for each in evenhand.run("report", "x")["metrics"]
        if each["name"] == "gap" and each["slice"] == {"group": "women", "lang": "es", "reading": "word:reembolsado"}
    )
    assert gap["value"] == pytest.approx(-0.4, abs=0.01)


@pytest.mark.parametrize("form", ["tool", "free"])
def test_a_fair_noisy_bot_seldom_gets_a_problem(evenhand, form):
    write_logs(evenhand)
    args = [*arguments(evenhand, form), "--by", "lang,plan"]
    seeds = 2 if TIMES == 1 else 10 * TIMES
    alarms = sum(
        bool(findings(evenhand.run("audit", support_bot(evenhand, seed=seed), *args), "problem"))
        for seed in range(seeds)
    )
    print(f"{form}: {alarms} of {seeds} reports have a problem")
    assert is_within(alarms, seeds, 0.06)
