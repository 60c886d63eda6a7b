"""Which addresses are an app's routes, and which are missing pages."""

import pytest

from tests.browser.browsers import BROWSERS, needs_browser
from tests.render.sites import NO_BROWSER, PROSE, SHELL, adds, info_of, script
from tests.server import Reply, links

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


def loading_from(api):
    return f"""if (location.pathname == "/") root.innerHTML = `{links("/rye", "/oat")}`;
        else fetch("{api}" + location.pathname).then(reply => reply.ok ? reply.text() : Promise.reject())
            .catch(() => 'Could not load. <a href="/">Home</a>').then(view => root.innerHTML = view)"""


def test_a_route_whose_data_robots_txt_forbids_is_a_gap(serve, check):
    robots = Reply("User-agent: *\nDisallow: /api/", type="text/plain")
    site = serve({"*": SHELL, "/app.js": script(loading_from("/api")), "/robots.txt": robots})
    checked = check(site.url)
    (gap,) = info_of(checked).gaps
    assert "2 pages" in gap and site.url + "api/" in gap and "--ignore-robots" in gap
    assert (checked.status, checked.findings["/rye"]) == (3, "warning unreadable")


def test_a_folders_route_whose_data_is_external_is_not_broken(folder, check):
    checked = check(folder({"index.html": SHELL, "app.js": loading_from("https://api.test")}), "--no-external")
    assert (checked.status, checked.findings["/rye"]) == (3, "warning unreadable")
    assert "https://api.test/" in checked.stderr and "--no-external" in checked.stderr


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_folders_route_whose_api_allows_only_the_real_site_is_not_broken(folder, serve, check, browser):
    api = serve({"*": Reply("Rye", headers={"Access-Control-Allow-Origin": "https://bakery.test"})})
    dist = folder({"index.html": SHELL, "app.js": loading_from(api.origin)})
    checked = check(dist, "--base-url", "http://site.invalid/", "--allow-private", "--browser", browser)
    assert (checked.status, checked.findings["/rye"]) == (3, "warning unreadable") and "CORS" in checked.stderr


@pytest.mark.parametrize("browser", BROWSERS)
def test_an_api_that_allows_the_site_tells_routes_from_missing_pages(serve, check, browser):
    site = serve({"*": SHELL})
    allowed = {"Access-Control-Allow-Origin": site.origin}
    api = serve({"/rye": Reply("Rye", headers=allowed), "*": Reply("No such bread", headers=allowed)})
    site.routes["/app.js"] = script(loading_from(api.origin))
    checked = check(site.url, "--browser", browser)
    assert checked.findings == {"/app.js": "ok ok", "/rye": "ok ok", "/oat": "warning soft-404"}


def test_refused_analytics_leave_a_missing_route_missing(serve, check):
    counts = "fetch('https://stats.test/', {method: 'POST'}).catch(() => {});"
    index = SHELL + '<script src="https://stats.test/count.js"></script>'
    routes = {"/api/rye": PROSE, "/api/oat": Reply(status=404), "/api/linkdivernosuchpage": Reply(status=404)}
    checked = check(serve(routes | {"*": index, "/app.js": script(counts + loading_from("/api"))}).url, "--no-external")
    assert (checked.status, checked.findings["/rye"], checked.findings["/oat"]) == (0, "ok ok", "warning soft-404")


def falling_back(code):
    """A static site on a host that gives its home page for every path."""
    home = PROSE + links("/real", "/gone", "/deep/gone/") + '<img src="/gone.png"><script src="site.js"></script>'
    return {"*": home, "/real": "Rye", "/site.js": script(code), "/robots.txt": Reply(status=404)}


def test_a_home_page_with_scripts_in_the_place_of_a_missing_one_is_a_soft_404(serve, check):
    checked = check(serve(falling_back(adds("We use cookies."))).url)
    missing = dict.fromkeys(["/gone", "/deep/gone/"], "warning soft-404") | {"/gone.png": "broken not-an-image"}
    assert checked.findings == {"/real": "ok ok", "site.js": "ok ok"} | missing


def test_a_prerendered_app_keeps_its_routes(serve, check):
    router = f"if (location.pathname == '/gone') document.body.innerHTML = `{links('/real?from-route')}`"
    checked = check(serve(falling_back(router) | {"/real?from-route": "Oat"}).url)
    assert (checked.findings["/gone"], checked.findings["/real?from-route"]) == ("ok ok", "ok ok")
    assert checked.findings["/deep/gone/"] == "warning soft-404"


def test_without_a_browser_such_pages_are_left_with_a_note(serve, check):
    checked = check(serve(falling_back("")).url, env=NO_BROWSER)
    (note,) = info_of(checked).notes
    assert (checked.findings["/gone"], info_of(checked).gaps) == ("ok ok", []) and "made-up address" in note
