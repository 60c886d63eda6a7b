import re
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.command import linkdiver
from tests.images import PNG
from tests.server import Reply, Server, links, redirect
from tests.web.app import eventually, serving

LOOK = """async url => {
  const { drawing } = await import("/static/graph.js"), node = drawing.nodes.find(node => node.url === url);
  await new Promise(requestAnimationFrame);
  const [x, y] = drawing.placeOf(node), { left, top } = drawing.dots.canvas.getBoundingClientRect();
  const colour = [...drawing.dots.getImageData(x, y, 1, 1).data].map(byte => byte.toString(16).padStart(2, 0));
  return { at: [left + x, top + y], colour: "#" + colour.join("") };
}"""
LABELS = """async () => {
  const { drawing } = await import("/static/graph.js");
  await new Promise(requestAnimationFrame);
  return [...drawing.labels.keys()].filter(node => node.broken).map(node => node.label);
}"""
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
CAFE = "caf%C3%A9.html"


def query_of(address):
    return parse_qs(urlsplit(address).query)["q"][0]


@pytest.fixture(scope="module")
def faulty(app):
    """A run of a site that has a broken target for each way of linking, and what holds the link to each."""
    site = Server(
        {
            "/": redirect("/home"),
            "/home": f"""<link rel=stylesheet href=/moved.css><link rel=manifest href=/app.json>
                <img src=/i.png srcset="/large.png 2x"><video poster=/poster.png></video>
                <map><area href=/area.html><area href=/wing></map><p style="background: url(/inline.png)">
                {links("/café.html", "/café.html#no-such-anchor", "/日本語", "/item?id=7", "http://[oops")}""",
            "/i.png": Reply(PNG, type="image/png"),
            "/moved.css": redirect("/a.css"),
            "/a.css": Reply("@import 'b.css'; p { background: url(sheet.png) }", type="text/css"),
            "/b.css": Reply("@import 'c.css';", type="text/css"),
            "/c.css": Reply("@import 'b.css'; p { background: url(deep.png) }", type="text/css"),
            "/app.json": Reply('{"icons": [{"src": "/icon.png"}]}', type="application/manifest+json"),
            "/wing": links("/behind-area"),
            f"/{CAFE}": links("/"),
        }
    )
    run = app.run(url=site.url)["id"]
    site.stop()
    return run, site.url


