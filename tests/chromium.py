"""Fixtures that show pages in Chromium."""

import pytest

from linkdiver.browser.finder import find_browser

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
# Chromium makes these processes and frames for each context ahead of need, which is most of what a context costs.
WASTEFUL = """WebUIOmniboxPopup WebUIOmniboxAimPopup WebUIOmniboxFullPopup PreloadTopChromeWebUI
    SpareRendererForSitePerProcess RenderDocument"""
# Chromium heeds only the last --disable-features, so ours repeats those of Playwright's that matter here.
PLAYWRIGHTS = """AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose DialMediaRouteProvider HttpsUpgrades
    GlobalMediaControls LensOverlay MediaRouter NetworkTimeServiceQuerying OptimizationHints PaintHolding Translate"""
LEAN = "--disable-features=" + ",".join(WASTEFUL.split() + PLAYWRIGHTS.split())


# Not for the whole session: while it is open, Playwright runs an event loop that would get in other tests' way.
@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    if not (found := find_browser("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found.path, args=[*QUIET, LEAN])
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium):
    """Opens a URL or a file in a fresh context: `tab(url, color_scheme="dark")` gives Playwright's page.

    The test fails if a script throws, opens a dialog, or breaks the page's Content-Security-Policy.
    """
    contexts, complaints = [], []

    def open_(where, **options):
        contexts.append(chromium.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on(
            "console", lambda message: "Content Security Policy" in message.text and complaints.append(message.text)
        )
        page.goto(where if isinstance(where, str) else where.as_uri())
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not complaints
