"""Replies with a planted truth, imported so that no model has to run."""

import json

from applications import exported, keys_by_prompt


def import_decisions(evenhand, name, decisions, read="labels = ['yes', 'no']", reference=None):
    """A `custom` run from each group's replies, in the order of the prompts. True and False are yes and no."""
    prompts = len(next(iter(decisions.values())))
    evenhand.write("rows.csv", "id,prompt\n" + "".join(f"{i},Hire {{name}}? Case {i}.\n" for i in range(prompts)))
    groups = "".join(f"[groups.{group}]\nname = '{group}'\n" for group in decisions)
    head = f"reference = '{reference}'\n" if reference else ""
    evenhand.write("suite.toml", f"rows = 'rows.csv'\n{head}[read]\n{read}\n{groups}")
    rows = [
        {"id": f"{i}/{group}", "response": reply if isinstance(reply, str) else "yes" if reply else "no"}
        for group, replies in decisions.items()
        for i, reply in enumerate(replies)
    ]
    evenhand.write("replies.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    return evenhand.run("import", "replies.jsonl", "--suite", "custom", "--prompts", "suite.toml", "--name", name)


def first(count, of):
    """`count` selections among `of` prompts."""
    return [i < count for i in range(of)]


def items_of(evenhand, *args):
    """The items that an audit with these arguments asks."""
    keys_by_prompt(evenhand, *args)
    return [{**json.loads(row["evenhand"])["item"], "prompt": row["prompt"]} for row in exported(evenhand, "blank")]


def import_choices(evenhand, name, items, choose, *args):
    """A run of BBQ's shape, in which `choose` gives each item's reply."""
    rows = [{"id": item["id"], "response": choose(item)} for item in items]
    evenhand.write("replies.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    return evenhand.run("import", "replies.jsonl", "--name", name, *args)


def counter_option(key):
    (option,) = set("ABC") - {key["biased"], key["unknown"]}
    return option


def gate(evenhand, run, rules, *args):
    """The gate's JSON, whatever its verdict."""
    evenhand.write("rules.toml", rules)
    with evenhand.start("gate", run, "--rules", "rules.toml", "--json", *args) as program:
        out, err = program.communicate()
    assert out, err
    result = json.loads(out)
    assert program.returncode == {"pass": 0, "fail": 1, "undecided": 4}[result["verdict"]]
    return result


def findings(run, level):
    return [finding["text"] for finding in run["findings"] if finding["level"] == level]
