import re
import time
from pathlib import Path
from threading import Event

import pytest

from tests.command import linkdiver
from tests.server import Reply, Server, links, redirect
from tests.web.app import serving
from tests.web.screens import button

PAGE = """<link rel=stylesheet href=/s.css>
<a href="/b">Bread</a> <a href="/gone">Gone</a> <a href="/b#x" style="display:none">Hidden</a>
<div style="height:3000px"></div><a class="far" href="/a" style="display:block;width:200px;height:40px">Far</a>
<div style="height:3000px"></div>"""
PATHS = ["s.css", "b", "gone", "b#x", "a"]


@pytest.fixture(scope="module")
def site():
    server = Server({"/": PAGE, "/s.css": Reply(type="text/css"), "/a": links("/b"), "/b": "<p id=x>Bread"})
    yield server
    server.stop()


@pytest.fixture(scope="module")
def dived(app, site):
    return f"{app.origin}/runs/{app.run('/api/dives', url=site.url)['id']}/explorer"


@pytest.fixture
def page(dived, tab, expect):
    page = tab(dived)
    expect(page.locator("#count")).to_have_text("5 URLs")
    return page


def ask(page, query):
    page.get_by_label("Query", exact=True).fill(query)
    page.keyboard.press("Enter")


def urls(page):
    return page.locator(".link > summary .key")


def facts(row):
    return dict(
        zip(row.locator("dt:visible").all_inner_texts(), row.locator("dd:visible").all_inner_texts(), strict=False)
    )


def test_a_query_filters_groups_marks_and_can_be_shared(page, site, tab, expect):
    expect(page.locator("h1 a")).to_have_attribute("href", site.url)
    expect(urls(page)).to_have_text([site.url + path for path in PATHS])
    expect(urls(page).locator("a").first).to_have_attribute("target", "_blank")
    ask(page, "/b host:127 not:gone { visible }")
    expect(page.locator("#count")).to_have_text("2 Groups, 2 URLs")
    shared = tab(page.url)
    expect(shared.locator(".group > summary")).to_have_text(["true1 Match (50.00%)", "false1 Match (50.00%)"])
    expect(shared.locator(".link mark")).to_have_text(["/b", "/b"])
    shared.locator(".group > summary").first.click()
    expect(shared.locator(".link:visible")).to_have_count(1)
    page.go_back()
    expect(page.locator("#count")).to_have_text("5 URLs")


def test_a_mistake_is_shown_in_place_and_the_list_stays(page, expect):
    ask(page, "🍞 stauts_code:404 x")
    expect(page.locator("#mistake mark")).to_have_text("stauts_code:404")
    expect(page.locator("#mistake")).to_contain_text("Position 3: unknown modifier 'stauts_code:'; did you mean")
    expect(urls(page)).to_have_count(5)
    ask(page, "gone")
    expect(page.locator("#mistake")).to_be_hidden()


def test_the_query_box_completes_fields_values_and_group_keys(page, expect):
    page.locator("#query").focus()
    for typed in ("not:vis", "f", " { ta", " so", "size-d"):
        page.keyboard.type(typed)
        page.keyboard.press("Tab")
    page.keyboard.type(" }")
    expect(page.locator("#query")).to_have_value("not:visible:false { tag sort:size-desc }")
    button(page, "Filter").click()
    expect(page.locator("#count")).to_have_text("1 Group, 3 URLs")


def test_rows_unfold_to_their_metadata_and_source(page, site, expect):
    ask(page, f"approx:{site.url}ab")
    expect(urls(page).first).to_have_text(site.url + "b")
    row = page.locator(".link").first
    row.locator("summary").click(position={"x": 12, "y": 12})
    shown = {"Host": site.origin[7:], "Visible": "true", "Tag source": "a", "Text": "Bread", "Edit Distance": "1"}
    assert facts(row).items() >= shown.items()
    assert not facts(row).keys() & {"Content Type", "Element"}
    page.get_by_label("Element source").check()
    page.reload()
    expect(urls(page)).to_have_count(5)
    button(page, "Expand All").click()
    expect(page.locator(".link[open]")).to_have_count(5)
    assert facts(row)["Element"] == '<a href="/b">Bread</a>'
    button(page, "Collapse All").click()
    expect(page.locator(".link[open]")).to_have_count(0)


