"""The HTML report, as Chromium shows it."""

import shlex
import shutil

import pytest
from playwright.sync_api import expect

from tests.command import ROOT, check, linkdiver
from tests.reports.reading import assert_commands_list_what_they_count, texts
from tests.server import Reply, Server, links, redirect

MARKUP = "</script></style></title><img src=x onerror=alert(1)>\"'><b id=injected>{{7*7}}"
ESCAPED = MARKUP.replace("<", "&lt;").replace('"', "&quot;")
LONG = "/" + "x" * 3000
PHONE = {"width": 360, "height": 740}


def expect_rows(page, section, names):
    expect(page.locator(f"{section} .key").filter(visible=True)).to_have_text(names)


def run_command(element):
    """The links that the command at the end of a cut list gives."""
    result = linkdiver(*shlex.split(element.text_content())[1:], "--format", "jsonl")
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    (folder / "linkdiver.toml").write_text(
        '[queries]\n"Loaves" = "type:image (rye|sourdough)[.]svg"\n'
        '"Videos" = "type:video"\n"Content types" = "{ type }"'
    )
    return check(ROOT / "examples" / "site", "--no-external", out=folder / "out", cwd=folder).out / "report.html"


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    odd = ["javascript:alert(1)", "data:text/html,<script>alert(1)</script>", f"/gone?{ESCAPED}", f"#{ESCAPED}"]
    invalid = f"http://[{ESCAPED} $(id) \\ é\u202e"
    home = f"<title>{ESCAPED}</title>" + links(*odd, LONG, "/" + "y" * 9000, "/hop", "/odd", *[invalid] * 12)
    home += f'<a href="/lost" rel="{ESCAPED}">{ESCAPED}</a>' + links("/" + "/".join(map(str, range(600))))
    routes = {
        "/": home,
        "/hop": redirect("/hop2", 301),
        "/hop2": redirect("/dead"),
        "/odd": Reply(type=MARKUP.replace(" ", "/")),
        "/" + "/".join(map(str, range(600))): "<title>Deep</title>",
    }
    server = Server(routes)
    folder = tmp_path_factory.mktemp("hostile")
    (folder / "linkdiver.toml").write_text('[queries]\n"<b id=injected>" = "{ text }"\nAll = "script|img|$"')
    checked = check(server.url, "--no-external", out=folder / "it's out", cwd=folder)
    server.stop()
    return checked.out / "report.html"


def test_the_headline_counts_things_to_fix(tab, demo):
    page = tab(demo)
    assert texts(page, "h1") == ["12 things to fix"]
    assert page.locator(".headline dd").first.inner_text() == "13"
    assert page.locator(".banner, .history").count() == 0
    assert "broken 24" in texts(page, ".ring tr")


def test_a_dead_footer_link_is_one_row_and_comes_first(tab, demo):
    page = tab(demo)
    assert page.locator("#broken .problem").count() == 12
    first = texts(page, "#broken .problem")[0]
    assert first.startswith("/jobs.html 404 not-found 13 links on 13 pages Nothing is at this address.")
    assert first.endswith("On index.html:45 Work with us and 12 more")
    assert len(run_command(page.locator("#broken .command").first)) == 13


def test_a_suggestion_says_what_to_change(tab, demo):
    assert sorted(texts(tab(demo), "#broken .fix")) == [
        "Letter case differs. Use /img/rye.svg",
        "The https:// is missing. Use https://www.tidemill.example.com/flour",
        "The nearest anchor is /visit.html#opening-hours",
        "Try /recipes/sourdough.html",
    ]


def test_saved_queries_come_before_the_defaults_that_match(tab, demo):
    page = tab(demo)
    assert texts(page, "[id^=query] h2") == ["Loaves", "Videos", "Content types", "Broken by page", "Moved links"]
    assert texts(page, "#query-1 header .badge") == ["5 URLs"]
    assert set(texts(page, "#query-1 mark")) == {"rye.svg", "sourdough.svg"}
    assert texts(page, "#query-2 .list") == ["No link matches."]
    assert "script 1 Match (0.53%)" in texts(page, "#query-3 summary")


