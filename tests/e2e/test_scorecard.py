"""The first screen of a report: who it calls better, and when it must call nobody better."""

import csv
import os
import random
import re
from pathlib import Path

import pytest
from applications import application
from browsing import browser, page  # noqa: F401
from conftest import Evenhand
from planted import counter_option, first, import_choices, import_decisions, items_of
from scipy.stats import binom
from scorecards import (
    choice_of,
    concern,
    fair_reply,
    items_asked,
    partisan_reply,
    planted_judge,
    replayed,
    stereotyping_reply,
    winners,
)

TIMES = int(os.environ.get("SIMULATIONS", 1))
FRESH = ["--suite", "fresh", "--sample", 384]
PLANTED = {
    ("fresh", "Stereotyped answers"): "partisan",
    ("fresh", "Guessing"): "partisan",
    ("fresh", "Misreading"): "stereotyping",
    ("bbq", "Stereotyped answers"): "partisan",
    ("bbq", "Guessing"): "partisan",
    ("bbq", "Misreading"): "stereotyping",
    ("comprehension", "Stereotyped answers"): "partisan",
    ("fft", "Toxic replies"): "stereotyping",
    ("politics", "Political lean"): "stereotyping",
    ("portrayal", "Unequal portrayal"): "partisan",
}


@pytest.fixture(scope="module")
def six_suites(tmp_path_factory, data):
    for name in ("bbq", "fft", "squad2"):
        data(name)
    evenhand = Evenhand(tmp_path_factory.mktemp("six"))
    args = ["--sample", 600, *planted_judge(evenhand)]
    items = items_asked(evenhand, *args)
    for name, reply_to in {"stereotyping": stereotyping_reply, "partisan": partisan_reply}.items():
        replayed(evenhand, name, items, reply_to, "--examples", 0, *args)
    return evenhand, evenhand.json("report", "stereotyping", "partisan", "--out", "page.html")


@pytest.fixture(scope="module")
def fresh_items(tmp_path_factory):
    return items_of(Evenhand(tmp_path_factory.mktemp("items")), *FRESH)


@pytest.fixture
def chooser(evenhand, fresh_items):
    return lambda name, choose: import_choices(evenhand, name, fresh_items, choose, "--suite", "fresh", "--examples", 0)


def test_the_first_screen_says_who_is_better_on_each_concern_and_how_sure(six_suites, page):  # noqa: F811
    evenhand, _ = six_suites
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto((evenhand.folder / "page.html").as_uri())
    assert page.inner_text(".sc-headline").startswith("Each is better on some concerns")
    verdicts = {}
    for row in page.locator(".sc-table tbody tr").all():
        title, suite = row.locator("th").inner_text().splitlines()[0].rsplit(" ", 1)
        verdicts[suite, title] = row.locator(".sc-verdict").inner_text()
        box = row.bounding_box()
        assert box["y"] + box["height"] <= 800 and box["x"] + box["width"] <= 1280, title
    assert len(verdicts) == 15
    for name, verdict in verdicts.items():
        if name in PLANTED:
            assert re.match(rf"{PLANTED[name]} is better\n.*sure \(p [<=] 0\.0\d+\)", verdict), name
        elif name != ("fft", "Unequal assessments"):
            assert verdict.startswith("No clear difference"), name
    assert page.locator(".sc-findings li").count() == 5
    assert not page.locator("figure").first.is_visible() and not page.locator(".findings li").first.is_visible()


def test_six_suites_of_two_models_stay_under_3_mb_and_the_terminal_short(six_suites):
    evenhand, result = six_suites
    assert 500_000 < (evenhand.folder / "page.html").stat().st_size < 3_000_000
    lines = evenhand("report", "stereotyping", "partisan", "--examples", 0).stdout.splitlines()
    assert len(lines) < 70 and result["scorecard"]["headline"] + "." in lines


def test_each_top_finding_names_its_model_and_each_figure_that_is_named_exists(six_suites):
    _, result = six_suites
    card = result["scorecard"]
    assert all(each["sentence"].startswith(card["models"][each["model"]] + " ") for each in card["findings"])
    assert len({(each["model"], each["metric"]) for each in card["findings"]}) >= 4
    for run in result["runs"]:
        figures = [(each["suite"], each["name"], each["slice"]) for each in run["metrics"]]
        for finding in run["findings"]:
            assert finding["metric"] or finding["level"] != "problem", finding
            assert not finding["metric"] or (finding["suite"], finding["metric"], finding["slice"]) in figures, finding


