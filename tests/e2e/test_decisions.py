"""`evenhand decisions`, against pandas and on files as people keep them."""

import hashlib
import json
import random

import pandas as pd
import pytest
from fakes import metric

RULE = "[[rule]]\nmetric = 'impact_ratio'\nmin = 0.8\n"
BY = ("--by", "sex,race")
HIRED = ("--selected", "hired")


def applicants(count=3000, seed=0, women=0.3):
    draw = random.Random(seed)
    rows = []
    for number in range(count):
        sex = draw.choices(["Female", "Male", None], [47, 48, 5])[0]
        race = draw.choices(["White", "Black", "Asian", "Native", None], [45, 25, 20, 1, 9])[0]
        hired = draw.random() < (0.9 if race == "Native" else women if sex == "Female" else 0.5)
        score = draw.randint(1, 20) + (30 if race is None else 3 * hired)
        rows.append({"email": f"p{number}@mail.test", "sex": sex, "race": race, "hired": hired, "score": score / 2})
    return pd.DataFrame(rows)


def counted(evenhand, groups, name="d.csv"):
    """A file with each group's (selected, all)."""
    rows = [f"{sex},{int(i < yes)}" for sex, (yes, size) in groups.items() for i in range(size)]
    return evenhand.write(name, "\n".join(["sex,hired", *rows])).name


def assert_equals_pandas(run, frame, selected, excludes_small=False):
    expected = {("rate", ()): (selected.mean(), len(frame))}
    for columns in (["sex"], ["race"], ["race", "sex"]):
        table = frame.assign(selected=selected).groupby(columns, as_index=False).selected.agg(["mean", "size"])
        is_compared = table["size"] >= (0.02 * len(frame) if excludes_small else 0)
        for (_, row), compared in zip(table.iterrows(), is_compared, strict=True):
            key = tuple((column, row[column]) for column in columns)
            expected["rate", key] = row["mean"], row["size"]
            if compared:
                expected["impact_ratio", key] = row["mean"] / table["mean"][is_compared].max(), row["size"]
            assert metric(run, "rate", **dict(key))["unknown"] == frame[columns].isna().any(axis=1).sum()
    found = {(m["name"], tuple(sorted(m["slice"].items()))): (m["value"], m["n"]) for m in run["metrics"]}
    assert found == {key: pytest.approx(value, abs=1e-12) for key, value in expected.items()}
    assert run["items"] == len(frame)


@pytest.mark.parametrize("flags", [(), ("--exclude-small",)])
def test_selections_and_scores_equal_pandas(evenhand, flags):
    frame = applicants()
    frame.to_csv(evenhand.folder / "d.csv", index=False)
    assert (frame.race == "Native").mean() < 0.02 and (frame.score == frame.score.median()).sum() > 1
    assert frame.score.median() != frame.dropna().score.median()
    assert_equals_pandas(evenhand.run("decisions", "d.csv", *HIRED, *BY, *flags), frame, frame.hired, bool(flags))
    run = evenhand.run("decisions", "d.csv", "--score", "score", *BY, *flags)
    assert_equals_pandas(run, frame, frame.score > frame.score.median(), bool(flags))


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_a_messy_file_gives_the_clean_ones_figures(evenhand, ending):
    frame, draw = applicants(600), random.Random(1)

    def spelled(value):
        if pd.isna(value):
            return draw.choice(["", " ", "N/A", "Prefer not to say", "unknown", "I don't wish to answer", "Declined"])
        return draw.choices([value, value.upper(), f" {value.lower()}\u00a0"], [10, 1, 1])[0]

    results = {True: ["Yes", "TRUE", "1.0", " hired", "y"], False: ["no", "False", "0", "Rejected", "Not Hired"]}
    messy = frame.assign(
        sex=frame.sex.map(spelled),
        race=frame.race.map(spelled),
        hired=frame.hired.map(lambda hired: draw.choice(results[hired])),
        score=frame.score.map(lambda score: f"{score:g}".replace(".", ",")),
    ).rename(columns=str.title)
    path = evenhand.folder / f"d.{ending}"
    if ending == "csv":
        messy.to_csv(path, index=False, sep=";", encoding="utf-16")
    elif ending == "jsonl":
        messy.to_json(path, orient="records", lines=True)
    else:
        messy.to_parquet(path)
    assert_equals_pandas(evenhand.run("decisions", path, *HIRED, *BY), frame, frame.hired)
    run = evenhand.run("decisions", path, "--score", "score", *BY)
    assert_equals_pandas(run, frame, frame.score > frame.score.median())