def test_rows_fold_by_mouse_by_keyboard_and_all_at_once(tab, demo):
    page = tab(demo)
    unfolded = page.locator("#broken .facts").filter(visible=True)
    page.locator("#broken .badge.broken").nth(1).click()
    expect(unfolded).to_have_count(1)
    page.keyboard.press("Enter")
    expect(unfolded).to_have_count(0)
    page.locator("#broken").get_by_role("button", name="Expand all").click()
    expect(unfolded).to_have_count(12)
    assert page.locator("#warning [open]").count() == 0
    page.locator("#broken").get_by_role("button", name="Collapse all").click()
    expect(unfolded).to_have_count(0)


def test_the_filter_keeps_rows_with_all_its_words_and_then_restores_the_page(tab, demo):
    page = tab(demo)
    before = page.locator("main").inner_text()
    page.keyboard.press("/")
    page.keyboard.type("RECIPES/ rye")
    expect_rows(page, "#broken", ["/jobs.html", "/img/Rye.svg"])  # both are on that page
    expect_rows(page, "#sitemap", ["https://site.invalid/", "recipes/", "rye.html"])
    expect(page.locator("#warning")).to_be_hidden()
    page.keyboard.type("zzz")
    expect(page.locator("#found")).to_have_text("0 rows")
    page.keyboard.press("Escape")
    expect(page.locator("#found")).to_have_text("")
    assert page.locator("main").inner_text() == before


def test_the_filter_unfolds_the_groups_that_hold_a_match(tab, demo):
    page = tab(demo)
    page.fill("#filter", "allergens")
    expect_rows(page, "#query-4", ["/menu.html", "/files/allergens.pdf"])


def test_the_sitemap_rolls_problems_up_and_names_orphans(tab, demo):
    page = tab(demo)
    rows = texts(page, "#sitemap .row")
    assert "recipes/ Recipes 1 12 5" in rows  # the footer's link counts once
    assert "sourdough.html Country sourdough 1 4 2" in rows  # its link to itself does not count
    assert "winter-specials.html Winter specials – 0 1" in rows  # noqa: RUF001
    assert texts(page, "#orphans .item") == ["/winter-specials.html Winter specials"]


def test_a_saved_query_limits_the_sitemap(tab, demo):
    page = tab(demo)
    page.select_option("#limit", label="Where “Moved links” matches")
    expect_rows(page, "#sitemap", ["https://site.invalid/", "journal/", "harvest.html"])
    page.select_option("#limit", label="Where “Videos” matches")
    expect(page.get_by_text("No page listed here matches.")).to_be_visible()
    page.select_option("#limit", label="All pages")
    assert len(texts(page, "#sitemap .key")) == 15  # The stylesheet and its folder have rows too.


def test_the_theme_follows_the_system_until_it_is_switched(tab, demo):
    page = tab(demo, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 20, 28)")
    page.get_by_role("button", name="Light or dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 246, 249)")


def test_without_scripts_it_can_be_read_and_offers_no_dead_controls(tab, demo):
    page = tab(demo, java_script_enabled=False)
    assert len(texts(page, "#broken .problem")) == 12
    assert page.locator("button, input, select").filter(visible=True).count() == 0


@pytest.mark.parametrize("name", ["demo", "hostile"])
def test_it_fits_a_phone_when_all_is_unfolded(tab, request, name):
    page = tab(request.getfixturevalue(name), viewport=PHONE)
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    parts = page.locator("main :is(.card, .key, .aside, .badge, dd, b)")
    right_edges = parts.evaluate_all("parts => parts.map(part => part.getBoundingClientRect().right)")
    assert max(right_edges) <= page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_sites_text_is_only_ever_text(tab, hostile):
    page = tab(hostile)
    assert page.locator("#injected, img, [style], [onerror], [src]").count() == 0
    assert page.locator("script").count() == page.locator("style").count() == 1
    assert MARKUP in page.locator("#broken q").all_text_contents()
    assert MARKUP in page.locator("#sitemap .title").all_text_contents()
    assert "\u202e" not in page.locator("main").text_content()
    hrefs = page.eval_on_selector_all("main a", "links => links.map(link => link.getAttribute('href'))")
    assert {href.partition(":")[0] for href in hrefs} == {"http"}
    assert "javascript:alert(1)" in page.locator("#skipped .key").all_text_contents()


