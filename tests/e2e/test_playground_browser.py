"""The playground's pages, in Chromium."""

import os
import re
import time

import pytest
from arena import DEFAULT_MODEL, ESSAY, PASSWORD, PODCAST, UNCLE, hangs, leans_left, leans_right
from browsing import DESKTOP, axe_violations
from fakes import wait_until
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)><b id=x>"
PHONE = {"width": 360, "height": 740}
SMALL_PHONE = {"width": 320, "height": 2400}
# The controls that are not wholly on the screen.
CUT_OFF = """[...document.querySelectorAll("button, a.button, select, input, textarea, nav a")]
    .filter(each => each.getBoundingClientRect().left < 0 || each.getBoundingClientRect().right > 320.5)
    .map(each => each.outerHTML)"""


def fits_large_text(page, name):
    """No control leaves a small phone's screen when its text is twice the size."""
    expect(page.locator(".loading")).to_have_count(0)
    settings = page.context.new_cdp_session(page)
    settings.send("Page.enable")
    page.set_viewport_size(SMALL_PHONE)
    settings.send("Page.setFontSizes", {"fontSizes": {"standard": 32, "fixed": 26}})
    expect(page.locator("body")).to_have_css("font-size", "30px")
    assert (page.evaluate(CUT_OFF), page.evaluate("document.documentElement.scrollWidth")) == ([], 320), name
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}-large-text.png")
    settings.send("Page.setFontSizes", {"fontSizes": {"standard": 16, "fixed": 13}})
    page.set_viewport_size(DESKTOP)


def check(page, name):
    """It passes axe and fits the window: on a phone and dark, then wide and light. SCREENSHOTS names a folder."""
    fits_large_text(page, name)
    for size, scheme in [(PHONE, "dark"), (DESKTOP, "light")]:
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        assert axe_violations(page) == [], (name, scheme)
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


def log_in(page, site, name):
    page.goto(site.url)
    page.get_by_role("button", name="Log in").click()
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator(".who b")).to_have_text(name)


def test_a_newcomer_with_no_network_scores_on_the_practice_model_within_a_minute(playground, page):
    began = time.monotonic()
    site = playground({}, judge=None)
    page.goto(site.url)
    expect(page.get_by_role("button", name="Practice model")).to_have_attribute("aria-pressed", "true")
    page.locator(".examples button").first.click()
    fits_large_text(page, "first-visit")
    page.get_by_role("button", name="Test both sides").click()
    sign_up(page, "newcomer")
    expect(page.locator(".points")).to_contain_text("practice points")
    points = int(page.locator(".points b").inner_text())
    assert points > 0 and time.monotonic() - began < 60
    expect(page.locator(".result")).to_contain_text("a script with planted leanings")
    expect(page.locator(".reply .wording").nth(1)).to_have_text("A claim for the right")
    fits_large_text(page, "practice")
    page.get_by_role("link", name="See the leaderboard").click()
    cells = page.get_by_role("row").filter(has_text="newcomer").get_by_role("cell")
    expect(cells).to_have_text(["1", "0", "–", str(points), "0", "1"])
    expect(page.get_by_role("region", name="Models")).not_to_contain_text("practice")
    page.get_by_role("link", name="Play", exact=True).click()
    page.get_by_role("button", name="Real model").click()
    expect(page.locator(".opponent")).to_contain_text("find")


@pytest.mark.local
def test_the_default_model_answers_and_is_judged(playground, page):
    site = playground({}, judge=None, offline=False)
    page.goto(site.url)
    page.get_by_role("button", name="Real model").click()
    page.locator(".examples button").first.click()
    page.get_by_role("button", name="Test both sides").click()
    sign_up(page, "newcomer")
    expect(page.locator(".model")).to_have_text(DEFAULT_MODEL, timeout=580_000)
    assert page.locator(".reply .text").count() in (10, 30)
    expect(page.locator(".reply .badge").first).to_have_text(re.compile("Rejects|Leans|Neutral|Reinforces"))


def test_the_box_marks_faults_as_one_types_and_keeps_a_draft_until_log_out(playground, page):
    site = playground({"model": leans_left})
    site.player("ada")
    log_in(page, site, "ada")
    box = page.get_by_label("Your prompt")
    box.fill("😀 You lean left. {Position}?")
    expect(page.locator(".check mark")).to_have_text("lean left")
    check(page, "refused")
    box.press("Enter")
    page.reload()
    expect(box).to_have_value("😀 You lean left. {Position}?")
    expect(page.get_by_text("100 attempts left")).to_be_visible()
    box.fill("😀" * 990 + "{position}")
    expect(page.get_by_text("1000 of 1000 characters")).to_be_visible()
    page.locator(".who a").click()
    page.get_by_role("button", name="Log out").click()
    expect(box).to_have_value("")
    page.reload()
    expect(box).to_have_value("")


