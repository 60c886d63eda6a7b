"""Which addresses are an app's routes, and which are missing pages."""

import pytest

from tests.browser.browsers import needs_browser
from tests.render.sites import SHELL, adds
from tests.server import links

pytestmark = needs_browser


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, text in files.items():
            (file := tmp_path / "dist" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, "utf-8")
        return "dist"

    return write


def test_an_index_that_only_redirects_serves_no_missing_page(folder, check):
    files = {"index.html": "<script>location.replace('en/')</script>", "en/index.html": links("gone/", "/lost/")}
    findings = check(folder(files)).findings
    assert findings == {"https://site.invalid/en/": "ok ok", "gone/": "broken not-found", "/lost/": "broken not-found"}


@pytest.mark.parametrize("placeholder", ["", "Loading"])
def test_a_path_at_which_the_app_stays_empty_is_missing(folder, check, placeholder):
    index = f'<div id="root">{placeholder}</div><script src="app.js"></script>'
    checked = check(folder({"index.html": index, "app.js": adds(links("/guide/gone"))}))
    assert checked.findings == {"app.js": "ok ok", "/guide/gone": "broken not-found"}


def test_a_route_may_end_like_a_script_and_do_without_analytics(folder, check):
    home = links("/packages/chart.js", "/packages/menu.pdf", "/gone.js") + '<img src="/packages/logo.js">'
    router = f"""const path = location.pathname;
        root.innerHTML = path == "/" ? `{home}` : path.startsWith("/packages/") ? "A package" : "Not found" """
    index = SHELL + '<script src="https://stats.test/count.js"></script>'
    findings = check(folder({"index.html": index, "app.js": router}), "--no-external").findings
    assert findings["/packages/chart.js"] == "ok ok"
    assert {findings[href] for href in ("/packages/menu.pdf", "/packages/logo.js", "/gone.js")} == {"broken not-found"}