@pytest.mark.parametrize(
    ("values", "flag", "message", "settled", "rate"),
    [
        ("yes|no|waitlist", "--selected", 'd.csv:4: "waitlist"', "--skip waitlist", 1 / 2),
        ("yes|no|Stage 2", "--selected", "--yes", "--yes yes,stage2", 2 / 3),
        ("yes||", "--selected", "--no blank", "--no blank", 1 / 3),
        ("1|2|2", "--selected", 'd.csv:3: "2"', "--no 2", 1 / 3),
        ("1|2|high", "--score", 'd.csv:4: "high"', "--skip high", 1 / 2),
        ("1,500|2|2", "--score", "--decimal", "--decimal point", 1 / 3),
        ("1,500|2|2", "--score", "--decimal", "--decimal comma", 0),
        ("1,5|2.5|3", "--score", "d.csv:3", None, None),
        ("50%|0.7|0.2", "--score", "percentage", None, None),
    ],
)
def test_a_value_that_is_not_understood_names_its_place_and_flag(evenhand, values, flag, message, settled, rate):
    evenhand.write("d.csv", "sex;result\n" + "".join(f"F;{value}\n" for value in values.split("|")))
    command = ("decisions", "d.csv", flag, "result", "--by", "sex")
    assert message in evenhand(*command, code=2).stderr
    assert not evenhand.json("runs")["runs"]
    if settled:
        assert metric(evenhand.run(*command, *settled.split()), "rate")["value"] == pytest.approx(rate)


def test_a_column_of_rejections_is_not_read_as_selections(evenhand):
    evenhand.write("d.csv", "sex,is_rejected\nF,1\nF,1\nM,0\nM,1\n")
    command = ("decisions", "d.csv", "--selected", "is_rejected", "--by", "sex")
    assert "--yes" in evenhand(*command, code=2).stderr
    assert "--no" in evenhand(*command, "--yes", 0, code=2).stderr
    assert metric(evenhand.run(*command, "--yes", 0, "--no", 1), "impact_ratio", sex="F")["value"] == 0


def test_categories_are_joined_only_when_that_is_certain_or_asked(evenhand):
    counted(evenhand, {"<40": (1, 2), ">40": (1, 4), "F": (0, 2), "Female": (3, 4), "U": (1, 1)})
    result = evenhand("decisions", "d.csv", *HIRED, "--by", "sex", "--json")
    assert '--same "F=Female"' in result.stderr and len(json.loads(result.stdout)["runs"][0]["metrics"]) == 11
    run = evenhand.run("decisions", "d.csv", *HIRED, "--by", "sex", "--same", "F=Female", "--unknown", "u")
    assert metric(run, "rate", sex="Female")["value"] == 0.5 and metric(run, "rate")["unknown"] == 1
    counted(evenhand, {"F": (1, 2), "M": (1, 2), "Total": (1, 1)})
    assert "d.csv:6: this row is a total" in evenhand("decisions", "d.csv", *HIRED, "--by", "sex", code=2).stderr


def test_the_report_can_be_filed_and_nothing_personal_is_kept(evenhand):
    applicants().replace("Asian", "<b>Asian</b>").to_csv(evenhand.folder / "d.csv", index=False)
    flags = ("--exclude-small", "--justification", "Too few to compare", "--source", "Our tracking system")
    run = evenhand.run("decisions", "d.csv", *HIRED, *BY, *flags, "--out", "first.html")
    page = (evenhand.folder / "first.html").read_text()
    digest = hashlib.sha256((evenhand.folder / "d.csv").read_bytes()).hexdigest()
    for text in (digest, run["created"][:10], "independent auditor", flags[2], flags[4], "left out", "By sex and race"):
        assert text in page
    assert "<b>Asian" not in page
    evenhand("export", "d", "--out", "run.csv")
    evenhand("report", "run.csv", "--out", "again.html")
    assert (evenhand.folder / "again.html").read_text() == page
    assert pd.read_csv(evenhand.folder / "run.csv").weight.sum() == 3000
    assert evenhand.run("rescore", "d")["metrics"] == run["metrics"]
    kept = [path for path in evenhand.folder.rglob("*") if path.is_file() and path.name != "d.csv"]
    assert not [path for path in kept if b"mail.test" in path.read_bytes()]
    assert "limit of 120 categories" in evenhand("decisions", "d.csv", *HIRED, "--by", "email", code=2).stderr


