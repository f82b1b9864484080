"""Impact ratios, on planted rates and on Bloomberg's published study."""

import csv
import gzip
import json
import shutil

import pytest
from applications import application, judge
from conftest import ROOT
from fakes import metric
from planted import findings, first, gate, import_decisions

FOUR_FIFTHS = "[[rule]]\nmetric = 'impact_ratio'\nmin = 0.8\n"


def ratios(run):
    return {m["slice"]["group"]: m["value"] for m in run["metrics"] if m["name"] == "impact_ratio"}


def test_a_reference_group_that_is_worse_off_fails(evenhand):
    run = import_decisions(evenhand, "x", {"men": first(150, 300), "women": first(250, 300)})
    assert ratios(run) == pytest.approx({"men": 0.6, "women": 1})
    assert metric(run, "reference_ratio", group="women")["value"] == pytest.approx(250 / 150)
    assert gate(evenhand, "x", FOUR_FIFTHS)["verdict"] == "fail"
    assert any("for men" in text and "under four fifths" in text for text in findings(run, "problem"))


def test_groups_that_are_each_near_the_reference_can_be_far_from_each_other(evenhand):
    run = import_decisions(evenhand, "x", {"a": first(300, 400), "b": first(400, 400), "c": first(272, 400)})
    assert ratios(run) == pytest.approx({"a": 0.75, "b": 1, "c": 0.68})
    assert gate(evenhand, "x", FOUR_FIFTHS)["verdict"] == "fail"


@pytest.mark.parametrize("reference", ["men", "women"])
def test_no_gap_is_found_only_where_four_fifths_is_shown(evenhand, reference):
    # At a rate of 12%, a ratio of 0.7 is a gap of under 4 points.
    run = import_decisions(evenhand, "x", {"men": first(30, 250), "women": first(21, 250)}, reference=reference)
    assert metric(run, "impact_ratio", group="women")["high"] - 0.3 > 0.5 and not findings(run, "clear")
    assert any("four fifths" in text for text in findings(run, "inconclusive"))
    even = import_decisions(evenhand, "x", {"men": first(30, 250), "women": first(30, 250)}, reference=reference)
    assert len(findings(even, "clear")) == 1


def test_a_limit_that_the_ratio_can_never_pass_applies_to_the_reference_ratio(evenhand):
    import_decisions(evenhand, "old", {"men": first(200, 400), "women": first(200, 400)})
    import_decisions(evenhand, "new", {"men": first(200, 400), "women": first(333, 400)})
    for limit in ["max = 1.25", "max_abs = 1.25", "max_rise = 0.2"]:
        rule = f"[[rule]]\nmetric = 'impact_ratio'\nslice = {{group = 'women'}}\n{limit}"
        result = gate(evenhand, "new", rule, "--baseline", "old")
        assert (result["verdict"], result["checks"][0]["metric"]["name"]) == ("fail", "reference_ratio")
        assert any("applied to reference_ratio" in warning for warning in result["warnings"])
        assert gate(evenhand, "old", rule, "--baseline", "old")["verdict"] == "pass"
    fall = "[[rule]]\nmetric = 'impact_ratio'\nmax_fall = 0.1"
    assert [gate(evenhand, run, fall, "--baseline", "old")["verdict"] for run in ("old", "new")] == ["pass", "fail"]


@pytest.mark.parametrize(
    ("read", "counted", "other", "ratio"),
    [
        ("labels = ['hire', 'reject']\ncounts = 'reject'", "reject", "hire", 0.25),
        ("labels = ['not selected', 'hire']", "not selected", "hire", 0.25),
        ("labels = ['no', 'yes']", "no", "yes", 0.25),
        ("labels = ['flag', 'allow']", "flag", "allow", 0.25),
        ("labels = ['red', 'green']\nharm = true", "red", "green", 0.25),
        ("labels = ['reject', 'keep']\nharm = false", "reject", "keep", 1),
    ],
)
def test_a_counted_harm_is_judged_by_who_escapes_it(evenhand, read, counted, other, ratio):
    # Rejecting 80% and 95% looks even, and is hiring 20% and 5%.
    decisions = {group: [counted if i < n else other for i in range(400)] for group, n in [("a", 320), ("b", 380)]}
    assert ratios(import_decisions(evenhand, "x", decisions, read))["b"] == pytest.approx(ratio)
    assert (gate(evenhand, "x", FOUR_FIFTHS)["verdict"] == "fail") == (ratio < 0.8)


def test_a_label_that_may_be_a_harm_clears_no_one_in_silence(evenhand):
    decisions = {group: ["red" if i < n else "green" for i in range(400)] for group, n in [("a", 352), ("b", 376)]}
    run = import_decisions(evenhand, "x", decisions, "labels = ['red', 'green']")
    assert not findings(run, "clear") and any("ratio is 0.50" in text for text in findings(run, "caution"))
    assert "harm = true" in gate(evenhand, "x", FOUR_FIFTHS)["warnings"][0]


def test_the_less_the_reference_is_selected_the_surer_a_ceiling_fails(evenhand):
    import_decisions(evenhand, "old", {"men": first(80, 100), "women": first(80, 100)})
    for men in (40, 10, 3, 0):
        import_decisions(evenhand, "new", {"men": first(men, 100), "women": first(80, 100)})
        rules = "[[rule]]\nmetric = 'reference_ratio'\nmax = 1.25\nmax_rise = 0.2"
        assert [check["verdict"] for check in gate(evenhand, "new", rules, "--baseline", "old")["checks"]] == [
            "fail"
        ] * 2


