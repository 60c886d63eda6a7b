"""The report's problems and counts, on a site that has had a partial night, a limited one and two whole ones."""

import json
import re
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.command import check, linkdiver
from tests.reports.reading import (
    BROKEN_WORDS,
    HIDDEN_ENTRIES,
    assert_commands_list_what_they_count,
    offers,
    rows_of,
    texts,
)
from tests.server import Reply, Server, links, redirect
from tests.web.app import serving

CONFIG = """
sitemap = "sitemap.xml"
[owners]
"/p/" = "Press"
"/zoo/" = "Zoo keepers"
[[ignore]]
url = "excused|mailto"
reason = "Known"
[[ignore]]
url = "/everywhere"
page = "/p/2$"
reason = "An archive"
[queries]
"Cafés" = "caf%C3%A9"
[page-queries]
"Deep" = "depth:>0 { owner }"
"""
CAFE = "/p/z-caf%C3%A9"
PAGES = [*(f"/p/{number}" for number in range(1, 17)), CAFE]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    odd = (
        "/th%C3%A9?a=1&b=[2]",
        "/th%c3%a9?a=1&b=[2]",
        "/it's",
        "/p/1#nowhere",
        "/zoo/#",
        "htp://a b",
        "mailto:a@b.test",
    )
    home = links(*PAGES, *odd, "/zoo/", "/excused", "/mended", "/removed", "/old", "", "tel:1")
    server = Server(
        {path: "<title>Press</title>" + links("/everywhere") for path in PAGES}
        | {
            "/": f'<link rel="stylesheet" href="/css/site.css"><img src="">{home}',
            "/p/1": links(*(f"/everywhere#{number}" for number in range(12))),
            "/zoo/": links("/zoo/a", "/zoo/b"),
            "/zoo/a": links("/lion", "/lion"),
            "/zoo/b": links("/lion", "/tiger"),
            "/old": redirect("/zoo/", 301),
            "/css/site.css": Reply("a { background: url(gone.png) }", type="text/css"),
        }
    )
    server.routes["/sitemap.xml"] = Reply(f"<urlset><url><loc>{server.url}stale</loc></url></urlset>", type="text/xml")
    folder = tmp_path_factory.mktemp("nights")
    (folder / "linkdiver.toml").write_text(CONFIG)

    def night(name, *arguments):
        checked = check(server.url, *arguments, out=folder / "out", cwd=folder)
        assert checked.status != 2, checked.stderr
        return shutil.copy(checked.out / "report.html", folder / f"{name}.html")

    night("first")
    routes, server.routes = server.routes, {"*": Reply(status=403)}
    night("down")
    server.routes, start = routes, routes["/"]
    server.limited = night("limited", "--max-depth", "0")
    server.routes |= {
        "/": start.replace("/removed", "/"),
        "/mended": "Fine",
        "/zoo/b": links("/lion", "/tiger", "/cub"),
    }
    server.report, server.out = night("last"), folder / "out"
    server.stop()
    return server


def row_of(page, address):
    return page.locator("#broken .problem").filter(has=page.locator(".key").get_by_text(address, exact=True))


def test_each_command_lists_what_it_counts(site, tab):
    page = tab(site.report)
    assert all(offers(page, f"#{name}") for name in ("broken", "warning", "fixed", "ignored", "skipped", "health"))
    assert_commands_list_what_they_count(page)


def test_each_row_offers_the_links_to_its_address_by_page(site, tab):
    page = tab(site.report)
    assert page.locator(".problem:not(:has(.offer))").count() == 0
    (of_row, in_row), (to_address, in_all) = offers(page, "#broken .problem:has-text('/everywhere')")
    assert (in_row, in_all) == (27, 28)  # One is ignored.
    assert {json.loads(row)["group"] for row in rows_of(to_address)} == {site.origin + path for path in PAGES}
    assert site.origin + "/p/2" not in {json.loads(row)["page"] for row in rows_of(of_row)}


def test_one_owners_report_offers_only_their_links(site, tab, tmp_path):
    linkdiver("report", site.out, "--owner", "zoo keepers", "--output", tmp_path / "zoo.html")
    page = tab(tmp_path / "zoo.html")
    assert texts(page, "h1") == ["3 things to fix"] and texts(page, ".tree > details > summary > b") == ["3"]
    assert_commands_list_what_they_count(page)