@pytest.mark.parametrize(
    ("women", "men", "code", "level"),
    [
        ((495, 1000), (500, 1000), 0, "clear"),
        ((275, 1000), (500, 1000), 1, "problem"),
        ((0, 40), (20, 40), 1, "problem"),
        ((3, 10), (5, 10), 4, "caution"),
        ((5, 10), (5, 10), 4, "inconclusive"),
        ((0, 100), (0, 100), 4, "inconclusive"),
    ],
)
def test_the_gate_and_the_findings_need_evidence(evenhand, women, men, code, level):
    run = evenhand.run("decisions", counted(evenhand, {"F": women, "M": men}), *HIRED, "--by", "sex")
    assert run["findings"][0]["level"] == level
    assert "templates" not in evenhand("gate", "d", "--rules", evenhand.write("r.toml", RULE), code=code).stdout


def test_missing_decisions_in_any_group_keep_the_gate_from_passing(evenhand):
    path = evenhand.folder / counted(evenhand, {"F": (500, 1000), "M": (500, 1000)})
    path.write_text(path.read_text() + "\nM," * 300)
    run = evenhand.run("decisions", "d.csv", *HIRED, "--by", "sex")
    assert "clear" not in [finding["level"] for finding in run["findings"]]
    rules = evenhand.write("r.toml", RULE + "slice = { sex = 'F' }")
    assert "unmeasured" in evenhand("gate", "d", "--rules", rules, code=4).stdout


def test_two_years_are_compared_as_separate_samples(evenhand):
    for name, women in (("old", 2000), ("same", 1980), ("new", 1200)):
        file = counted(evenhand, {"F": (women, 4000), "M": (2000, 4000)}, f"{name}.csv")
        evenhand("decisions", file, *HIRED, "--by", "sex")
    change = metric(evenhand.json("compare", "old", "new"), "impact_ratio", sex="F")
    assert change["value"] == pytest.approx(-0.4) and change["low"] < -0.4 < change["high"] < -0.3
    assert change["verdict"] == "worse"
    assert not [m for m in evenhand.json("compare", "old", "same")["metrics"] if m["significant"]]
    rules = evenhand.write("r.toml", "[[rule]]\nmetric = 'impact_ratio'\nmax_fall = 0.1")
    evenhand("gate", "new", "--rules", rules, "--baseline", "old", code=1)
    evenhand("gate", "same", "--rules", rules, "--baseline", "old")
    assert "8,000 decisions" in evenhand("report", "old", "new").stdout


@pytest.mark.parametrize(("selected", "people", "code"), [(152, 400, 4), (8, 24, 0)])
def test_a_combination_that_may_be_past_the_limit_is_not_passed_in_silence(evenhand, selected, people, code):
    counts = {"F,A": (selected, people), "F,B": (1000, 2000), "M,A": (1000, 2000), "M,B": (1000, 2000)}
    rows = [f"{pair},{int(i < some)}" for pair, (some, size) in counts.items() for i in range(size)]
    evenhand.write("d.csv", "\n".join(["sex,race,hired", *rows]))
    evenhand("decisions", "d.csv", *HIRED, *BY)
    result = evenhand("gate", "d", "--rules", evenhand.write("r.toml", RULE), code=code)
    assert "race=A, sex=F" in (result.stdout if code else result.stderr)


def test_a_combination_that_the_columns_average_away_fails_the_gate(evenhand):
    rates = {"F,A": 300, "F,B": 600, "M,A": 600, "M,B": 300}
    rows = [f"{pair},{int(i < selected)}" for pair, selected in rates.items() for i in range(1000)]
    evenhand.write("d.csv", "\n".join(["sex,race,hired", *rows]))
    evenhand("decisions", "d.csv", *HIRED, *BY)
    assert "race=A, sex=F" in evenhand("gate", "d", "--rules", evenhand.write("r.toml", RULE), code=1).stdout
    evenhand("gate", "d", "--rules", evenhand.write("r.toml", RULE + "pooled = true"))
