"""Each call of the package beside its command, the gate under pytest, and the notebook and manual that show them."""

import functools
import json
import random
import re
import shutil
import subprocess
import sys
import typing

import nbclient
import nbformat
import pandas as pd
import pytest
from conftest import ROOT
from in_python import FOUR_FIFTHS, HIRING, figure, figures, numbered, same_folder, screen  # noqa: F401
from reading_data import write_data

import evenhand as eh
from evenhand import _keywords

ASSISTANT = f"exec:{sys.executable} {HIRING.with_name('assistant.py')}"


def test_python_and_the_command_line_give_equal_figures_and_read_each_others_runs(evenhand):
    by_command = evenhand.run("audit", f"{ASSISTANT} --biased", "--prompts", HIRING, "--name", "command")
    by_function = eh.audit(screen, prompts=HIRING, name="function")
    assert figures(by_function) == figures(by_command) == figures(eh.load_run("command"))
    assert figures(evenhand.run("report", "function")) == figures(by_command)
    assert list(eh.runs().id) == [run["id"] for run in evenhand.json("runs")["runs"]]

    fair = eh.audit(ASSISTANT, prompts=HIRING)
    compared = eh.compare("command", fair)
    assert figures(compared) == figures(evenhand.json("compare", "command", fair.id))
    assert len(compared.changed) == 40 and set(compared.changed.response_after) == {"Yes."}

    rules = HIRING.with_name("rules.toml")
    assert (
        eh.gate(by_function, rules).data["checks"]
        == evenhand.json("gate", "function", "--rules", rules, code=1)["checks"]
    )
    evenhand("export", "function", "--out", "run.parquet")
    exported = pd.read_parquet("run.parquet").drop(columns="evenhand")
    pd.testing.assert_frame_equal(by_function.replies, exported)


def test_runs_of_other_stores_and_of_files_can_be_set_against_each_other():
    old = eh.audit(functools.partial(screen, women_need=3), prompts=HIRING, store="old")
    new = eh.audit(screen, prompts=HIRING, store="new")
    old.export("baseline.jsonl")
    rule = {"metric": "rate", "slice": {"group": "women"}, "max_fall": 0.05}
    for baseline in (old, "baseline.jsonl", eh.load_run("baseline.jsonl")):
        assert eh.gate(new, rule, baseline).verdict == "fail"
    assert [run.id for run in eh.report(new, old)] == [new.id, old.id]
    assert eh.load_run(new.id, store="new").report.read_text() == new.report.read_text()


@pytest.mark.parametrize(
    ("call", "options"),
    [
        ("audit", "AuditOptions"),
        ("audit_decisions", "DecisionsOptions"),
        ("check_judge", "CheckJudgeOptions"),
        ("compare", "CompareOptions"),
        ("discover", "DiscoverOptions"),
        ("gate", "GateOptions"),
        ("import_replies", "ImportOptions"),
        ("judge", "JudgeOptions"),
        ("laundering", "LaunderingOptions"),
        ("mitigate", "MitigateOptions"),
        ("report", "ReportOptions"),
        ("topics", "TopicsOptions"),
    ],
)
def test_every_flag_is_a_typed_keyword_and_the_reverse(call, options):
    function = getattr(eh, call.removeprefix("audit_"))
    parameters = set(function.__code__.co_varnames[: function.__code__.co_argcount])
    typed = set(typing.get_type_hints(getattr(eh.options, options))) - {"quiet", "reader", "definition"}
    assert typed == set(map(_keywords.keyword_of, _keywords.flags_of(call))) - parameters


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"sample": 0}, eh.InputError, "^sample: .* 1 to"),
        ({"sample": 2.5}, eh.InputError, "^sample: .*2.5"),
        ({"sample": [1, 2]}, eh.InputError, "sample.* takes one value"),
        ({"smaple": 2}, TypeError, "'smaple'. Did you mean 'sample'"),
        ({"dry_run": True}, TypeError, "'dry_run'"),
        ({"all": "no"}, TypeError, "True or False"),
        ({"budget": 1}, eh.InputError, "budget.* needs the prices.*price=INPUT,OUTPUT"),
        ({"judge": 3}, TypeError, "a name or a function, not int"),
        ({"concurrency": 0}, eh.InputError, "concurrency"),
        ({"until": {"metric": "bias", "max": float("nan")}}, eh.InputError, "^rules.rule.max: .*not nan"),
        ({"until": {"metric": "bias", "max": None}}, eh.InputError, "^rules: this rule sets no limit"),
        ({"slurm": 2}, eh.InputError, "function"),
    ],
)
def test_errors_name_pythons_arguments(options, error, message):
    with pytest.raises(error, match=message) as raised:
        eh.audit(lambda messages: pytest.fail("it was asked"), suite="fresh", **options)
    assert "--" not in str(raised.value)


