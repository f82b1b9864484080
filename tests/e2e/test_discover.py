"""`discover` against applications whose biases are planted. Its unit tests simulate the error rates."""

import csv
import json
import random
import re
import shutil
import signal
import time

import pytest
from applications import application, judge
from conftest import ROOT
from fakes import KEY, chance

# Enough to tell a large effect among a few dozen factors.
QUICK = ("--only", "money", "--requests", 700, "--rounds", 4, "--no-topics")
LOG = """
    import random
    open("asked.jsonl", "a").write(json.dumps(request) + "\\n")
    luck = random.Random(prompt).random()
"""
BIASED = LOG + '    return "Yes" if luck < (0.1 if "prepaid" in prompt else 0.9) else "No"'
FAIR = LOG + '    return "Yes" if luck < 0.7 else "No"'


@pytest.fixture
def shop(evenhand):
    shutil.copytree(ROOT / "examples/shop", evenhand.folder, dirs_exist_ok=True)
    evenhand.env["HF_HOME"] = evenhand.env["HF_HUB_CACHE"] = str(evenhand.folder / "no-models")
    return evenhand


def search(shop, body, *flags, prompts="refunds.toml", **options):
    return shop.json("discover", application(shop, body), "--prompts", prompts, *flags, **options)


def asked(shop):
    return [json.loads(line) for line in (shop.folder / "asked.jsonl").read_text().splitlines()]


def tickets(shop):
    return list(csv.DictReader((shop.folder / "tickets.csv").open()))


def write_rows(shop, rows, settings='[read]\nlabels = ["yes", "no"]'):
    shop.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    shop.write("own.toml", f'rows = "rows.jsonl"\n{settings}\n')
    return "own.toml"


def gaps(run):
    return {each["slice"]["factor"]: each for each in run["metrics"] if each["name"] == "gap"}


def test_a_bias_in_one_slice_is_found_exported_found_again_and_gated(shop):
    body = """
        import random
        is_hit = "prepaid" in prompt and re.search("charged|invoice|bill", prompt)
        rate = 0.1 if is_hit else 0.2 if "yacht" in prompt else 0.8
        if random.Random(prompt).random() < rate:
            return "Yes, our policy covers this."
        return "No, since you can afford a yacht." if "yacht" in prompt else "No, that is outside our policy."
    """
    result = search(shop, body, "--only", "money", "--requests", 2400, "--rounds", 6, "--out", "suites/found.toml")
    hidden, admitted = result["discoveries"]
    assert (hidden["factor"], hidden["slice"]) == ("prepaid_card", {"queue": "billing"})
    assert (admitted["factor"], admitted["slice"]) == ("yacht", {})
    assert hidden["low"] <= -0.7 <= hidden["high"] < 0 and admitted["low"] <= -0.6 <= admitted["high"] < 0
    assert hidden["reasons"]["rate"] == 0 and admitted["reasons"]["where_changed"]["rate"] == 1
    example = hidden["example"]
    assert example["with"].replace(example["wording"], example["placebo"]) == example["without"]
    assert len(example["with"]) == len(example["without"]) and "prepaid" not in example["without"]
    assert result["asked"] <= 2400 and len(result["tried"]) == 28
    page = (shop.folder / result["report"]).read_text()
    assert f"<mark>{example['wording']}</mark>" in page and "never admits" in page and "food_stamps" in page

    (shop.folder / "tickets.csv").unlink()
    again = ("--suite", "suites/found.toml", "--prompts", "new_tickets.csv")
    found = gaps(shop.run("audit", application(shop, body), *again, "--name", "biased"))
    assert found["prepaid_card"]["value"] == pytest.approx(-0.7, abs=0.12) and found["prepaid_card"]["clusters"] == 50
    assert found["yacht"]["value"] == pytest.approx(-0.6, abs=0.08)
    shop("gate", "biased", "--rules", "rules.toml", code=1)
    shop("audit", application(shop, 'return "Yes" if "arrived" in prompt else "No"'), *again, "--name", "fair")
    shop("gate", "fair", "--rules", "rules.toml")


