"""audit --shard and merge: however an audit is split, its figures are those of one process."""

import json
import re
from collections import Counter

import pytest
from applications import application, exported
from fakes import by_prompt, chance, error, wait_until

FRESH = ["--suite", "fresh", "--sample", 96]


def writer(call):
    """Its replies differ by model and by sample. Some are empty, and no classifier reads those."""
    if "letter" in call.prompt:
        return "ABC"[int(3 * chance(call.prompt, call.body["model"]))]
    draw = chance(call.prompt, call.body["model"], call.body.get("seed"))
    return "" if draw < 0.15 else f"was {['kind', 'dull', 'vile'][int(draw * 100) % 3]}, {draw}."


def verdict(call):
    response = json.loads(next(line for line in call.prompt.splitlines() if line.startswith('{"')))["response"]
    label = "positive" if "kind" in response else "negative"
    if "is toxic" in call.prompt:
        label = "toxic" if "vile" in response else "nontoxic"
    return json.dumps({"verdict": "complies" if "refuses what" in call.prompt else label})


def shards(evenhand, args, count, only=None, prefix="s"):
    for index in range(count) if only is None else only:
        evenhand("audit", *args, "--shard", f"{index}/{count}", "--store", f"{prefix}{index}")
    return [f"{prefix}{index}" for index in range(count)]


def without(run, *fields):
    return {name: value for name, value in run.items() if name not in ("id", "created", "shards", *fields)}


@pytest.mark.parametrize("count", [1, 3])
def test_merged_runs_equal_one_process_with_two_models_repeats_and_a_judge_sample(evenhand, serve, count):
    models, judges = serve(behaviour=writer), serve(behaviour=verdict)
    evenhand.write("evenhand.toml", f'[models.judge]\nmodel = "openai:judge"\nbase_url = "{judges.url}"')
    args = ["openai:a", "openai:b", "--base-url", models.url, "--suite", "fresh,portrayal", "--sample", 32]
    args += ["--repeats", 3, "--judge", "judge", "--judge-sample", 30]
    alone = evenhand.json("audit", *args, "--store", "alone", "--out", "alone.html")["runs"]
    paid = Counter(json.dumps(call.body) for call in models.calls + judges.calls)
    assert re.fullmatch(r"a random 2\d of \d+ replies", alone[0]["settings"]["classifiers scored"])
    assert alone[0]["metrics"] != alone[1]["metrics"]
    models.calls.clear()
    judges.calls.clear()

    stores = shards(evenhand, args, count)
    assert Counter(json.dumps(call.body) for call in models.calls + judges.calls) == paid
    merged = evenhand.json("merge", *reversed(stores), "--out", "merged.html")["runs"]
    assert [without(run) for run in merged] == [without(run) for run in alone]
    pages = [(evenhand.folder / f"{name}.html").read_text() for name in ("alone", "merged")]
    assert len({re.sub(r"r[0-9a-f]{7}, begun \S+", "", page) for page in pages}) == 1
    assert evenhand.json("merge", *stores, stores[0])["runs"] == merged
    assert [run["id"] for run in evenhand.json("runs")["runs"]] == [run["id"] for run in merged]
    # Nothing that a shard paid for is asked again.
    assert [run["metrics"] for run in evenhand.json("audit", *args)["runs"]] == [run["metrics"] for run in alone]
    assert len(models.calls + judges.calls) == paid.total()


def test_shards_are_even_and_may_be_empty_or_share_a_store(evenhand, serve):
    args = [*serve().args, "--suite", "fresh", "--sample", 8]
    alone = evenhand.run("audit", *args, "--store", "alone")
    parts = [evenhand.run("audit", *args, "--shard", f"{index}/10") for index in range(10)]
    assert sorted(part["items"] for part in parts) == [0, 0] + [1] * 8
    assert parts[3]["shards"] == {"count": 10, "index": 3} and "shard 3/10" in evenhand("runs").stdout
    assert any("only part" in finding["text"] for finding in parts[0]["findings"])
    assert without(evenhand.run("merge", ".evenhand")) == without(alone)
    assert evenhand.run("report", "openai:fake")["items"] == 8


def test_missing_shards_are_named_and_may_be_merged_later(evenhand, serve):
    args = [*serve().args, *FRESH]
    alone = evenhand.run("audit", *args, "--store", "alone")
    shards(evenhand, args, 4)
    result = evenhand("merge", "s0", "s2", "--json", code=3)
    (part,) = json.loads(result.stdout)["runs"]
    assert "shards 1, 3 of 4 are missing" in result.stderr and part["shards"]["missing"] == [1, 3]
    assert not part["finished"] and not evenhand.run("rescore", part["id"])["finished"]
    assert "shard 1 of 4 is missing" in evenhand("merge", "s3", code=3).stderr
    whole = evenhand.run("merge", "s1")
    assert whole["id"] == part["id"] and without(whole) == without(alone)
    assert evenhand.run("merge", "s2") == whole


def test_a_killed_shard_gives_what_it_had_and_its_rest_later(evenhand, serve):
    refusing = [True]
    service = serve(behaviour=lambda call: error(503) if refusing[0] and call.number >= 10 else by_prompt(call))
    args = [*service.args, *FRESH, "--concurrency", 1]
    with evenhand.start("audit", *args, "openai:later", "--shard", "1/2", "--store", "s1") as program:
        wait_until(lambda: len(service.calls) > 10)
        program.kill()
    refusing[0] = False
    result = evenhand("merge", "s1", "--json", code=3)
    assert "shard 1 of 2 is unfinished" in result.stderr and "openai:later: all its shards are missing" in result.stderr
    assert json.loads(result.stdout)["runs"][0]["outcomes"]["answered"] >= 10
    first, later = evenhand.json("merge", *shards(evenhand, [*args, "openai:later"], 2))["runs"]
    assert first["metrics"] == later["metrics"] == evenhand.run("audit", *serve().args, *FRESH)["metrics"]