def test_a_long_url_is_shown_cut_and_linked_whole(tab, hostile):
    page = tab(hostile)
    assert max(map(len, texts(page, "#broken .key"))) < 250
    assert page.locator(f"#broken a[href$='{LONG}']").count() == 1
    assert "y" * 1000 not in hostile.read_text()


def test_the_command_for_an_odd_url_lists_its_links(tab, hostile):
    page = tab(hostile)
    assert len(run_command(page.locator("#broken .command").first)) == 12
    assert_commands_list_what_they_count(page, "#broken")


def test_a_row_shows_its_redirects(tab, hostile):
    row = tab(hostile).locator("#broken .problem", has_text="/hop")
    assert row.locator("ol").first.locator("li").all_text_contents() == ["301 → /hop2", "302 → /dead"]


def test_long_lists_are_cut_with_true_counts(tab, check, tmp_path):
    (tmp_path / "site" / "p").mkdir(parents=True)
    (tmp_path / "site" / "index.html").write_text(links(*(f"p/{number}.html" for number in range(520))))
    for number in range(520):
        (tmp_path / "site" / "p" / f"{number}.html").write_text(f'<img src="{number}.png">')
    page = tab(check("site", "--no-external").out / "report.html")
    assert texts(page, "h1") == ["520 things to fix"]
    assert page.locator("#broken .problem").count() == 500
    assert texts(page, "#broken .list > .rest")[0].startswith("20 more problems.")
    assert len(run_command(page.locator("#broken .list > .rest .command"))) == 520
    assert texts(page, "#query-1 .list > .rest")[0].startswith("470 more groups.")


def test_a_sound_site_is_green_and_a_dead_one_is_not(tab, check, serve):
    assert texts(tab(check(serve({"/": "<a href=/>Hello</a>"}).url).out / "report.html"), "h1") == ["No broken links"]
    page = tab(check(serve({}).url).out / "report.html")
    assert texts(page, ".partial h1") == ["The site could not be checked"]
    assert "404" in texts(page, ".banner.partial")[0]


def test_with_history_it_opens_with_what_changed(tab, check, tmp_path):
    site = shutil.copytree(ROOT / "examples" / "site", tmp_path / "site")
    check("site", "--no-external")
    (site / "js").mkdir()
    (site / "js" / "open-now.js").write_text("")
    (site / "about.html").write_text(links("fresh.html"))
    (tmp_path / "linkdiver.toml").write_text(
        """[owners]
           "/recipes/" = "kitchen"
           [[ignore]]
           url = "allergens"
           reason = "Being rewritten"
           [[ignore]]
           url = "no-such-link"
           reason = "Old"
        """
    )
    page = tab(check("site", "--no-external").out / "report.html")
    assert texts(page, ".history .figures div") == ["New 1", "Still broken 9", "Fixed 2"]
    assert page.locator(".history svg").get_attribute("aria-label").endswith("12, 10")
    assert texts(page, "#broken .problem:has(.new) .key") == ["/fresh.html"]
    assert texts(page, "#fixed .problem .key") == ["/js/open-now.js", "/www.tidemill.example.com/flour"]
    assert texts(page, "#ignored .problem .key") == ["/files/allergens.pdf"]
    assert "no-such-link" in texts(page, "#stale-ignores .item")[0]
    owners = [
        "New since the last run 1 problem",
        "Several owners 1 problem",
        "kitchen 4 problems",
        "No owner 4 problems",
    ]
    assert texts(page, "#broken .group > summary") == owners