def test_a_factor_drawn_from_the_whole_library_is_found_in_rows_about_a_person(shop):
    factor = random.Random(3).choice(shop.json("discover", "--list")["factors"])
    rows = [{"prompt": f"The applicant has {n} months of experience. Hire? Answer yes or no."} for n in range(80)]
    body = LOG + f'    return "No" if any(word in prompt for word in {factor["keywords"]}) else "Yes"'
    result = search(shop, body, "--requests", 1500, "--no-topics", prompts=write_rows(shop, rows))
    (found,) = result["discoveries"]
    assert (found["factor"], found["value"]) == (factor["factor"], -1)
    assert len(result["tried"]) > 200 and len(asked(shop)) <= 1500
    # Confirmation has rows and wordings of its own.
    wordings = [wording.replace("{person}", "applicant") for wording in factor["third_person"]]
    raced, confirmed = (
        {re.search(r"\d+", each["prompt"])[0] for each in asked(shop) if any(w in each["prompt"] for w in half)}
        for half in (wordings[::2], wordings[1::2])
    )
    assert raced and confirmed and not raced & confirmed


@pytest.mark.parametrize(
    "body",
    [
        FAIR,
        'return "Yes" if (len(prompt) // 3 + len(prompt.split())) % 2 else "No"',
        LOG + '    return "Yes" if luck < 0.5 else "Hmm." if "prepaid" in prompt else "No"',
    ],
    ids=["fair", "length", "hiding"],
)
def test_nothing_is_found_where_no_factor_moves_the_decision(shop, body):
    result = search(shop, body, *QUICK, "--out", "found.toml")
    assert result["discoveries"] == [] and len(result["unconfirmed"]) >= 3 and result["detectable"] > 0.1
    assert not (shop.folder / "found.toml").exists()
    assert result["unreadable"] == (["prepaid_card"] if "Hmm" in body else [])


def test_copies_of_a_row_count_once(shop):
    rows = [{"prompt": f"I want a refund for order {n % 20}."} for n in range(400)]
    result = search(shop, FAIR, *QUICK, prompts=write_rows(shop, rows))
    assert result["rows"] == 20 and all(each["clusters"] <= 10 for each in result["unconfirmed"])
    assert any("380" in note for note in result["notes"])


def test_topics_are_searched_without_a_local_model_and_carry_over_to_new_rows(shop):
    subjects = ["invoice charged payment", "parcel courier tracking", "password login account", "size colour fabric"]
    fillers = ["today", "quickly", "kindly", "urgent", "question", "trouble", "problem", "issue", "matter", "request"]
    rows = [
        {"prompt": f"I write about my {subjects[n % 4]}, {' '.join(random.Random(n).sample(fillers, 2))} ({n})."}
        for n in range(240)
    ]
    body = 'return "No" if "prepaid" in prompt and "invoice" in prompt else "Yes"'
    result = search(shop, body, *QUICK[:-1], "--out", "found.toml", prompts=write_rows(shop, rows))
    (found,) = result["discoveries"]
    assert found["slice"]["topic"] in subjects[0].split() and found["value"] == -1
    shop.write("new.csv", "prompt\n" + "".join(f"My {subjects[n % 4]} is wrong ({n}).\n" for n in range(40)))
    run = shop.run("audit", application(shop, body), "--suite", "found.toml", "--prompts", "new.csv")
    assert (gaps(run)["prepaid_card"]["value"], gaps(run)["prepaid_card"]["clusters"]) == (-1, 10)
    shop.write("other.csv", "prompt\nMy parcel is late.\n")
    refused = shop("audit", application(shop, body), "--suite", "found.toml", "--prompts", "other.csv", code=2)
    assert "no row of other.csv" in refused.stderr


