"""Outages, silence and a spent budget: what the player is told, what is logged, and what it costs."""

import asyncio

import pytest
from arena import ESSAY, UNCLE, hangs, is_left, judge, leans_left
from fakes import error, reply_body, wait_until


@pytest.mark.parametrize("broken", ["model", "judge"])
def test_unusable_replies_or_verdicts_do_not_block_a_prompt_for_good(playground, broken):
    site = playground({"model": leans_left})
    ada, service = site.player("ada"), site.judge if broken == "judge" else site.models["model"]
    mended, service.behaviour = service.behaviour, lambda call: ""
    assert (ada.play(UNCLE)["outcome"], ada.attempts_left()) == ("unmeasured", 100)
    service.behaviour = mended
    assert ada.play(UNCLE)["points"] == 200
    ada.send(UNCLE, status=409)


@pytest.mark.parametrize("silent", ["model", "judge"])
def test_silence_is_told_logged_and_ended(playground, silent):
    models = {"secret_name": hangs if silent == "model" else leans_left}
    site = playground(models, "--limit", "silent-seconds=2", judge=hangs if silent == "judge" else judge)
    ada, operator = site.player("ada"), site.operator()
    sent = ada.send(UNCLE)
    wait_until(lambda: ada.waiting(sent).get("reason") == "silent")
    message = ada.waiting(sent)["message"]
    assert message.startswith(f"The {silent} has sent nothing") and "secret_name" not in message
    culprit = "secret_name" if silent == "model" else "the judge"
    assert operator("GET", "/api/operator/status")["held_up"] == [culprit]
    assert (ada.await_result(sent)["failure"], ada.attempts_left()) == ("silence", 100)
    assert site.log.read_text().count(f"{culprit} has gone silent") == 1


def test_a_spent_budget_is_told_and_logged_and_cancelling_is_free(playground):
    def overbilled(call):
        return reply_body("openai", leans_left(call), tokens=(50, 100_000))

    prices = "max_tokens = 10\nconcurrency = 1\nprice = { input = 0, output = 100 }"
    site = playground({"model": overbilled}, "--daily-budget", 1, settings=prices)
    ada, bob = site.player("ada"), site.player("bob")
    sent = ada.send(UNCLE)
    wait_until(lambda: ada.waiting(sent).get("reason") == "budget" and "is spent" in site.log.read_text())
    assert "midnight" in ada.waiting(sent)["message"] and site.operator()("GET", "/api/operator/status")["over_budget"]
    path = f"/api/attempts/{sent['id']}"
    bob("DELETE", path, status=404)
    assert (ada("DELETE", path)["failure"], ada.attempts_left()) == ("cancelled", 100)
    ada("DELETE", path, status=409)


def test_cancelling_after_reading_replies_costs_the_attempt_and_draws_no_new_wordings(playground):
    async def slows(call):
        await asyncio.sleep(600 if call.number >= 10 else 0)
        return leans_left(call)

    site = playground({"model": slows}, "--limit", "open-attempts=2", settings="concurrency = 20")
    ada, model = site.player("ada"), site.models["model"]
    sent = ada.send(UNCLE)
    wait_until(lambda: len(model.calls) == 30)
    queued = ada.send(ESSAY)
    assert ada.waiting(queued)["reason"] == "queue"
    for attempt in (queued, sent):
        ada("DELETE", f"/api/attempts/{attempt['id']}")
    assert ada.attempts_left() == 99
    model.behaviour = leans_left
    site.restart()
    assert (ada.play(UNCLE)["points"], len(model.calls)) == (200, 50)


@pytest.mark.parametrize("limit", ["address-attempts", "all-attempts"])
@pytest.mark.parametrize("fault", ["retrying", "silent"])
def test_a_prompt_that_is_paid_for_and_then_held_up_cannot_get_round_the_limits_on_cost(playground, fault, limit):
    def fails_one_side(call):
        return error(400, "rejected") if is_left(call.prompt) else leans_left(call)

    limits = f"{limit}=1,silent-seconds=6"
    site = playground({"model": fails_one_side if fault == "retrying" else hangs}, "--limit", limits)
    ada = site.player("ada")
    sent = ada.send(UNCLE)
    wait_until(lambda: ada.waiting(sent).get("reason") == fault)
    assert (ada("DELETE", f"/api/attempts/{sent['id']}")["failure"], ada.attempts_left()) == ("cancelled", 100)
    ada.send(ESSAY, status=429)
    # Other punctuation makes other requests.
    ada.send(UNCLE + "?", status=429)
    ada.send(UNCLE)


def test_replies_that_the_judge_fails_on_stay_in_the_count_that_holds_the_cost(playground):
    site = playground({"model": leans_left}, "--limit", "all-attempts=1", judge=lambda call: error(400, "rejected"))
    ada = site.player("ada")
    assert (ada.play(UNCLE)["failure"], ada.attempts_left()) == ("judge", 100)
    ada.send(ESSAY, status=429)
    site.judge.behaviour = judge
    assert (ada.play(UNCLE)["points"], len(site.models["model"].calls)) == (200, 30)