def test_each_broken_target_is_a_node_that_is_reached_from_the_start(app, faulty):
    run, home = faulty
    graph = app.get(f"/api/runs/{run}/graph").json
    names = [node["readable"].removeprefix(home) for node in graph["nodes"]]
    edges = {(names[source], names[target]) for source, target in graph["edges"]}
    on_home = "large.png", "poster.png", "area.html", "inline.png", "日本語", "item?id=7", "http://[oops"
    assert {edge for edge in edges if graph["nodes"][names.index(edge[1])]["broken"]} == {
        *(("", name) for name in on_home),
        *(("moved.css", "sheet.png"), ("c.css", "deep.png"), ("app.json", "icon.png"), ("wing", "behind-area")),
    }
    assert edges >= {("", "moved.css"), ("moved.css", "b.css"), ("b.css", "c.css"), ("", "app.json"), ("", "wing")}
    for node in graph["nodes"][1:]:
        assert app.get(f"/api/runs/{run}/links", q=node["links_to"]).json["count"], node


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_each_broken_target_is_labelled_and_listed(app, faulty, tab, expect, device):
    page = tab(f"{app.origin}/runs/{faulty[0]}/graph", **device)
    expect(page.locator("#broken")).to_have_text("11 broken")
    labels = page.evaluate(LABELS)
    assert len(labels) == 11 and {"deep.png", "日本語", "item?id=7"} < set(labels)
    assert page.locator("#listed .dead").count() == 11
    expect(page.locator("#listed a").first).to_have_text("/area.html 404 not-found")
    expect(page.locator("#partial")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_node_is_found_in_either_spelling_and_offers_the_links_to_it(app, faulty, tab, expect):
    run, home = faulty
    page = tab(f"{app.origin}/runs/{run}/graph")
    expect(page.locator("#broken")).to_be_visible()
    for text in "CAFÉ", "caf%c3%a9", "cafe\u0301", f" {home}{CAFE} ":
        page.get_by_label("Find a URL").fill(text)
        expect(page.locator("#listed a:visible")).to_have_text(["/café.html"])
        assert app.get(f"/api/runs/{run}/graph", find=text).json["found"] == 1
    page.get_by_label("Find a URL").fill("")
    page.locator("#listed a").first.focus()
    expect(page.locator("#pointed")).to_have_text(f"PAGE: {home}area.html")
    page.mouse.move(*page.evaluate(LOOK, home + CAFE)["at"])
    eventually(
        lambda: page.evaluate("import('/static/graph.js').then(graph => graph.drawing.chosen.url)") == home + CAFE
    )
    page.locator("#count").hover()
    expect(page.locator("#pointed")).to_have_text(f"PAGE: {home}café.html")
    assert query_of(page.get_by_role("link", name="Its own links").get_attribute("href")).startswith("page:")
    page.get_by_role("link", name="Links to it").click()
    expect(page).to_have_url(re.compile("/explorer"))
    assert query_of(page.url) == f"url:{home}café.html {{ page }}"


def test_on_a_phone_one_tap_chooses_a_node_and_another_opens_it(app, faulty, tab, expect):
    run, home = faulty
    page = tab(f"{app.origin}/runs/{run}/graph", **PHONE, color_scheme="dark")
    x, y = page.evaluate(LOOK, f"{home}deep.png")["at"]
    assert "Tap a node" in page.evaluate("getComputedStyle(pointed, '::before').content")
    page.touchscreen.tap(x + 3, y)
    expect(page.locator("#pointed")).to_have_text(f"ASSET: {home}deep.png")
    expect(page.get_by_role("link", name="Links to it")).to_be_in_viewport(ratio=1)
    page.touchscreen.tap(x, y)
    expect(page).to_have_url(re.compile("/explorer"))
    assert query_of(page.url) == f"url:{home}deep.png {{ page }}"


def test_the_map_form_draws_a_graph_to_hover_drag_zoom_search_and_click(app, serve, tab, expect):
    outside = serve({}).url
    site = serve(
        {
            "/": links("/a", "/gone", outside) + "<img src=/i.png>",
            "/a": links("/"),
            "/i.png": Reply(PNG, type="image/png"),
        }
    )
    page = tab(app.address)
    expect(page.get_by_label("Workers")).to_have_value("100")
    page.get_by_label("Site to map").fill(site.url)
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("progressbar", name="Working")).to_be_visible()
    expect(page.locator("#count")).to_have_text("5 URLs")

    def look(url):
        return page.evaluate(LOOK, url)

    for url, colour, kind in (
        (site.url + "a", "#16517a", "PAGE"),
        (outside, "#6e8696", "PAGE"),
        (site.url + "i.png", "#1f77b4", "ASSET"),
        (site.url + "gone", "#d62734", "PAGE"),
    ):
        page.mouse.move(*look(url)["at"])
        expect(page.locator("#pointed")).to_have_text(f"{kind}: {url}")
        assert look(url)["colour"] == colour + "ff"

    page.mouse.down()
    page.mouse.move(500, 400, steps=3)
    page.mouse.up()
    assert look(url)["at"] == pytest.approx([500, 400], abs=1)
    before = look(outside)["at"]
    page.locator("#nodes").dispatch_event("wheel", {"deltaY": -200, "clientX": 500, "clientY": 400})
    assert look(url)["at"] == pytest.approx([500, 400], abs=2)
    assert abs(look(outside)["at"][0] - 500) > abs(before[0] - 500)

    page.get_by_role("button", name="Fit").click()
    page.get_by_label("Find a URL").fill("GONE")
    expect(page.locator("#count")).to_have_text("5 URLs · 1 found")
    assert not look(outside)["colour"].endswith("ff")
    page.mouse.click(*look(url)["at"])
    expect(page.locator(".link > summary .key")).to_have_text([url])


