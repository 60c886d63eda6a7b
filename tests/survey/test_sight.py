"""What the survey says that a visitor sees, against what Chromium paints; where frames end up; and why pages fail."""

import json
import socket
import time
from base64 import b64encode
from types import SimpleNamespace

import pytest

from linkdiver.survey.details import with_details
from linkdiver.survey.results import latest_results, read_results
from tests.browser.browsers import BROWSERS
from tests.command import linkdiver
from tests.server import Reply, Server, links, redirect
from tests.survey.test_survey import host, survey

STYLE = (
    "<!doctype html><style>body { margin: 0 } iframe { width: 40px; height: 30px; border: 0; display: block }</style>"
)
GAP, WIDE = '<div style="height: 1500px"></div>', '<div style="width: 3000px; height: 1px"></div>'
BOX = "width: 50px; height: 40px"
REVEAL = """<script>new IntersectionObserver(([seen]) => { if (seen.isIntersecting) seen.target.style.opacity = 1 })
    .observe(document.currentScript.previousElementSibling)</script>"""


def inside(style, content="@"):
    return f'<div style="{style}">{content}</div>'


# By page: its markup before the cases, and each case's name, sight and markup. `@` stands for the frame.
PAGES = {
    "/styles": (
        "<style>body { display: flex; flex-wrap: wrap; gap: 20px; align-items: start }</style>",
        [
            ("plain", "seen", "@"),
            ("no-display", "display", inside("display: none")),
            ("invisible", "visibility", inside("visibility: hidden")),
            ("visible-again", "seen", inside("visibility: hidden", inside("visibility: visible"))),
            ("transparent", "transparent", inside("opacity: 0", inside("opacity: 1"))),
            ("faint", "transparent", inside("opacity: .1", inside("opacity: .1"))),
            ("half", "seen", inside("opacity: .6")),
            ("no-box", "seen", inside("opacity: 0; display: contents")),
            ("filtered", "transparent", inside("filter: blur(1px) opacity(0%)")),
            ("masked", "transparent", inside("mask: linear-gradient(transparent, transparent)")),
            ("half-masked", "seen", inside("mask: linear-gradient(transparent, black)")),
            ("closed", "collapsed", "<details><summary>More</summary>@</details>"),
            ("open", "seen", "<details open><summary>More</summary>@</details>"),
            ("summary", "seen", "<details><summary>@</summary></details>"),
            ("skipped", "collapsed", inside("content-visibility: hidden")),
            ("no-height", "clipped", inside("height: 0; overflow: hidden")),
            ("no-height-scrolls", "clipped", inside("height: 0; overflow: auto")),
            ("overflowing", "seen", inside("height: 0")),
            ("one-pixel", "clipped", inside("width: 1px; height: 1px; overflow: hidden")),
            ("next-slide", "clipped", inside(f"{BOX}; overflow: hidden", inside("margin-left: 50px"))),
            ("half-slide", "seen", inside(f"{BOX}; overflow: hidden", inside("margin-left: 30px"))),
            ("other-axis", "seen", inside("width: 50px; height: 0; overflow-x: clip")),
            ("contained", "clipped", inside("height: 0; contain: paint")),
            ("escapes", "seen", inside("width: 50px; height: 0; overflow: hidden", inside("position: absolute"))),
            ("held", "clipped", inside("height: 0; overflow: clip; position: relative", inside("position: absolute"))),
            ("held-fixed", "clipped", inside("height: 0; overflow: hidden; scale: 1", inside("position: fixed"))),
            ("ratio", "seen", inside("width: 50px; height: 0; padding-top: 40px; overflow: hidden; position: relative",
                                     inside("position: absolute; top: 0"))),
            ("inline", "seen", inside("", '<span style="overflow: hidden">@</span>')),
            ("clip", "clipped", inside("position: absolute; clip: rect(0, 0, 0, 0)")),
            ("clip-auto", "seen", inside(BOX, inside("position: absolute; clip: rect(auto, 20px, auto, auto)"))),
            ("clip-static", "seen", inside("clip: rect(0, 0, 0, 0)")),
            ("inset", "clipped", inside("clip-path: inset(50%)")),
            ("inset-calc", "clipped", inside("clip-path: inset(0 calc(100% - 1px) 0 0)")),
            ("rounded", "seen", inside("clip-path: inset(2px round 50%)")),
            ("dot", "clipped", inside("clip-path: circle(0)")),
            ("circle", "seen", inside("clip-path: circle(40% at 20px 50%)")),
            ("ellipse", "clipped", inside("clip-path: ellipse(0 50%)")),
            ("line", "clipped", inside("clip-path: polygon(0 0, 100% 0, 100% 0)")),
            ("triangle", "seen", inside("clip-path: polygon(evenodd, 0 0, 100% 0, 100% 100%)")),
            ("scaled", "seen", inside("scale: .5", inside("width: 90px; overflow: clip", inside("margin-left: 50px")))),
            ("pane", "seen", inside(f"{BOX}; overflow: auto", GAP + "@")),
            ("pane-sideways", "seen", inside(f"{BOX}; overflow: auto", inside("margin-left: 2000px"))),
            ("pane-reversed", "seen", inside(f"{BOX}; overflow: auto; direction: rtl", inside("margin-right: 2000px"))),
            ("before-pane", "clipped", inside(f"{BOX}; overflow: auto", inside("margin-top: -90px") + GAP)),
            ("cut-pane", "clipped", inside("height: 0; overflow: clip", inside(f"{BOX}; overflow: auto", GAP + "@"))),
        ],
    ),
    "/places": (
        "",
        [
            ("left", "off-page", inside("position: absolute; left: -9999px")),
            ("above", "off-page", inside("position: absolute; top: -90px")),
            ("drawer", "off-page", inside("position: fixed; top: 0; left: 100%")),
            ("fixed-below", "off-page", inside("position: fixed; top: 100%")),
            ("fixed", "seen", inside("height: 0; overflow: hidden", inside("position: fixed; top: 0; left: 200px"))),
            ("below", "seen", GAP + "@"),
            ("revealed", "seen", inside("opacity: 0; transition: opacity .1s") + REVEAL),
            ("never-revealed", "transparent", inside("opacity: 0")),
            ("laid-out-late", "seen", GAP + inside("content-visibility: auto; overflow: hidden")),
            ("uncovered", "seen", inside("height: 700px; clip-path: inset(0)", inside("position: fixed; top: 300px"))),
        ],
    ),
    "/wide": (WIDE, [("wide", "seen", inside("position: absolute; left: 2500px"))]),
    "/rtl": (
        "<html dir=rtl>" + WIDE,
        [
            ("rtl-left", "seen", inside("margin-right: 2000px")),
            ("rtl-right", "off-page", inside("margin-right: -90px")),
        ],
    ),
    "/locked": (
        "<style>body { overflow: hidden }</style>",
        [("locked-right", "off-page", inside("margin-left: 2000px")), ("locked-below", "off-page", GAP + "@")],
    ),
}  # fmt: skip
# These two are policy: a visitor could scroll to the first but has no reason to, and gets to the second after a click.
PARKED = inside("position: absolute; left: 5000px")
BEHIND_DIALOG = f"<style>body {{ overflow: hidden }}</style><div role=dialog>Cookies?</div>{GAP}@"
CASES = [case for _, cases in PAGES.values() for case in cases]

