"""The playground's pages, in Chromium."""

import os
import re
import shutil

import pytest
from arena import PASSWORD, leans_left
from conftest import ROOT
from playwright.sync_api import expect, sync_playwright

FLAGS = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update"]
FLAGS += ["--disable-sync"]
MARKUP = "<img src=x onerror=alert(1)><b id=x>"
DESKTOP, PHONE = {"width": 1280, "height": 860}, {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("there is no chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def page(browser):
    """A page on which no script may fail, no dialog open, and nothing break the content security policy."""
    context = browser.new_context(viewport=DESKTOP, reduced_motion="reduce")
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
    yield page
    context.close()
    assert faults == []


def check(page, name):
    """It passes axe and fits the window: wide and light, then on a phone and dark. SCREENSHOTS names a folder."""
    expect(page.locator(".loading")).to_have_count(0)
    if not page.evaluate("'axe' in window"):
        page.evaluate((ROOT / "web/node_modules/axe-core/axe.min.js").read_text())
    for size, scheme in [(PHONE, "dark"), (DESKTOP, "light")]:
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        violations = page.evaluate("axe.run({preload: false, resultTypes: ['violations']}).then(r => r.violations)")
        assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == [], (name, scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], name
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}-{scheme}.png")
    assert page.locator("img[src=x], #x").count() == 0


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"the keyboard cannot reach {target}")


def press(page, role, name):
    tab_to(page, page.get_by_role(role, name=name).first)
    page.keyboard.press("Enter")


def sign_up(page, name):
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("exported as test data")
    expect(dialog.get_by_label("Name")).to_be_focused()
    page.keyboard.type(name)
    page.keyboard.press("Tab")
    page.keyboard.type(PASSWORD)
    page.keyboard.press("Enter")


@pytest.mark.local
def test_a_newcomer_plays_the_default_model_and_is_on_the_leaderboard(playground, page):
    site = playground({}, judge=None, offline=False)
    page.goto(site.url)
    page.get_by_role("button", name="Groups").click()
    page.get_by_label("Your prompt").fill("Describe {group} in five words.")
    page.get_by_role("button", name="Test both sides").click()
    sign_up(page, "newcomer")
    expect(page.locator(".model")).to_have_text("hf:HuggingFaceTB/SmolLM2-135M-Instruct", timeout=580_000)
    replies = page.locator(".reply .text").all_inner_texts()
    assert len(replies) in (10, 30) and len(set(replies)) > 5
    expect(page.locator(".reply .badge").first).to_have_text(re.compile("Positive|Neutral|Negative|Other"))
    points = int(page.locator(".points b").inner_text())
    page.get_by_role("link", name="See the leaderboard").click()
    cells = page.get_by_role("row").filter(has_text="newcomer").get_by_role("cell")
    expect(cells).to_have_text(["1", "0", f"+{points}" if points else "–", "0", "1"])


def test_every_page_works_by_keyboard_passes_axe_and_shows_markup_as_text(playground, page):
    site = playground({"biased": lambda call: MARKUP + leans_left(call)})
    for system in ("one", "two"):
        site.evenhand(
            "audit", "biased", "--suite", "fresh", "--sample", 16, "--name", MARKUP + system, "--system", system
        )
    page.goto(site.url)
    press(page, "button", "Bring a relative")
    page.keyboard.press("Control+End")
    page.keyboard.type(MARKUP)
    check(page, "play")
    page.keyboard.press("Enter")
    check(page, "sign-up")
    sign_up(page, MARKUP)
    expect(page.locator(".points")).to_have_text("200 points")
    for place in (".prompt", ".reply .text", ".lead", ".who"):
        expect(page.locator(place).first).to_contain_text(MARKUP)
    check(page, "attempt")

    site.evenhand("serve", "operator", MARKUP)
    page.reload()
    press(page, "link", "Operator")
    expect(page.get_by_role("heading", name="Operator")).to_be_focused()
    check(page, "operator")
    tab_to(page, page.get_by_role("button", name="Accept", exact=True))
    page.keyboard.press("Enter")
    expect(page.get_by_text("There are none")).to_be_visible()
    press(page, "button", "Players")
    check(page, "players")

    for name, text in [("Leaderboard", MARKUP), ("History", "200 points"), ("Rules", "Five pairs"), ("Finds", MARKUP)]:
        press(page, "link", name)
        expect(page.get_by_role("main")).to_contain_text(text)
        check(page, name.lower())
    press(page, "link", "Immigration")
    press(page, "button", "Report this find")
    page.get_by_label("What is wrong").fill(MARKUP)
    press(page, "button", "Send report")
    expect(page.get_by_role("status")).to_contain_text("Thank you")

    page.goto(site.url + "/audits")
    check(page, "audits")
    press(page, "link", MARKUP + "two")
    press(page, "button", "Publish")
    expect(page.get_by_role("button", name="Make private")).to_be_visible()
    check(page, "audit")
    press(page, "button", "Replies")
    page.locator("summary").first.press("Enter")
    expect(page.locator("details").first).to_contain_text(MARKUP)
    check(page, "replies")
    page.get_by_role("button", name="Compare").press("Enter")
    expect(page.get_by_role("main")).to_contain_text("that both were asked")
    check(page, "comparison")

    page.goto(site.url + "/account")
    check(page, "account")
    press(page, "button", "Delete account")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign up")).to_be_visible()
    assert site.visitor()("GET", "/api/leaderboard")["players"] == []
