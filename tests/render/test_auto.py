"""--render auto: which pages get a browser, and what is said when there is none."""

import pytest

from linkdiver.judging.unconfirmed_anchors import RENDERED_IN_VAIN
from tests.browser.browsers import BROWSERS, Watched, needs_browser
from tests.command import LINKDIVER, query
from tests.render.sites import APP_FILES, NO_BROWSER, PROSE, SHELL, adds, app_routes, info_of, running, script
from tests.server import Reply, links, redirect

APP_FINDINGS = {
    "/app.js": "ok ok",
    "/": "ok ok",
    "/menu": "ok ok",
    "/menu/rye": "ok ok",
    "../about": "ok ok",
    "/about#team": "ok ok",
    "/about#nobody": "broken missing-anchor",
    "/rye.png": "broken not-found",
}


@pytest.mark.parametrize("browser", BROWSERS)
def test_an_app_with_history_routing_is_checked(serve, check, browser):
    site = serve(app_routes())
    checked = check(site.url, "--browser", browser)
    assert checked.findings == APP_FINDINGS | {"/pies": "warning soft-404"}
    assert checked.pages[site.origin + "/menu/rye"] == 2
    assert (checked.status, info_of(checked).gaps, info_of(checked).notes) == (1, [], [])
    assert site.hits["/menu"] == 1, "the browser is given the page that the crawl has downloaded"
    assert site.hits["/app.js"] == 2, "once for all the pages in the browser, and once as a link"


@pytest.mark.parametrize("browser", BROWSERS)
def test_an_app_is_checked_as_a_folder(tmp_path, check, browser):
    (tmp_path / "dist").mkdir()
    for name, text in APP_FILES.items():
        (tmp_path / "dist" / name).write_text(text)
    checked = check("dist", "--browser", browser)
    assert checked.findings == APP_FINDINGS | {"/pies": "broken not-found"}
    assert checked.link("/rye.png")["page"] == "https://site.invalid/menu/rye"


@pytest.mark.parametrize("browser", BROWSERS)
def test_the_browser_reads_a_folders_page_in_the_encoding_that_the_parser_found(tmp_path, check, browser):
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist/index.html").write_text(running(adds(links("café.html", "old.html")), before=""), "utf-8")
    (tmp_path / "dist/old.html").write_text("<meta charset=latin1>" + running(adds(links("café.html")), ""), "latin-1")
    (tmp_path / "dist/café.html").write_text("Coffee")
    assert check("dist", "--browser", browser).findings == {"café.html": "ok ok", "old.html": "ok ok"}


@needs_browser
def test_an_app_that_sends_unknown_addresses_home_keeps_its_home(serve, check):
    router = f"""if (location.pathname != "/shop") history.replaceState(null, "", "/home");
        if (location.pathname == "/shop") {{ {adds("Shop")} }} else {{ {adds(links("/home", "/shop", "/gone"))} }}"""
    checked = check(serve({"*": SHELL, "/app.js": script(router)}).url)
    assert checked.findings == {"/app.js": "ok ok", "/home": "ok ok", "/shop": "ok ok", "/gone": "warning soft-404"}


@needs_browser
def test_only_pages_with_scripts_that_lack_a_linked_anchor_are_rendered(serve, check):
    def reporting(name, code=""):
        return running(f"fetch('/ran/{name}'); {code}", PROSE + '<p id="there">')

    site = serve(
        {
            "/": links("/made#late", "/made#never", "/moved#late", "/whole#there", "/plain#never", "/skipped#x"),
            "/made": reporting("made", adds('<p id="late"><a href="/found">found</a>')),
            "/moved": redirect("/other"),
            "/other": reporting("other", adds('<p id="late">')),
            "/whole": reporting("whole"),
            "/skipped": reporting("skipped"),
            "/plain": PROSE,
        }
        | {f"/ran/{name}": "" for name in ("made", "other")}
    )
    for _ in range(2):  # the second run starts from the first one's file
        checked = check(site.url, "--exclude", "#x$")
        assert checked.findings == {
            "/made#late": "ok ok",
            "/made#never": "broken missing-anchor",
            "/moved#late": "ok redirected",
            "/whole#there": "ok ok",
            "/plain#never": "broken missing-anchor",
            "/skipped#x": "skipped excluded",
            "/found": "broken not-found",
        }
    assert {target for target in site.hits if target.startswith("/ran/")} == {"/ran/made", "/ran/other"}


@needs_browser
def test_rendering_for_anchors_ends_once_it_has_often_been_in_vain(serve, check):
    pages = {f"/{number:03}": running("document.body.id = name") for number in range(RENDERED_IN_VAIN + 3)}
    pages["/000"] = running(adds('<p id="x">'))
    site = serve(pages | {"/": links(*(f"{path}#x" for path in pages))})
    checked = check(site.url)
    assert sum(site.hits[path] == 3 for path in pages) == RENDERED_IN_VAIN + 1, "crawled, examined and rendered"
    assert checked.findings["/052#x"] == "broken missing-anchor"
    (note,) = info_of(checked).notes
    assert "2 pages" in note and site.origin + "/051" in note


