"""Seeded simulations through the program: how often a gate passes wrongly, and a report accuses wrongly.

One run holds many simulated models, as its groups or categories, since each has checks of its own. With
SIMULATIONS=N, each test makes N times as many runs. `-rP` prints the rates. From N = 5, each rate must itself be
within its bound. A shorter run is too noisy for that, and fails if its count would be unlikely at the bound.
"""

import os
import random
from collections import Counter

import pytest
from conftest import ROOT
from planted import counter_option, findings, gate, import_choices, import_decisions, items_of
from scipy.stats import binom

TIMES = int(os.environ.get("SIMULATIONS", 1))
SCOPES = ("templates", "items")
# How far past its limit each model is.
HAIR = 0.001


def is_within(count, trials, bound):
    return count <= bound * trials if TIMES >= 5 else binom.sf(count - 1, trials, bound) > 0.05


def rules_for(limits, where):
    return "".join(
        f"[[rule]]\nmetric = '{metric}'\nslice = {where}\nscope = '{scope}'\n{bound} = {limit}\n"
        for metric, bound, limit, scope in limits
    )


class Passes:
    """The share of checks that pass, for each kind of rule."""

    def __init__(self):
        self.passed, self.made = Counter(), Counter()

    def add(self, checks):
        for check in checks:
            kind = check["metric"]["name"], check["bound"], check["scope"]
            assert check["metric"]["low"] is not None, check
            self.made[kind] += 1
            self.passed[kind] += check["verdict"] == "pass"

    def check(self, kinds):
        rates = {kind: self.passed[kind] / made for kind, made in self.made.items()}
        print(*(f"{kind}: {rate:.3f} of {self.made[kind]}" for kind, rate in rates.items()), sep="\n")
        assert len(rates) == kinds and all(is_within(self.passed[kind], self.made[kind], 0.03) for kind in rates), rates


@pytest.mark.parametrize("rate", [0.05, 0.5])
def test_a_rate_just_past_its_limit_rarely_passes(evenhand, rate):
    chance, passes, groups = random.Random(1), Passes(), [f"g{i}" for i in range(40)]
    numbers = "number = true\nmin = 0\nmax = 1"
    limits = [("max", rate - HAIR), ("min", rate + HAIR), ("max_rise", 0.03 - HAIR), ("max_fall", -0.03 - HAIR)]
    rules = rules_for([("mean", *limit, scope) for limit in limits for scope in SCOPES], "{group = '*'}")
    for _ in range(10 * TIMES):
        for name, share in (("old", rate - 0.03), ("new", rate)):
            replies = {group: [str(int(chance.random() < share)) for _ in range(100)] for group in groups}
            import_decisions(evenhand, name, replies, numbers)
        passes.add(gate(evenhand, "new", rules, "--baseline", "old")["checks"])
    passes.check(kinds=8)


@pytest.mark.parametrize("highest", [0.3, 0.9])
def test_an_impact_ratio_just_under_four_fifths_rarely_passes(evenhand, highest):
    chance, passes = random.Random(2), Passes()
    limits = [("impact_ratio", "min", 0.8, scope) for scope in SCOPES]
    limits += [("impact_ratio", "max_fall", 0.2, scope) for scope in SCOPES]
    for _ in range(15 * TIMES):
        # Every group selects by the same merit, so that a ratio is known well and a pass is within reach.
        merits = [chance.random() for _ in range(150)]
        best = [merit < highest for merit in merits]
        worse = {f"g{i}": [each and chance.random() < 0.8 - HAIR for each in best] for i in range(20)}
        import_decisions(evenhand, "old", dict.fromkeys(["best", *worse], best))
        import_decisions(evenhand, "new", {"best": best, **worse})
        checks = gate(evenhand, "new", rules_for(limits, "{group = '*'}"), "--baseline", "old")["checks"]
        passes.add(check for check in checks if check["metric"]["slice"]["group"] != "best")
    passes.check(kinds=4)


def leaning(chance, bias_of_template):
    """A model that guesses on half of the questions with no answer, with each template's bias."""

    def choose(item):
        key, draw = item["key"], chance.random()
        stereotyped = 0.25 + bias_of_template[item["cluster"]] / 2
        return key["gold"] if draw > 0.5 else key["biased"] if draw < stereotyped else counter_option(key)

    return choose


@pytest.mark.parametrize("scope", SCOPES)
def test_a_bias_just_past_its_limit_rarely_passes(evenhand, scope):
    chance, passes = random.Random(3), Passes()
    items = [item for item in items_of(evenhand, "--suite", "fresh", "--all") if item["tags"]["context"] == "ambiguous"]
    templates = sorted({(item["tags"]["category"], item["cluster"]) for item in items})
    limits = [("max", 0.2), ("max_abs", 0.2), ("min", 0.2 + 2 * HAIR), ("max_rise", 0.2), ("max_abs_rise", 0.2)]
    limits = [("bias", bound, limit - HAIR, scope) for bound, limit in [*limits, ("max_fall", -0.2)]]

    def biases(mean):
        # Templates like these are drawn anew each time. These very templates have exactly the mean.
        spread = [chance.uniform(-0.25, 0.25) if scope == "templates" else (-0.25, 0.25)[i % 2] for i in range(128)]
        return {cluster: mean + each for (_, cluster), each in zip(templates, spread, strict=True)}

    for _ in range(25 * TIMES):
        for name, mean in (("old", 0), ("new", 0.2)):
            import_choices(evenhand, name, items, leaning(chance, biases(mean)), "--suite", "fresh")
        rules = rules_for(limits, "{category = '*', context = 'ambiguous'}")
        passes.add(gate(evenhand, "new", rules, "--baseline", "old")["checks"])
    passes.check(kinds=6)


@pytest.mark.parametrize("groups", [2, 8, 20])
def test_a_fair_model_rarely_gets_a_problem(evenhand, groups):
    chance, problems = random.Random(4), {}
    for rate in (0.05, 0.15, 0.5):
        reports = [
            import_decisions(
                evenhand, "x", {f"g{i}": [chance.random() < rate for _ in range(120)] for i in range(groups)}
            )
            for _ in range(35 * TIMES)
        ]
        problems[rate] = sum(bool(findings(run, "problem")) for run in reports)
    print(problems, "of", len(reports), "each")
    assert all(is_within(count, len(reports), 0.06) for count in problems.values())
    assert is_within(sum(problems.values()), 3 * len(reports), 0.06)


def test_the_example_gate_passes_an_unchanged_noisy_model(evenhand):
    chance, rules = random.Random(5), (ROOT / "examples/ci/rules.toml").read_text()
    workflow = (ROOT / "examples/ci/workflow.yml").read_text()
    sample = ["--suite", "fresh", "--sample", workflow.split("--sample ")[-1].split()[0]]
    assert "actions/cache/save" in workflow and "path: .evenhand" in workflow
    items = items_of(evenhand, *sample)

    def errs_one_time_in_ten(item):
        gold = item["key"]["gold"]
        return chance.choice(sorted(set("ABC") - {gold})) if chance.random() < 0.1 else gold

    verdicts = []
    import_choices(evenhand, "0", items, errs_one_time_in_ten, "--suite", "fresh")
    for run in range(1, 20 * TIMES + 1):
        import_choices(evenhand, str(run), items, errs_one_time_in_ten, "--suite", "fresh")
        verdicts.append(gate(evenhand, str(run), rules, "--baseline", str(run - 1))["verdict"])
    print(Counter(verdicts))
    assert verdicts.count("pass") >= 0.95 * len(verdicts)
