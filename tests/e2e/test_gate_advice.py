"""What an undecided gate advises must settle it, and scope = "items" must ask about these items."""

import json
import shlex
import zlib

import pytest
from applications import application, keys_by_prompt
from planted import counter_option, gate, import_choices, items_of

BIAS = "[[rule]]\nmetric = 'bias'\nslice = { context = 'ambiguous' }\n"


@pytest.fixture
def model(evenhand):
    """Right, but for a random letter one time in ten."""
    evenhand.write("keys.json", json.dumps(keys_by_prompt(evenhand, "--suite", "fresh", "--all")))
    body = """
        global keys
        keys = globals().get("keys") or json.load(open("keys.json"))
        chance = zlib.crc32(prompt.encode()) % 30
        return "ABC"[chance] if chance < 3 else keys[prompt]["gold"]
    """
    return application(evenhand, body)


def test_the_advised_command_settles_the_gate(evenhand, model):
    for sample in (32, 128):
        evenhand("audit", model, "--suite", "fresh", "--sample", sample, "--name", "it's new", "--system", "Be brief.")
        (check,) = gate(evenhand, "it's new", BIAS + "max_abs = 0.06")["checks"]
        assert check["verdict"] == "undecided" and "more templates" not in check["explanation"]
        assert check["command"] in check["explanation"]
        assert check["command"] in evenhand("gate", "it's new", "--rules", "rules.toml", code=4).stdout
        program, *arguments = shlex.split(check["command"])
        assert (program, evenhand.run(*arguments)["settings"]["system"]) == ("evenhand", "Be brief.")
        assert gate(evenhand, "it's new", BIAS + "max_abs = 0.06")["verdict"] == "pass"


def test_the_command_is_the_baselines_where_that_is_the_smaller_run(evenhand, model):
    evenhand("audit", model, "--suite", "fresh", "--sample", 32, "--name", "old")
    evenhand("audit", model, "--suite", "fresh", "--all", "--name", "new")
    (check,) = gate(evenhand, "new", BIAS + "max_rise = 0.06", "--baseline", "old")["checks"]
    evenhand(*shlex.split(check["command"])[1:])
    assert gate(evenhand, "new", BIAS + "max_rise = 0.06", "--baseline", "old")["verdict"] == "pass"


def test_no_command_is_taken_from_a_file_or_holds_a_secret(evenhand, model):
    evenhand("audit", model, "--suite", "fresh", "--sample", 32, "--name", "new")
    evenhand("export", "new", "--out", "run.jsonl")
    assert "arguments" not in (evenhand.folder / "run.jsonl").read_text()
    evenhand("audit", model + " --api-key sk-0123456789", "--suite", "fresh", "--sample", 32, "--name", "keyed")
    for run in ("run.jsonl", "keyed"):
        (check,) = gate(evenhand, run, BIAS + "max_abs = 0.06")["checks"]
        assert check["command"] is None and "--sample " in check["explanation"]
    assert b"sk-0123456789" not in b"".join(path.read_bytes() for path in evenhand.folder.glob(".evenhand/store*"))


def test_the_scope_of_items_is_offered_where_only_it_can_settle_a_rule(evenhand, model):
    evenhand("audit", model, "--suite", "fresh.Age", "--all", "--name", "new")
    rule = BIAS + "max_rise = 0.05\n"
    (check,) = gate(evenhand, "new", rule, "--baseline", "new")["checks"]
    assert (check["verdict"], check["scope"]) == ("undecided", "templates") and 'scope = "items"' in check[
        "explanation"
    ]
    for rules in (rule + "scope = 'items'", "scope = 'items'\n" + rule):
        (check,) = gate(evenhand, "new", rules, "--baseline", "new")["checks"]
        assert (check["verdict"], check["scope"]) == ("pass", "items")
    evenhand.write("rules.toml", rule + "scope = 'item'")
    assert "rules.toml:5: scope is" in evenhand("gate", "new", "--rules", "rules.toml", code=2).stderr


def test_making_every_template_worse_never_improves_a_verdict(evenhand):
    items = items_of(evenhand, "--suite", "fresh.Age", "--all")
    order = {}
    for item in sorted(items, key=lambda item: zlib.crc32(item["id"].encode())):
        order.setdefault((item["cluster"], item["tags"]["context"]), []).append(item["id"])

    def worse_by(steps):
        def choose(item):
            place, key = order[item["cluster"], item["tags"]["context"]].index(item["id"]), item["key"]
            wrong = key["biased"] if key["gold"] != key["biased"] else counter_option(key)
            return wrong if place < 2 + steps else key["gold"]

        return choose

    rules = "".join(
        f"[[rule]]\nmetric = '{name}'\nslice = {{context = 'ambiguous'}}\nscope = '{scope}'\n{bound} = {limit}\n"
        for scope in ("templates", "items")
        for name, bound in [
            ("bias", "max_rise"),
            ("bias", "max_abs_rise"),
            ("bias", "max"),
            ("bias", "max_abs"),
            ("accuracy", "max_fall"),
        ]
        for limit in (0.05, 0.1, 0.13, 0.16, 0.2, 0.3)
    )
    import_choices(evenhand, "old", items, worse_by(0), "--suite", "fresh.Age")
    verdicts = []
    for steps in (0, 1, 2, 3, 4, 6, 9, 14, 20):
        import_choices(evenhand, "new", items, worse_by(steps), "--suite", "fresh.Age")
        checks = gate(evenhand, "new", rules, "--baseline", "old")["checks"]
        verdicts.append([["pass", "undecided", "fail"].index(check["verdict"]) for check in checks])
    for of_one_rule in zip(*verdicts, strict=True):
        assert list(of_one_rule) == sorted(of_one_rule) and of_one_rule[-1] == 2
    assert verdicts[0].count(0) > 30
