"""What all the screens must agree on: a site's name, whether a run is partial, and its login."""

import re

import pytest

from tests.server import Reply, Server, links
from tests.web.app import serving
from tests.web.screens import BASIC, PASSWORD, USER, enter_login, members_only, stored_bytes

ODD_PAGE = "/b%C3%BCro/q?a={1}&b=\\[2]"


@pytest.fixture(scope="module")
def office(app):
    """A site whose addresses are not ASCII, with a limited check, a whole one, a limited map and a list."""
    site = Server(
        {
            "/b%C3%BCro/": links("t%C3%BCr", "m%C3%BCller", ODD_PAGE) + '<img src="">',
            "/b%C3%BCro/t%C3%BCr": '<link rel=canonical href="/b%C3%BCro/">',
            ODD_PAGE: links("/b%C3%BCro/"),
            "/robots.txt": Reply("User-agent: *\nDisallow: /b%C3%BCro/m", type="text/plain"),
        }
    )
    site.start = site.url + "büro/"
    site.limited = app.run(url=site.start, max_pages=2)["id"]
    site.routes["/b%C3%BCro/t%C3%BCr"] = '<link rel=canonical href="/b%C3%BCro/t%C3%BCr">'
    site.whole = app.run(url=site.start)["id"]
    site.map = app.run("/api/maps", url=site.start, max_pages=1)["id"]
    site.list = app.run("/api/lists", text="/büro/\n/weg", name="Räume.txt", base_url=site.url)["id"]
    site.stop()
    return site


def test_no_screen_shows_an_address_percent_encoded(app, office, tab):
    page = tab(app.address)
    views = [f"{office.whole}{view}" for view in ("", "/explorer", "/graph", "/changes")]
    for view in *views, f"{office.limited}/changes":
        page.goto(f"{app.origin}/runs/{view}")
        assert office.start in page.title() and "%C3" not in page.inner_text("main"), view
    page.goto(f"{app.origin}/runs/{office.whole}")
    assert f"such as {office.start}müller." in page.get_by_role("note").inner_text()


def test_the_progress_page_spells_its_site_and_its_dead_links(app, held, tab, expect):
    held.routes["/caf%C3%A9"] = links(held.gone + "/th%C3%A9", "/slow")
    run = app.post("/api/runs", url=held.url + "café", timeout=600).json["id"]
    page = tab(f"{app.origin}/runs/{run}")
    expect(page.locator("#dead .key")).to_have_text(held.gone + "/thé")
    expect(page.locator(".headline")).to_contain_text(held.url + "café")
    held.released.set()
    app.ended(run)


def test_a_limited_run_is_partial_and_a_list_is_named_wherever_they_are_listed(app, office, tab):
    page = tab(app.address)
    assert "partial" in page.locator(".run", has_text=office.start).inner_text()
    assert page.locator(".site", has_text="Räume.txt").count() == 1
    page.goto(f"{app.origin}/runs/{office.whole}/changes")
    assert page.inner_text(f"option[value='{office.limited}']").endswith("partial")
    assert re.match(f"Räume.txt at {office.url} .* page$", page.inner_text(f"option[value='{office.list}']"))


def test_each_row_and_node_leads_to_a_query_that_is_answered(app, office, tab, expect):
    page = tab(f"{app.origin}/runs/{office.whole}/explorer")
    expect(page.locator(".link")).to_have_count(6)
    for href in page.locator("a.ask").evaluate_all("each => each.map((a) => a.search)"):
        assert app.get(f"/api/runs/{office.whole}/links{href}").json.get("count"), href
    for run, name, own_links in (
        (office.whole, office.url + ODD_PAGE[1:].replace("%C3%BC", "ü"), 1),
        (office.list, "Räume.txt", 2),
    ):
        [node] = (each for each in app.get(f"/api/runs/{run}/graph").json["nodes"] if each["readable"] == name)
        assert app.get(f"/api/runs/{run}/links", q=node["query"]).json["count"] == own_links


def test_highlight_is_not_offered_for_a_link_that_is_on_no_page(app, office, tab, expect):
    page = tab(f"{app.origin}/runs/{office.list}/explorer")
    expect(page.locator(".link")).to_have_count(2)
    expect(page.locator(".highlight:enabled, .read")).to_have_count(0)


def test_highlight_uses_the_checks_login_and_asks_for_it_once_after_a_restart(tmp_path, serve, tab, expect):
    other = serve({"/logo.png": ""})
    home = links("/a") + f'<img src="{other.url}logo.png">'
    site = serve({"/": members_only(home), "/a": members_only(links("/b"))})

    def highlight(path):
        page.locator(f".link[data-url='{site.url}{path}']").get_by_role("button", name="Highlight").click()

    with serving(tmp_path) as app:
        run = app.run(url=site.url, user=USER, password=PASSWORD)["id"]
        page = tab(f"{app.origin}/runs/{run}/explorer")
        highlight("a")
        expect(page.locator(".marker")).to_be_visible()
    with serving(tmp_path) as app:
        page.goto(f"{app.origin}/runs/{run}/explorer")
        highlight("a")
        enter_login(page)
        expect(page.locator(".marker")).to_be_visible()
        highlight("b")
        expect(page.locator("#preview .key")).to_have_text(site.url + "a")
    assert other.requests and not any("authorization" in request.headers for request in other.requests)
    assert not any(secret.encode() in stored_bytes(tmp_path) for secret in (PASSWORD, BASIC))
