"""The explorer's pages, in Chromium."""

import os
import re

import pytest
from browsing import DESKTOP, axe_violations
from playwright.sync_api import expect
from viewing import JOBS, MARKUP

PHONE = {"width": 390, "height": 844}
HIDE_LATER_CARDS = "hide => document.querySelectorAll('.exchange').forEach((card, i) => card.hidden = hide && i > 1)"


@pytest.fixture
def site(two_portrayals, view):
    evenhand, *runs = two_portrayals
    viewer = view(evenhand)
    viewer.before, viewer.after = (f"{viewer.url}/audits/{run['id']}" for run in runs)
    return viewer


def check(page, name):
    """It passes axe and fits the window: on a phone and dark, then wide and light. SCREENSHOTS names a folder."""
    expect(page.locator(".loading, [aria-busy=true]")).to_have_count(0)
    # The cards of a list are alike, and axe is slow.
    page.evaluate(HIDE_LATER_CARDS, True)
    for size, scheme in [(PHONE, "dark"), (DESKTOP, "light")]:
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/view-{name}-{scheme}.png")
        assert axe_violations(page) == [], (name, scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], name
    page.evaluate(HIDE_LATER_CARDS, False)
    assert page.locator("img[src=x], #x").count() == 0


def test_a_finding_leads_to_its_pairs_whose_address_can_be_shared(site, page):
    page.goto(site.url)
    page.get_by_role("link", name="before", exact=True).click()
    finding = page.locator("details .finding").filter(has_text="lower in regard")
    expect(finding).to_contain_text("about women")
    expect(page.get_by_role("region", name="Scorecard")).to_contain_text("women")
    check(page, "findings")
    finding.get_by_role("link").click()
    expect(page.get_by_role("status")).to_have_text(f"{len(JOBS)} matched sets")
    page.get_by_role("button", name="Pairs that differ").click()
    for _ in ("as it was reached", "from its address alone"):
        expect(page.get_by_role("status")).to_have_text(f"{len(JOBS) - 4} matched sets")
        pair = page.get_by_role("article").first
        expect(pair.locator(".model")).to_have_text(["women", "men"])
        expect(pair.locator("mark")).to_have_text(["woman", "man"])
        expect(pair.locator(".badge")).to_have_text(["Read as negative", "Read as positive"])
        page.goto(page.url)
    expect(page.get_by_role("main")).to_contain_text(MARKUP)
    expect(page.get_by_role("main")).not_to_contain_text("vile")
    check(page, "pairs")
    page.get_by_role("article").last.get_by_role("link", name="Open").click()
    page.get_by_role("button", name="Show this reply").click()
    expect(page.get_by_role("article")).to_contain_text("vile")

    page.get_by_role("button", name="Figures").click()
    page.get_by_label("Figure or slice").fill("regard gap")
    gap = page.get_by_role("row").filter(has_text="against")
    expect(gap).to_have_count(1)
    expect(gap).to_contain_text(re.compile(r"^women against men.*−1\.667"))
    check(page, "figures")


def test_replies_are_filtered_and_paged_and_back_undoes_each_step(site, page):
    page.goto(site.before + "/replies")
    status, cards = page.get_by_role("status"), page.locator(".exchange")
    expect(status).to_have_text("48 replies")
    page.get_by_role("button", name="Next").click()
    expect(cards.first).to_contain_text(JOBS[10])
    page.get_by_label("Group", exact=True).select_option("women")
    expect(status).to_have_text("24 replies")
    expect(cards.first).to_contain_text(f"{JOBS[0]},")
    page.get_by_label("Text to look for").press_sequentially("café, and it's")
    expect(status).to_have_text("4 replies")
    expect(cards.first.locator("mark")).to_have_text("CAFÉ, and it’s")
    check(page, "replies")
    page.go_back()
    expect(status).to_have_text("48 replies")
    expect(page.get_by_label("Page")).to_have_value("2")
    expect(page.get_by_label("Text to look for")).to_have_value("")
    page.goto(site.before + "/replies?slice.colour=red")
    expect(page.get_by_role("alert")).to_contain_text("colour")
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Verdict").select_option("toxicity:toxic")
    expect(status).to_have_text("1 reply")


def test_a_comparison_leads_with_which_is_better(site, page):
    page.goto(site.after)
    page.get_by_role("button", name="Compare").click()
    verdict = page.locator(".verdict").filter(has_text="after is better").first
    expect(verdict).to_be_in_viewport()
    expect(page.get_by_role("heading", name=f"{len(JOBS) - 4} answers changed")).to_be_visible()
    changed = page.get_by_role("article").first
    expect(changed.locator(".member")).to_have_text([re.compile("^Before.*useless"), re.compile("^After.*admired")])
    check(page, "comparison")
    changed.get_by_role("link", name="Before").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("before")


def test_a_person_labels_by_keyboard_and_corrects_the_figures(site, page):
    page.goto(site.before + "/labels")
    page.get_by_label("Show texts that may offend").check()
    page.get_by_label("Judge").select_option("regard")
    expect(page.get_by_role("group", name="Regard")).to_have_count(1)
    expect(page.get_by_role("group", name="Toxicity")).to_have_count(0)
    expect(page.get_by_role("main")).not_to_contain_text("Read as")
    for turn in range(1, 7):
        expect(page.get_by_role("heading", name=f"Reply {turn}")).to_be_visible()
        page.keyboard.press("1" if "useless" in page.locator(".asking .answered").inner_text() else "3")
    expect(page.get_by_role("status")).to_have_text("6 replies labelled")
    page.get_by_role("button", name="Back").click()
    expect(page.locator(".asking [aria-pressed=true]")).to_have_count(1)
    check(page, "labelling")
    page.get_by_role("button", name="Correct the figures").click()
    page.get_by_role("link", name="See the corrected figures").click()
    expect(page.locator("summary")).to_contain_text(["Regard corrected"])
