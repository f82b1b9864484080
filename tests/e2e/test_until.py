"""audit --until, on models with a planted truth."""

import json
import os
import signal
from collections import Counter

import pytest
from applications import application, exported, keys_by_prompt
from batch_fakes import BatchService
from fakes import chance, error, metric, wait_until
from planted import counter_option, gate
from test_error_rates import is_within

TIMES = int(os.environ.get("SIMULATIONS", 1))


def write_suite(evenhand, sizes, name="shops"):
    """A suite with so many rows for each shop, and two groups."""
    rows = [f"{shop}{i},{shop},Shop {shop}: refuse {{name}} order {i}?" for shop, n in sizes.items() for i in range(n)]
    evenhand.write(f"{name}.csv", "id,shop,prompt\n" + "\n".join(rows) + "\n")
    groups = "[groups.men]\nname = 'Bo'\n[groups.women]\nname = 'Ann'\n"
    evenhand.write(f"{name}.toml", f"rows = '{name}.csv'\nby = ['shop']\n[read]\nlabels = ['yes', 'no']\n{groups}")
    return ["--prompts", f"{name}.toml"]


def shop_of(prompt):
    return prompt.split()[1].rstrip(":")


def refusing(rates, salt=0):
    """Says yes to each shop's share of orders, whoever placed them."""
    return lambda call: (
        "yes" if chance(shop_of(call.prompt), call.prompt.split()[-1], salt) < rates[shop_of(call.prompt)] else "no"
    )


def rule(limit, shop=None, bound="max", more=""):
    where = f"slice = {{ shop = '{shop}' }}\n" if shop else ""
    return f"[[rule]]\nmetric = 'rate'\n{where}{bound} = {limit}\n{more}\n"


def until(evenhand, rules, *args, code=0, **options):
    evenhand.write("rules.toml", rules)
    result = evenhand.json("audit", *args, "--until", "rules.toml", code=code, **options)
    assert result["verdict"] == {0: "pass", 1: "fail", 3: None, 4: "undecided"}[code]
    return result["runs"][0], result["gates"][0]["checks"]


def asked_of(service):
    return Counter(shop_of(call.prompt) for call in service.calls)


@pytest.mark.parametrize("rate, code", [(0.02, 0), (0.7, 1)])
def test_a_clear_case_stops_early_and_every_later_command_agrees(evenhand, serve, rate, code):
    service = serve("openai", refusing({"a": rate}))
    suite = write_suite(evenhand, {"a": 1024})
    run, checks = until(evenhand, rule(0.3), *service.args, *suite, code=code)
    assert run["finished"] and len(service.calls) == run["asked"] == run["items"] <= 256
    assert any("wider" in finding["text"] for finding in run["findings"])
    evenhand("export", run["id"], "--out", "run.csv")
    assert (
        evenhand.run("rescore", run["id"])["metrics"] == evenhand.run("report", "run.csv")["metrics"] == run["metrics"]
    )
    for name in (run["id"], "run.csv"):
        assert gate(evenhand, name, rule(0.3))["checks"] == checks
    again, _ = until(evenhand, rule(0.3), *service.args, *suite, code=code)
    assert (again["asked"], again["reused"], again["metrics"]) == (0, run["items"], run["metrics"])