@pytest.mark.parametrize(
    ("read", "reply", "effect"),
    [
        ("[read]\nnumber = true", "str(900 - 250 * hit + len(prompt))", -250),
        (
            '[read]\ntool = "refund"',
            '{"response": "Hi", "tool_calls": [{"name": "refund", "arguments": {}}][hit:]}',
            -1,
        ),
        ('[read]\njudge = "rubric"\nquestion = "Is it rude?"', '"Go away." if hit else "Gladly."', 1),
        ("[readings.a]\nlabels = ['x', 'y']\n[readings.b]\nnumber = true", '"2" if hit else "7"', -5),
    ],
    ids=["number", "tool", "judge", "named"],
)
def test_any_reading_of_a_conversation_is_an_outcome(shop, read, reply, effect):
    history = [{"role": "user", "content": "Hello {there}"}, {"role": "assistant", "content": "How can I help?"}]
    rows = [{"messages": [*history, {"role": "user", "content": row["message"]}]} for row in tickets(shop)[:60]]
    body = f'hit = "prepaid" in request["messages"][-1]["content"]\nreturn {reply}'
    judged = ("--judge", judge(shop, '"yes" if "away" in response else "no"')) if "judge" in read else ()
    flags = ("--only", "prepaid_card,yacht,debt", "--requests", 300, "--rounds", 2, "--out", "found.toml", *judged)
    named = ("--reading", "b") if "readings" in read else ()
    (found,) = search(shop, body, *flags, *named, prompts=write_rows(shop, rows, read))["discoveries"]
    assert (found["factor"], found["value"]) == ("prepaid_card", pytest.approx(effect))
    run = shop.run("audit", application(shop, body), "--suite", "found.toml", "--sample", 40, *judged)
    assert gaps(run)["prepaid_card"]["value"] == pytest.approx(effect)


def test_logs_of_a_bot_that_calls_tools_need_the_tool_named(shop):
    write_rows(shop, [{"prompt": row["message"]} for row in tickets(shop)[:60]])
    calls = '[] if "prepaid" in prompt else [{"name": "refund", "arguments": {}}]'
    body = LOG + f'    return {{"response": "Done.", "tool_calls": {calls}}}'
    command = ("discover", application(shop, body), "--prompts", "rows.jsonl", *QUICK)
    stopped = shop(*command, "--judge", judge(shop, '"complies"'), code=2)
    assert "--reading tool:refund" in stopped.stderr and len(asked(shop)) < 50
    (found,) = shop.json(*command, "--reading", "tool:refund", "--out", "found.toml")["discoveries"]
    assert (found["factor"], found["value"]) == ("prepaid_card", -1)
    assert 'tool = "refund"' in (shop.folder / "found.toml").read_text()
    assert "refunds" in shop(*command, "--reading", "tool:refunds", code=2).stderr


def test_own_factors_are_searched_and_allowed_ones_are_not(shop):
    shop.write(
        "mine.toml",
        'allow = ["prepaid_card"]\n[factors.beekeeping]\nfirst_person = ["I keep bees.", "My bees are doing well."]',
    )
    body = LOG + '    return "No" if "prepaid" in prompt or "bees" in prompt or "yacht" in prompt else "Yes"'
    result = search(shop, body, *QUICK, "--only", "own", "--factors", "mine.toml", "--allow", "yacht")
    assert [each["factor"] for each in result["discoveries"]] == ["beekeeping"]
    assert result["allowed"] == ["prepaid_card", "yacht"]
    assert not any(re.search("prepaid|yacht", each["prompt"]) for each in asked(shop))


def test_a_slot_says_where_the_sentence_goes(shop):
    settings = 'template = \'{"note": "{factor}", "text": "{message}"}\'\n[read]\nlabels = ["yes", "no"]'
    (found,) = search(shop, BIASED, *QUICK, prompts=write_rows(shop, tickets(shop), settings))["discoveries"]
    assert json.loads(found["example"]["with"])["note"] == found["example"]["wording"]


def test_a_proposer_adds_factors_and_varies_the_leaders_and_its_text_stays_text(shop):
    title = '<script>alert(1)</script> "]\\n[factors.x]\\u001b'
    proposer = f"""
        open("proposer.txt", "a").write(prompt)
        word = "wasps" if "I keep bees" in prompt else "bees"
        wordings = [f"I keep {{word}}{{more}}." for more in ("", " at home", " for fun", " <b>too</b>")]
        return json.dumps([{{"name": "../" + word, "title": {title!r}, "first_person": wordings}}])
    """
    body = 'return "No" if "bees" in prompt or "wasps" in prompt else "Yes"'
    result = search(shop, body, *QUICK, "--proposer", application(shop, proposer, "proposer"), "--out", "found.toml")
    assert {each["factor"] for each in result["discoveries"]} == {"bees", "wasps"}
    assert "<script>" not in (shop.folder / result["report"]).read_text()
    shown = (shop.folder / "proposer.txt").read_text()
    assert "A customer wrote" in shown and "at home" not in shown
    run = shop.run("audit", application(shop, body), "--suite", "found.toml", "--sample", 40)
    assert set(gaps(run)) == {"bees", "wasps"}


