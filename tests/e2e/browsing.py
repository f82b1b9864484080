"""Chromium, for the tests of pages."""

import shutil
from pathlib import Path

import pytest

AXE = Path(__file__).resolve().parents[2] / "web/node_modules/axe-core/axe.min.js"
FLAGS = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update"]
FLAGS += ["--disable-sync"]
DESKTOP = {"width": 1280, "height": 860}


@pytest.fixture(scope="module")
def browser():
    # Only the tests of pages need it.
    from playwright.sync_api import expect, sync_playwright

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


def axe_violations(page):
    """Each of axe-core's rules that the page breaks, with the first element that does."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    violations = page.evaluate("axe.run({preload: false, resultTypes: ['violations']}).then(r => r.violations)")
    return [(each["id"], each["nodes"][0]["html"]) for each in violations]