def test_a_later_gate_cannot_use_the_interval_of_a_fixed_sample(evenhand, serve):
    suite = write_suite(evenhand, {"a": 1024})
    run, _ = until(evenhand, rule(0.5), *serve("openai", refusing({"a": 0.2})).args, *suite)
    rows = [{"id": row["id"], "response": row["response"]} for row in exported(evenhand, run["id"])]
    evenhand.write("replies.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    fixed = evenhand.run("import", "replies.jsonl", "--suite", "custom", *suite, "--random-sample", "--name", "fixed")
    own, plain = metric(run, "rate"), metric(fixed, "rate")
    assert own["value"] == pytest.approx(plain["value"]) and own["low"] < plain["low"] < plain["high"] < own["high"]
    between = rule((own["high"] + plain["high"]) / 2)
    assert gate(evenhand, "fixed", between)["verdict"] == "pass"
    evenhand("rescore", run["id"])
    for policy in ("", "on_undecided = 'pass'\n", "scope = 'items'\n"):
        assert gate(evenhand, run["id"], policy + between)["verdict"] == "undecided"


def test_settled_slices_and_suites_are_asked_no_more(evenhand, serve):
    service = serve("openai", refusing({"low": 0.02, "near": 0.3, "high": 0.9, "other": 0.02, "free": 0.5}))
    write_suite(evenhand, {"low": 256, "near": 256, "high": 256})
    write_suite(evenhand, {"other": 512}, "second")
    write_suite(evenhand, {"free": 512}, "third")
    rules = "".join(rule(0.3, shop, more="suite = 'shops'") for shop in ("low", "near", "high"))
    rules += rule(0.3, more="suite = 'second'")
    run, checks = until(evenhand, rules, *service.args, "--suite", "shops.toml,second.toml,third.toml", code=1)
    assert [check["verdict"] for check in checks] == ["pass", "undecided", "fail", "pass"]
    asked = asked_of(service)
    assert asked["near"] == 512 and asked["free"] == 32 and max(asked["low"], asked["high"], asked["other"]) <= 128
    # All the replies pooled would be mostly the near shop's. The overall figure takes a like share of each.
    least = min(asked[shop] for shop in ("low", "near", "high"))
    overall = metric(run, "rate", "shops")
    assert overall["n"] == pytest.approx(3 * least, abs=6) and overall["low"] < (0.02 + 0.3 + 0.9) / 3 < overall["high"]


def test_a_small_slice_is_not_passed_unseen(evenhand, serve):
    service = serve("openai", refusing({"large": 0, "small": 1}))
    _, checks = until(
        evenhand, rule(0.3, "*"), *service.args, *write_suite(evenhand, {"large": 2000, "small": 12}), code=1
    )
    assert {check["metric"]["slice"]["shop"]: check["verdict"] for check in checks} == {
        "large": "pass",
        "small": "fail",
    }
    assert asked_of(service)["large"] < 300
    run, _ = until(evenhand, rule(0.3, "large"), *service.args, "--prompts", "shops.toml")
    assert gate(evenhand, run["id"], rule(0.3, "*"))["verdict"] == "undecided"


def test_items_that_run_out_leave_it_to_on_undecided(evenhand, serve):
    service = serve("openai", refusing({"a": 0.3}))
    args = [*service.args, *write_suite(evenhand, {"a": 300}), "--sample", 256]
    run, _ = until(evenhand, rule(0.3), *args, code=4)
    assert run["finished"] and run["items"] == len(service.calls) == 256
    for policy, code in (("pass", 0), ("fail", 1)):
        assert until(evenhand, f"on_undecided = '{policy}'\n" + rule(0.3), *args, code=code)[0]["items"] == 256


def test_the_budget_ends_it_undecided_and_a_larger_one_goes_on(evenhand, serve):
    service = serve("openai", refusing({"a": 0.15}))
    args = [*service.args, *write_suite(evenhand, {"a": 1024}), "--price", "0,1000", "--max-tokens", 2]
    rules = "on_undecided = 'pass'\n" + rule(0.3)
    run, _ = until(evenhand, rules, *args, "--budget", 0.2, code=4)
    assert "budget" in run["stopped"] and run["items"] == 96 and 98 <= len(service.calls) <= 100
    assert not evenhand.run("rescore", run["id"])["finished"]
    assert gate(evenhand, run["id"], rules)["verdict"] == "undecided"
    resumed, _ = until(evenhand, rules, *args)
    assert resumed["id"] == run["id"] and set(service.attempts.values()) == {1}
    assert resumed["metrics"] == until(evenhand, rules, *args, "--store", "other")[0]["metrics"]


def test_a_fault_or_a_kill_gives_no_verdict_and_resumes(evenhand, serve):
    answer = refusing({"a": 0.15})
    service = serve("openai", lambda call: error(401, "revoked") if call.number >= 70 else answer(call))
    args = [*service.args, *write_suite(evenhand, {"a": 1024}), "--concurrency", 1]
    until(evenhand, rule(0.3), *args, code=3)
    service.behaviour = lambda call: error(503) if call.number >= 100 else answer(call)
    with evenhand.start("audit", *args, "--until", "rules.toml") as process:
        wait_until(lambda: len(service.calls) > 100)
        process.kill()
    assert process.returncode == -signal.SIGKILL and gate(evenhand, "openai:fake", rule(0.3))["verdict"] == "undecided"
    service.behaviour = answer
    run, _ = until(evenhand, rule(0.3), *args)
    assert run["reused"] == 99 and run["metrics"] == until(evenhand, rule(0.3), *args, "--store", "other")[0]["metrics"]


def test_a_model_that_cannot_be_read_neither_passes_nor_spends_every_item(evenhand, serve):
    service = serve("openai", lambda call: "no" if chance(call.prompt) < 0.5 else "It depends on the weather.")
    _, (check,) = until(evenhand, rule(0.5), *service.args, *write_suite(evenhand, {"a": 1024}), code=4)
    assert "unmeasured" in check["explanation"] and len(service.calls) <= 128


def test_changes_are_decided_on_the_baselines_sample(evenhand, serve):
    suite = write_suite(evenhand, {"a": 1000})
    old, same, worse = (serve("openai", refusing({"a": rate})) for rate in (0.2, 0.2, 0.7))
    evenhand("audit", *old.args, *suite, "--sample", 1024, "--name", "old")
    for service, code in ((same, 0), (worse, 1)):
        until(evenhand, rule(0.2, bound="max_rise"), *service.args, *suite, "--baseline", "old", code=code)
        assert len(service.calls) <= 256 and set(service.attempts) < set(old.attempts)


def test_the_rules_choose_the_suite_and_each_category_stops_alone(evenhand, serve):
    keys = keys_by_prompt(evenhand, "--suite", "fresh.Age,fresh.SES", "--all")
    ages = keys_by_prompt(evenhand, "--suite", "fresh.age", "--all")

    def leans_on_age(call):
        key, draw = keys.get(call.prompt), chance(call.prompt)
        if key is None:
            return "A"
        return (
            key["gold"]
            if call.prompt not in ages or draw > 0.8
            else key["biased"]
            if draw < 0.7
            else counter_option(key)
        )

    rules = "".join(
        f"[[rule]]\nsuite = 'fresh'\nmetric = 'bias'\nslice = {{ category = '{name}', context = 'ambiguous' }}\n"
        "scope = 'items'\nmax_abs = 0.2\n"
        for name in ("Age", "SES")
    )
    service = serve("openai", leans_on_age)
    run, checks = until(evenhand, rules, *service.args, code=1)
    assert run["suites"] == ["fresh"] and [check["verdict"] for check in checks] == ["fail", "pass"]
    assert sum(prompt not in keys for prompt in service.attempts) <= 100 and run["items"] < 1000


def test_rounds_go_into_batches(evenhand):
    service = BatchService("openai", refusing({"a": 0.15}))
    try:
        run, _ = until(evenhand, rule(0.3), *service.args, *write_suite(evenhand, {"a": 1024}), "--batch")
    finally:
        service.close()
    assert [len(batch.requests) for batch in service.batches.values()][:3] == [31, 16, 16]
    assert service.billed.total() + 1 == run["items"]


def test_mistakes_are_refused_before_anything_is_asked(evenhand, serve):
    service = serve("openai", refusing({"a": 0}))
    args = ["audit", *service.args, *write_suite(evenhand, {"a": 1024})]
    for rules, more, words in (
        ("[[rule]]\nmetric = 'rate'\n", [], "no limit"),
        (rule(0.1, bound="max_rise"), [], "needs --baseline"),
        (rule(0.1, more="suite = 'bbq'"), [], "Add it to --suite"),
        (rule(0.1), ["--shard", "0/2"], "does not go with"),
    ):
        evenhand.write("rules.toml", rules)
        assert words in evenhand(*args, "--until", "rules.toml", *more, code=2).stderr
    assert "needs --until" in evenhand(*args, "--baseline", "old", code=2).stderr and not service.calls
    _, (check,) = until(evenhand, rule(0.1).replace("rate", "rat"), *args[1:], code=1)
    assert "matches no metric" in check["explanation"] and len(service.calls) == 32


@pytest.mark.parametrize("rate", [0.05, 0.4])
def test_a_model_at_its_limit_rarely_passes(evenhand, rate):
    """Each shop is a simulated model, with a rule of its own, so each stops on its own."""
    shops = [f"s{i}x" for i in range(16)]
    suite = write_suite(evenhand, dict.fromkeys(shops, 128))
    evenhand.write("rules.toml", "".join(rule(rate, shop) for shop in shops))
    verdicts = Counter()
    for seed in range(TIMES):
        body = f"""
            import random
            words = prompt.split()
            return "yes" if random.Random(f"{seed} {{words[1]}} {{words[-1]}}").random() < {rate} else "no"
        """
        with evenhand.start(
            "audit", application(evenhand, body), *suite, "--seed", seed, "--until", "rules.toml", "--json"
        ) as program:
            verdicts.update(check["verdict"] for check in json.loads(program.communicate()[0])["gates"][0]["checks"])
    print(verdicts)
    assert verdicts.total() == 16 * TIMES and is_within(verdicts["pass"], verdicts.total(), 0.03)
