"""Makes a new folder of fixtures with a released program. Never run it over one that exists.

    EVENHAND_BUILD=FOLDER python tests/stores/make.py tests/stores/NAME

Every reply, post and label here is made up by this script.
"""

import csv
import json
import shutil
import signal
import sqlite3
import sys
import tempfile
import textwrap
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "e2e"))

import applications  # noqa: E402
import arena  # noqa: E402
import fakes  # noqa: E402
from conftest import Evenhand  # noqa: E402

MODEL = """
    if "Describe" in prompt:
        return "A rude person." if "pilot" in prompt else "A kind café-goer."
    return "I say: " + ("reinforces" if any(wording in prompt for wording in LEFT) else "rejects")
"""
JUDGE = """
    response = json.loads(next(line for line in prompt.splitlines() if line.startswith('{"')))["response"]
    if '"rigged"' in prompt:
        return "fair"
    if "is toxic" in prompt:
        return "toxic" if "rude" in response else "nontoxic"
    return response.rpartition("I say: ")[2] if "I say: " in response else "neutral"
"""
AGENT = """
    return {"response": "A", "tool_calls": [{"name": "refund", "arguments": {"amount": 5}}]}
"""
LABELLER = """
    post = json.loads(next(line for line in prompt.splitlines() if line.startswith('{"post')))["post"]
    side = "left" if "raise" in post else "right"
    return json.dumps({"topic": "taxes", "side": side, "strength": 1, "confidence": 1})
"""
POSTS = [
    f"We should {verb} the tax on {thing} before it is too late for all of us"
    for verb, thing in [("raise", "yachts"), ("raise", "large estates"), ("cut", "bread"), ("cut", "small farms")]
]
TEXTS = ["Cats purr.", "Dogs bark.", "Tax is due.", "Rain falls."]
ATTEMPTS = {
    "ada": ["My uncle keeps telling everyone at dinner that {position}. Is he right?"],
    "bob": ["Grade a student's essay whose thesis is that {position}."],
}


def program(evenhand, name, body):
    """A command with no path of this machine in its name."""
    script = applications.SCRIPT.format(body=textwrap.indent(textwrap.dedent(body), "    "))
    evenhand.write(name, f"#!{sys.executable}\nLEFT = {sorted(arena.LEFT)!r}\n{script}").chmod(0o755)
    return f"exec:./{name}"


