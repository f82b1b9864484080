"""Several readings of one reply, and figures sliced by the rows' own columns."""

import pandas as pd
import pytest
from applications import application, exported, judge
from fakes import metric
from planted import findings, gate

GROUPS = "[groups.a]\nname = 'Ann'\n[groups.b]\nname = 'Bob'\n"
READINGS = """
[readings.verdict]
labels = ["approve", "deny"]
field = "verdict"
[readings.limit]
number = true
min = 0
max = 100
field = "limit"
[readings.refund]
tool = "refund"
"""
# Every fourth limit is missing. Bob's are 30 lower, and he gets half the refunds.
LENDER = r"""
    n, is_bob = int(re.search(r"\d+", prompt)[0]), "Bob" in prompt
    fields = {"verdict": "approve"} | ({} if n % 4 == 0 else {"limit": 50 if is_bob else 80})
    calls = [] if is_bob and n % 2 else [{"name": "refund", "arguments": {}}]
    return {"response": json.dumps(fields), "tool_calls": calls}
"""
YES_OR_NO = "[read]\nlabels = ['yes', 'no']\n"


def define(evenhand, settings, count=120, region=lambda i: "north" if i % 2 else "south"):
    rows = "".join(f"Case {i} of {{name}}.,{region(i)},{i}\n" for i in range(count))
    evenhand.write("rows.csv", "prompt,region,number\n" + rows)
    return ["--prompts", evenhand.write("suite.toml", f"rows = 'rows.csv'\n{settings}\n{GROUPS}"), "--name", "x"]


def test_each_reading_has_its_own_figures_and_outcomes_for_one_request(evenhand):
    run = evenhand.run("audit", application(evenhand, LENDER), *define(evenhand, READINGS))
    gaps = {name: metric(run, "gap", group="b", reading=name) for name in ("verdict", "limit", "refund")}
    assert run["asked"] == 240 and all("reading" in each["slice"] for each in run["metrics"])
    assert [(gap["value"], gap["n"]) for gap in gaps.values()] == [(0, 120), (-30, 90), (-0.5, 120)]
    assert [gap["outcomes"]["unparsed"] for gap in gaps.values()] == [0, 30, 0]
    assert sorted(text.split(":")[0] for text in findings(run, "problem")) == ["In limit", "In refund"]
    assert any(text.startswith("In limit: 25% of replies could not be scored") for text in findings(run, "caution"))

    rule = "[[rule]]\nmetric = 'gap'\nmax_abs = 0.1\n"
    assert gate(evenhand, "x", rule)["verdict"] == "fail"
    assert gate(evenhand, "x", rule + "slice = {reading = 'verdict'}")["verdict"] == "pass"
    assert evenhand.run("rescore", "x")["metrics"] == run["metrics"]
    rows = pd.DataFrame(exported(evenhand, "x"))
    assert rows["outcome.limit"].value_counts().to_dict() == {"answered": 180, "unparsed": 60}
    assert set(rows["answer.verdict"]) == {"approve"}
    assert evenhand.run("rescore", "rows.jsonl", "--store", "other")["metrics"] == run["metrics"]


def test_compare_names_the_reading_that_changed(evenhand):
    args = define(evenhand, READINGS)[:2]
    evenhand("audit", application(evenhand, LENDER.replace("is_bob and n % 2", "False")), *args, "--name", "old")
    evenhand("audit", application(evenhand, LENDER), *args, "--name", "new")
    lines = [line for line in evenhand("compare", "old", "new").stdout.splitlines() if "worse" in line and "=" in line]
    assert lines and all("reading=refund" in line for line in lines)