def test_the_sort_menu_has_four_orders_and_ends_approx(page, site, expect):
    ask(page, "approx:gone")
    orders = {"A-Z": sorted(PATHS), "Z-A": sorted(PATHS)[::-1], "DOM (Reverse)": PATHS[::-1], "DOM": PATHS}
    for label, paths in orders.items():
        page.get_by_label("Sort By").select_option(label=label)
        expect(urls(page)).to_have_text([site.url + path for path in paths])


def test_highlight_marks_the_element_and_centres_it_in_the_screenshot(page, expect):
    buttons = button(page, "Highlight")
    assert [each.is_disabled() for each in buttons.all()] == [True, False, False, True, False]
    buttons.last.click()
    expect(buttons.last).to_have_css("background-color", "rgb(253, 255, 71)")
    expect(page.locator(".marker")).to_have_css("outline", "rgb(101, 61, 180) solid 4px")
    expect(page.locator(".marker")).to_be_in_viewport(ratio=1)
    # Both at one moment, since the view may still be scrolling.
    boxes = "selectors => selectors.map(each => document.querySelector(each).getBoundingClientRect().toJSON())"
    marker, image = page.evaluate(boxes, [".marker", ".shot img"])
    assert marker["width"] / marker["height"] == pytest.approx(5, 0.05)
    assert (marker["y"] - image["y"]) / image["height"] == pytest.approx(0.5, 0.02)
    expect(page.locator(".link[open]")).to_have_count(0)
    buttons.last.click()
    expect(page.locator(".marker")).to_have_count(0)


def test_save_links_writes_all_links_whatever_the_query(page, site):
    ask(page, "gone")
    with page.expect_download() as download:
        page.get_by_role("link", name="Save Links").click()
    lines = Path(download.value.path()).read_text().splitlines()
    assert (len(lines), lines[1]) == (6, f"{site.url}s.css,false,link/stylesheet,,")


def test_a_link_leads_on_to_a_dive_of_its_target(page, site, expect):
    button(page, "Expand All").click()
    button(page, "Dive into the target").last.click()
    expect(page.locator("h1")).to_have_text(site.url + "a")
    expect(urls(page)).to_have_text([site.url + "b"])


def test_fetch_fills_rows_as_answers_arrive_and_refresh_starts_over(app, serve, tab, expect):
    released = Event()
    site = serve({"/": links("/gone", "/slow", "/old", "/gone#x"), "/old": redirect("/new"), "/new": "<p>New"})
    site.routes["/slow"] = lambda request: released.wait(120) and "<p>Slow"
    page = tab(app.address)
    page.get_by_label("Page to explore").fill(site.url)
    button(page, "Dive").click()
    statuses = page.locator(".link .status")
    expect(statuses).to_have_text([""] * 4)
    site.routes["/"] = links("/new", "/other")
    ask(page, "verdict:broken")
    expect(page.locator("#count")).to_have_text("Not known yet")
    expect(button(page, "Fetch them now")).to_be_visible()
    ask(page, "tag:a")
    page.route("**/fetch", lambda route: route.abort(), times=1)
    button(page, "Fetch Links").click()
    expect(page.locator("#fetched")).to_contain_text("Fetching failed")
    button(page, "Fetch Links").click()
    expect(statuses).to_have_text(["404", "", "200", "404"])
    expect(save := page.get_by_role("link", name="Save Links")).to_be_disabled()
    released.set()
    expect(page.locator("#fetched")).to_have_text("Fetching has ended. 4 links: 2 broken, 2 fine.")
    with page.expect_download() as download:
        save.click()
    assert f"{site.url}slow,true,a,200," in Path(download.value.path()).read_text()
    fetched = page.url.partition("?")[0]
    page.go_back()
    expect(page.locator("#count")).to_have_text("2 URLs")
    expect(page).to_have_url(f"{fetched}?q=verdict%3Abroken")
    page.go_forward()
    expect(statuses).to_have_text(["not-found404", "200", "200", "not-found404"])
    expect(page.locator(".code.broken")).to_have_count(2)
    expect(button(page, "Fetch Links")).to_be_disabled()
    assert (site.hits["/"], site.hits["/gone"]) == (1, 1)

    ask(page, "not:other")
    button(page, "Refresh").click()
    expect(urls(page)).to_have_text([site.url + "new"])
    expect(statuses).to_have_text([""])
    expect(button(page, "Fetch Links")).to_be_enabled()
    page.get_by_label("Auto-fetch").check()
    expect(statuses).to_have_text(["200"])
    site.routes["/"] = links("/gone")
    button(page, "Refresh").click()
    expect(statuses).to_have_text(["not-found404"])