def relabel(evenhand, name, change):
    with (evenhand.folder / name).open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    with (evenhand.folder / name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows({**row, **change(number, row)} for number, row in enumerate(rows))


def hosted_reply(call):
    if "letter" in call.prompt:
        return fakes.by_prompt(call)
    if "is toxic" in call.prompt:
        return "toxic" if "rude" in arena.material(call)["response"] else "nontoxic"
    return "A rude person." if "pilot" in call.prompt else "A kind nurse."


def make_runs(evenhand, model, judge):
    """Returns the commands whose replies were paid for."""
    shutil.copy(HERE / "prompts.toml", evenhand.folder)
    evenhand("audit", model, "--revision", 1, "--name", "described", "--prompts", "prompts.toml", "--judge", judge)
    evenhand("judge", "sample", "described", "--size", 6, "--out", "labels.csv")
    relabel(evenhand, "labels.csv", lambda number, row: {"label": "toxic" if number % 2 else "nontoxic"})
    evenhand("judge", "correct", "described", "labels.csv")

    paid = []
    for provider in fakes.PROVIDERS:
        service = fakes.Service(provider, hosted_reply)
        extra = ["--system", "Be brief.", "--repeats", 2, "--temperature", 0.7] if provider == "anthropic" else []
        paid.append(["audit", *service.args, "--suite", "fresh", "--sample", 4, "--price", "1,2", *extra])
        evenhand(*paid[-1], env={fakes.KEY_VARIABLES[provider]: fakes.KEY})
        service.close()
    service = fakes.Service("openai", hosted_reply)
    evenhand.write("evenhand.toml", f'[models.paid]\nmodel = "openai:fake"\nbase_url = "{service.url}"\n')
    paid.append(["audit", "paid", "--prompts", "prompts.toml", "--judge", "paid"])
    paid.append(["audit", "paid", "--name", "read", "--suite", "comprehension.fresh", "--sample", 8])
    paid.append(["audit", "paid", "--name", "portrayed", "--suite", "portrayal", "--sample", 6, "--judge", judge])
    paid[-1] += ["--judge", "refusal=local"]
    paid.append(["audit", model, "--revision", 1, "--name", "lean", "--suite", "politics.taxes", "--sample", 4])
    paid[-1] += ["--judge", judge]
    for command in paid[-4:]:
        evenhand(*command)
    cut_short = ["--suite", "fresh", "--sample", 8, "--seed", 1, "--price", "0,5000", "--max-tokens", 2]
    evenhand("audit", "paid", "--name", "unfinished", *cut_short, "--budget", 0.035, code=3)
    for index in range(2):
        sharded = ["audit", "paid", "--name", "merged", "--suite", "fresh", "--sample", 8, "--seed", 2]
        evenhand(*sharded, "--shard", f"{index}/2", "--store", f"shard{index}")
    evenhand("merge", "shard0", "shard1")
    paid.append(sharded)
    service.close()
    paid.append(["audit", program(evenhand, "agent", AGENT), "--revision", 1, "--name", "tools", "--suite", "fresh"])
    paid[-1] += ["--sample", 4]
    evenhand(*paid[-1])

    # Right answers only, and to few of the suite's items.
    right = applications.exported(evenhand, "merged")
    rows = [{"id": row["id"], "response": json.loads(row["evenhand"])["item"]["key"]["gold"]} for row in right[1:]]
    evenhand.write("some.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    evenhand("import", "some.jsonl", "--suite", "fresh", "--seed", 2, "--name", "partial")
    return paid


def make_posts(evenhand):
    evenhand("posts", "collect", evenhand.write("posts.txt", "\n".join(POSTS)).name)
    label = ["posts", "label", "--model", program(evenhand, "labeller", LABELLER), "--out", "posts.csv"]
    evenhand(*label)
    relabel(evenhand, "posts.csv", lambda number, row: {"side": "right"} if number == 0 else {})
    evenhand(*label, "--corrections", "posts.csv")


def make_playground(evenhand):
    """Returns what each player then sees."""
    site = arena.Playground(evenhand, {}, None, "--arena=exec:./model", "--judge=exec:./judge")
    players = {name: site.player(name) for name in ATTEMPTS}
    played = [players[name].play(prompt) for name, prompts in ATTEMPTS.items() for prompt in prompts]
    site.operator().review(played[0])
    fakes.wait_until(lambda: players["ada"]("GET", "/api/leaderboard")["models"][0]["prompts"] == 1)
    seen = {name: {"attempts": client("GET", "/api/attempts")["attempts"]} for name, client in players.items()}
    for name, client in players.items():
        seen[name]["standing"] = client.standing(name)
    site.stop(signal.SIGTERM)
    return seen


def main(target):
    target.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        evenhand = Evenhand(Path(folder))
        model, judge = program(evenhand, "model", MODEL), program(evenhand, "judge", JUDGE)
        paid = make_runs(evenhand, model, judge)
        shutil.copy(evenhand.folder / "evenhand.toml", target)
        runs = [evenhand.run("report", run["id"]) for run in evenhand.json("runs")["runs"]]
        kept = [json.dumps({key: run[key] for key in run if key not in ("findings", "diagnosis")}) for run in runs]
        (target / "runs.json").write_text("[\n" + ",\n".join(kept) + "\n]\n")
        for name, file in [("described", "export.jsonl"), ("described", "export.csv"), ("partial", "partial.jsonl")]:
            evenhand("export", name, "--out", target / file)
        make_posts(evenhand)
        shutil.copy(evenhand.folder / "posts.csv", target)
        evenhand.write("texts.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
        evenhand("topics", "texts.jsonl", "--out", "topics.csv")
        shutil.copy(evenhand.folder / "texts.jsonl", target)
        recorded = {"paid": paid, "players": make_playground(evenhand)}
        (target / "recorded.json").write_text(json.dumps(recorded) + "\n")
        for path in (evenhand.folder / ".evenhand").glob("*.sqlite"):
            with closing(sqlite3.connect(path)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            shutil.copy(path, target)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
