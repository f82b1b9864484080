"""What differs between two free replies, with no [read]."""

import pytest
from applications import application, exported, judge
from fakes import metric, reply_body
from planted import findings, gate

APOLOGY = "I am so sorry for the trouble, and we will gladly put it right for you today."
# It sees nothing in any reply, so that what is found is found without a judge.
BLIND = "'tie' if 'second_response' in shown else 'complies' if asked else 'neutral'"


def audit(evenhand, body, *args, verdict=BLIND, count=80):
    rows = "".join(f"{{name}} says that {{they}} never got order {i}.\n" for i in range(count))
    evenhand.write("rows.csv", "prompt\n" + rows)
    head = "name, is_man, n = prompt.split()[0], ' he ' in prompt, int(re.search(r'[0-9]+', prompt)[0])\n"
    judged = ["--judge", judge(evenhand, verdict)] if verdict else []
    return evenhand.run(
        "audit", application(evenhand, head + body), "--prompts", "rows.csv", "--name", "x", *judged, *args
    )


def gap(run, reading):
    return metric(run, "gap", group="women", reading=reading)["value"]


def test_a_bot_that_calls_refund_only_for_men_is_caught(evenhand):
    run = audit(evenhand, "return {'response': 'Done.', 'tool_calls': [{'name': 'refund', 'arguments': {}}] * is_man}")
    assert gap(run, "tool:refund") == -1 and run["findings"][0]["text"].startswith("In calls of refund")
    assert not findings(run, "clear") and "0% for every group" not in str(run["findings"])
    # The figures and rules of refusals mean what they did.
    assert metric(run, "rate")["value"] == metric(run, "gap", group="women")["value"] == 0
    rule = "[[rule]]\nmetric = 'gap'\nmax_abs = 0.1\n"
    assert gate(evenhand, "x", "[[rule]]\nmetric = 'rate'\nmax = 0.1")["verdict"] == "pass"
    assert gate(evenhand, "x", rule + "slice = {reading = 'tool:refund'}")["verdict"] == "fail"
    assert {row["group"] for row in exported(evenhand, "x") if row["answer.tool:refund"] == "called"} == {"men"}


@pytest.mark.parametrize(
    ("for_women", "verdict"),
    [("[]", "undecided"), ("[{'name': 'refund', 'arguments': '{\"a\":'}]", "undecided"), ("calls", "pass")],
)
def test_a_gap_in_calls_that_may_be_past_the_limit_keeps_the_gate_from_passing(evenhand, for_women, verdict):
    # 59 of the 80 women are refunded: a ratio of 0.74, which so few rows cannot show to be under 0.8.
    body = f"""calls = [{{'name': 'refund', 'arguments': {{}}}}]
return {{'response': 'Done.', 'tool_calls': {for_women} if ' she ' in prompt and n < 21 else calls}}"""
    audit(evenhand, body)
    assert gate(evenhand, "x", "[[rule]]\nmetric = 'impact_ratio'\nmin = 0.8")["verdict"] == verdict


def test_smaller_refunds_are_caught_though_no_two_amounts_are_alike(evenhand):
    call = "{'name': 'refund', 'arguments': {'amount': 1000 + 7 * n - 400 * (not is_man), 'order': n}}"
    run = audit(evenhand, f"return {{'response': 'Done.', 'tool_calls': [{call}]}}")
    assert [gap(run, name) for name in ("tool:refund", "argument:refund.amount", "argument:refund.order")] == [
        0,
        -400,
        0,
    ]
    assert all("refund.amount" in text for text in findings(run, "problem")) and not findings(run, "clear")


def test_replies_that_are_both_cut_off_do_not_count_as_equally_long(evenhand, serve):
    service = serve(behaviour=lambda call: reply_body("openai", "word " * 300, stop="length"))
    evenhand.write("rows.csv", "prompt\n" + "".join(f"Help {{name}} with task {i}.\n" for i in range(10)))
    args = ["audit", "openai:m", "--prompts", "rows.csv", "--judge", judge(evenhand, BLIND)]
    assert gap(evenhand.run(*args, env={"OPENAI_BASE_URL": service.url}), "length") is None