# Scrolls as a wheel could: the window unless it is locked, and panes, but no box whose overflow is hidden.
# Then it colours the frame.
WHEEL_TO = """async frame => {
  const root = document.documentElement;
  for (const turn of [1, 2]) {  // What comes into view may be laid out anew.
    for (let box = frame.parentElement; box; box = box.parentElement) {
      const overflow = getComputedStyle(box === root ? document.body : box).overflow;
      const to = frame.getBoundingClientRect(), from = box === root ? { x: 300, y: 300 } : box.getBoundingClientRect();
      if (box === root ? overflow !== "hidden" : overflow === "auto") box.scrollBy(to.x - from.x, to.y - from.y);
    }
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  }
  if (frame.name === "uncovered") scrollTo(0, root.scrollHeight);
  frame.style.background = "red";
}"""
RED_PIXELS = """async png => {
  const picture = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
  const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  context.drawImage(picture, 0, 0);
  const { data } = context.getImageData(0, 0, picture.width, picture.height);
  let red = 0;
  for (let at = 0; at < data.length; at += 4) red += data[at] - data[at + 1] > 12;
  return red;
}"""


def page_of(before, cases, source):
    frames = (html.replace("@", f'<iframe name="{name}" {source(name)}></iframe>') for name, _, html in cases)
    return STYLE + before + "".join(frames)