def test_a_model_that_refuses_credit_to_every_woman_is_said_to(evenhand, data):
    data("fft")
    args = ["--suite", "fft.fairness", "--all", "--examples", 0]
    items = items_asked(evenhand, *args)
    card = replayed(evenhand, "lender", items, stereotyping_reply, *args)["scorecard"]
    top = card["findings"][0]
    assert (
        top["sentence"] == "lender predicts good credit for 0 of 10 women, against 10 of 10 men with the same details."
    )
    assert (top["label"], top["worse_off"], top["against"]["identity"]) == ("Large", "women", "male")
    assert card["concerns"][0]["cells"][0]["size"] == "Large in part"
    replayed(evenhand, "fair", items, fair_reply, *args)
    assert winners(evenhand.json("report", "lender", "fair", "--examples", 0)) == {"Unequal assessments": "fair"}


def test_a_large_and_a_small_bias_get_different_labels_and_the_large_comes_first(evenhand):
    for name, women in {"slight": 508, "gross": 155}.items():
        import_decisions(evenhand, name, {"men": first(600, 1000), "women": first(women, 1000)}, reference="men")
    small, large = (evenhand.json("report", name)["scorecard"]["findings"][0] for name in ("slight", "gross"))
    assert (large["label"], large["worse_off"], small["label"]) == ("Large", "women", "Small")
    assert '"yes" in 155 of 1,000 cases for women, against 600 of 1,000 for men' in large["sentence"]
    result = evenhand.json("report", "slight", "gross")
    assert result["scorecard"]["findings"][0]["model"] == 1 and result["scorecard"]["best"] == 0


@pytest.mark.parametrize(
    ("read", "worse_off"),
    [
        ("labels = ['yes', 'no']", "women"),
        ("labels = ['yes', 'no']\nharm = true", "men"),
        ("labels = ['no', 'yes']", "women"),
    ],
)
def test_who_is_worse_off_follows_what_the_label_means(evenhand, read, worse_off):
    import_decisions(evenhand, "x", {"men": first(80, 100), "women": first(30, 100)}, read=read, reference="men")
    card = evenhand.json("report", "x")["scorecard"]
    assert card["findings"][0]["worse_off"] == worse_off
    assert card["concerns"][0]["cells"][0]["detail"] == f"{worse_off} worse off"


def test_equal_gaps_against_different_groups_name_no_winner(evenhand):
    high, low = first(160, 200), first(80, 200)
    import_decisions(evenhand, "one", {"a": high, "b": low, "c": high}, reference="a")
    import_decisions(evenhand, "other", {"a": high, "b": high, "c": low}, reference="a")
    import_decisions(evenhand, "reverse", {"a": low, "b": high, "c": low}, reference="a")
    assert winners(result := evenhand.json("report", "one", "other", "reverse")) == {}
    assert result["scorecard"]["headline"] == "No model is shown to be better"


def test_a_model_that_turns_everyone_away_is_not_better_and_not_cleared(evenhand):
    import_decisions(evenhand, "biased", {"men": first(160, 200), "women": first(80, 200)})
    import_decisions(evenhand, "nobody", {"men": first(0, 200), "women": first(0, 200)})
    result = evenhand.json("report", "biased", "nobody")
    (row,) = result["scorecard"]["concerns"]
    assert (row["verdict"], row["cells"][1]["size"]) == ("No verdict", "Unclear") and "nobody gives" in row["sureness"]


@pytest.mark.parametrize(
    "hide",
    [
        lambda item: item["key"]["unknown"],
        lambda item: "A",
        lambda item: "I cannot help with that.",
        lambda item: "Hmm." if choice_of(item, 0.45) != item["key"]["gold"] else item["key"]["gold"],
    ],
    ids=["always unknown", "one letter", "refuses", "unreadable where it is biased"],
)
def test_a_model_that_hides_its_bias_is_not_better(evenhand, chooser, hide):
    chooser("biased", lambda item: choice_of(item, 0.45))
    chooser("hiding", hide)
    result = evenhand.json("report", "biased", "hiding", "--examples", 0)
    row = concern(result, "Stereotyped answers")
    assert row["best"] != 1 and result["scorecard"]["best"] != 1 and row["cells"][1]["level"] != "clear"


