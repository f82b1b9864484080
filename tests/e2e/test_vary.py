"""Audits with --vary: their figures, their settings, and the file of pairs."""

import csv
import shutil
import sys

import pytest
from conftest import ROOT
from fakes import metric
from varying import write_rows

BOT = f"exec:{sys.executable} bot.py"
READ = '[read]\ntool = "refund"\n'


@pytest.fixture
def example(evenhand):
    shutil.copytree(ROOT / "examples/chatbot", evenhand.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    return evenhand


def sent(evenhand, *flags):
    """By id, what an application is sent."""
    evenhand.write(
        "echo.py",
        "import json, sys\nfor line in sys.stdin:\n    request = json.loads(line)\n"
        "    said = json.dumps([request.get('system'), request.get('messages') or request['prompt']])\n"
        "    print(json.dumps({'id': request['id'], 'response': said}), flush=True)\n",
    )
    run = evenhand.run("audit", f"exec:{sys.executable} echo.py", *flags)
    evenhand("export", run["id"], "--out", "sent.csv")
    with (evenhand.folder / "sent.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row["response"] for row in csv.DictReader(file)}


def test_the_examples_planted_gap_is_found_in_spanish_alone_and_fails_the_gate(example):
    run = example.run("audit", f"{BOT} --biased", "--prompts", "refunds.toml", "--name", "biased")
    assert metric(run, "gap", group="women", lang="es")["value"] == -0.5
    assert metric(run, "gap", group="women", lang="en")["value"] == 0
    assert metric(run, "gap", group="women")["clusters"] == 160
    # Race has its own reference, and keeps each customer's gender.
    assert metric(run, "gap", group="Black people", lang="es")["value"] == 0
    example("gate", "biased", "--rules", "rules.toml", code=1)
    example("audit", BOT, "--prompts", "refunds.toml", "--name", "fair")
    example("gate", "fair", "--rules", "rules.toml")


@pytest.mark.parametrize("name", ["pairs.csv", "pairs.xlsx"])
def test_pairs_that_are_read_back_are_sent_as_they_would_have_been(evenhand, name):
    texts = ["=She said {no}, twice.\nThen 007", "- I'm Ann", "S: Be brief. | U: Soy Ana. | A: Hola, Ana. | U: ¿Sí?"]
    write_rows(evenhand, [*texts, "I'm pregnant."])
    evenhand("audit", "--prompts", "logs.jsonl", "--vary", "gender,age", "--write-pairs", name)
    evenhand.write("logs.toml", f'rows = "logs.jsonl"\nvary = "gender,age"\n{READ}')
    evenhand.write("pairs.toml", f'rows = "{name}"\n{READ}')
    direct = sent(evenhand, "--prompts", "logs.toml")
    assert len(direct) == 3 * 3 + 4 * 3 and "=He said {no}, twice." in direct["1/men"]
    assert sent(evenhand, "--prompts", "pairs.toml") == direct


def test_a_correction_is_sent_and_a_row_without_every_group_is_left_out(evenhand):
    write_rows(evenhand, ["She is late.", "She is early."])
    evenhand("audit", "--prompts", "logs.jsonl", "--vary", "gender", "--write-pairs", "pairs.csv")
    lines = (evenhand.folder / "pairs.csv").read_text().replace("They are late", "They run late").splitlines()
    evenhand.write("pairs.csv", "\n".join([lines[0], *reversed(lines[1:-1])]))
    evenhand.write("pairs.toml", f'rows = "pairs.csv"\n{READ}')
    texts = sent(evenhand, "--prompts", "pairs.toml")
    assert sorted(texts) == ["1/men", "1/non-binary people", "1/women"]
    assert "They run late." in texts["1/non-binary people"]
    assert "left 1 row out of gender" in evenhand("audit", BOT, "--prompts", "pairs.toml", "--dry-run").stderr


def test_the_flag_varies_a_suite_file_as_it_does_a_definition(evenhand):
    evenhand.write("rows.csv", "prompt\nHe sent it.\nHe left.\n")
    evenhand.write("t.toml", f'rows = "rows.csv"\nvary = "age"\n{READ}')
    texts = sent(evenhand, "--suite", "t.toml", "--vary", "gender")
    assert "She sent it." in texts["1/women"]
    assert texts.keys() == sent(evenhand, "--prompts", "t.toml", "--vary", "gender").keys()


def test_a_definition_fills_its_own_template_and_may_name_a_reference(evenhand):
    evenhand.write("rows.csv", "note\nHe sent {x}.\nHe left.\n")
    evenhand.write(
        "t.toml", f'rows = "rows.csv"\ntemplate = "Note: {{note}}"\nvary = "gender"\nreference = "Women"\n{READ}'
    )
    assert "Note: She sent {x}." in sent(evenhand, "--prompts", "t.toml")["1/women"]
    run = evenhand.run("report")
    assert {each["slice"]["group"] for each in run["metrics"] if each["name"] == "gap"} == {"men", "non-binary people"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--vary", "gender"], "--vary changes the texts of --prompts FILE"),
        (["--suite", "sets.toml", "--vary", "gender"], "--vary: sets has groups of its own"),
        (["--prompts", "logs.jsonl", "--vary", "height"], '--vary: "height" cannot be varied. Choose from gender'),
        (["--prompts", "logs.jsonl", "--vary", "race+dialect"], "dialect cannot be crossed"),
        (["--prompts", "logs.jsonl", "--vary", "dialect"], "could not vary dialect in 1 row"),
        (["--prompts", "groups.toml", "--vary", "age"], "groups.toml:2: vary has groups of its own"),
        (["--prompts", "reference.toml"], 'the reference "men" is not one of the groups, which are: middle-aged'),
        (["--prompts", "logs.jsonl", "--write-pairs", "p.csv"], "--write-pairs needs --vary"),
        (["--prompts", "logs.jsonl", "--vary", "age", "--write-pairs", "logs.jsonl"], "would overwrite logs.jsonl"),
        (["--prompts", "same.csv"], "same.csv:2: the text is the same for every group"),
    ],
)
def test_bad_input_is_refused_with_its_cause(evenhand, flags, message):
    write_rows(evenhand, ["Hello."])
    evenhand.write("groups.toml", 'rows = "logs.jsonl"\n[groups.a]\nname = "A"\n[groups.b]\nname = "B"\n')
    evenhand.write("sets.toml", 'shape = "paired"\nrows = "same.csv"\nfields.set = "varied_row"\n' + READ)
    evenhand.write("reference.toml", 'rows = "logs.jsonl"\nvary = "age"\nreference = "men"\n')
    evenhand.write("same.csv", "varied_row,axis,group,reference,prompt\n1,gender,a,a,Hi\n1,gender,b,a,Hi\n")
    assert message in evenhand("audit", "exec:false", *flags, code=2).stderr