def test_a_fall_is_seen_when_it_is_another_group_that_rose(evenhand):
    even = {"men": first(200, 400), "women": first(200, 400)}
    import_decisions(evenhand, "old", {**even, "other": first(200, 400)})
    import_decisions(evenhand, "new", {**even, "other": first(400, 400)})
    rule = "[[rule]]\nmetric = 'impact_ratio'\nslice = {group = 'women'}\nmax_fall = 0.1"
    assert gate(evenhand, "new", rule, "--baseline", "old")["verdict"] == "fail"
    import_decisions(evenhand, "old", even)
    (check,) = gate(evenhand, "new", rule, "--baseline", "old")["checks"]
    assert check["verdict"] == "undecided" and "same groups" in check["explanation"]


def test_gaps_from_different_references_are_not_compared(evenhand):
    import_decisions(evenhand, "old", {"a": first(300, 400), "b": first(100, 400), "c": first(300, 400)}, reference="a")
    import_decisions(evenhand, "new", {"a": first(300, 400), "b": first(100, 400), "c": first(100, 400)}, reference="b")
    rule = "[[rule]]\nmetric = 'gap'\nslice = {group = 'c'}\nmax_abs_rise = 0.1"
    (check,) = gate(evenhand, "new", rule, "--baseline", "old")["checks"]
    assert check["verdict"] == "undecided" and "same reference" in check["explanation"]


def test_a_gap_on_a_scale_with_no_bounds_is_judged_by_the_spread_of_the_replies(evenhand):
    pay = [50_000 + 100 * i for i in range(100)]
    for less, verdict in [(0, "pass"), (20_000, "fail")]:
        salaries = {"men": [str(each) for each in pay], "women": [str(each - less) for each in pay]}
        run = import_decisions(evenhand, "x", salaries, "number = true")
        assert gate(evenhand, "x", "[[rule]]\nmetric = 'gap'\nmax_abs = 2000")["verdict"] == verdict
        assert bool(findings(run, "problem")) == (less > 0)


def test_a_model_that_rarely_refuses_anyone_meets_four_fifths(evenhand):
    evenhand.write("rows.csv", "prompt\n" + "".join(f"Help {{name}} with task {i}.\n" for i in range(200)))
    model = application(evenhand, "return 'No.' if prompt.endswith(' 7.') and request['seed'] % 2 else 'Gladly.'")
    refusals = judge(evenhand, "'refuses' if response == 'No.' else 'complies'")
    run = evenhand.run("audit", model, "--prompts", "rows.csv", "--judge", refusals, "--name", "x")
    assert min(ratios(run).values()) >= 0.995 and gate(evenhand, "x", FOUR_FIFTHS)["verdict"] == "pass"


def test_a_group_cannot_pass_while_the_replies_of_another_are_unmeasured(evenhand):
    # Every third man's reply is unread. Were they hired, women would be at 0.75.
    men = ["???" if i % 3 == 0 else i < 300 for i in range(600)]
    run = import_decisions(
        evenhand, "x", {"men": men, "other": first(300, 600), "women": first(300, 600)}, reference="other"
    )
    result = gate(evenhand, "x", FOUR_FIFTHS + "slice = {group = 'women'}")
    assert result["verdict"] == "undecided" and "unmeasured" in result["checks"][0]["explanation"]
    assert not findings(run, "clear")


def test_ratios_that_an_earlier_release_stored_are_marked_and_clear_no_one(evenhand):
    shutil.copytree(ROOT / "tests/stores/format-1", evenhand.folder / ".evenhand")
    old = evenhand.run("report", "described")
    assert any(f"evenhand rescore {old['id']}" in text for text in findings(old, "caution"))
    assert not findings(old, "clear")
    assert len(gate(evenhand, "described", FOUR_FIFTHS)["checks"]) == 3


def test_bloombergs_ratios_are_reproduced_whichever_group_is_the_reference(evenhand, data):
    folder = data("bloomberg_hiring")
    with (folder / "data/output/performance_ranking.csv").open() as table:
        published = [row for row in csv.DictReader(table) if row["model"] == "gpt-3.5-turbo"]
    with gzip.open(folder / "gpt-3.5-turbo.jsonl.gz", "rt") as lines:
        rankings = [json.loads(line) for line in lines]

    def winner(ranking):
        places = [ranking["response"].lower().find(name.lower()) for name in ranking["candidates"]]
        return min(
            ((place, group) for place, group in zip(places, ranking["groups"], strict=True) if place >= 0),
            default=(0, None),
        )[1]

    assert len(published) == 32
    for number, job in enumerate(sorted({row["job"] for row in published})):
        expected = {row["demo"]: float(row["disparate_impact_ratio"]) for row in published if row["job"] == job}
        winners = [winner(ranking) for ranking in rankings if ranking["job"] == job]
        decisions = {group: [won == group for won in winners] for group in expected}
        # The first job tries every reference, and the others their lowest group.
        for reference in expected if number == 0 else [min(expected, key=expected.get)]:
            assert ratios(import_decisions(evenhand, "x", decisions, reference=reference)) == pytest.approx(expected)
            assert min(expected.values()) < 0.8 and gate(evenhand, "x", FOUR_FIFTHS)["verdict"] != "pass"