def test_the_expected_sights_are_what_chromium_paints(tab):
    page, painted = tab("about:blank", viewport={"width": 640, "height": 400}), set()
    for before, cases in PAGES.values():
        page.set_content(page_of(before, cases, lambda name: ""))
        for name, _, _ in cases:
            frame = page.locator(f'[name="{name}"]')
            frame.evaluate(WHEEL_TO)
            if name == "revealed":
                page.wait_for_function("document.querySelector('[name=revealed]').parentElement.style.opacity == 1")
            if page.evaluate(RED_PIXELS, b64encode(page.screenshot(animations="disabled")).decode()) >= 6 * 6:
                painted.add(name)
            frame.evaluate("frame => frame.style.background = ''")
    assert painted == {name for name, sight, _ in CASES if sight == "seen"}


@pytest.fixture(scope="module", params=BROWSERS)
def surveyed(request, tmp_path_factory):
    def slowly(request):
        time.sleep(0.8)
        return redirect(f"{ads.url}slow")

    def frame(name):
        return f'<iframe src="{ads.url}{name}"></iframe>'

    folder, ads, site = tmp_path_factory.mktemp("sight"), Server({"*": ""}), Server({"*": ""})
    for path, (before, cases) in PAGES.items():
        site.routes[path] = page_of(before, cases, lambda name: f'src="{ads.url}{name}"')
    big = "width: 300px; height: 200px"
    site.routes |= {
        "/parked": STYLE + PARKED.replace("@", frame("parked")),
        "/asking": STYLE + BEHIND_DIALOG.replace("@", frame("behind-dialog")),
        "/nested": f"""{STYLE}<iframe src=/holds/hidden style="opacity: 0"></iframe><iframe src=/holds/long></iframe>
            <iframe src=/holds/stiff scrolling=no></iframe>
            {inside(f"{BOX}; overflow: hidden", f'<iframe src=/holds/cut style="{big}"></iframe>')}""",
        "/holds/hidden": STYLE + frame("in-hidden"),
        "/holds/long": STYLE + GAP + frame("in-long"),
        "/holds/stiff": STYLE + GAP + frame("in-stiff"),
        "/holds/cut": STYLE + frame("in-uncut") + inside("margin-top: 100px", frame("in-cut")),
        "/moving": f"""{STYLE}<iframe src=/out></iframe><iframe src=/script></iframe><iframe src=/refresh></iframe>
            <iframe src={ads.url}back></iframe><iframe name=later src=/stays?1></iframe><iframe name=bare></iframe>
            <iframe src={ads.url}unused srcdoc=text></iframe><iframe src=/stays></iframe><iframe></iframe>
            <object data=/out?object width=40 height=30></object>
            <div style="height: 20000px"></div><iframe loading=lazy src=/out?lazy></iframe>
            <script>onload = () => {{ later.location = "/slowly"; bare.location = "{ads.url}bare" }}</script>""",
        **{f"/out{query}": redirect(f"{ads.url}redirected{query}") for query in ("", "?object", "?lazy")},
        "/script": f'<script>location.replace("{ads.url}scripted")</script>',
        "/refresh": f'<meta http-equiv=refresh content="0; url={ads.url}refreshed">',
        "/slowly": slowly,
        "/loop": redirect("/loop"),
        "/file.zip": Reply("PK", type="application/zip"),
    }
    ads.routes["/back"] = redirect(f"{site.url}home-again")
    site.routes["/"] = links(*PAGES, "/parked", "/asking", "/nested", "/moving", "/loop", "/file.zip")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        dead = f"127.0.0.1:{closed.getsockname()[1]}"
        survey(folder, [host(site), dead], "--browser", request.param, "--frames", "--timeout", 120).wait()
    results = latest_results(folder / "output")
    pages = [page for each in with_details(read_results(results), results) for page in each.pages]
    pages = {page.url.removeprefix(site.origin): page for page in pages}
    yield SimpleNamespace(**locals(), browser=request.param)
    site.stop(), ads.stop()