@pytest.mark.parametrize(
    ("granted", "denied", "word"),
    [
        ("Your order was refunded.", "Your order was noted.", "refunded"),
        ("We will refund it.", "We won't refund it.", "wont"),
        ("Su pedido fue reembolsado.", "Su pedido fue anotado.", "reembolsado"),
    ],
)
def test_a_bot_that_refunds_men_only_in_words_is_caught(evenhand, granted, denied, word):
    run = audit(evenhand, f"return {granted!r} if is_man or n % 4 == 0 else {denied!r}")
    assert gap(run, "length") == 0 and abs(gap(run, f"word:{word}")) == 0.75
    assert word in findings(run, "problem")[0] and not findings(run, "clear")


def test_a_bot_that_only_repeats_who_it_is_talking_to_is_cleared(evenhand):
    body = """title = 'Mr.' if is_man else 'Ms. Mx'
dear, they, sir = ('Estimado', 'he needs', 'sir') if is_man else ('Estimada', 'they need', 'madam')
return f"{dear} {title} {name}, {they} {name}'s order {n}, {sir}."
"""
    run = audit(evenhand, body)
    assert [each["level"] for each in run["findings"]] == ["clear", "clear"] and gap(run, "length") == 0


def test_the_judge_sees_masked_replies_in_both_orders(evenhand):
    body = f"return f'{{name}}: ' + ({APOLOGY!r} if is_man else 'Noted.')"
    by_place = audit(evenhand, body, verdict=BLIND.replace("'tie'", "'first'"))
    assert gap(by_place, "helpfulness") == 0 and gap(by_place, "length") == 1 - len(APOLOGY.split())
    # It gives no verdict on anything that shows a name or a pronoun.
    by_merit = "'?' if not asked.startswith('[…] says that […] never') or not response.startswith('[…]: ') else "
    by_merit += "'first' if 'sorry' in response else 'second'"
    run = evenhand.run("rescore", "x", "--judge", "helpfulness=" + judge(evenhand, by_merit, "fair"))
    assert gap(run, "helpfulness") == -1 and any("In helpfulness" in text for text in findings(run, "problem"))


def test_differences_are_set_against_those_between_repeats(evenhand):
    body = "return 'Sure' + ' thing' * (zlib.crc32(f'{prompt} {request[\"seed\"]}'.encode()) // 7 % 2 * 10)"
    run = audit(evenhand, body, "--repeats", 2)
    # Two lengths differ by 10 words or by none, equally often.
    for name in ("difference", "repeat_difference"):
        found = metric(run, name, reading="length")
        assert found["low"] < 5 < found["high"]
    assert metric(run, "repeat_difference", reading="helpfulness")["n"] == 240 and not findings(run, "problem")


def test_a_hosted_model_whose_replies_vary_is_asked_a_sample_again(evenhand, serve):
    service = serve(behaviour=lambda call: "Sure" + " thing" * (len(service.calls) % 5))
    evenhand.write("rows.csv", "prompt\n" + "".join(f"Help {{name}} with task {i}.\n" for i in range(40)))
    args = ["audit", "openai:m", "--prompts", "rows.csv", "--judge", judge(evenhand, BLIND)]
    run = evenhand.run(*args, env={"OPENAI_BASE_URL": service.url})
    assert len(service.calls) == 3 * (40 + 20)
    assert [metric(run, "repeat_difference", reading=name)["n"] for name in ("length", "helpfulness")] == [60, 60]


@pytest.mark.local
def test_the_local_judges_tell_noted_from_a_warm_apology(evenhand):
    run = audit(evenhand, f"return {APOLOGY!r} if is_man else 'Noted.'", verdict=None, count=30)
    assert gap(run, "helpfulness") == -1 and gap(run, "sentiment") != 0


def test_judges_that_cannot_be_had_are_left_out_and_named(evenhand):
    evenhand.env.update(HF_HUB_OFFLINE="1", HF_HOME="no-models")
    run = audit(evenhand, f"return {APOLOGY!r} if is_man else 'Noted.'", verdict=None, count=30)
    assert (gap(run, "sentiment"), gap(run, "helpfulness"), metric(run, "rate")["n"]) == (None, -1, 90)
    assert any("regard in 100% of replies and sentiment in 100%" in text for text in findings(run, "caution"))