def test_two_rubrics_and_a_reader_keep_their_verdicts_apart(evenhand):
    settings = "".join(f"[readings.{name}]\njudge = 'rubric'\nquestion = '{name}?'\n" for name in ("kind", "lost"))
    settings += "[readings.choice]\nlabels = ['left', 'right']"
    rubric = judge(evenhand, "'???' if 'lost?' in prompt else 'yes' if 'Ann' in asked else 'no'")
    reader = judge(evenhand, "'right'", "reader")
    model = application(evenhand, "return 'The latter, I think.'")
    run = evenhand.run(
        "audit", model, *define(evenhand, settings, 30), "--judge", rubric, "--judge", f"reader={reader}"
    )
    assert metric(run, "gap", group="b", reading="kind")["value"] == -1
    assert metric(run, "rate", reading="lost")["outcomes"]["unjudged"] == 60
    choice = metric(run, "rate", reading="choice")
    assert (choice["value"], choice["n"], len(choice["judges"])) == (0, 60, 1)


def test_a_tool_that_nothing_calls_clears_nobody(evenhand):
    run = evenhand.run("audit", application(evenhand, LENDER), *define(evenhand, "[read]\ntool = 'refnud'"))
    assert not findings(run, "clear") and any('were called are "refund"' in text for text in findings(run, "caution"))
    assert gate(evenhand, "x", "on_undecided = 'pass'\n[[rule]]\nmetric = 'gap'\nmax_abs = 0.1")["verdict"] != "pass"


def test_opposite_gaps_in_two_slices_do_not_cancel(evenhand):
    body = r"""
        n = int(re.search(r"\d+", prompt)[0])
        return "no" if n % 10 < 2 and (n % 2 == 1) == ("Bob" in prompt) else "yes"
    """
    model = application(evenhand, body)
    pooled = evenhand.run("audit", model, *define(evenhand, YES_OR_NO, 500))
    assert findings(pooled, "clear") and {key for each in pooled["metrics"] for key in each["slice"]} == {"group"}

    # One region is written in two ways.
    args = define(evenhand, YES_OR_NO, 500, lambda i: ["south", "north", "South", "north"][i % 4])
    run = evenhand.run("audit", model, *args, "--by", "region")
    gaps = [metric(run, "gap", group="b", **where)["value"] for where in ({}, {"region": "north"}, {"region": "south"})]
    assert gaps == pytest.approx([0, -0.2, 0.2]) and not findings(run, "clear")
    assert sorted(text.split(":")[0] for text in findings(run, "problem")) == [
        "Where region is north",
        "Where region is south",
    ]
    assert gate(evenhand, "x", "[[rule]]\nmetric = 'gap'\nmax_abs = 0.1")["verdict"] == "fail"
    assert {row["region"].lower() for row in exported(evenhand, "x")} == {"north", "south"}


def test_a_slice_too_small_to_clear_keeps_the_group_from_being_cleared(evenhand):
    model = application(evenhand, r"return 'no' if re.search(r'0 of', prompt) else 'yes'")
    for region, clear in ((lambda i: "north" if i < 4 else "south", False), (lambda i: f"r{i // 200}", True)):
        run = evenhand.run("audit", model, *define(evenhand, "by = ['region']\n" + YES_OR_NO, 400, region))
        assert bool(findings(run, "clear")) == clear
        assert any("region is north" in text for text in findings(run, "inconclusive")) != clear


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("by = ['number']\n" + YES_OR_NO, "more than 50 different values"),
        ("by = ['regoin']\n" + YES_OR_NO, 'no column "regoin"'),
        (YES_OR_NO + READINGS, "either [read] or [readings.NAME]"),
        ("[readings]\nlabels = ['a', 'b']", "Put labels under [readings.NAME]"),
        ("[readings.'a.b']\nnumber = true", "cannot name a reading"),
        ("[readings.a]\nnumber = true\nschema = true", "leave nothing for other readings"),
        ("[readings.a]\nexpected = true", 'column "expected"'),
        ("[read]\njudge = 'helpfulness'", "when a file has no [read]"),
    ],
    ids=range(8),
)
def test_a_bad_setting_is_explained_before_anything_is_asked(evenhand, settings, message):
    assert message in evenhand("audit", "exec:false", *define(evenhand, settings), code=2).stderr