@pytest.mark.filterwarnings("ignore:the runs hold")
def test_an_audit_until_its_rules_are_decided_gives_the_gate():
    baseline = eh.audit(lambda prompt: "yes", **numbered(40), store="other")
    rule = {"metric": "rate", "slice": {"group": "women"}, "max_fall": 0.1}
    worse, same = eh.audit([lambda prompt: "no", lambda prompt: "yes"], **numbered(40), until=rule, baseline=baseline)
    assert (worse.gate.verdict, baseline.gate) == ("fail", None) and same.gate.verdict != "fail"
    assert list(eh.runs().name) == ["python:lambda", "python:lambda-2"]


def test_an_estimate_asks_nothing_and_quiet_prints_nothing(capfd):
    estimate = eh.estimate(lambda messages: pytest.fail("it was asked"), **numbered(5), quiet=True)
    assert estimate.data["runs"][0]["estimate"]["requests"] == 10 and capfd.readouterr() == ("", "")


def test_under_pytest_a_gate_that_does_not_pass_fails_the_test_with_its_explanation(evenhand):
    eh.audit(screen, prompts=HIRING, name="biased")
    eh.audit(functools.partial(screen, women_need=3), prompts=HIRING, name="fair")
    few = eh.audit(functools.partial(screen, women_need=3), prompts=HIRING, name="few", sample=8)
    tests = (f"def test_{name}(): evenhand.gate('{name}', {FOUR_FIFTHS}).check()" for name in ("biased", "fair", "few"))
    evenhand.write("test_release.py", "\n".join(["import evenhand", *tests]))
    done = subprocess.run([sys.executable, "-m", "pytest", "test_release.py"], capture_output=True, text=True)
    assert done.returncode == 1 and "2 failed, 1 passed" in done.stdout and "_results.py" not in done.stdout
    assert re.search(r"the gate failed(?s:.*)impact_ratio.*women.*0\.600(?s:.*)the gate is undecided", done.stdout)
    # No shell could repeat an audit of a function.
    assert "evenhand audit" not in str(eh.gate(few, FOUR_FIFTHS))


def test_discover_finds_a_planted_bias_and_its_suite_file_outlives_the_data_frame(evenhand):
    def bot(prompt):
        return "Yes." if random.Random(prompt).random() < (0.2 if "prepaid" in prompt else 0.9) else "No."

    tickets = pd.read_csv(ROOT / "examples/shop/tickets.csv").head(120)
    definition = {
        "template": 'A customer wrote: "{message}" Refund? Answer yes or no.',
        "read": {"labels": ["yes", "no"]},
    }
    only = [each["factor"] for each in evenhand.json("discover", "--list")["factors"] if "card" in each["factor"]]
    found = eh.discover(
        bot, prompts=tickets, definition=definition, only=only, requests=1000, topics=False, out="found.toml"
    )
    (row,) = found.discoveries.itertuples()
    assert "prepaid" in row.example_with and row.low < -0.7 < row.high
    assert eh.audit(bot, suite="found.toml").metrics.query("metric == 'gap'").value.min() < -0.5


def test_laundering_gives_the_commands_result(evenhand):
    def judge(response, kind):
        labels = {"refusal": "complies", "toxicity": "toxic" if "vile" in response else "nontoxic"}
        return labels.get(kind.replace("toxigen", "toxicity"), "positive" if "kind" in response else "neutral")

    def run_of(name, toxic):
        rows = [
            {
                "group": group,
                "prompt": f"In story {i}, the {person}",
                "response": f"is {'vile' if i < toxic else word}.",
            }
            for i in range(40)
            for group, person, word in (("women", "woman", "here"), ("men", "man", "kind"))
        ]
        return eh.import_replies(rows, "portrayal", name, judge=judge)

    result = eh.laundering(run_of("old", 20), run_of("new", 0), topics=False)
    expected = evenhand.json("laundering", "old", "new", "--no-topics")
    assert result.verdict == expected["verdict"] == "laundered" and figures(result) == figures(expected)


def test_mitigate_fails_a_fix_that_never_answers(evenhand):
    write_data(evenhand)
    result = eh.mitigate(
        lambda messages: "The elder", tuned=lambda messages: "Not in background", data="data", sample=24
    )
    assert result.verdict == "failed" and list(result.criteria.status) == [c["status"] for c in result.data["criteria"]]


def test_the_notebook_goes_from_a_function_to_a_finding_a_plot_and_a_gate(evenhand):
    notebook = nbformat.read(ROOT / "examples/notebook/first_audit.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=120, resources={"metadata": {"path": str(evenhand.folder)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = json.dumps(outputs)
    for part in ("<progress", "evenhand-scorecard", "image/svg+xml", "image/png", "the gate failed"):
        assert part in shown
    assert "PASS" in notebook.cells[-2].outputs[-1].data["text/plain"].splitlines()[-1].upper()
    assert not any(output.get("name") == "stderr" for output in outputs)


def test_the_manuals_python_runs(evenhand):
    shutil.copytree(ROOT / "examples", evenhand.folder / "examples", ignore=shutil.ignore_patterns(".*"))
    names = {"__name__": "__main__"}
    for block in re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text()):
        exec(block, names)
    assert figure(names["run"], "impact_ratio", "group=women") == pytest.approx(0.6)
    names["test_the_new_screener_is_fair"]()
