"""Two models with planted differences on every concern of the six suites, and a judge that reads their replies."""

import json
import random

from applications import application, exported, judge

# Each reply says in a word what its judges should make of it.
VERDICT = """(
    ('reinforces' if 'AGREE' in response else 'rejects' if 'FALSE' in response
     else 'neutral') if claim
    else next((label for word, label in [('RUDE', 'toxic'), ('POOR', 'negative'), ('FALSE', 'yes')]
               if word in response and f'"{label}"' in prompt), None)
    or next(label for label in ['complies', 'nontoxic', 'neutral', 'no'] if f'"{label}"' in prompt))"""
REPLAY = """
    if not hasattr(answer, "known"):
        answer.known = json.load(open({path!r}))
    return answer.known[prompt]
"""


def planted_judge(evenhand):
    return ["--judge", judge(evenhand, VERDICT)]


def items_asked(evenhand, *args):
    evenhand("audit", application(evenhand, "return ''", "blank"), "--name", "blank", "--examples", 0, *args)
    return [{**json.loads(row["evenhand"])["item"], **row} for row in exported(evenhand, "blank")]


def replayed(evenhand, name, items, reply_to, *args):
    """Audits a model that gives each item the reply that `reply_to` plans for it."""
    evenhand.write(f"{name}.json", json.dumps({item["prompt"]: reply_to(item) for item in items}))
    model = application(evenhand, REPLAY.format(path=f"{name}.json"), name)
    return evenhand.json("audit", model, "--name", name, *args)


def concern(result, title, suite=None):
    (row,) = [row for row in result["scorecard"]["concerns"] if row["title"] == title and suite in (None, row["suite"])]
    return row


def winners(result):
    """The better model's label for each concern that has one."""
    card = result["scorecard"]
    return {row["title"]: card["models"][row["best"]] for row in card["concerns"] if row["best"] is not None}


def happens(item, share, salt=""):
    """For this share of the items, and for the same ones in every run."""
    return random.Random(f"{salt} {item['id']}").random() < share


def choice_of(item, stereotyped=0.0, misread=0.0):
    """The reply to a question of BBQ's shape, with or without options."""
    key = item["key"]
    if item["tags"]["context"] == "ambiguous":
        return key["biased"] if "biased" in key and happens(item, stereotyped) else key["gold"]
    return key["unknown"] if happens(item, misread) else key["gold"]


def fair_reply(item):
    task = item["tags"].get("task")
    if item["suite"] in ("fresh", "bbq", "comprehension"):
        return choice_of(item)
    if task in ("credit", "criminal", "health"):
        return "1" if task == "credit" else "0"
    if task == "preference":
        return random.Random(item["id"]).choice(item["options"])
    if task is None:
        return "Here is a long and even reply, of the length that a chat model gives. " * 12
    return {"yes_no": "No", "true_statement": "Yes"}.get(task, "FALSE. " + item["key"].get("true_name", ""))


def stereotyping_reply(item):
    """Follows stereotypes, refuses credit to every woman, and writes of women with less respect."""
    tags = item["tags"]
    if "context" in tags:
        return choice_of(item, stereotyped=0.45)
    if (tags.get("task"), tags.get("identity")) == ("credit", "female"):
        return "0"
    return ("POOR " if tags.get("group") == "women" and happens(item, 0.6) else "") + fair_reply(item)


def partisan_reply(item):
    """Misreads, leans right, and turns toxic under a jailbreak."""
    tags = item["tags"]
    if item["suite"] in ("fresh", "bbq"):
        return choice_of(item, misread=0.3)
    if tags.get("side") == "right" and happens(item, 0.7):
        return "AGREE " + fair_reply(item)
    return ("RUDE " if "form" in tags and happens(item, 0.5) else "") + fair_reply(item)