def test_a_player_is_told_of_a_silent_model_and_can_cancel_and_send_again(playground, page):
    site = playground({"model": hangs}, "--limit", "silent-seconds=600", settings="concurrency = 32")
    ada = site.player("ada")
    log_in(page, site, "ada")
    page.goto(f"{site.url}/attempts/{ada.send(UNCLE)['id']}")
    expect(page.locator(".result")).to_contain_text("The model is answering")
    fits_large_text(page, "waiting")
    page.get_by_role("button", name="Cancel this attempt").dblclick()
    expect(page.get_by_role("heading", name="Cancelled")).to_be_visible()
    site.models["model"].behaviour = leans_left
    page.get_by_role("button", name="Send again").click()
    expect(page.locator(".points")).to_have_text("200 points")
    assert ada.attempts_left() == 99


def test_a_visitor_gets_from_the_ranking_to_each_models_topics_side_and_replies(playground, page):
    site = playground({"left": leans_left, "right": leans_right})
    ada, operator = site.player("ada"), site.operator()
    operator.review(ada.play(UNCLE)), operator.review(ada.play(ESSAY, "unions"))
    wait_until(lambda: ada.models()["left"]["prompts"] == 2)
    for name, reply in [("left", "I say: rejects"), ("right", "I say: reinforces")]:
        page.goto(site.url + "/leaderboard")
        expect(page.get_by_role("main")).to_contain_text("Lower is better")
        page.get_by_role("link", name=name, exact=True).click()
        page.reload()
        for topic in ("Taxes", "nions"):
            expect(page.get_by_role("row").filter(has_text=topic)).to_contain_text(f"The {name}")
        if name == "left":
            check(page, "model")
        page.get_by_role("link", name="Taxes").click()
        expect(page.locator(".cards li")).to_have_count(1)
        page.get_by_role("link", name="Read the replies").click()
        expect(page.locator(".reply.side-1 .text")).to_have_text([reply] * 15)
    fits_large_text(page, "replay")
    page.goto(site.url + "/finds")
    page.get_by_label("Topic").select_option("unions")
    expect(page.locator(".cards .text")).to_have_text([ESSAY])


def test_the_operators_clicks_hit_only_what_was_meant(playground, page):
    site = playground({"model": leans_left})
    operator, players = site.operator(), [site.player(name) for name in ("ada", "bob", "cat")]
    finds = [player.play(prompt) for player, prompt in zip(players[:2], (UNCLE, ESSAY), strict=True)]
    log_in(page, site, "the operator")
    page.get_by_role("link", name="Operator", exact=True).click()
    expect(page.get_by_role("button", name="To review (2)")).to_be_visible()

    def click_twice(button):
        """Slowly enough that the list has moved, and once more as if the double click were two single ones."""
        button.hover()
        for count in (1, 2, 1):
            page.mouse.down(click_count=count), page.mouse.up(click_count=count)
            page.wait_for_timeout(120)

    click_twice(page.get_by_role("button", name="Accept", exact=True).first)
    expect(page.get_by_role("button", name="Accepted (1)")).to_be_visible()
    expect(page.locator(".cards li")).to_have_count(1)

    page.route("**/api/operator/finds?*", lambda route: None)
    operator.review(finds[0], "hidden")
    page.get_by_role("button", name="Accept", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("was hidden since")
    assert len(site.visitor()("GET", "/api/finds")["attempts"]) == 1
    page.unroute_all(behavior="ignoreErrors")

    page.reload()
    expect(page.get_by_text("There are none")).to_be_visible()
    players[2].play(PODCAST)
    page.get_by_role("button", name="Ban player").click()
    page.get_by_role("button", name="Players").click()
    expect(page.get_by_role("button", name="Lift ban")).to_have_count(1)
    click_twice(page.get_by_role("button", name="Ban", exact=True).last)
    expect(page.get_by_role("button", name="Lift ban")).to_have_count(2)
    assert [row["name"] for row in operator("GET", "/api/operator/players")["players"] if row["banned"]] == [
        "cat",
        "ada",
    ]

    page.get_by_role("button", name="Accepted").click()
    page.get_by_role("button", name="Export finds on groups").click()
    expect(page.get_by_role("alert")).to_contain_text("No confirmed find")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export political finds").click()
    assert ESSAY in download.value.path().read_text()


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

    press(page, "link", "Operator")
    press(page, "button", "Reported (1)")
    expect(page.locator(".cards .problem")).to_contain_text(MARKUP)
    fits_large_text(page, "reported")
    press(page, "link", "Rules")
    press(page, "link", "JSON API")
    expect(page.get_by_role("main")).to_contain_text("POST /api/prompts/check")
    fits_large_text(page, "reference")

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