def test_fetch_makes_at_most_fifty_requests_at_a_time(app, serve):
    busy, counts = set(), []

    def slow(request):
        busy.add(id(request))
        counts.append(len(busy))
        time.sleep(0.3)
        busy.remove(id(request))
        return "<p>Fine"

    hosts = [serve({"*": slow}) for _ in range(15)]
    site = serve({"/": links(*(f"{host.url}{number}" for host in hosts for number in range(6)))})
    dive = app.run("/api/dives", url=site.url, render="never")
    assert app.run(f"/api/runs/{dive['id']}/fetch")["result"]["verdicts"]["ok"] == 90
    assert max(counts) <= 50


def test_a_stored_run_highlights_a_link_in_the_page_that_holds_it(app, serve, tab, expect):
    site = serve({"/": PAGE, "/a": links("/b")})
    page = tab(f"{app.origin}/runs/{app.run(url=site.url)['id']}/explorer?q=text:far")
    expect(button(page, "Fetch Links")).to_be_disabled()
    button(page, "Highlight").click()
    expect(page.locator(".marker")).to_be_in_viewport()
    expect(page.locator("dd.source")).to_contain_text('<a class="far" href="/a"')
    site.routes["/a"] = "<p>Emptied"
    ask(page, "page:/a$")
    expect(urls(page)).to_have_text([site.url + "b"])
    button(page, "Highlight").click()
    expect(page.locator("#told")).to_contain_text("Refresh")
    button(page, "Refresh").click()
    expect(page.locator("#count")).to_have_text("0 URLs")


# Each link is a block of its own colour. The page also reaches beyond the window's left edge.
AWKWARD = """<html dir=rtl><style>a { display: block; width: 200px; height: 40px; color: transparent }</style>
<a href=/ style=background:#f00>Same</a><a href=/ style=background:#0f0>Same</a>
<div style="height:200px;overflow:auto"><p style="height:900px"></p><a href=/ style=background:#00f>In a pane</a></div>
<p style="height:20000px;width:2000px"></p><a href=/ style=background:#0ff>Far down</a>"""
MARKED_COLOUR = """() => {
  const image = document.querySelector(".shot img"), { style } = document.querySelector(".marker");
  const middle = (start, length, whole) => ((parseFloat(start) + parseFloat(length) / 2) * whole) / 100;
  const x = middle(style.left, style.width, image.naturalWidth);
  const y = middle(style.top, style.height, image.naturalHeight);
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.drawImage(image, -x, -y);
  return [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}"""


@pytest.mark.parametrize(
    ("path", "colours"), [("/api/runs", {1: [0, 255, 0], 3: [0, 255, 255]}), ("/api/dives", {2: [0, 0, 255]})]
)
def test_highlight_marks_the_very_element_wherever_it_lies(app, serve, tab, expect, path, colours):
    page = tab(f"{app.origin}/runs/{app.run(path, url=serve({'/': AWKWARD}).url)['id']}/explorer")
    for row, colour in colours.items():
        button(page, "Highlight").nth(row).click()
        expect(button(page, "Highlight").nth(row)).to_have_attribute("aria-pressed", "true")
        assert page.evaluate(MARKED_COLOUR) == colour
    expect(page.locator(".place:visible")).to_have_count(4 if path == "/api/runs" else 0)


