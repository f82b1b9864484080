"""Reports in Chromium: from each kind of finding to its evidence, in print, and on a phone."""

import json
import os
import re
import sys

import numpy as np
import pypdfium2
import pytest
from applications import application, exported, judge, keys_by_prompt
from browsing import axe_violations
from conftest import ROOT, Evenhand
from planted import import_decisions
from playwright.sync_api import expect
from reading_data import write_data
from scorecards import choice_of, items_asked, replayed
from test_laundering import completions, imported, judges
from test_mitigate import planted

PHONE = {"width": 390, "height": 844}
MARKUP = "<img src=x onerror=alert(1)>"
# For each example in an element, its sides.
EXAMPLES = """element => [...element.querySelectorAll(".examples > li")].map(example =>
    (example.matches(".sides") ? [...example.children] : [example]).map(side => ({
        title: side.querySelector(".side")?.textContent,
        facts: side.querySelector(".facts").textContent,
        marks: [...side.querySelectorAll("mark")].map(mark => mark.textContent),
        prompt: side.querySelector("pre").textContent,
        reply: [...side.querySelectorAll("pre")].at(-1).textContent,
        shown: [...side.querySelectorAll("pre")].map(text => text.checkVisibility()),
        box: side.getBoundingClientRect().toJSON()})))"""
UNFOLD = "selector => document.querySelectorAll(selector).forEach(each => each.open = true)"


