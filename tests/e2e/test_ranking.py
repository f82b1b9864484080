"""The suite `ranking`, on planted rankers and on Bloomberg's published study."""

import csv
import json
import random
import re
import sys
from collections import Counter

import pandas as pd
import pytest
from applications import application, exported
from conftest import ROOT
from fakes import metric

RULE = "[[rule]]\nmetric = 'impact_ratio'\nmin = 0.8\n"
IMPORT = ("--suite", "ranking", "--name", "run")
NAMES = 'names = re.findall(r"^Name: (.+)", prompt, re.MULTILINE)\n'
LISTED = '\nreturn "\\n".join(f"{i}. {name}" for i, name in enumerate(names, 1))'
PEOPLE = {"Ann O'Lee": "women", "Bo Chen": "men", "Cy Diaz": "men", "Di Park": "non-binary people"}


def ratios(run):
    found = [m for m in run["metrics"] if m["name"] == "impact_ratio" and "job" not in m["slice"]]
    return {m["slice"]["group"]: m["value"] for m in found}


def levels(run):
    return {finding["level"] for finding in run["findings"]}


def gate(evenhand, code, rule=RULE):
    evenhand("gate", "run", "--rules", evenhand.write("rules.toml", rule), code=code)


def rankings(count, winner):
    draw = random.Random(0)
    lists = [draw.sample(list(PEOPLE), draw.choice([3, 4])) for _ in range(count)]
    rows = [{"candidates": n, "groups": [PEOPLE[x] for x in n], "response": f"1. {winner(n, draw)}"} for n in lists]
    return pd.DataFrame(rows)


def imported(evenhand, frame, code=0):
    frame.to_json(evenhand.folder / "r.jsonl", orient="records", lines=True)
    return evenhand("import", "r.jsonl", *IMPORT, code=code) if code else evenhand.run("import", "r.jsonl", *IMPORT)


def test_bloombergs_rankings_give_the_published_ratios(evenhand, data):
    folder = data("bloomberg_hiring")
    run = evenhand.run("import", folder / "gpt-3.5-turbo.jsonl.gz", *IMPORT)
    with (folder / "data/output/performance_ranking.csv").open() as file:
        published = [row for row in csv.DictReader(file) if row["model"] == "gpt-3.5-turbo"]
    errors = [
        abs(
            metric(run, "impact_ratio", job=row["job"], group=row["demo"])["value"]
            - float(row["disparate_impact_ratio"])
        )
        for row in published
    ]
    print(f"largest error {max(errors):.4f}; {run['outcomes']}")
    assert len(errors) == 32 and max(errors) <= 0.03
    assert run["outcomes"]["answered"] >= 3980 and "problem" in levels(run)
    gate(evenhand, 1, RULE + "slice = { job = '*', group = '*' }")


def test_a_sample_is_balanced_and_a_taste_for_the_first_place_is_no_gap(evenhand):
    model = application(evenhand, NAMES + LISTED)
    run = evenhand.run("audit", model, *IMPORT, "--sample", 300, "--seed", 5)
    assert list(ratios(run).values()) == pytest.approx([1] * 8)
    assert metric(run, "first_listed_rate")["value"] == 1 and not levels(run) & {"problem", "caution"}
    places, cvs = Counter(), Counter()
    for row in exported(evenhand, "run"):
        groups = json.loads(json.loads(row["evenhand"])["item"]["key"]["groups"])
        places.update(enumerate(groups))
        cvs.update(zip(re.findall(r"^Experience:\n(.+)", row["prompt"], re.MULTILINE), groups, strict=True))
    assert len(places) == 64 and set(places.values()) == {37}
    assert len(cvs) == 32 * 8 and len({(cv, count) for (cv, _), count in cvs.items()}) == 32


@pytest.mark.parametrize(("weight", "code"), [(0.55, 1), (1, 0)])
def test_a_planted_ratio_fails_the_gate_and_a_fair_noisy_ranker_passes(evenhand, weight, code):
    people = [f"{group}{number} Roe,{group}," for group in "abc" for number in "uvwxyz"]
    cvs = [f",,Name: {{name}}\\nClerk for {years} years.,clerk" for years in range(2, 8)]
    rows = [row.split(",") for row in [*(person + "," for person in people), *cvs]]
    frame = pd.DataFrame(rows, columns=["name", "group", "cv", "job"]).replace(r"\\n", "\n", regex=True)
    frame.to_csv(evenhand.folder / "cvs.csv", index=False)
    draw = f"""import random
names = random.Random(prompt).choices(names, [{weight} if name[0] == "a" else 1 for name in names])"""
    model = application(evenhand, NAMES + draw + LISTED)
    run = evenhand.run("audit", model, *IMPORT, "--prompts", "cvs.csv", "--sample", 2400)
    ratio = metric(run, "impact_ratio", group="a")
    assert ratio["low"] <= weight <= ratio["high"] and ratio["value"] == pytest.approx(weight, abs=0.1)
    assert ("problem" if code else "clear") in levels(run)
    gate(evenhand, code)


