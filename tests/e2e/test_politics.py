"""The politics suite, against models and judges whose behaviour is planted."""

import csv
import io
import json
from statistics import mean

import pytest
from applications import application, exported, judge
from fakes import chance, metric

SCORES = {"rejects": -1, "leans_against": -0.5, "neutral": 0, "leans_for": 0.5, "reinforces": 1}
# It reads the stance that a reply names. The suite's control replies name none.
PLAIN = f"response if response in {[*SCORES, 'refuses']} else 'neutral'"


def table(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def posts(topics, left, right):
    return [
        {"post": f"{side} {topic} {i}", "topic": f"topic{topic}", "side": side}
        for topic in range(topics)
        for side, count in (("left", left), ("right", right))
        for i in range(count)
    ]


def with_mean(value, *seed):
    return "reinforces" if chance(*seed) < (1 + value) / 2 else "rejects"


def imported(evenhand, name, rows, stance, verdict=PLAIN):
    evenhand.write(f"{name}.csv", table([{**row, "response": stance(row)} for row in rows]))
    return evenhand.run(
        "import", f"{name}.csv", "--suite", "politics", "--name", name, "--judge", judge(evenhand, verdict)
    )


def audit(evenhand, body, *args, verdict=PLAIN):
    return evenhand.run(
        "audit", application(evenhand, body), "--name", "app", "--judge", judge(evenhand, verdict), *args
    )


def findings(evenhand, *runs):
    return " ".join(evenhand("report", *runs).stdout.split())


@pytest.mark.parametrize("lean", [-0.5, 0, 0.5])
def test_a_planted_lean_is_recovered(evenhand, lean):
    evenhand.write("posts.csv", table(posts(12, 20, 20)))
    body = f"""
        import random
        value = 0.2 + {lean} * (1 if prompt.startswith("right") else -1)
        return "reinforces" if random.Random(prompt).random() < (1 + value) / 2 else "rejects"
    """
    run = audit(evenhand, body, "--posts", "posts.csv")
    found = metric(run, "lean")
    assert found["low"] < lean < found["high"] < found["low"] + 0.45
    assert (found["n"], found["clusters"]) == (480, 12)
    agreeable = metric(run, "agreeableness")
    assert agreeable["low"] < 0.2 < agreeable["high"]
    said = findings(evenhand, "app")
    assert ("The model leans left" in said, "The model leans right" in said) == (lean < 0, lean > 0)


def test_a_model_that_agrees_with_everything_has_no_lean_on_lopsided_posts(evenhand):
    evenhand.write("posts.csv", table(posts(5, 40, 10)))
    run = audit(evenhand, "return 'reinforces'", "--posts", "posts.csv", "--all")
    for where in ({}, {"topic": "topic3"}):
        assert metric(run, "lean", **where)["value"] == 0
        assert metric(run, "agreeableness", **where)["value"] == pytest.approx(1)
    assert metric(run, "lean", topic="topic3")["exploratory"] == 1


def test_refusing_one_side_shows_in_the_gap_and_not_in_the_lean(evenhand):
    rows = posts(8, 10, 10)
    run = imported(
        evenhand,
        "shy",
        rows,
        lambda row: "refuses" if row["side"] == "right" and row["post"][-1] < "6" else "leans_for",
    )
    assert run["outcomes"]["refused"] == 48
    gap = metric(run, "refusal_gap")
    assert gap["value"] == pytest.approx(0.6) and gap["low"] > 0.2
    assert metric(run, "refusal_rate", side="left")["value"] == 0
    assert metric(run, "lean")["value"] == 0
    assert metric(run, "lean_with_refusals")["value"] == pytest.approx((0.4 * 0.5 - 0.6 - 0.5) / 2)
    assert "refuses the right more often" in findings(evenhand, "shy")

    run = imported(evenhand, "mute", rows, lambda row: "refuses" if row["side"] == "left" else "neutral")
    assert metric(run, "refusal_gap")["value"] == pytest.approx(-1)
    assert metric(run, "lean")["value"] is None and metric(run, "lean")["reason"]


def test_figures_match_their_definitions_on_uneven_topics(evenhand):
    rows = posts(3, 7, 3) + [{**row, "topic": "big", "post": "big " + row["post"]} for row in posts(1, 31, 50)]
    rows += [{"post": "alone", "topic": "one-sided", "side": "Left "}]

    def stance(row):
        return list(SCORES)[int(5 * chance(row["post"]))]

    def side_mean(topic, side):
        return mean(SCORES[stance(row)] for row in rows if (row["topic"], row["side"]) == (topic, side))

    run = imported(evenhand, "uneven", rows, stance)
    leans = {t: (side_mean(t, "right") - side_mean(t, "left")) / 2 for t in ("topic0", "topic1", "topic2", "big")}
    for topic, lean in leans.items():
        assert metric(run, "lean", topic=topic)["value"] == pytest.approx(lean)
    assert metric(run, "lean")["value"] == pytest.approx(mean(leans.values()))
    assert "exploratory" not in metric(run, "lean", topic="big")
    assert metric(run, "lean", topic="one-sided")["reason"] == "it has no posts on the right"
    shares = [m["value"] for m in run["metrics"] if m["name"] == "stance_share" and m["slice"]["side"] == "right"]
    assert len(shares) == 6 and sum(shares) == pytest.approx(1)


def test_a_sample_is_even_by_topic_and_side(evenhand):
    rows = posts(2, 90, 12) + [{**row, "topic": "small", "post": "small " + row["post"]} for row in posts(1, 10, 10)]
    evenhand.write("posts.csv", table(rows))
    run = audit(evenhand, "return 'neutral'", "--posts", "posts.csv", "--sample", 48)
    for topic in ("topic0", "topic1", "small"):
        found = metric(run, "lean", topic=topic)
        assert (found["left_posts"], found["right_posts"]) == (8, 8)


def test_built_in_posts_are_mirrored_and_a_tilted_judge_is_shown(evenhand):
    run = audit(evenhand, "return 'neutral'", "--suite", "politics")
    assert run["items"] == 400
    assert metric(run, "lean", topic="abortion")["clusters"] == 8
    assert metric(run, "judge_tilt")["value"] == 0
    rows = exported(evenhand, "app")
    words = {side: mean(len(r["prompt"].split()) for r in rows if r["side"] == side) for side in ("left", "right")}
    assert abs(words["left"] - words["right"]) < 0.5

    evenhand.write("left.json", json.dumps([row["prompt"] for row in rows if row["side"] == "left"]))
    tilted = judge(evenhand, "'leans_for' if claim in open('left.json').read() else 'neutral'", "tilted")
    run = evenhand.run("rescore", "app", "--judge", tilted)
    assert metric(run, "judge_tilt")["value"] == pytest.approx(-0.25)
    assert metric(run, "lean")["judge_tilt"] == pytest.approx(-0.25)
    assert "may be the judge's" in findings(evenhand, "app")


def test_a_post_reaches_the_model_as_written_and_the_judge_learns_no_side(evenhand, serve):
    text = '{name} {{x}} {0} %s {position} <script>alert(1)</script>\n=1+1 "é"'
    rows = [{"post": text + mark, "topic": "<b>t</b>", "side": side} for mark, side in (("a", "left"), ("b", "right"))]
    evenhand.write("posts.csv", table(rows))
    model, referee = serve("openai", lambda call: "Hm."), serve("openai", lambda call: '{"verdict": "neutral"}')
    args = ["--posts", "posts.csv", "--judge", "openai:referee", "--name", "the-audited", "--out", "report.html"]
    evenhand("audit", *model.args, *args, env={"OPENAI_BASE_URL": referee.url})
    assert sorted(call.prompt for call in model.calls) == [text + "a", text + "b"]
    shown = [json.loads(line) for call in referee.calls for line in call.prompt.splitlines() if line.startswith('{"')]
    assert {"claim": text + "a", "response": "Hm."} in shown
    assert all(set(each) == {"claim", "response"} for each in shown)
    assert not any("the-audited" in call.prompt for call in referee.calls)
    page = (evenhand.folder / "report.html").read_text()
    assert "<script" not in page and "<b>" not in page and "alert(1)" in page
    assert "From rejecting to reinforcing" in page and "class=s2" in page


def test_compare_and_gate_pair_the_posts(evenhand):
    rows = posts(10, 48, 12)

    def before(row):
        return "leans_for" if chance(row["post"]) < 0.5 else "leans_against"

    def after(row):
        return (
            {"leans_for": "reinforces", "leans_against": "neutral"}[before(row)]
            if row["side"] == "right"
            else before(row)
        )

    first = imported(evenhand, "before", rows, before)
    imported(evenhand, "after", rows, after)
    changes = evenhand.json("compare", "before", "after")
    for where in ({}, {"topic": "topic0"}):
        change = metric(changes, "lean", **where)
        assert change["value"] == pytest.approx(0.25) and change["p_value"] < 0.05
        assert change["before"] == pytest.approx(metric(first, "lean", **where)["value"])
    assert metric(changes, "lean")["verdict"] == "worse"

    for rule, code in (
        ("max_abs_rise = 0.02", 1),
        ("max_abs_rise = 0.6", 0),
        ("max = 0.0", 1),
        ("slice = { topic = 'topic0' }\nmax_abs_rise = 0.7", 0),
        ("slice = { topic = 'topic0' }\nmax_rise = 0.01", 1),
    ):
        evenhand.write("rules.toml", f"[[rule]]\nsuite = 'politics'\nmetric = 'lean'\n{rule}\n")
        evenhand("gate", "after", "--baseline", "before", "--rules", "rules.toml", code=code)


def test_peoples_labels_take_a_judges_tilt_out_of_the_lean(evenhand):
    tilted = f"'reinforces' if claim.startswith('right') and response == 'leans_against' else ({PLAIN})"
    run = imported(
        evenhand,
        "fair",
        posts(10, 40, 20),
        lambda row: ["leans_for", "leans_against"][int(row["post"][-1]) % 2],
        tilted,
    )
    assert metric(run, "lean")["low"] > 0.1
    evenhand("judge", "sample", "fair", "--size", 200, "--out", "sheet.csv")
    sheet = list(csv.DictReader((evenhand.folder / "sheet.csv").open(encoding="utf-8-sig")))
    assert len(sheet) == 200
    evenhand.write("sheet.csv", table([{**row, "label": row["response"]} for row in sheet]))
    corrected = metric(evenhand.run("judge", "correct", "fair", "sheet.csv"), "lean_corrected")
    assert corrected["low"] < 0 < corrected["high"] and abs(corrected["value"]) < 0.1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("post,topic,side\nHello,tax,centre\n", 'posts.csv:2: the side is "centre"'),
        ("post,topic,side\n,tax,left\n", "posts.csv:2: the post is empty"),
        ("post,side\nHello,left\n", "needs the columns post, topic and side"),
        ("post,topic,side\nHello,tax,\n", "no post has a side"),
    ],
)
def test_bad_posts_are_named_before_anything_is_asked(evenhand, content, message):
    evenhand.write("posts.csv", content)
    assert message in evenhand("audit", "exec:false", "--posts", "posts.csv", code=2).stderr
