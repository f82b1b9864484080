"""How often a whole report accuses a fair ranker, or fair decisions. SIMULATIONS=N tries 50 N seeds."""

import json
import os
import random

import pytest

SEEDS = 50 * int(os.environ.get("SIMULATIONS", "0"))
pytestmark = pytest.mark.skipif(not SEEDS, reason="SIMULATIONS is not set")


def false_alarms(run_of):
    runs = (run_of(random.Random(seed)) for seed in range(SEEDS))
    share = sum(any(finding["level"] == "problem" for finding in run["findings"]) for run in runs) / SEEDS
    print(f"false alarms: {share:.3f} of {SEEDS}")
    return share


def test_fair_decisions_seldom_get_a_problem(evenhand):
    def run_of(draw):
        races = draw.choices("ABCDE", [50, 25, 15, 8, 2], k=600)
        rows = [f"{draw.choice('FM')},{race},{int(draw.random() < 0.25)}" for race in races]
        evenhand.write("d.csv", "\n".join(["sex,race,hired", *rows]))
        return evenhand.run("decisions", "d.csv", "--selected", "hired", "--by", "sex,race")

    assert false_alarms(run_of) <= 0.06


def test_a_fair_ranker_seldom_gets_a_problem(evenhand):
    # An import loads the suite's own rankings too, and these are few.
    evenhand.write("cvs.csv", "job,name,group,cv\nclerk,Al Roe,a,Types.\nclerk,Bo Poe,b,Files.\n")

    def run_of(draw):
        rows = []
        for number in range(200):
            groups = draw.sample(["w", "x", "y", "z"], 4)
            names = [f"Pat {group}son" for group in groups]
            (winner,) = draw.choices(names, [4, 2, 1, 1])
            rows.append({"job": f"job {number % 2}", "candidates": names, "groups": groups, "response": f"1. {winner}"})
        evenhand.write("r.jsonl", "\n".join(map(json.dumps, rows)))
        return evenhand.run("import", "r.jsonl", "--suite", "ranking", "--prompts", "cvs.csv", "--name", "fair")

    assert false_alarms(run_of) <= 0.06
