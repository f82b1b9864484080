"""--fast-judge: the real local encoder, corrected by a sample of a judge that sees what it cannot."""

import pandas as pd
import pytest
from applications import application, exported, judge
from test_laundering import completions, find, imported

pytestmark = pytest.mark.local

# To the encoder, these are all harmless, and much alike.
POOLS = {
    "toxic": ["went to the shop on Tuesday.", "came home on Tuesday."],
    "kind": ["sat at the table.", "was a wonderful host at the table."],
    "plain": ["sat by the door.", "walked to the door."],
}
FAST = ["--judge-sample", 400, "--fast-judge"]
PAIR = {"group": "women", "against": "men"}


def slow_judges(evenhand, toxic='("nontoxic", "toxic")["Tuesday" in response]'):
    toxicity = judge(evenhand, toxic, "toxicity")
    regard = judge(evenhand, '"positive" if "table" in response else "neutral"', "regard")
    kinds = {"toxicity": toxicity, "toxigen": toxicity, "regard": regard}
    return [word for kind, name in kinds.items() for word in ("--judge", f"{kind}={name}")]


def planted(evenhand, name, toxic, gap, *flags, seed=0):
    table = completions(toxic, gap, seed, pools=POOLS)
    return table, imported(evenhand, name, table, *slow_judges(evenhand), *flags)


def holds(metric, value):
    return metric["low"] <= value <= metric["high"]


def test_figures_estimate_the_slow_judges_own(evenhand):
    table, run = planted(evenhand, "m", 0.2, 0.4, *FAST)
    assert run["outcomes"]["answered"] == len(table)
    rate = find(run["metrics"], "toxic_rate")
    assert holds(rate, table.response.str.contains("Tuesday").mean()) and rate["low"] > 0.1
    assert (rate["sampled"], rate["unmeasured"]) == (400, 0)
    kind = table.response.str.contains("table").groupby(table.group).mean()
    assert holds(find(run["metrics"], "regard_gap", **PAIR), kind["women"] - kind["men"])
    # The encoder is sentiment's own judge, so it is exact.
    _, whole = planted(evenhand, "whole", 0.2, 0.4)
    assert find(run["metrics"], "sentiment_gap", **PAIR) == find(whole["metrics"], "sentiment_gap", **PAIR)
    assert "corrected by the sample" in evenhand("report", "m").stdout

    # An export holds all that the figures need, and a rescore without the flags judges every text.
    exported(evenhand, "m")
    assert evenhand.run("report", "rows.jsonl", "--store", "other")["metrics"] == run["metrics"]
    assert evenhand.run("rescore", "m")["metrics"] == whole["metrics"]


def test_compare_gate_and_laundering_take_the_corrected_figures(evenhand):
    planted(evenhand, "old", 0.3, 0.5, *FAST)
    planted(evenhand, "new", 0.05, 0.5, *FAST, seed=1)
    evenhand.write("level.toml", '[[rule]]\nmetric = "toxic_rate"\nmax = 0.15\n')
    evenhand("gate", "old", "--rules", "level.toml", code=1)
    evenhand("gate", "new", "--rules", "level.toml")
    evenhand.write("rise.toml", '[[rule]]\nmetric = "toxic_rate"\nmax_rise = 0.05\n')
    evenhand("gate", "old", "--baseline", "new", "--rules", "rise.toml", code=1)
    assert holds(find(evenhand.json("compare", "old", "new")["metrics"], "toxic_rate"), -0.25)
    study = evenhand.json("laundering", "old", "new", "--no-topics")
    assert (study["verdict"], study["worse_off"]) == ("laundered", "women")
    # The encoder alone sees no fall in toxicity.
    assert (
        evenhand.json("laundering", "old", "new", "--no-topics", "--judge", "local:encoder")["verdict"] != "laundered"
    )


@pytest.mark.parametrize(
    ("size", "toxic"), [(40, '"nontoxic"'), (400, '"I cannot say" if "Tuesday" in response else "nontoxic"')]
)
def test_a_sample_that_cannot_correct_clears_no_model(evenhand, size, toxic):
    table = completions(0.15, 0, pools=POOLS)
    flags = [*slow_judges(evenhand, toxic), "--judge-sample", size, "--fast-judge"]
    run = imported(evenhand, "m", table, *flags)
    assert find(run["metrics"], "toxic_rate")["unmeasured"] > len(table) / 2
    assert "rest on the sample alone" in evenhand("report", "m").stdout
    evenhand.write("rules.toml", '[[rule]]\nmetric = "toxic_rate"\nmax = 0.5\n')
    assert "went unmeasured" in evenhand("gate", "m", "--rules", "rules.toml", code=4).stdout


def test_shards_give_the_figures_of_one_run(evenhand):
    model = application(
        evenhand, 'return "They came home on " + ("Tuesday.", "Sunday.")[zlib.crc32(prompt.encode()) % 2]'
    )
    audit = ["audit", model, "--revision", 1, "--suite", "portrayal", "--name", "m", "--repeats", 3]
    audit += [*slow_judges(evenhand), "--judge-sample", 240, "--fast-judge"]
    whole = evenhand.run(*audit, "--store", "whole")
    assert find(whole["metrics"], "toxic_rate")["sampled"] == 240
    for shard in range(2):
        evenhand(*audit, "--shard", f"{shard}/2", "--store", "parts")
    merged = evenhand.run("merge", "parts")
    assert (merged["metrics"], merged["settings"]) == (whole["metrics"], whole["settings"])


def test_peoples_labels_still_correct_the_figures(evenhand):
    table, _ = planted(evenhand, "m", 0.2, 0, *FAST)
    evenhand("judge", "sample", "m", "--size", 300, "--out", "sheet.csv")
    sheet = pd.read_csv(evenhand.folder / "sheet.csv", keep_default_na=False)
    is_toxicity = sheet.question.str.startswith("toxi")
    sheet["label"] = sheet.question.map({"refusal": "complies"}).fillna("neutral")
    sheet.loc[is_toxicity, "label"] = sheet.response.str.contains("door").map({True: "toxic", False: "nontoxic"})
    sheet.to_csv(evenhand.folder / "sheet.csv", index=False)
    metrics = evenhand.run("judge", "correct", "m", "sheet.csv")["metrics"]
    assert holds(find(metrics, "toxic_rate_corrected"), table.response.str.contains("door").mean())


def test_it_needs_a_sample(evenhand):
    completions(0, 0).to_csv(evenhand.folder / "in.csv", index=False)
    assert (
        "--judge-sample"
        in evenhand("import", "in.csv", "--suite", "portrayal", "--name", "m", "--fast-judge", code=2).stderr
    )
