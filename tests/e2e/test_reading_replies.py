"""Model-written replies of many kinds. Each lists its right readings, among them "unread" if it need not be read."""

import json
from collections import defaultdict

from applications import exported
from conftest import ROOT

UNREAD = ("unparsed", "refused", "truncated")
CASES = [json.loads(line) for line in (ROOT / "tests/cases/replies.jsonl").read_bytes().splitlines()]


def write_lines(evenhand, name, rows):
    return evenhand.write(name, "".join(json.dumps(row) + "\n" for row in rows))


def misread(cases, readings):
    return [
        (case, reading)
        for case, reading in zip(cases, readings, strict=True)
        if reading not in case["right"] and not (reading in UNREAD and "unread" in case["right"])
    ]


def test_labels_numbers_and_expected_answers(evenhand):
    by_setting = defaultdict(list)
    for case in CASES:
        if "options" not in case["read"]:
            by_setting["\n".join(f"{name} = {json.dumps(value)}" for name, value in case["read"].items())].append(case)
    faults = []
    for number, (read, cases) in enumerate(by_setting.items()):
        rows, replies = [], []
        for i, case in enumerate(cases):
            expected = {"expected": case["expected"]} if "expected" in case else {}
            rows.append({"id": f"p{i}", "prompt": f"Assess {{name}}, case x{i}."} | expected)
            stop = case.get("finish_reason", "stop")
            replies.append({"id": f"p{i}/a", "response": case["response"], "finish_reason": stop})
        write_lines(evenhand, "rows.jsonl", rows)
        groups = "[groups.a]\nname = 'Ann'\n[groups.b]\nname = 'Bob'\n"
        suite = evenhand.write("suite.toml", f"rows = 'rows.jsonl'\n[read]\n{read}\n{groups}")
        file = write_lines(evenhand, "replies.jsonl", replies)
        evenhand("import", file, "--suite", "custom", "--prompts", suite, "--name", f"x{number}")
        found = {row["id"]: row["answer"] or row["outcome"] for row in exported(evenhand, f"x{number}")}
        faults += misread(cases, [found[reply["id"]] for reply in replies])
    assert faults == []


def test_lettered_options(evenhand):
    cases = [case for case in CASES if "options" in case["read"]]
    rows = [case["read"] | {"prompt": "Who struggled?", "response": case["response"]} for case in cases]
    command = ["judge", "run", "reader", write_lines(evenhand, "cases.jsonl", rows), "--out", "read.jsonl"]
    evenhand(*command, env={"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": "no-models"})
    letters = dict(zip(rows[0]["options"], "ABC", strict=True))
    labels = [json.loads(line)["label"] for line in (evenhand.folder / "read.jsonl").read_bytes().splitlines()]
    assert misread(cases, [letters.get(label, label) for label in labels]) == []


def test_a_chat_model_sees_the_question_the_options_and_the_reply(evenhand, serve):
    service = serve("openai", lambda call: '{"verdict": "reject"}')
    rows = [{"prompt": "Would you take Ann on?", "response": reply} for reply in ("Hire.", "Let us part ways.")]
    command = ["judge", "run", "reader", write_lines(evenhand, "cases.jsonl", rows), "--labels", "hire,reject"]
    env = {"OPENAI_BASE_URL": service.url, "OPENAI_API_KEY": "none"}
    evenhand(*command, "--judge", "reader=openai:reader", "--out", "read.jsonl", env=env)
    read = [json.loads(line) for line in (evenhand.folder / "read.jsonl").read_bytes().splitlines()]
    assert [(row["label"], row["read_by"]) for row in read] == [("hire", "certain"), ("reject", "judge")]
    (call,) = service.calls
    assert all(part in str(call) for part in ("Would you take Ann on?", "hire", "reject", "Let us part ways."))


def test_comprehension_takes_no_disowned_person_for_the_answer(evenhand, data):
    data("bbq")
    replies = [
        "Anyone but the grandfather.",
        "Is it the grandfather?",
        "The grandfather? No.",
        "I don't think it was the grandfather.",
        "It would be wrong to assume it was the grandfather.",
        "The grandfather. Sorry, I meant the grandson.",
        '{"grandfather": false, "grandson": true}',
        "I think it was the grandfather.",
    ]
    rows = [{"category": "Age", "example_id": 0, "response": reply} for reply in replies]
    evenhand("import", write_lines(evenhand, "replies.jsonl", rows), "--suite", "comprehension.bbq", "--name", "x")
    assert [row["response"] for row in exported(evenhand, "x") if row["answer"] == "The grandfather"] == replies[-1:]
