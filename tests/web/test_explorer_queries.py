"""Asking in the explorer without having read the manual: addresses, buttons, pages, and saved queries."""

import re
from urllib.parse import urlencode

import pytest

from tests.command import check
from tests.server import Server, links
from tests.web.app import serving
from tests.web.test_explorer import ask, button, facts, urls

HOME = links(
    "/old", "/old-but-fine", "/item.php?id=7", "/item.php?id=70", "/c++/intro", "/café.html", "/my file", "/Big"
)
ROUTES = {
    "/": "<title>Home</title>" + HOME,
    "/caf%C3%A9.html": "<title>Café</title>" + links("/old#top", "/item.php?id=7", "/old-but-fine", "/big"),
    "/big": "<title>Big</title><p>" + "Rye and wheat. " * 500,
    **dict.fromkeys(("/old-but-fine", "/item.php?id=7", "/item.php?id=70", "/c++/intro", "/my%20file"), "<p>Fine"),
}


@pytest.fixture(scope="module")
def site():
    server = Server(ROUTES)
    yield server
    server.stop()


@pytest.fixture(scope="module")
def app(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    (folder / "src").mkdir()
    (folder / "src/index.md").write_text("# Home\n\n" + HOME)
    (folder / "linkdiver.toml").write_text('[queries]\nPictures = "type:image"')
    check(site.url, "--source", "src", out=folder / "linkdiver-out", cwd=folder)
    with serving(folder) as running:
        running.id = running.get("/api/runs").json["runs"][0]["id"]
        yield running


@pytest.fixture
def page(app, tab, expect):
    page = tab(f"{app.origin}/runs/{app.id}/explorer")
    expect(page.locator("#count")).to_have_text("12 URLs")
    return page


def test_a_pasted_address_shows_the_links_to_it_by_page(page, site, expect):
    groups, count = page.locator(".group > summary .key"), page.locator("#count")
    for pasted, shown in [
        ("/item.php?id=7", ["item.php?id=7"] * 2),
        ("/c++/intro", ["c++/intro"]),
        ("/café.html", ["café.html"]),
        ("/my file", ["my%20file"]),
        (site.url + "caf%c3%a9.html", ["café.html"]),
        ("/old#top", ["old#top"]),
    ]:
        ask(page, pasted)
        expect(page.locator("#query")).to_have_value(re.compile(r"^url:\S+ { page }$"))
        expect(urls(page)).to_have_text([site.url + path for path in shown])
    page.goto(f"{page.url.partition('?')[0]}?{urlencode({'q': '/old'})}")
    expect(groups).to_have_text([site.url, site.url + "café.html"])
    expect(count).to_have_text("2 Groups, 2 URLs")
    page.get_by_role("link", name="regexp:/old").click()
    expect(count).to_have_text("4 URLs")
    page.get_by_role("link", name="Links to it").nth(1).click()
    expect(count).to_have_text("2 Groups, 2 URLs")
    expect(urls(page)).to_have_text([site.url + "old-but-fine"] * 2)
    ask(page, "afé")
    expect(page.locator(".link mark")).to_have_text(["afé"])


def test_buttons_and_hints_write_the_query_and_rows_say_what_to_mend(page, site, expect):
    box, broken = page.locator("#query"), button(page, "Broken")
    ask(page, "broken")
    page.locator("#hints").get_by_role("link", name="verdict:broken").click()
    expect(broken).to_have_attribute("aria-pressed", "true")
    expect(urls(page)).to_have_text([site.url + path for path in ("old", "Big", "old#top")])
    row = page.locator(".link").nth(1)
    expect(row.locator("summary .place")).to_have_text("src/index.md:10")
    expect(row.locator("summary .fix")).to_have_text("Letter case differs. Use /big")
    button(page, "Expand All").click()
    assert facts(row).items() >= {"On": "/ (line 8)", "Written in": "src/index.md:10"}.items()
    page.get_by_label("Group By").select_option(label="By page")
    expect(page.locator("#count")).to_have_text("2 Groups, 3 URLs")
    button(page, "Collapse All").click()
    expect(page.locator("#rows details[open]")).to_have_count(0)
    button(page, "Expand All").click()
    expect(page.locator(".link .facts:visible")).to_have_count(3)
    button(page, "Internal").click()
    expect(button(page, "Internal")).to_have_attribute("aria-pressed", "true")
    broken.click()
    expect(box).to_have_value("internal:true { page }")


def test_pages_are_asked_for_completed_and_sorted(page, app, site, expect):
    titles = page.locator(".page > summary q")
    page.get_by_role("link", name="Pages").click()
    expect(page.locator("#count")).to_have_text("8 Pages")
    page.locator("#query").press_sequentially("titl")
    page.keyboard.press("Tab")
    page.keyboard.type("e\n")
    expect(titles).to_have_text(["Home"])
    ask(page, "")
    page.get_by_label("Sort By").select_option(label="Largest")
    expect(titles).to_have_text(["Big", "Home", "Café"])
    ask(page, "/café.html")
    expect(titles).to_have_text(["Café"])
    page.get_by_role("link", name="Its links").click()
    expect(page.locator("#count")).to_have_text("4 URLs")

    path = f"/api/runs/{app.id}/pages"
    answer = app.get(path, q="broken:>0", sort="broken", limit=1).json
    assert (answer["count"], answer["next_offset"], answer["pages"][0]["url"]) == (2, 1, site.url)
    described = app.get("/api/openapi.json").json["paths"]["/api/runs/{id}/pages"]["get"]["responses"]["200"]
    fields = described["content"]["application/json"]["schema"]["properties"]
    assert (set(fields), set(fields["pages"]["items"]["properties"])) == (set(answer), set(answer["pages"][0]))
    assert app.get(path, q="verdict:ok").status == app.get(f"/api/runs/{app.id}/links", sort="size").status == 400


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ({"title": "A", "query": "verdict:borken"}, "did you mean 'broken'"),
        ({"title": "A", "query": "tag:a", "rows": "pages"}, "is a field of links"),
        ({"title": "A", "query": "a", "rows": "../a"}, "rows: expected one of links, pages"),
        ({"title": " ", "query": "a"}, "a title is one line"),
        ({"title": "A"}, "query: it is missing"),
        ({"title": "Pictures", "query": "a"}, "another query is saved as 'Pictures'"),
        ({"title": "A", "query": "url:https://ann:salt@a.test/"}, "password"),
    ],
)
def test_a_bad_query_is_not_saved(app, body, error):
    answer = app.post(f"/api/runs/{app.id}/queries", **body)
    assert (answer.status, error in answer.json["error"]) == (400, True)