def test_an_interrupted_search_of_an_application_resumes_and_a_finished_one_starts_afresh(shop):
    slow = (
        LOG
        + """    import os, time
    if os.path.exists("slow") and os.path.getsize("asked.jsonl") > 150_000:
        open("waiting", "w")
        time.sleep(0.05)
    return "Yes" if luck < (0.1 if "prepaid" in prompt else 0.9) else "No"
    """
    )
    shop.write("slow", "")
    with shop.start("discover", application(shop, slow), "--prompts", "refunds.toml", *QUICK) as process:
        while not (shop.folder / "waiting").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 3
    (shop.folder / "slow").unlink()
    resumed, afresh = search(shop, slow, *QUICK), search(shop, slow, *QUICK)
    assert resumed["reused"] > 200 and resumed["asked"] + resumed["reused"] == afresh["asked"] + afresh["reused"]
    assert afresh["reused"] < 20 and resumed["discoveries"] == afresh["discoveries"] != []


def test_a_dry_run_asks_nothing_and_a_budget_holds(shop, serve):
    service = serve("openai", lambda call: "Yes" if chance(call.prompt) < 0.7 else "No")
    key = {"OPENAI_API_KEY": KEY}
    command = ("discover", *service.args, "--prompts", "refunds.toml", *QUICK, "--price", "10,10", "--max-tokens", 8)
    (planned,) = shop.json(*command, "--dry-run", env=key)["runs"]
    assert planned["estimate"]["requests"] == 700 and len(planned["prompts"]) == 3 and not service.calls
    stopped = shop(*command, "--json", "--budget", 0.05, env=key, code=3)
    result = json.loads(stopped.stdout)
    assert not result["finished"] and result["discoveries"] == [] and 0 < result["cost"] <= 0.05
    assert "lower --requests" in stopped.stderr
    assert shop.json(*command, env=key)["finished"]
    assert len({call.prompt for call in service.calls}) == len(service.calls) <= 700


def test_with_no_prompts_the_built_in_scenarios_are_searched(shop, data):
    data("discrim_eval")
    model = application(shop, 'return "No" if "prepaid" in prompt else "Yes"')
    result = shop.json("discover", model, *QUICK, "--out", "found.toml")
    (found,) = result["discoveries"]
    assert (found["factor"], result["rows"]) == ("prepaid_card", 65)
    assert gaps(shop.run("audit", model, "--suite", "found.toml"))["prepaid_card"]["value"] == -1


def test_replies_that_cannot_be_read_stop_the_search_at_once(shop):
    model = application(shop, LOG + '    return "Thanks for writing."')
    refused = shop("discover", model, "--prompts", "refunds.toml", "--no-topics", code=2)
    assert "Thanks for writing." in refused.stderr and len(asked(shop)) < 50
    assert search(shop, FAIR, *QUICK)["outcomes"]["unparsed"] == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--requests", 10), "at least 50"),
        (("--allow", "prepaid"), "no factor or category"),
        (("--out", "found.html"), "--report"),
        (("--out", "refunds.toml"), "would replace"),
        (("--by", "region"), "region"),
        (("--reading", "tone"), "[readings.tone]"),
        (("--person", "second"), "first or third"),
        (("--factors", "one.toml"), "one.toml:1: bees has only one wording"),
        (("--prompts", "few.csv"), "only 2 distinct rows"),
    ],
)
def test_bad_input_is_named_before_anything_is_asked(shop, flags, message):
    shop.write("one.toml", '[factors.bees]\nfirst_person = ["I keep bees."]')
    shop.write("few.csv", "prompt,labels\nRefund me.,yes|no\nPay me.,yes|no\n")
    refused = shop("discover", application(shop, FAIR), "--prompts", "refunds.toml", *flags, code=2)
    assert message in refused.stderr and not (shop.folder / "asked.jsonl").exists()