def test_the_app_links_to_the_explorer_wherever_the_file_has_a_command(site, tab, tmp_path):
    file = max((site.out / "runs").glob("*.sqlite"))
    shutil.copytree(site.out, tmp_path / "data")
    with serving(tmp_path, "data") as app:
        page = tab(f"{app.origin}/runs/{file.stem}")
        assert page.locator(".command").count() == 0
        assert page.locator(".problem a.offer").count() == tab(site.report).locator(".problem .offer").count()
        href = urlsplit(row_of(page, "/thé?a=1&b=[2]").first.locator("a.offer").last.get_attribute("href"))
        assert href.path == f"/runs/{file.stem}/explorer"
        assert parse_qs(href.query) == {"q": [f"url:{site.url}thé?a=1&b=[2] {{ page }}"]}
        offered = page.locator("a.offer").evaluate_all("each => each.map((a) => [a.search, a.textContent])")
        promised = {(search, found[1]) for search, text in offered if (found := re.match(r"Show \w+ (\d+) ", text))}
        assert any("page" in text and "link" not in text for _, text in offered)
        for search, count in promised:
            answer = app.get(f"/runs/{file.stem}/rows{search}", {"Accept": "application/json"}).json
            assert re.search(rf"\b{count} (URL|Page)s?$", answer.get("header", "")), (search, answer)
        assert page.locator(":is(#skipped, #health) .item .aside a[href*='/explorer?q=']").count() == 2
        for width in (390, 800, 1100, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(HIDDEN_ENTRIES) == []
        page.get_by_role("link", name="Show all 39 links", exact=True).click()
        expect(page.get_by_text("Groups, 39 URLs")).to_be_visible(timeout=60_000)


def test_the_headline_the_charts_and_the_trees_root_agree(site, tab):
    page = tab(site.report)
    assert texts(page, "h1") == ["11 things to fix"] and page.locator("#broken .problem").count() == 11
    assert texts(page, ".tree > details > summary > b") == ["11"]
    assert texts(page, ".tree > details > summary > i") == texts(page, "#warning header .badge") == ["1"]
    assert page.locator(".history svg").get_attribute("aria-label").endswith(", 11")
    assert texts(page, ".headline h1 + p") == [
        "39 broken links · 2 links with a warning · 3 ignored links · 1 skipped link"
    ]
    ring = dict(text.split() for text in texts(page, ".ring tr"))
    assert [ring[name] for name in ("broken", "warning", "ignored", "skipped")] == ["39", "2", "3", "1"]
    assert str(sum(map(int, ring.values()))) == texts(page, ".headline dd")[1]
    assert {"site.css stylesheet 1", "sitemap.xml sitemap 1"} < set(texts(page, ".tree .row"))


def test_a_night_that_left_pages_out_is_never_drawn_as_its_count(site, tab):
    page = tab(site.report)
    assert page.locator(".history svg").get_attribute("aria-label").endswith(": 12, unknown, at least 9, 11")
    assert page.locator(".history svg text").all_text_contents()[::2] == ["12", "?", "9+", "11"]
    assert [each.bounding_box()["height"] > 50 for each in page.locator(".history .unknown").all()] == [True, True]
    page = tab(site.limited)
    assert texts(page, "h1") == ["At least 9 things to fix"] and texts(page, ".history dd") == ["?", "9+", "?"]


def test_new_problems_come_before_all_owners_and_the_counts_lead_to_them(site, tab):
    page = tab(site.report, viewport={"width": 1280, "height": 500})
    assert texts(page, "#broken .group > summary")[0] == "New since the last run 1 problem"
    assert texts(page, "#new .problem :is(.key, .owner)") == ["/cub", "Zoo keepers"]
    for name, address in ("New: 1", "/cub"), ("Still broken: 10", "/everywhere"), ("Fixed: 2", "/mended"):
        page.get_by_role("link", name=name).click()
        expect(page.locator(".problem .key").get_by_text(address, exact=True).first).to_be_in_viewport()


def test_a_row_lists_different_pages_first(site, tab):
    page = tab(site.report)
    hrefs = "links => links.map((link) => new URL(link.href).pathname)"
    assert len(set(row_of(page, "/everywhere").locator(".facts li a").evaluate_all(hrefs))) == 10
    assert row_of(page, "/lion").locator(".facts li a").evaluate_all(hrefs) == ["/zoo/a", "/zoo/b", "/zoo/a"]


def test_addresses_are_shown_as_people_write_them(site, tab):
    page = tab(site.report)
    page.evaluate("document.querySelectorAll('details').forEach((details) => details.open = true)")
    assert row_of(page, "/thé?a=1&b=[2]").count() == 2
    assert "z-café" in texts(page, ".tree .key") and "/p/z-café" in texts(page, "#query-2 .key")
    assert set(texts(page, "#query-1 mark")) == {"café"}
    assert [text for text in texts(page, ".key, .url, .place") if "%" in text] == []


def test_the_filter_finds_a_problem_by_any_of_its_pages_in_any_spelling(site, tab):
    page = tab(site.report)
    problems = page.locator("#broken .problem .key").filter(visible=True)
    assert "z-caf" not in row_of(page, "/everywhere").text_content()
    spellings = CAFE, CAFE.lower(), "/p/z-CAFÉ", "/p/z-cafe\u0301", "every z-café"
    addresses = site.origin + CAFE, f"{site.url}p/z-café#menu", f"127.0.0.1:{site.port}{CAFE}"
    for typed in (*spellings, *addresses):
        page.fill("#filter", typed)
        expect(problems).to_have_text(["/everywhere"])
        assert texts(page, ".also-on") == ["Also on /p/z-café"]
        assert typed.startswith("every") or "z-café" in texts(page, ".tree .key")
        page.fill("#filter", "/p/9 z-café")  # No one page has both.
        expect(page.locator("#found")).to_have_text("0 rows")
    page.fill("#filter", f"{site.url}css/site.css")
    expect(problems).to_have_text(["/css/gone.png"])
    page.fill("#filter", site.url)  # Every address begins like this, but it names one page.
    expect(problems).to_have_count(5)
    page.fill("#filter", f"{site.url}zo")
    expect(problems).to_have_text(["/cub", "/lion", "/tiger"])
    page.fill("#filter", "linkdiver")  # The commands are no part of a row.
    expect(page.locator("#found")).to_have_text("0 rows")


def test_the_filter_finds_pages_that_lie_at_another_origin_than_the_start(serve, check, tab):
    pages = {f"/{number}": links("/gone") for number in range(10, 22)}
    site = serve(pages | {"/": links(*pages)})
    page = tab(check(serve({"/": redirect(site.url, 301)}).url).out / "report.html")
    for typed, found in (f"{site.url}21", [f"Also on {site.url}21"]), ("/22", []), ("/21", [f"Also on {site.url}21"]):
        page.fill("#filter", typed)
        expect(page.locator(".also-on")).to_have_text(found)


def test_the_tree_can_be_sorted_by_problems(site, tab):
    page = tab(site.report)
    top = ".tree > details > .item > .key, .tree > details > .item > summary > .key"
    by_name = texts(page, top)
    assert by_name == ["css/", "p/", "zoo/", "mended", "sitemap.xml"]
    page.get_by_label("Sort the sitemap").select_option(label="Most problems first")
    assert texts(page, top) == ["zoo/", "css/", "p/", "sitemap.xml", "mended"]
    assert texts(page, ".tree .key")[1:4] == ["zoo/", "b", "a"]
    page.get_by_label("Sort the sitemap").select_option(label="By name")
    assert texts(page, top) == by_name


@pytest.mark.parametrize("name", ["report", "limited"])
def test_a_phone_shows_the_first_problem_every_entry_and_whole_words(site, tab, name):
    page = tab(getattr(site, name), viewport={"width": 390, "height": 844})
    expect(page.locator(".problem .key").first).to_be_in_viewport(ratio=1)
    assert page.evaluate(HIDDEN_ENTRIES) == page.evaluate(BROKEN_WORDS) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    expect(page.locator(".history svg")).to_be_visible()


def test_a_cut_list_keeps_every_owner_and_all_that_is_new(build, check, tab, tmp_path):
    (tmp_path / "linkdiver.toml").write_text('[owners]\n"big" = "Big"\n"small" = "Small"\n"shared" = "Guest"')
    dead = [f"dead/{number}" for number in range(510)]
    files = {"index.html": links("big.html", "small.html", "shared.html"), "big.html": links(*dead * 2, "zz")}
    check(build(files | {"small.html": links("y", "z"), "shared.html": links("zz")}))
    page = tab(check(build({"big.html": files["big.html"] + links("zzz")})).out / "report.html")
    groups = "New since the last run 1 problem", "Big 510 problems", "Several owners 1 problem", "Small 2 problems"
    assert texts(page, "#broken .group > summary") == list(groups)
    assert [group.locator(".problem").count() for group in page.locator("#broken .group").all()] == [1, 496, 1, 2]
    assert_commands_list_what_they_count(page, "#broken :is(.list, .group) > .rest")
    page.fill("#filter", "dead/99")  # This one was cut.
    expect(page.locator("#broken .problem .key").filter(visible=True)).to_have_text(["/dead/99"])


@pytest.mark.parametrize(("config", "more"), [("", 100), ('[owners]\n"big" = "Big"', 101)])
def test_the_filter_finds_the_problems_that_a_list_has_cut(build, check, tab, tmp_path, config, more):
    (tmp_path / "linkdiver.toml").write_text(config)
    dead = [f"dead/{number}" for number in range(100, 900)]
    pages = {"big.html": links(*dead), "late.html": links("dead/899", "zo%C3%AB%3Cb%3E")}
    page = tab(check(build(pages | {"index.html": links(*pages)})).out / "report.html")
    added = page.locator("#broken .unlisted")
    assert "dead/898" not in page.inner_text("main")
    page.fill("#filter", "dead/898")
    expect(added).to_have_text(["/dead/898404 not-found1 linkOn /big.html"])
    page.fill("#filter", "https://site.invalid/dead/897")
    expect(added.locator(".key")).to_have_text(["/dead/897"])
    page.fill("#filter", "dead/")
    expect(added).to_have_count(200)
    assert f"{more} more rows" in page.inner_text("#broken")
    page.fill("#filter", "late.html")
    expect(page.locator("#broken .problem .key").filter(visible=True)).to_have_count(2)
    assert "/zoë%3Cb%3E" in texts(page, "#broken .problem .key")
    page.fill("#filter", "nowhere")
    expect(page.locator("#found")).to_have_text("0 rows")
    assert texts(page, ".unsearched") == [
        "Beyond the first 500 problems, the filter finds only addresses, statuses and pages."
    ]
    page.fill("#filter", "")
    expect(page.locator("#broken .problem").filter(visible=True)).to_have_count(500)


def test_a_filter_says_how_many_problems_lie_beyond_its_reach(build, check, tab):
    page = tab(check(build({"index.html": links(*(f"#{number}" for number in range(10_503)))})).out / "report.html")
    expect(page.locator(".unsearched")).to_be_hidden()
    page.fill("#filter", "nowhere")
    expect(page.locator("#broken .unsearched")).to_be_visible()
    assert page.inner_text(".unsearched").endswith("and nothing of the last 3.")
    page.set_viewport_size({"width": 390, "height": 800})
    page.fill("#filter", "")
    expect(root := page.locator(".tree b").first).to_have_text("10,503")
    assert root.evaluate("figure => figure.scrollWidth <= figure.clientWidth")


def test_a_line_of_the_sources_is_one_place_with_a_page_that_shows_it(build, check, tab, tmp_path):
    footer = '<footer><a href="/imprint">Our imprint</a></footer>'
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "layout.html").write_text("{{ content }}\n" + footer)
    files = {"index.html": links("a.html", "b.html") + footer, "a.html": footer, "b.html": footer}
    page = tab(check(build(files), "--source", "src").out / "report.html")
    assert texts(page, "#broken summary > .muted") == ["In src/layout.html:2 Our imprint"]
    page.fill("#filter", "/b.html")
    expect(page.locator("#broken .also-on")).to_have_text("Also on /b.html")
    page.click("#broken summary .aside")
    [place] = texts(page, "#broken .facts li")
    assert place.startswith("src/layout.html:2 Our imprint · shown on / ·")
    assert "more" not in page.inner_text("#broken .facts")


def test_the_rows_of_a_list_count_in_the_tree(serve, check, tab, tmp_path):
    server = serve({"/": "Home", "/a": "A"})
    (tmp_path / "old urls.txt").write_text("/a\n/gone\n/gone\n/lost")
    page = tab(check("--list", "old urls.txt", "--base-url", server.url).out / "report.html")
    assert texts(page, "h1") == ["2 things to fix"] and texts(page, ".tree > details > summary") == ["Everything 2"]
    assert "old urls.txt list 2" in texts(page, ".tree .row")
    assert texts(page, "#broken summary .aside") == ["2 rows", "1 row"]
    assert page.locator("#orphans").count() == 0
    assert_commands_list_what_they_count(page)