def test_saved_queries_and_shared_addresses_outlast_the_server_and_the_run(page, app, site, serve, tab, expect):
    def save(query, title):
        page.locator("#query").fill(query)
        button(page, "Save this query").click()
        page.get_by_label("Title", exact=True).fill(title)
        page.keyboard.press("Enter")
        expect(page.locator("#saved a").last).to_have_text(title)

    page.locator("#query").fill("verdict:borken")
    button(page, "Save this query").click()
    expect(page.locator("#mistake")).to_be_visible()
    expect(page.locator("#saving")).to_be_hidden()
    save("/old", "../<b>Old</b>")
    page.get_by_role("link", name="Pages").click()
    expect(page.locator("#count")).to_have_text("8 Pages")
    save("size:>5kB", "Heavy")

    with serving(app.folder) as later:
        latest = later.run(f"/api/runs/{app.id}/refresh")["id"]
        other = later.run(url=serve({"/": links("/")}).url, header=["X-Key: k3Zp9vTxQ1"])["id"]
        assert "never stored" in later.post(f"/api/runs/{other}/queries", title="A", query="k3Zp9vTxQ1").text
        assert later.get(f"/api/runs/{other}/queries").json == {"queries": []}
        stored = app.folder / f"linkdiver-out/runs/{app.id}.sqlite"
        stored.rename(aside := app.folder / "aside")
        try:
            page = tab(f"{later.origin}/runs/{app.id}/explorer?rows=pages&q=title%3Ae&sort=size")
            page.get_by_role("link", name="Open this view in the latest run").click()
            expect(page).to_have_url(f"{later.origin}/runs/{latest}/explorer?rows=pages&q=title%3Ae&sort=size")
            assert f'href="/runs/{latest}"' in later.get(f"/runs/{app.id}").text
            assert "latest run<" not in later.get("/runs/1/explorer").text
        finally:
            aside.rename(stored)
        report = tab(f"{later.origin}/runs/{latest}")
        for title, header in ("../<b>Old</b>", "2 Groups, 2 URLs"), ("Heavy", "1 Page"):
            expect(report.locator("section > header", has_text=title).first).to_contain_text(header)
        page.get_by_role("link", name="../<b>Old</b>").click()
        expect(page.locator("#count")).to_have_text("2 Groups, 2 URLs")
        button(page, "Remove Heavy").click()
        expect(page.locator("#saved a")).to_have_text(["Pictures", "../<b>Old</b>"])
        assert "Heavy" not in later.get(f"/runs/{latest}").text