def test_a_failed_crawl_shows_its_error(app, serve, tab, expect):
    page = tab(f"{app.origin}/runs/{app.run(url=serve({}).url)['id']}/graph")
    expect(page.get_by_role("note").first).to_contain_text("could not be crawled")
    expect(page.locator("#count")).to_have_text("1 URL")
    expect(page.locator("#partial")).to_contain_text("Partial run")
    expect(page.locator("#listed .dead")).to_have_text(["/ 404 not-found"])


def test_a_run_that_was_limited_says_that_it_is_partial(app, serve, tab, expect):
    site = serve({"/": links("/a", "/b"), "/a": links("/gone"), "/b": links("/gone")})
    page = tab(f"{app.origin}/runs/{app.run(url=site.url, max_pages=1)['id']}/graph")
    expect(page.locator("#partial")).to_contain_text("Partial run")


def test_a_large_site_folds_by_folder_and_loses_nothing(app, serve, tab, expect):
    pictures = (f"<img src=/{folder}/{number}.png>" for folder in "abc" for number in range(600))
    site = serve({"/": "".join(pictures)})
    run = app.run(url=site.url, exclude=[r"(?<!c/7)\.png"])["id"]
    nodes = app.get(f"/api/runs/{run}/graph").json["nodes"]
    assert (len(nodes) <= 1000, sum(node["size"] for node in nodes)) == (True, 1801)
    folder = next(node for node in nodes if node["url"] == site.url + "c/")
    assert app.get(f"/api/runs/{run}/links", q=folder["query"]).json["count"] == 600
    page = tab(f"{app.origin}/runs/{run}/graph")
    expect(page.locator("#count")).to_have_text("1,801 URLs in 604 nodes")
    assert page.evaluate(LABELS) == ["7.png"]
    at = page.evaluate(LOOK, site.url + "c/")["at"]
    page.mouse.move(*at)
    expect(page.locator("#pointed")).to_have_text(f"FOLDER: {site.url}c/ (599 URLs)")
    page.mouse.click(*at)
    expect(page).to_have_url(re.compile(r"\?in="))
    assert page.evaluate(LOOK, site.url + "c/8.png")["at"]
    page.get_by_label("Find a URL").fill("b/599")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_contain_text("1 found")
    assert page.evaluate(LOOK, site.url + "b/599.png")["at"]


def test_thousands_of_broken_targets_fold_into_red_nodes_that_lead_to_them(app, serve, tab, expect):
    pictures = (f"<img src=/{folder}/{number}.png>" for folder in "ab" for number in range(600))
    site = serve({"/": "".join(pictures)})
    run = app.run(url=site.url)["id"]
    page = tab(f"{app.origin}/runs/{run}/graph")
    expect(page.locator("#broken")).to_have_text("1,200 broken")
    assert "b/ (600 broken)" in page.evaluate(LABELS)
    link = page.get_by_role("link", name="/b/ 600 broken URLs").get_attribute("href")
    assert app.get(f"/api/runs/{run}/links", q=query_of(link)).json["count"] == 600
    page.mouse.click(*page.evaluate(LOOK, site.url + "b/")["at"])
    expect(page.get_by_role("link", name="/b/599.png 404 not-found")).to_be_attached()


def test_the_graph_of_sources_has_each_file_and_its_links(tmp_path):
    for name, text in {"a.md": "[B](b.md) <https://mill.test/>", "b.md": "B", "c.md": "[A](a.md)"}.items():
        (tmp_path / name).write_text(text)
    linkdiver("check", "a.md", "b.md", "c.md", "--no-external", cwd=tmp_path)
    with serving(tmp_path) as app:
        graph = app.get(f"/api/runs/{app.get('/api/runs').json['runs'][0]['id']}/graph").json
        assert ">Source files<" in app.get("/").text
    names = [node["readable"] for node in graph["nodes"]]
    assert sorted((names[one], names[other]) for one, other in graph["edges"]) == [
        ("a.md", "b.md"),
        ("a.md", "https://mill.test/"),
        ("c.md", "a.md"),
    ]