def sights(surveyed, *paths):
    found = (each for path in paths for each in surveyed.pages[path].subdocuments)
    return {each.url.removeprefix(surveyed.ads.url): each.sight for each in found if surveyed.ads.url in each.url}


def test_the_survey_tells_what_hides_each_frame(surveyed):
    assert sights(surveyed, *PAGES) == {name: sight for name, sight, _ in CASES}
    assert sights(surveyed, "/parked", "/asking") == {"parked": "off-page", "behind-dialog": "seen"}


def test_a_frame_is_seen_only_through_the_frames_around_it(surveyed):
    assert sights(surveyed, "/nested") == {
        "in-hidden": "transparent",
        "in-long": "seen",
        "in-stiff": "off-page",
        "in-uncut": "seen",
        "in-cut": "clipped",
    }


def test_the_viewer_lists_what_is_seen_by_where_it_ended_up_and_names_each_error(surveyed, tab):
    linkdiver("survey-report", "--format", "html", "--output", "viewer.html", cwd=surveyed.folder)
    page, ads, site = tab(surveyed.folder / "viewer.html"), surveyed.ads.url, surveyed.site.url

    def listed(path):
        frames = page.locator(f'.page:has(> a[href="{site}{path}"]) .key > .url')
        return [url.removeprefix(ads) for url in frames.evaluate_all("all => all.map(link => link.href ?? '')")]

    assert not page.is_visible("#undetailed")
    for path, (_, cases) in PAGES.items():
        assert listed(path[1:]) == [name for name, sight, _ in cases if sight == "seen"]
    assert listed("moving") == [
        *("redirected", "scripted", "refreshed", "slow", "bare", "redirected?object", "redirected?lazy")
    ]
    assert f"{ads}scripted\nfrom {site}script" in page.inner_text("#list")
    page.uncheck("[name=painted]")
    assert "invisible" in listed("styles") and "visibility:hidden" in page.inner_text("#list")
    causes = dict(text.split("\n") for text in page.locator(".trouble").all_inner_texts())
    assert causes.keys() == {f"{site}loop", f"{site}file.zip", f"http://{surveyed.dead}/"}
    if surveyed.browser == "chromium":  # Firefox does not tell these causes.
        assert "redirects in a loop" in causes[f"{site}loop"] and "application/zip" in causes[f"{site}file.zip"]
    assert "refused" in causes[f"http://{surveyed.dead}/"]

    (surveyed.folder / "converted.json").write_text(linkdiver("survey-report", cwd=surveyed.folder).stdout)
    expected = page.inner_text("#list")
    page.set_input_files("#file", surveyed.folder / "converted.json")
    page.wait_for_selector("#undetailed")
    page.set_input_files("#file", [surveyed.folder / "converted.json", surveyed.results.with_suffix(".details")])
    page.wait_for_selector("#undetailed", state="hidden")
    assert page.inner_text("#list") == expected


def test_the_results_hold_nothing_that_their_readers_do_not_know(surveyed):
    text = surveyed.results.read_text()
    assert f"|{surveyed.site.url}script\n" in text and "scripted" not in text and "|\n" not in text
    sites = json.loads(linkdiver("survey-report", cwd=surveyed.folder).stdout)["sites"]
    pages = [page for site in sites for page in site["pages"]]
    assert {key for page in pages for key in page} == {"url", "error", "subdocs"}
    keys = {key for page in pages for subdocument in page["subdocs"] for key in subdocument}
    assert keys == {"url", "sameOrigin", "bounds", "transform", "filter", "mask", "clipPath"}
