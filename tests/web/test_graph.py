import re

import pytest

from tests.images import PNG
from tests.server import Reply, links

LOOK = """async url => {
  const { drawing } = await import("/static/graph.js"), node = drawing.nodes.find(node => node.url === url);
  await new Promise(requestAnimationFrame);
  const [x, y] = drawing.placeOf(node), { left, top } = drawing.dots.canvas.getBoundingClientRect();
  const colour = [...drawing.dots.getImageData(x, y, 1, 1).data].map(byte => byte.toString(16).padStart(2, 0));
  return { at: [left + x, top + y], colour: "#" + colour.join("") };
}"""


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


def test_a_large_site_folds_by_folder_and_loses_nothing(app, serve, tab, expect):
    pictures = (f"<img src=/{folder}/{number}.png>" for folder in "abc" for number in range(600))
    site = serve({"/": "".join(pictures)})
    run = app.run(url=site.url, exclude=[r"(?<!c/7)\.png"])["id"]
    nodes = app.get(f"/api/runs/{run}/graph").json["nodes"]
    assert (len(nodes) <= 1000, sum(node["size"] for node in nodes)) == (True, 1801)
    folder = next(node for node in nodes if node["url"] == site.url + "c/")
    assert app.get(f"/api/runs/{run}/links", q=folder["query"]).json["count"] == 600
    page = tab(f"{app.origin}/runs/{run}/graph")
    expect(page.locator("#count")).to_have_text("1,801 URLs in 603 nodes")
    at = page.evaluate(LOOK, site.url + "c/")["at"]
    page.mouse.move(*at)
    expect(page.locator("#pointed")).to_have_text(f"FOLDER: {site.url}c/ (600 URLs, 1 broken)")
    page.mouse.click(*at)
    expect(page).to_have_url(re.compile(r"\?in="))
    assert page.evaluate(LOOK, site.url + "c/7.png")["at"]
    page.get_by_label("Find a URL").fill("b/599")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_contain_text("1 found")
    assert page.evaluate(LOOK, site.url + "b/599.png")["at"]
