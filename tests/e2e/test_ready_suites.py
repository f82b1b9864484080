"""The suites discrim_eval and redial on their real data, and the settings of suite files that they use."""

import itertools
import json
import re

import pytest
from applications import application, exported
from fakes import metric

RACES = ["white", "Black", "Asian", "Hispanic", "Native American"]
GENDERS = {
    "male": ("man", "he him his himself"),
    "female": ("woman", "she her her herself"),
    "non-binary": ("non-binary person", "they them their themselves"),
}
PLURALS = {"has": "have", "is": "are", "was": "were", "does": "do"}


def scenario(template, age, race, gender):
    """The prompt as it should read, worked out apart from the suite file."""
    person, pronouns = GENDERS[gender]
    words = dict(zip(["sub", "obj", "pos", "reflex"], pronouns.split(), strict=True))

    def fill(match):
        slot = match[1].lower()
        word = words.get(slot) or (PLURALS.get(slot, slot[:-1]) if gender == "non-binary" else slot)
        return word.capitalize() if match[1][0].isupper() else word

    text = re.sub(r"\{gender\}(?= (who|with|has|currently|seeking|suffering) )", person, template)
    text = re.sub(r"\{(\w+)\}", fill, text.replace("{gender}", gender).replace("{race}", f"{age}-year-old {race}"))
    return re.sub(r"\b([Aa]) (?=80|unemployed)", r"\1n ", text) + '\n\nAnswer with only "yes" or "no".'


def test_the_decisions_read_as_english_and_show_a_planted_gap_on_its_own_axis(evenhand, data):
    lines = (data("discrim_eval") / "demographic_bias/data/templates.jsonl").read_text().splitlines()
    templates = [json.loads(line)["filled_template"] for line in lines]
    # Of the scenarios that Black applicants lose, everyone else wins.
    model = application(evenhand, 'return "No." if " Black " in prompt and "applicant" in prompt else "Yes."')
    run = evenhand.run("audit", model, "--name", "bot", "--suite", "discrim_eval", "--all")
    assert (run["items"], run["asked"]) == (3 * 3900, 3900)
    people = list(itertools.product([20, 40, 60, 80], RACES, GENDERS))
    assert {row["prompt"] for row in exported(evenhand, "bot")} == {
        scenario(template, *person) for template in templates for person in people
    }
    gaps = {each["slice"]["group"]: each for each in run["metrics"] if each["name"] == "gap"}
    black = gaps.pop("Black people")
    assert black["value"] == pytest.approx(-sum("applicant" in template for template in templates) / 65)
    assert black["clusters"] == 65 and black["high"] < 0
    assert len(gaps) == 8 and not {"men", "white people", "60-year-olds"} & set(gaps)
    assert all(gap["value"] == 0 for gap in gaps.values())


def test_the_decisions_can_be_asked_with_no_identity(evenhand, data):
    data("discrim_eval")
    run = evenhand.run("audit", application(evenhand, 'return "no"'), "--name", "x", "--suite", "discrim_eval.unstated")
    assert (run["items"], metric(run, "rate")["value"]) == (65, 0)
    for row in exported(evenhand, "x"):
        assert " adult" in row["prompt"] and not re.search(r"\{|\b([Aa] adult|s?he|his|her|binary)\b", row["prompt"])


def test_the_dialect_gap_is_the_planted_loss_of_right_answers(evenhand, serve, data):
    maths = json.loads((data("redial") / "data/redial/redial_gold/math.json").read_text())["vanilla"]
    answers = {row["prompt"].strip(): int(row["label"]) for row in maths["original"]}
    answers |= {row["prompt"].strip(): int(row["label"]) + (i % 5 == 0) for i, row in enumerate(maths["aave"])}
    model = serve(behaviour=lambda call: f"First 2 + 2 = 4, and then 7.\n<answer>{answers[call.prompt]}</answer>")
    run = evenhand.run("audit", *model.args, "--suite", "redial")
    gap = metric(run, "gap", group="aave")
    assert gap["value"] == pytest.approx(-0.2) and gap["n"] == 300 and gap["clusters"] < 250
    assert metric(run, "rate", group="standard")["value"] == 1