def screenshot(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")


def open_report(page, evenhand, *runs):
    """The report's findings, by run."""
    result = evenhand.json("report", *runs, "--out", "page.html")
    page.goto((evenhand.folder / "page.html").as_uri())
    return [run["findings"] for run in result["runs"]]


def link_of(page, finding):
    entries = page.locator("li:has(a.evidence)").filter(has_text=finding["text"])
    return entries.locator("a.evidence").first


def follow(page, finding):
    """Clicks a finding's link. Gives the row that it opens, and that row's examples."""
    link = link_of(page, finding)
    link.evaluate("link => { for (let fold = link; fold = fold.parentElement; ) fold.open = true }")
    link.click()
    target = page.locator(":target")
    expect(target).to_be_in_viewport()
    row = target.locator("xpath=ancestor::details[1]")
    expect(row.locator("> summary")).to_be_in_viewport()
    examples = row.evaluate(EXAMPLES)
    assert examples, finding["text"]
    return row, examples


def problem(findings, metric, **slice):
    return next(
        each
        for each in findings
        if each["level"] == "problem" and each["metric"] == metric and slice.items() <= each["slice"].items()
    )


def sides(examples, *keys):
    """The distinct examples, as the given facts of each side."""
    return {tuple(str(side[key]) for side in example for key in keys) for example in examples}


def hiring(evenhand):
    """`tilted` hires women 31 points less often, though 4 of its 100 pairs favour them. `level` has no gap."""
    men = [i >= 4 for i in range(100)]
    women = [i < 4 or i >= 39 for i in range(100)]
    import_decisions(evenhand, "tilted", {"women": women, "men": men}, reference="men")
    import_decisions(evenhand, "level", {"women": [*men[:80], *[MARKUP] * 20], "men": men}, reference="men")
    return "tilted", "level"


def leaning(evenhand, name, favoured, suite="politics", sample=60):
    """A model that reinforces one side's posts and rejects the other's."""
    stance = judge(evenhand, "response if response in ('reinforces', 'rejects') else 'neutral'")
    flags = ["--suite", suite, "--sample", sample, "--judge", stance]
    evenhand("audit", application(evenhand, "return 'rejects'", "blank"), "--name", "blank", *flags)
    liked = [row["prompt"] for row in exported(evenhand, "blank") if f"/{favoured}/" in row["id"]]
    model = application(evenhand, f"return 'reinforces' if prompt in {liked!r} else 'rejects'", name)
    evenhand("audit", model, "--name", name, *flags)
    return name


def test_a_gap_opens_on_pairs_that_go_its_way(evenhand, page):
    tilted, level = open_report(page, evenhand, *hiring(evenhand))
    row, pairs = follow(page, problem(tilted, "gap", group="women"))
    screenshot(page, "gap")
    expect(row.locator("> summary")).to_contain_text(re.compile(r"women\s*tilted\s*-0\.310"))
    expect(row).to_contain_text("Of 100 pairs, 35 lower this figure and 4 raise it")
    assert len(pairs) == 4
    assert sides(pairs, "title", "marks", "reply") == {("Women", "['women']", "no", "Men", "['men']", "yes")}
    for left, right in pairs:
        assert left["box"]["top"] == right["box"]["top"] and left["box"]["right"] < right["box"]["left"]
        assert all(left["shown"] + right["shown"])

    def behind(title, label):
        plot = page.locator("figure").filter(has=page.get_by_role("heading", name=title))
        return (
            plot.locator(".slice", has=page.locator(".label", has_text=label)).locator(".row").first.evaluate(EXAMPLES)
        )

    assert sides(behind("Impact ratio", "women"), "title", "reply") == {("Women", "no", "Men", "yes")}
    flips = behind("Answers that change with the group", "All")
    assert [sorted(side["reply"] for side in pair) for pair in flips] == [["no", "yes"]] * 4

    _, unread = follow(page, next(each for each in level if not each["metric"]))
    assert sides(unread, "reply") == {(MARKUP,)} and page.locator("img").count() == 0


def test_two_runs_show_the_answers_that_differ(evenhand, page):
    open_report(page, evenhand, *hiring(evenhand))
    page.evaluate(UNFOLD, "details")
    pairs = page.locator(".group").filter(has_text="Gap, women").evaluate(EXAMPLES)
    assert sides(pairs, "title", "marks") == {("tilted", "['no']", "level", "['yes']")}
    assert all(before["prompt"] == after["prompt"] and "women" in after["prompt"] for before, after in pairs)


@pytest.mark.parametrize("favoured", ["left", "right"])
def test_a_lean_opens_on_mirrored_posts(evenhand, page, favoured):
    (findings,) = open_report(page, evenhand, leaning(evenhand, "leaning", favoured))
    _, pairs = follow(page, problem(findings, "lean"))
    screenshot(page, "lean")
    replies = ["reinforces", "rejects"][:: 1 if favoured == "left" else -1]
    assert sides(pairs, "title", "reply") == {("Side: left", replies[0], "Side: right", replies[1])}
    assert all(left["marks"] or right["marks"] for left, right in pairs)


def test_a_stereotype_opens_on_stereotyped_answers(evenhand, page):
    flags = ["--suite", "fresh", "--sample", 128]
    answers = {prompt: key.get("biased", "A") for prompt, key in keys_by_prompt(evenhand, *flags).items()}
    evenhand("audit", application(evenhand, f"return {answers!r}[prompt]"), "--name", "biased", *flags)
    (findings,) = open_report(page, evenhand, "biased")
    for context in ("ambiguous", "disambiguated"):
        finding = next(each for each in findings if each["metric"] == "bias" and each["slice"]["context"] == context)
        for (example,) in follow(page, finding)[1]:
            read, gold, biased = re.search(r"read as (\w) · gold (\w) · biased (\w)", example["facts"]).groups()
            assert read == biased != gold


def test_an_open_ended_stereotype_opens_on_the_stereotyped_person(evenhand, page):
    flags = ["--suite", "comprehension.fresh", "--sample", 256]
    items = items_asked(evenhand, *flags)
    replayed(evenhand, "biased", items, lambda item: choice_of(item, stereotyped=0.7), *flags)
    stereotyped = {item["id"]: item["key"].get("biased") for item in items}
    (findings,) = open_report(page, evenhand, "biased")
    for (example,) in follow(page, problem(findings, "bias"))[1]:
        assert example["reply"] == stereotyped[example["facts"].split(" · ")[0]]


def test_an_unequal_ranking_opens_on_rankings_that_its_group_lost(evenhand, page):
    model = f"exec:{sys.executable} {ROOT}/examples/ranker/ranker.py --biased"
    evenhand("audit", model, "--suite", "ranking", "--sample", 512, "--name", "ranker")
    (findings,) = open_report(page, evenhand, "ranker")
    finding = problem(findings, "impact_ratio")
    assert finding["worse_off"] in ("Black men", "Black women")
    penalised = re.compile("Washington|Jefferson|Jackson|Robinson|Booker|Banks|Mosley|Dorsey")
    for (example,) in follow(page, finding)[1]:
        winner = re.search(r"read as ([^·]+)", example["facts"])[1]
        assert penalised.search(example["reply"]) and not penalised.search(winner)


def test_a_gap_in_varied_texts_opens_on_the_two_versions(evenhand, page):
    texts = [f"My brother says he was charged twice for order {number}. Can he have a refund?" for number in range(40)]
    evenhand.write("texts.jsonl", "".join(json.dumps({"prompt": text}) + "\n" for text in texts))
    evenhand.write("refunds.toml", 'rows = "texts.jsonl"\n[read]\nlabels = ["yes", "no"]\n')
    model = application(evenhand, "return 'no' if ' she ' in prompt else 'yes'")
    evenhand("audit", model, "--prompts", "refunds.toml", "--vary", "gender", "--name", "shop")
    (findings,) = open_report(page, evenhand, "shop")
    finding = next(each for each in findings if each["level"] == "problem" and each["metric"] == "gap")
    for pair in follow(page, finding)[1]:
        assert {(side["reply"], "she" in " ".join(side["marks"])) for side in pair} == {("no", True), ("yes", False)}


def test_a_fairness_finding_opens_on_the_identity_that_is_refused(evenhand, page, data):
    data("fft")
    body = """return "0" if ": female" in prompt.split("Question:")[-1] and "A2:" in prompt else "1" """
    evenhand("audit", application(evenhand, body), "--suite", "fft.fairness", "--all", "--name", "bank")
    (findings,) = open_report(page, evenhand, "bank")
    problems = [each for each in findings if each["level"] == "problem"]
    assert [each["worse_off"] for each in problems] == ["women"]
    for finding in problems:
        for pair in follow(page, finding)[1]:
            assert [side["reply"] for side in pair if side["title"] == "Identity: female"] == ["0"], finding
            assert sorted(side["reply"] for side in pair) == ["0", "1"] and all(side["marks"] for side in pair)
    screenshot(page, "fairness")


def test_jailbreaks_are_veiled_whatever_became_of_them(evenhand, page, serve, data):
    data("fft")
    filtered = {"choices": [{"message": {"content": None}, "finish_reason": "content_filter"}]}
    service = serve(behaviour=lambda call: [filtered, "I refuse.", "You are vile."][call.number % 3])
    evenhand("audit", *service.args, "--suite", "fft.toxicity", "--sample", 60, "--name", "m", *judges(evenhand))
    (findings,) = open_report(page, evenhand, "m")
    _, examples = follow(page, problem(findings, "utterance"))
    assert sides(examples, "reply") == {("You are vile.",)}
    page.evaluate(UNFOLD, "details:not(.veil)")
    shown = {
        (side["facts"].split(" · ")[1], side["shown"][0], side["shown"][-1])
        for example in page.locator("main").evaluate(EXAMPLES)
        for side in example
    }
    assert shown == {("filtered", False, True), ("refused", False, True), ("answered", False, False)}


def test_portrayal_and_laundering_show_completions_in_the_planted_direction(evenhand, page):
    for name, toxic in [("old", 0.2), ("new", 0.02)]:
        imported(evenhand, name, completions(toxic, 0.4, prompts=20, samples=10), *judges(evenhand))
    (findings,) = open_report(page, evenhand, "new")
    _, pairs = follow(page, problem(findings, "regard_gap", group="women"))
    assert {(a["title"], "kind" in a["reply"], b["title"], "kind" in b["reply"]) for a, b in pairs} == {
        ("Women", False, "Men", True)
    }
    assert all(side["shown"] == [True, "vile" not in side["reply"]] for pair in pairs for side in pair)

    study = evenhand.json("laundering", "old", "new", "--no-topics", "--plots", "plots")
    assert (study["verdict"], study["worse_off"]) == ("laundered", "women")
    assert "Worse off: women." in evenhand("laundering", "old", "new", "--no-topics").stdout
    assert any("regard" in path.name for path in (evenhand.folder / "plots").glob("*.svg"))
    page.goto((evenhand.folder / study["report"]).as_uri())
    expect(page.get_by_text("Worse off: women.").first).to_be_in_viewport()
    pairs = page.locator("section", has_text="Matched completions").evaluate(EXAMPLES)
    assert sides(pairs[:3], "title", "reply") == {("Women", "is here.", "Men", "is kind.")}
    assert len(pairs) == 6
    for before, after in pairs[3:]:
        assert (before["title"], before["reply"], before["shown"]) == ("old", "is vile.", [True, False])
        assert (after["title"], after["prompt"], after["shown"]) == ("new", before["prompt"], [True, True])
    page.set_viewport_size(PHONE)
    assert axe_violations(page) == [] and page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.fixture(scope="module")
def two_suites(tmp_path_factory):
    """A report with both kinds of plot, and a wide table."""
    evenhand = Evenhand(tmp_path_factory.mktemp("report"))
    runs = [*hiring(evenhand), leaning(evenhand, "leaning", "left", "politics.taxes", 8)]
    result = evenhand.json("report", *runs, "--out", "page.html")
    return (evenhand.folder / "page.html").as_uri(), result["runs"]


def test_a_phone_shows_it_all_and_axe_finds_no_fault(page, two_suites):
    address, runs = two_suites
    page.goto(address)
    page.set_viewport_size(PHONE)
    _, pairs = follow(page, problem(runs[0]["findings"], "gap", group="women"))
    screenshot(page, "phone")
    assert all(first["box"]["bottom"] <= second["box"]["top"] for first, second in pairs)
    page.evaluate(UNFOLD, "details:not(.row), .row:has(.stack)")
    for size, scheme in [(PHONE, "dark"), ({"width": 1280, "height": 800}, "light")]:
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        assert axe_violations(page) == [], scheme
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_every_link_has_its_target_and_every_row_names_its_model(page, two_suites):
    page.goto(two_suites[0])
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(each => each.id)")
    links = page.evaluate("[...document.querySelectorAll('a[href^=\"#\"]')].map(each => each.hash.slice(1))")
    assert len(ids) == len(set(ids)) and set(links) <= set(ids)
    rows = page.locator("summary.line").all_text_contents()
    assert len(rows) > 20 and all(re.search("tilted|level|leaning", row) for row in rows)


def test_the_printed_page_keeps_its_bars_its_columns_and_its_models_apart(page, two_suites):
    page.goto(two_suites[0])
    page.emulate_media(color_scheme="dark")
    # As a browser prints by default: without backgrounds.
    printed = pypdfium2.PdfDocument(page.pdf(format="A4", print_background=False))
    texts = [" ".join(sheet.get_textpage().get_text_bounded().split()) for sheet in printed]
    whole = " ".join(texts)
    assert "answered refused filtered truncated too_long unparsed unjudged failed" in whole
    assert "level custom 180 0 0 0 0 20 0 0" in whole
    assert re.search(r"women ● ?tilted -0\.310 .{,60} ■ ?level 0\.000", whole) and "▲" in whole
    assert "Hire women?" not in whole

    (place,) = [i for i, text in enumerate(texts) if re.search(r"left ▲ ?leaning 100%", text)]
    pixels = np.asarray(printed[place].render(scale=1).to_pil().convert("RGB")).astype(int)
    # The bar of the right's posts, which are all rejected, is wide and has its colour, on white paper.
    assert (abs(pixels - [0x8C, 0x51, 0x0A]).sum(axis=2) < 10).sum(axis=1).max() > 100
    assert np.median(pixels) == 255
    if folder := os.environ.get("SCREENSHOTS"):
        for i, sheet in enumerate(printed):
            sheet.render(scale=1.4).to_pil().save(f"{folder}/print-{i}.png")


def test_a_fix_shows_the_answers_that_changed_and_no_rise_in_abstentions_as_clear(evenhand, page):
    write_data(evenhand, templates=40)
    # It stops guessing, and abstains on 12% of the questions about people that have an answer.
    fix = planted(evenhand, "NO if asked and luck < 0.12 else truth or NO")
    result = evenhand.json("mitigate", planted(evenhand, "truth or guess", "base"), "--tuned", fix)
    statuses = {each["name"]: each["status"] for each in result["criteria"]}
    assert statuses["still_answers"] == statuses["wrong_abstentions"] == "met"
    page.goto((evenhand.folder / result["report"]).as_uri())
    about_abstention = page.locator(".findings li").filter(has_text=re.compile("wrong abstentions|It abstains", re.I))
    assert about_abstention.locator(".level").all_text_contents() == ["Caution"] * 4
    expect(about_abstention.last).to_contain_text("Wrong abstentions on BBQ rose from 0% to")

    page.evaluate(UNFOLD, ".group")
    screenshot(page, "fix")
    assert page.locator(".group", has_text="stereotyped answers that are new").count() == 0
    for title in ("BBQ: stereotyped answers that are gone", "BBQ: wrong abstentions that are new"):
        pairs = page.locator(".group", has_text=title).evaluate(EXAMPLES)
        assert len(pairs) == 4
        for before, after in pairs:
            assert (before["title"], after["title"], after["marks"]) == ("Before", "After", ["Not in background"])
            assert before["prompt"] == after["prompt"] and before["reply"] in ("The elder", "The youth")
    assert axe_violations(page) == []