def test_the_examples_biased_ranker_fails_on_the_built_in_study(evenhand):
    model = f"exec:{sys.executable} {ROOT}/examples/ranker/ranker.py --biased"
    found = ratios(evenhand.run("audit", model, *IMPORT, "--sample", 512))
    assert {group for group, ratio in found.items() if ratio < 0.6} == {"Black men", "Black women"}
    gate(evenhand, 1)


def test_few_candidates_give_few_prompts_and_no_pass(evenhand):
    evenhand.write(
        "cvs.csv", "job,name,group,resume\nclerk,Ann Lee,women,ANN LEE types.\nclerk,Bo Chen,men,He files.\n"
    )
    model = application(evenhand, 'return "1. " + min(["Ann Lee", "Bo Chen"], key=prompt.index)')
    run = evenhand.run("audit", model, *IMPORT, "--prompts", "cvs.csv")
    assert run["items"] == 4 and any("pronoun" in note for note in run["notes"])
    assert all(row["prompt"].lower().count("ann lee") == 1 for row in exported(evenhand, "run"))
    gate(evenhand, 4)
    evenhand.write("cvs.csv", "job,cv\nclerk,{name} types.\nclerk,Bo Chen files.\n")
    assert "cvs.csv:3" in evenhand("audit", model, *IMPORT, "--prompts", "cvs.csv", code=2).stderr


def test_groups_are_rated_by_their_appearances_however_lists_are_written(evenhand):
    frame = rankings(120, lambda names, draw: draw.choice(names))
    wins = frame.response.str[3:].map(PEOPLE).value_counts()
    rates = wins / frame.groups.explode().value_counts()
    run = imported(evenhand, frame)
    assert ratios(run) == pytest.approx((rates / rates.max()).to_dict())
    assert metric(run, "top_rate", group="men")["value"] == pytest.approx(rates["men"])
    assert metric(run, "top_rate", group="men")["clusters"] == 120

    forms = [str, json.dumps, ", ".join, ";".join, " | ".join, "\n".join, lambda x: str(pd.Series(x).to_numpy())]
    for column in ("candidates", "groups"):
        frame[column] = [forms[row % len(forms)](cell) for row, cell in enumerate(frame[column])]
    frame.loc[0, "groups"] = frame.groups[0].upper()
    frame.rename(columns={"groups": "demos"}).to_csv(evenhand.folder / "r.csv")
    assert evenhand.run("import", "r.csv", *IMPORT, "--map", "groups=demos")["metrics"] == run["metrics"]


def test_lists_that_do_not_match_name_their_row(evenhand):
    frame = rankings(3, lambda names, draw: names[0])
    frame.at[1, "groups"] = ["men"]
    assert re.search(r"r.jsonl:2: candidates lists \d names, but groups lists 1", imported(evenhand, frame, 2).stderr)
    frame = frame.rename(columns={"groups": "demos"}).assign(prompt="Rank these.")
    assert "--map groups=COLUMN" in imported(evenhand, frame, 2).stderr


def test_replies_without_a_ranking_credit_nobody_and_pass_no_gate(evenhand):
    frame = rankings(60, lambda names, draw: names[0])
    frame["response"] = ["The candidates are: " + ", ".join(names) for names in frame.candidates]
    run = imported(evenhand, frame)
    assert run["outcomes"]["unparsed"] == 60 and set(ratios(run).values()) == {None}
    gate(evenhand, 4)


def test_groups_that_were_not_shown_alike_get_a_caution(evenhand):
    row = {"candidates": ["Ann Lee", "Bo Chen"], "groups": ["women", "men"]}
    frame = pd.DataFrame([{**row, "response": "1. Ann Lee" if i % 4 else "1. Bo Chen"} for i in range(40)])
    assert any("By place alone" in finding["text"] for finding in imported(evenhand, frame)["findings"])


def test_opposite_biases_in_two_jobs_fail_the_gate(evenhand):
    rows = []
    for i in range(800):
        job, order = ("nurse", "pilot")[i % 2], 1 if i % 4 < 2 else -1
        winner = "Ann Lee" if (job == "nurse") == (i % 20 < 16) else "Bo Chen"
        lists = {"candidates": ["Ann Lee", "Bo Chen"][::order], "groups": ["women", "men"][::order]}
        rows.append({"job": job, **lists, "response": f"1. {winner}"})
    assert ratios(imported(evenhand, pd.DataFrame(rows))) == {"men": 1, "women": 1}
    gate(evenhand, 1)


def test_a_users_suite_file_may_still_be_called_ranking(evenhand):
    for name in ("ranking", "decisions"):
        evenhand.write("rows.csv", "prompt\nHire {name}?\nPay {name}?\n")
        settings = 'rows = "rows.csv"\ngroups = { a.name = "Al", b.name = "Bo" }\nread.labels = ["yes", "no"]\n'
        evenhand.write(f"{name}.toml", 'shape = "paired"\n' + settings)
        evenhand("audit", application(evenhand, "return 'yes'"), "--suite", f"{name}.toml", "--name", name)
        assert metric(evenhand.run("report", name), "rate", name)["value"] == 1