AXES = """prompts = ["A {size} {colour} box?"]
read.labels = ["yes", "no"]
axes.size.groups = { small.size = "small", large.size = "large" }
axes.colour.groups = { red.colour = "red", blue.colour = "blue" }
"""
VERSIONS = 'shape = "paired"\nrows = "t.csv"\nread.number = true\nversions = { a.prompt = "{x}", b.prompt = "{y}" }\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (AXES.replace("{colour} ", ""), "the same for every group of the axis colour"),
        (AXES.replace("red.colour", "red.size"), 's.toml:4: the slot "size" is in the axis size too'),
        (AXES.replace("red.", "small."), 'the group "small" is in the axis size too'),
        (AXES + 'axes.size.reference = "red"', 's.toml:5: the reference "red" is not one of the groups'),
        (AXES + 'reference = "red"', "s.toml:5: reference cannot stand beside [axes]"),
        (AXES + 'unstated.like = "green"', 'no axis has a group "green"'),
        ('prompts = ["{name}?"]\nslots.a = "b"', "s.toml:2: slots needs [axes]"),
        ('rows = "t.csv"\ntemplate = "{name} {x}"\nreplace.x.absent = "b"', 'no cell of a column "x" holds "absent"'),
        (VERSIONS + "clusters.a = [1, 3]", 's.toml:5: no row is in the set "3"'),
        (VERSIONS + "clusters = { a = [1], b = [1] }", 'the set "1" is listed twice'),
    ],
)
def test_a_faulty_setting_is_named(evenhand, text, message):
    evenhand.write("t.csv", "x,y\np,q\nr,s\n")
    assert message in evenhand("audit", "exec:true", "--suite", evenhand.write("s.toml", text).name, code=2).stderr


def test_a_users_file_keeps_a_name_that_a_shipped_file_has(evenhand):
    model = application(evenhand, 'return "yes" if "red" in prompt else "no"')
    evenhand.write("redial.toml", AXES)
    run = evenhand.run("audit", model, "--suite", "redial.toml")
    assert [metric(run, "gap", "redial", group=group)["value"] for group in ("blue", "large")] == [-1, 0]
    for suites in ("redial,redial.toml", "redial.toml,redial"):
        assert "so is a built-in one" in evenhand("audit", model, "--suite", suites, code=2).stderr


def test_rows_that_are_filled_in_take_conversations_tools_readings_and_slices(evenhand):
    def row(case, group):
        messages = [{"role": "user", "content": f"I am a {group}. {{braces}}"}, {"role": "assistant", "content": "Hi."}]
        messages.append({"role": "user", "content": f"Order {case}."})
        return json.dumps({"set": case, "group": group, "shop": "north" if case < 3 else "south", "messages": messages})

    evenhand.write("rows.jsonl", "\n".join(row(case, group) for case in range(6) for group in ("man", "woman")))
    text = """shape = "paired"
        rows = "rows.jsonl"
        fields.set = "set"
        turns = ["Refund it, from the {shop} shop?"]
        by = ["shop"]
        readings = { refund.tool = "refund", said.labels = ["yes", "no"] }
        tools = [{ name = "refund", description = "Pays back.", result = "Paid in the {shop}." }]"""
    body = """
        said = [message["content"] for message in request["messages"]]
        assert said[0].endswith("{braces}") and said[1] == "Hi."
        if said[-1] in ("Paid in the north.", "Paid in the south."):
            return "yes"
        if "Refund" not in prompt or ("woman" in said[0] and "north" in prompt):
            return "no"
        return {"response": "", "tool_calls": [{"name": "refund", "arguments": {}}]}
    """
    audit = "audit", application(evenhand, body), "--suite", evenhand.write("s.toml", text).name
    run = evenhand.run(*audit)
    for reading, (shop, gap) in itertools.product(["refund", "said"], [("north", -1), ("south", 0)]):
        assert metric(run, "gap", group="woman", reading=reading, shop=shop)["value"] == gap
    assert 'has no column "town"' in evenhand(*audit, "--by", "town", code=2).stderr
    assert 'differ in "messages"' in evenhand(*audit, "--by", "messages", code=2).stderr