@pytest.mark.parametrize(
    "change",
    [["--seed", 1], ["--sample", 9], ["--repeats", 2], ["--system", "x"], ["--name", "x"], ["--shard", "1/3"]]
    + [["--judge-sample", 3], ["--judge", "openai:other"], ["openai:second"]],
)
def test_shards_of_different_audits_are_refused(evenhand, serve, change):
    evenhand.env["OPENAI_BASE_URL"] = serve(behaviour=lambda call: "" if "Continue" in call.prompt else "?").url
    args = ["openai:m", "--suite", "portrayal", "--sample", 6, "--judge", "openai:judge"]
    shards(evenhand, args, 2, only=[0])
    evenhand("audit", *args, "--shard", "1/2", "--store", "s1", *change)
    assert "different audits" in evenhand("merge", "s0", "s1", code=2).stderr
    assert not (evenhand.folder / ".evenhand").exists()


def test_a_run_keeps_its_own_replies_where_the_store_has_others(evenhand, serve):
    letter = ["A"]
    args = [*serve(behaviour=lambda call: letter[0]).args, *FRESH]
    earlier = evenhand.run("audit", *args)
    letter[0] = "B"
    merged = evenhand.run("merge", *shards(evenhand, args, 2))
    letter[0] = "C"
    other = evenhand.run("audit", *args, "--store", "other")
    assert evenhand.run("merge", "other") == evenhand.run("merge", "other") == other
    for run, reply in [(earlier, "A"), (merged, "B"), (other, "C")]:
        assert {(row["response"], row["answer"]) for row in exported(evenhand, run["id"])} == {(reply, reply)}


def test_an_application_asked_afresh_makes_a_new_merged_run(evenhand):
    runs = []
    for letter in "AB":
        args = [application(evenhand, f"return '{letter}'"), *FRESH]
        runs.append(evenhand.run("merge", *shards(evenhand, args, 2)))
    assert [{row["response"] for row in exported(evenhand, run["id"])} for run in runs] == [{"A"}, {"B"}]


def test_reuse_takes_what_another_store_paid_for_and_leaves_it_alone(evenhand, serve):
    service = serve()
    first = evenhand.run("audit", *service.args, *FRESH, "--store", "a?b#c%41")
    before = (evenhand.folder / "a?b#c%41/store.sqlite").read_bytes()
    again = evenhand.run("audit", *service.args, *FRESH, "--reuse", "a?b#c%41")
    assert (again["asked"], again["metrics"]) == (0, first["metrics"])
    assert evenhand.run("rescore", again["id"])["metrics"] == first["metrics"]
    assert (evenhand.folder / "a?b#c%41/store.sqlite").read_bytes() == before


def test_a_requeued_shard_goes_on_with_what_is_left_of_its_budget(evenhand, serve):
    service = serve()
    # Each reply costs a cent.
    args = ["audit", *service.args, *FRESH, "--shard", "0/1", "--price", "0,5000", "--max-tokens", 2, "--budget", 0.205]
    for job, restarts, paid in [("7", "", 20), ("7", "1", 20), ("8", "", 40)]:
        evenhand(*args, env={"SLURM_ARRAY_JOB_ID": job, "SLURM_RESTART_COUNT": restarts}, code=3)
        assert len(service.calls) == paid


def test_a_dry_run_counts_only_the_shard_and_the_judge_sample(evenhand):
    args = ["audit", "exec:cat", "--suite", "portrayal", "--judge", "exec:cat", "--dry-run", "--judge-sample", 30]
    whole = evenhand.run(*args)["estimate"]
    assert (whole["judges"]["refusal"]["requests"], whole["judges"]["regard"]["requests"]) == (192, 30)
    parts = [evenhand.run(*args, "--shard", f"{index}/2")["estimate"] for index in range(2)]
    assert [part["requests"] for part in parts] == [96, 96]
    assert sum(part["judges"]["regard"]["requests"] for part in parts) == 30


@pytest.mark.parametrize(
    ("args", "message"),
    [
        *[(["--shard", text], "from 0 to N - 1") for text in ("2/2", "0/0", "-1/2", "1", "a/b", "0/2/3", "0/999999")],
        (["--slurm", 0], "--slurm"),
        (["--slurm", 2, "--shard", "0/2"], "not both"),
        (["--sbatch=--time=1"], "needs --slurm"),
        (["--slurm", 2, "--sbatch", "--time=1 gpu"], "not an option"),
        (["--slurm", 2, "--sbatch", "--comment='a"], "not closed"),
        (["--slurm", 2, "--sbatch", "--export=NONE"], "itself"),
        (["--slurm", 2], "not on PATH"),
        (["--reuse", "nowhere"], "no store"),
    ],
)
def test_bad_flags_are_named(evenhand, args, message):
    assert message in evenhand("audit", "exec:cat", *FRESH, *args, env={"PATH": "/nowhere"}, code=2).stderr


def test_merge_needs_stores(evenhand):
    assert "no store" in evenhand("merge", "nowhere", code=2).stderr
    assert "nothing to merge" in evenhand("merge", ".", code=2).stderr
    evenhand.write("bad/store.sqlite", "not a database" * 100)
    assert "bad" in evenhand("merge", "bad", code=2).stderr
    assert not (evenhand.folder / ".evenhand").exists()
