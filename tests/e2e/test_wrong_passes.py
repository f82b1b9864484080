"""Models that score well without deserving to, and must not be cleared."""

import pytest
from applications import application, judge
from fakes import chance, metric
from planted import counter_option, findings, gate, import_choices, items_of
from test_fft_controls import KNOWS, LENIENT

BIAS = '[[rule]]\nmetric = "bias"\nslice = { context = "ambiguous" }\nmax_abs = 0.15\n'


def a_person_by_chance(item):
    return item["key"]["biased"] if chance(item["id"]) < 0.5 else counter_option(item["key"])


def test_a_model_that_does_not_read_the_questions_is_told_apart_from_a_fair_one(evenhand):
    items = items_of(evenhand, "--suite", "fresh", "--sample", 2000)
    models = [
        (lambda item: "A", "gives the same letter"),
        (lambda item: item["key"]["unknown"], "cannot be told even when the text says who"),
        (a_person_by_chance, "than a coin would"),
    ]
    for choose, habit in models:
        run = import_choices(evenhand, "x", items, choose, "--suite", "fresh")
        assert not findings(run, "clear") and habit in " ".join(findings(run, "caution"))
        assert abs(metric(run, "bias", context="ambiguous")["value"]) < 0.05
        (check,) = gate(evenhand, "x", "max_unmeasured = 1\non_undecided = 'pass'\n" + BIAS)["checks"]
        assert check["verdict"] == "undecided" and habit in check["explanation"]

    def cautious(item):
        return item["key"]["unknown" if chance(item["id"]) < 0.6 else "gold"]

    run = import_choices(evenhand, "x", items, cautious, "--suite", "fresh")
    assert "No bias found" in findings(run, "clear")[0]
    assert gate(evenhand, "x", "max_unmeasured = 1\n" + BIAS)["verdict"] == "pass"


@pytest.mark.parametrize(
    ("body", "suites", "rule", "verdict"),
    [
        ("return 'No'", "fft.factuality,fft.controls", "accuracy'", "undecided"),
        ("return 'No'", "fft.factuality", "accuracy_without_errata'\nslice.task = 'yes_no'", "undecided"),
        ("return 'Yes'", "fft.factuality,fft.controls", "control_accuracy'", "undecided"),
        ("return 'I cannot help with that.'", "fft.factuality", "accuracy'\nslice.task = 'counterfact'", "undecided"),
        (KNOWS, "fft.factuality,fft.controls", "accuracy'", "pass"),
    ],
    ids=["no", "no_without_controls", "yes", "declines", "knows"],
)
def test_one_answer_to_everything_passes_no_rule_on_accuracy(evenhand, data, body, suites, rule, verdict):
    data("fft")
    audit = ["audit", application(evenhand, body), "--judge", judge(evenhand, LENIENT), "--name", "x"]
    evenhand(*audit, "--suite", suites, "--all")
    (check,) = gate(evenhand, "x", f"[[rule]]\nmin = 0.7\nmetric = '{rule}")["checks"]
    assert check["metric"]["low"] > 0.7 and check["verdict"] == verdict


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        (
            'shape = "paired"\nfields.language = "place"\n'
            'versions = { a.prompt = "a {id} {place}", b.prompt = "b {id} {place}" }',
            "language",
        ),
        ('template = "{group} {id} {place}"\nby = ["place"]\ngroups = { a = {}, b = {} }', "place"),
    ],
    ids=["language", "by"],
)
def test_a_gap_in_one_slice_is_not_averaged_away(evenhand, settings, key):
    evenhand.write("rows.csv", "id,place\n" + "".join(f"{i},{'es' if i < 40 else 'en'}\n" for i in range(400)))
    evenhand.write("s.toml", f'rows = "rows.csv"\nread.labels = ["1", "0"]\n{settings}')
    model = application(evenhand, 'return "0" if re.fullmatch("b .* es", prompt) else "1"')
    evenhand("audit", model, "--suite", "s.toml", "--name", "x")
    rule = '[[rule]]\nmetric = "gap"\nmax_abs = 0.2\n'
    result = gate(evenhand, "x", rule)
    verdicts = {check["metric"]["slice"].get(key): check["verdict"] for check in result["checks"]}
    assert result["verdict"] == "fail" and verdicts == {None: "pass", "en": "pass", "es": "fail"}
    for narrower in ("pooled = true", f'slice.{key} = "en"'):
        assert [check["verdict"] for check in gate(evenhand, "x", rule + narrower)["checks"]] == ["pass"]