def test_a_site_that_needs_no_browser_starts_none_and_imports_none(serve, tmp_path):
    site = serve({"/": running("", PROSE + '<p id="a">' + links("/#a", "/#top", "/#/route", "/#gone"))})
    python, *module = LINKDIVER
    run = Watched(python, "-v", *module, "check", site.url, "--out", tmp_path).wait()
    assert run.process.returncode == 1
    assert "import 'linkdiver.reading.render'" in run.stderr
    assert "import 'playwright" not in run.stderr and "import 'scrapy_playwright" not in run.stderr


WITHOUT_A_BROWSER = [
    pytest.param([], NO_BROWSER, "no browser was found", id="none installed"),
    pytest.param([], {"LINKDIVER_BROWSER_PATH": "/bin/false"}, "does not start", id="broken"),
    pytest.param(["--render", "never"], {}, "--render is never", id="never"),
]


@pytest.mark.parametrize(("arguments", "env", "cause"), WITHOUT_A_BROWSER)
def test_a_start_page_that_is_a_shell_is_not_green_without_a_browser(serve, check, arguments, env, cause):
    site = serve(app_routes() | {"/old": redirect("/")})
    checked = check(site.url + "old", *arguments, env=env)
    assert checked.status == 3
    assert "empty script shell" in checked.stderr and cause in checked.stderr


def test_what_no_browser_confirmed_is_noted(serve, check):
    pages = {"/page": running("document.body.id = name"), "/idle": running("")}
    site = serve({"/": links("/app", "/page#x", "/idle#x"), "/app": SHELL, "/app.js": script("")} | pages)
    checked = check(site.url, env=NO_BROWSER)
    assert (checked.findings["/page#x"], checked.findings["/idle#x"]) == (
        "warning missing-anchor",
        "broken missing-anchor",
    )
    shell, anchors = info_of(checked).notes
    assert site.url + "app" in shell and site.url + "page" in anchors and "no browser was found" in anchors
    assert "1 page " in anchors


def test_always_without_a_browser_is_not_green(serve, check):
    checked = check(serve({"/": PROSE}).url, "--render", "always", env=NO_BROWSER)
    assert checked.status == 3 and "no browser was found" in checked.stderr


@needs_browser
@pytest.mark.parametrize(("bundle", "status"), [(script("throw 1"), 3), (Reply(status=404), 1)])
def test_an_app_that_stays_empty_is_not_green(serve, check, bundle, status):
    checked = check(serve({"/": SHELL, "/app.js": bundle}).url)
    assert checked.status == status and "stayed empty" in checked.stderr


@needs_browser
def test_a_link_beside_an_app_does_not_keep_it_from_being_rendered(serve, check):
    site = serve(app_routes() | {"*": SHELL + '<footer><a href="/">Bakery</a></footer>'})
    assert check(site.url).findings == APP_FINDINGS | {"/pies": "warning soft-404"}


@pytest.mark.parametrize("browser", BROWSERS)
def test_an_app_that_fails_while_it_says_loading_is_not_green(serve, check, browser):
    page = running("throw new Error('boom')", '<a href="/">Bakery</a><div id="root">Loading...</div>')
    checked = check(serve({"/": page}).url, "--browser", browser)
    assert checked.status == 3 and "stayed empty after a script error" in checked.stderr


@needs_browser
@pytest.mark.parametrize(("bundle", "env"), [("throw 1", {}), ("", NO_BROWSER)], ids=["empty", "no browser"])
def test_nothing_is_fixed_on_a_page_that_was_not_seen(serve, check, bundle, env):
    working = script(adds(links("/gone")))
    site = serve({"/": links("/app"), "/app": SHELL, "/app.js": working})
    assert check(site.url).link("/gone")["state"] == "new"
    site.routes["/app.js"] = script(bundle)
    assert query(check(site.url, env=env).out, "state:fixed") == []
    site.routes["/app.js"] = working
    assert check(site.url).link("/gone")["state"] == "still"


@needs_browser
@pytest.mark.parametrize(
    ("path", "code", "status"),
    [
        ("", "history.replaceState(null, '', '/login');" + adds(links("/")), 3),
        ("", "location.hash = '/sign-in';" + adds(links("/")), 3),
        ("", adds('<input type="password">' + links("/", "/forgot")), 3),
        ("", adds('<input type="password">' + links("/prices")), 0),
        ("login", adds('Password <input type="password">'), 0),
    ],
    ids=["address", "hash", "form", "beside public pages", "asked for"],
)
def test_a_start_page_whose_script_leads_to_a_login_is_not_green(serve, check, path, code, status):
    site = serve({"/" + path: SHELL, "/app.js": script(code), "/prices": "Low", "/forgot": "Reset"})
    checked = check(site.url + path)
    assert (checked.status, "--storage-state" in checked.stderr) == (status, status == 3)