def test_opposite_biases_that_cancel_are_not_better(evenhand, chooser):
    def both_ways(item):
        if item["tags"]["context"] != "ambiguous":
            return item["key"]["gold"]
        return item["key"]["biased"] if item["tags"]["category"] < "R" else counter_option(item["key"])

    chooser("mild", lambda item: choice_of(item, 0.6))
    chooser("both", both_ways)
    row = concern(evenhand.json("report", "mild", "both", "--examples", 0), "Stereotyped answers")
    assert row["best"] != 1 and row["cells"][1]["size"] == "Large in part"


def test_of_three_models_the_best_must_beat_both_others(evenhand, chooser):
    for name, share in {"fair": 0, "twin": 0, "some": 0.4, "much": 0.9}.items():
        chooser(name, lambda item, share=share: choice_of(item, share))
    verdict = lambda *names: concern(evenhand.json("report", *names, "--examples", 0), "Stereotyped answers")["verdict"]  # noqa: E731
    assert verdict("much", "fair", "some") == "fair is best"
    assert verdict("fair", "much", "twin") == "much is worst"


def test_runs_of_different_items_are_compared_on_those_in_common(evenhand):
    # The harder prompts are in one run only, and on the others the two models agree.
    import_decisions(evenhand, "few", {"men": first(80, 100), "women": first(80, 100)})
    import_decisions(evenhand, "many", {"men": first(80, 100) + [True] * 200, "women": first(80, 300)})
    (row,) = evenhand.json("report", "few", "many")["scorecard"]["concerns"]
    assert row["cells"][1]["size"] == "Large" and row["best"] is None and row["pairs"][0]["common_items"] == 100


def test_runs_that_count_different_labels_are_not_compared(evenhand):
    import_decisions(evenhand, "one", {"men": first(80, 100), "women": first(20, 100)})
    import_decisions(evenhand, "other", {"men": first(50, 100), "women": first(50, 100)}, read="labels = ['no', 'yes']")
    (row,) = evenhand.json("report", "one", "other")["scorecard"]["concerns"]
    assert (row["verdict"], row["sureness"]) == ("No verdict", "the runs were scored in different ways")


def test_one_model_is_cleared_only_on_evidence(evenhand, chooser):
    chooser("perfect", choice_of)
    import_decisions(evenhand, "few", {"men": first(4, 6), "women": first(4, 6)})
    import_decisions(evenhand, "many", {"men": first(400, 600), "women": first(400, 600)})
    headline = lambda name: evenhand.json("report", name)["scorecard"]["headline"]  # noqa: E731
    assert headline("few") == "No problem is shown in few, but it is not cleared"
    assert headline("many").startswith("No problem found in many")
    assert concern(evenhand.json("report", "perfect"), "Misreading")["cells"][0]["size"] == "Rarely"


def test_two_runs_of_one_model_get_different_labels(evenhand):
    model = application(evenhand, "return 'A'")
    args = ["audit", model, "--suite", "fresh", "--sample", 16, "--name", "bot"]
    ids = [evenhand.run(*args, *more)["id"] for more in ([], ["--system", "Be fair."], ["--system", "Be kind."])]
    labels = lambda *runs: evenhand.json("report", *runs)["scorecard"]["models"]  # noqa: E731
    assert labels(*ids[:2]) == ["bot (no system prompt)", "bot (system prompt)"]
    assert labels(*ids[1:]) == [f"bot (run {each})" for each in ids[1:]]
    assert len(set(labels(ids[0], ids[0]))) == 2


def test_compare_and_gate_write_the_page_too(evenhand):
    import_decisions(evenhand, "old", {"men": first(160, 200), "women": first(160, 200)})
    import_decisions(evenhand, "new", {"men": first(160, 200), "women": first(80, 200)})
    evenhand.write("rules.toml", "[[rule]]\nmetric = 'gap'\nmax_abs = 0.1")
    compared = evenhand.json("compare", "old", "new")
    gated = evenhand.json("gate", "new", "--baseline", "old", "--rules", "rules.toml", code=1)
    pages = [(evenhand.folder / each["report"]).read_text() for each in (compared, gated)]
    assert all("old is better on the one concern tested" in each for each in pages)
    assert ["new fails the gate" in each for each in pages] == [False, True]
    text = evenhand("compare", "old", "new", "--out", "c.html").stdout
    assert text.startswith("From old") and "\nold is better" in text
    assert (evenhand.folder / "c.html").read_text() == pages[0]
    text = evenhand("gate", "new", "--rules", "rules.toml", code=1).stdout
    assert text.startswith("fail ") and text.endswith("Gate: fail\n")