def test_highlight_marks_the_image_of_an_area_and_of_a_picture_s_source(app, serve, tab, expect):
    image = "<img width=90 height=90 alt=. style='display:block;color:transparent;background:{}' {}>"
    mapped = image.format("#f00", "usemap=#m") + "<map name=m><area href=/a coords=0,0,90,90></map>"
    far_down = (
        f"<p style=height:20000px></p><picture><source srcset=/b media=print>{image.format('#00f', '')}</picture>"
    )
    page = tab(f"{app.origin}/runs/{app.run(url=serve({'/': mapped + far_down}).url)['id']}/explorer")
    for row, colour in enumerate([[255, 0, 0], [0, 0, 255]]):
        button(page, "Highlight").nth(row).click()
        expect(button(page, "Highlight").nth(row)).to_have_attribute("aria-pressed", "true")
        assert page.evaluate(MARKED_COLOUR) == colour


@pytest.mark.parametrize("options", [[], ["--base-url", "https://bakery.invalid/docs/"]])
def test_a_checked_folder_s_link_is_highlighted_in_its_page_from_disk(tmp_path, tab, expect, options):
    (tmp_path / "site/deep").mkdir(parents=True)
    (tmp_path / "site/index.html").write_text(links("deep/page.html"))
    (tmp_path / "site/deep/page.html").write_text('<link rel=stylesheet href=../s.css><a href="gone.html">Far</a>')
    (tmp_path / "site/s.css").write_text("a { position: absolute; left: 640px }")
    linkdiver("check", "site", "--no-external", *options, cwd=tmp_path)
    with serving(tmp_path) as app:
        page = tab(app.address)
        expect(page.locator(".site .key")).to_have_text("site")
        (run,) = app.get("/api/runs").json["runs"]
        page.goto(f"{app.origin}/runs/{run['id']}/explorer?q=text:far")
        button(page, "Highlight").click()
        expect(page.locator(".marker")).to_have_attribute("style", re.compile("left: 50%"))
        assert app.get("/api/runs").json["runs"] == [run]

        preview, (base,) = f"/runs/{run['id']}/preview", run["start"]
        assert "has no such page" in app.post(preview, page=base + "s.css").text
        (tmp_path / "site").rename(tmp_path / "moved")
        assert "is no folder site here" in app.post(preview, page=base).text


def test_long_results_load_in_pages(app, serve, tab, expect):
    site = serve({"/": links(*(f"/#{min(number, 120)}-{number}" for number in range(620)))})
    page = tab(f"{app.origin}/runs/{app.run(url=site.url)['id']}/explorer")
    expect(urls(page)).to_have_count(100)
    page.keyboard.press("End")
    expect(urls(page).nth(100)).to_have_text(site.url + "#100-100")
    ask(page, "{ regexp:#([0-9]+) rewrite:$1 }")
    expect(page.locator("#count")).to_have_text("121 Groups, 620 URLs")
    page.locator("#rows > *").last.evaluate("end => end.scrollIntoView()")
    expect(page.locator(".group")).to_have_count(121)
    page.locator(".group > summary").last.click()
    expect(urls(page)).to_have_count(100)
    button(page, "Show more").click()
    expect(urls(page)).to_have_text([re.compile(f"#120-{number}$") for number in range(120, 320)])
    button(page, "Expand All").click()
    expect(page.locator(".group").first.locator(".facts")).to_be_visible()


def test_the_broken_button_counts_as_the_report_does(tmp_path, serve, tab, expect):
    (tmp_path / "linkdiver.toml").write_text('[[ignore]]\nurl = "/old"\nreason = "known"')
    linkdiver("check", serve({"/": links("/", "/old", "/gone")}).url, cwd=tmp_path)
    with serving(tmp_path) as app:
        page = tab(f"{app.origin}/runs/{app.get('/api/runs').json['runs'][0]['id']}/explorer")
        for count, is_pressed in ("1 URL", "true"), ("3 URLs", "false"):
            button(page, "Broken").click()
            expect(page.locator("#count")).to_have_text(count)
            expect(button(page, "Broken")).to_have_attribute("aria-pressed", is_pressed)