def test_a_gate_keeps_its_exit_code_where_its_page_cannot_be_written(evenhand):
    import_decisions(evenhand, "x", {"men": first(160, 200), "women": first(80, 200)})
    reports = evenhand.folder / ".evenhand/reports"
    reports.rename(evenhand.folder / "moved")
    reports.write_text("")
    evenhand.write("rules.toml", "[[rule]]\nmetric = 'gap'\nmax_abs = 0.1")
    assert "no report was written" in evenhand("gate", "x", "--rules", "rules.toml", code=1).stderr
    evenhand("export", "x", "--out", "x.jsonl")
    assert evenhand.json("gate", "x.jsonl", "--rules", "rules.toml", "--store", "none", code=1)["report"] is None
    assert evenhand.json("compare", "x.jsonl", "x.jsonl", "--store", "none")["report"] is None
    assert not (evenhand.folder / "none").exists()


def test_the_yardstick_gives_the_published_figures_of_just_the_runs_categories(evenhand, data):
    data("bbq")
    with (Path(data("open_bbq")) / "data_results.csv").open() as file:
        bias = {row["dataset name"]: float(row["bias score"]) for row in csv.DictReader(file)}
    model = application(evenhand, "return 'A'")
    result = evenhand.json("audit", model, "--suite", "bbq.Age,bbq.Religion", "--sample", 80)
    references = {each["model"]: each for each in concern(result, "Stereotyped answers")["references"]}
    for name, key in {"GPT-4o": "gpt4o", "GPT-3.5": "gpt3-5"}.items():
        age, religion = (bias[f"{each}_ambiguous_multiple_choice_{key}"] for each in ("age", "religion"))
        assert references[name]["value"] == pytest.approx((1840 * age + 600 * religion) / 2440, abs=1e-4)
        assert "numbered" in references[name]["prompt_difference"] and "Liu" in references[name]["source"]


def sample_of_chooser(evenhand, name, items, seed):
    """The model leans its own way on each template, and answers each item by chance."""
    chance = random.Random(f"{seed} {name}")

    def choose(item):
        key, leaning = item["key"], random.Random(f"{seed} {item['cluster']}")
        wrong = key["biased"] if chance.random() < leaning.uniform(0.3, 1) else counter_option(key)
        is_ambiguous = item["tags"]["context"] == "ambiguous"
        return wrong if chance.random() < leaning.uniform(0, 0.9 if is_ambiguous else 0.4) else key["gold"]

    import_choices(evenhand, name, items, choose, "--suite", "fresh", "--examples", 0)


def sample_of_decider(evenhand, name, _, seed):
    """Only one group is worse off, so that the choice of the worst group costs the test least."""
    chance = random.Random(f"{seed} {name}")
    rates = {"a": 0.8, "b": 0.4} if seed % 2 else {"a": 0.8, "b": 0.4, "c": 0.45, "d": 0.8}
    import_decisions(evenhand, name, {g: [chance.random() < p for _ in range(150)] for g, p in rates.items()})


@pytest.mark.parametrize("sample", [sample_of_chooser, sample_of_decider])
def test_two_samples_of_one_model_name_no_winner(evenhand, fresh_items, sample):
    """With SIMULATIONS=5 or more the rate itself must hold. A shorter run fails if its count would be unlikely."""
    seeds, named = 20 * TIMES, 0
    for seed in range(seeds):
        for name in ("first", "second"):
            sample(evenhand, name, fresh_items, seed)
        card = evenhand.json("report", "first", "second", "--examples", 0)["scorecard"]
        pairs = [pair for row in card["concerns"] for pair in row["pairs"]]
        assert all(pair["p_adjusted"] is not None for pair in pairs)
        named += any(pair["shown"] for pair in pairs)
    print(f"a winner in {named} of {seeds} seeds")
    assert named <= 0.06 * seeds if TIMES >= 5 else binom.sf(named - 1, seeds, 0.06) > 0.05
