import json
import re
import resource
import signal
import socket
import struct
import sys
import threading
from types import SimpleNamespace

import pytest

from linkdiver.survey import raw_text
from linkdiver.survey.results import latest_results, read_results
from tests.browser.browsers import BROWSERS, Watched, needs_browser
from tests.command import LINKDIVER, linkdiver
from tests.server import Reply, Server, links, redirect

STYLE = "<!doctype html><style>iframe, embed, object, div { position: absolute; left: 0; top: 0; border: 0 }</style>"
FRAME = STYLE + '<iframe src="about:blank"></iframe>'
FRAME_LINE = "  bounds(0,0,300,150)|about:blank"


def host(server):
    return server.origin.removeprefix("http://")


def survey(folder, hosts, *options, command=LINKDIVER):
    (folder / "list.csv").write_text("\n".join(f"{rank},{name}" for rank, name in enumerate(hosts, 1)))
    return Watched(*command, "survey", "list.csv", *options, cwd=folder)


def texts(folder):
    """The lines of each site, less the first."""
    sites = read_results(latest_results(folder / "output"))
    return {site.hostname: raw_text.site_text(site).splitlines()[1:] for site in sites}


def embedding_pages(ads):
    """Each path's HTML, and the subdocument lines that it should give."""
    effects = "filter: blur(1px); mask: linear-gradient(red, blue); clip-path: circle()"
    return {
        "/kinds": (
            f"""<iframe src="{ads}/?a|b" style="left: 40px; top: 612.5px" width=560 height=315></iframe>
            <iframe src="about:blank" style="display: none"></iframe><iframe src="about:blank" hidden></iframe>
            <iframe></iframe><iframe src=""></iframe><iframe src="http://["></iframe><iframe srcdoc=x></iframe>
            <embed src="plain" width=10 height=20 style="left: -30px">
            <object data="/plain" width=5 height=5></object>""",
            [
                f"bounds(40,612.5,560,315)|{ads}/?a|b",
                "hidden-by-display;bounds(0,0,0,0)|about:blank",
                "bounds(-30,0,10,20)|/plain",
                "bounds(0,0,5,5)|/plain",
            ],
        ),
        "/styled": (
            f"""<div style="left: 900px; top: 80px; transform: scale(.5); {effects}">
            <iframe src=/plain height=250></iframe></div>
            <div style="scale: 2"><iframe src=/plain style="transform: scale(.5); transform-origin: 0 0"></iframe></div>
            <iframe src=/plain style="rotate: 90deg; translate: 50% 5px"></iframe>
            <iframe src=/plain?3d style="transform: translateZ(2px)"></iframe>
            <span style="transform: scale(3)"><iframe src=/plain?inline></iframe></span>""",
            [
                "bounds(900,80,150,125);matrix(0.5,0,0,0.5,0,0);filter;mask;clipPath|/plain",
                "bounds(0,0,300,150)|/plain",
                "bounds(225,-70,150,300);matrix(0,1,-1,0,150,5)|/plain",
                "bounds(0,0,300,150);matrix3d(1,0,0,0,0,1,0,0,0,0,1,0,0,0,2,1)|/plain?3d",
                "bounds(0,0,300,150)|/plain?inline",
            ],
        ),
        "/scripted": (
            """<div id=a style="filter: invert()"></div><script>
            a.attachShadow({mode: "open"}).innerHTML = '<iframe src=/plain style="border: 0; display: block"></iframe>'
            Array.from = Array.prototype.toJSON = JSON.stringify = () => "spoiled"</script>""",
            ["bounds(0,0,300,150);filter|/plain"],
        ),
        "/nested": ("<iframe src=/frame></iframe>", ["bounds(0,0,300,150)|/frame"]),
    }


@pytest.fixture(scope="module", params=BROWSERS)
def surveyed(request, tmp_path_factory):
    folder, ads = tmp_path_factory.mktemp("survey"), Server({"*": "advert"})
    pages = embedding_pages(ads.origin)
    shapes = Server({path: STYLE + html for path, (html, _) in pages.items()} | {"/frame": FRAME, "*": "plain"})
    shapes.routes["/"] = links(*pages, "/kinds#again", "#top", "mailto:a@a.test", f"http://localhost:{ads.port}/")
    fates = Server(
        {
            "/": redirect("/home"),
            "/home": Reply(links("/missing", "/empty", "/loop", "/file.zip") + "<area href=/moved>"),
            "/missing": Reply(FRAME + links("/deeper"), 404, headers={"Set-Cookie": "seen=1"}),
            "/empty": Reply("", 404),
            "/loop": redirect("/loop"),
            "/file.zip": Reply("PK", type="application/zip"),
            "/moved": redirect("/frame"),
            "/frame": FRAME,
        }
    )
    stranger = Server({"/": "<title>Stranger</title>"})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        dead = f"127.0.0.1:{closed.getsockname()[1]}"
        hosts = [host(fates), host(stranger), dead, host(shapes)]
        run = survey(folder, hosts, "--browser", request.param, "--concurrency", 1, "--timeout", 60).wait()
    yield SimpleNamespace(**locals(), texts=texts(folder))
    for server in (ads, shapes, fates, stranger):
        server.stop()


def test_embedded_documents_are_listed_with_their_boxes_and_styles(surveyed):
    expected = ["/"]
    for path, (_, lines) in surveyed.pages.items():
        expected += [path, *(f"  {line}" for line in lines)]
    assert [line.replace(surveyed.shapes.origin, "") for line in surveyed.texts[host(surveyed.shapes)]] == expected


def test_pages_are_recorded_under_their_final_url_and_errors_under_the_requested_one(surveyed):
    assert [line.replace(surveyed.fates.origin, "") for line in surveyed.texts[host(surveyed.fates)]] == [
        *("/home", "/missing", FRAME_LINE, "/empty"),
        *("skipping-error:/loop", "skipping-error:/file.zip", "/frame", FRAME_LINE),
    ]
    assert surveyed.texts[surveyed.dead] == [f"skipping-error:http://{surveyed.dead}/"]


def test_cookies_last_for_a_site_and_reach_no_other(surveyed):
    assert next(each for each in surveyed.fates.requests if each.target == "/moved").headers["cookie"] == "seen=1"
    assert [each.headers.get("cookie") for each in surveyed.stranger.requests if each.target == "/"] == [None]


def test_the_command_shows_progress_prints_the_file_and_leaves_no_process(surveyed):
    run = surveyed.run
    assert re.fullmatch(r"output/crawl--\d{4}-\d\d-\d\d--\d\d-\d\d-\d\d\.txt\n", run.stdout)
    assert f"[3/4] {surveyed.dead}: pages 1, subdocuments 0, error 1\n" in run.stderr
    assert (run.process.returncode, run.survivors()) == (0, [])


@pytest.mark.parametrize("browser", BROWSERS)
def test_slow_and_crashing_pages_get_their_prefixes(browser, serve, tmp_path):
    site = serve(
        {
            "/": links("/unfinished", "/to-endless", "/crash", "/frame"),
            "/unfinished": FRAME + "<img src=/never>",
            "/never": lambda request: threading.Event().wait(120),
            "/to-endless": redirect("/endless"),
            "/endless": "<script>for (;;);</script>",
            "/crash": "<script src=/kill></script>",
            "/kill": lambda request: run.kill("tabs"),
            "/frame": FRAME,
        }
    )
    run = survey(tmp_path, [host(site)], "--browser", browser, "--timeout", 8)
    assert run.wait().process.returncode == 0
    assert [line.replace(site.origin, "") for line in texts(tmp_path)[host(site)]] == [
        *("/", "incomplete:/unfinished", FRAME_LINE),
        *("skipping-timeout:/endless", "skipping-crashed:/crash", "/frame", FRAME_LINE),
    ]


@pytest.mark.parametrize("browser", BROWSERS)
def test_frames_scripts_and_screenshots(browser, serve, tmp_path):
    ads = serve({"/": STYLE + '<title>Ad</title><iframe src=/in style="left: 20px; top: 10px"></iframe>', "/in": "in"})
    outer = "left: 100px; top: 2000px; transform: scale(.5); transform-origin: 0 0; filter: blur(1px); padding: 4px"
    lazy = '<iframe loading=lazy src=/lazy style="top: 30000px"></iframe>'
    site = serve({"/": f'{STYLE}<title>Home</title><iframe src={ads.url} style="{outer}"></iframe>{lazy}'})
    (tmp_path / "title.js").write_text("async () => ({ title: document.title || untitled() });\n")
    options = ("--frames", "--screenshots", "--script", "title.js", "--browser", browser, "--timeout", 90)
    results, script_results = survey(tmp_path, [host(site)], *options).wait().stdout.split()
    assert texts(tmp_path)[host(site)][1:] == [
        f"  bounds(100,2000,154,79);matrix(0.5,0,0,0.5,0,0);filter|{ads.url}",
        f"  bounds(0,30000,300,150)|{site.url}lazy",
        f"  bounds(112,2007,150,75);matrix(0.5,0,0,0.5,0,0);filter|{ads.url}in",
    ]
    page = {"site": host(site), "page": site.url}
    assert list(map(json.loads, (tmp_path / script_results).read_text().splitlines())) == [
        page | {"result": {"title": "Home"}},
        page | {"frame": ads.url, "result": {"title": "Ad"}},
        page | {"frame": f"{ads.url}in", "error": "ReferenceError: untitled is not defined"},
    ]
    pictures = (tmp_path / results).with_suffix("").glob("*/*")
    sizes = {each.name: struct.unpack(">II", each.read_bytes()[16:24]) for each in pictures}
    assert sizes == {"1-1.png": (154, 79), "1-3.png": (150, 75)}


@needs_browser
def test_sites_are_surveyed_at_the_same_time(serve, tmp_path):
    everyone = threading.Barrier(3)
    sites = [serve({"/": lambda request: f"{everyone.wait(60)}{FRAME}"}) for _ in range(3)]
    survey(tmp_path, map(host, sites), "--concurrency", 3, "--timeout", 60).wait()
    assert texts(tmp_path) == {host(site): [site.url, FRAME_LINE] for site in sites}


@needs_browser
def test_an_interrupted_survey_is_resumed_where_it_stopped(serve, tmp_path):
    def interrupt(request):
        if request.count == 1:
            run.look()
            run.process.send_signal(signal.SIGINT)
        return links("/next")

    sites = [serve({"/": "first"}), serve({"/": interrupt, "/next": "next"}), serve({"/": "last"})]
    run = survey(tmp_path, map(host, sites), "--concurrency", 1)
    assert (run.wait().process.returncode, run.survivors()) == (3, [])
    assert "interrupted; 2 of 3 sites are left" in run.stderr
    assert survey(tmp_path, map(host, sites), "--resume").wait().stdout == run.stdout
    assert [len(texts(tmp_path)[host(site)]) for site in sites] == [1, 2, 1]
    assert sites[0].hits["/"] == 1


@needs_browser
def test_scrapy_crawl_takes_the_options_as_strings(serve, tmp_path):
    site = serve({"/shop/": links("a"), "/shop/a": FRAME + links("b", "c")})
    (tmp_path / "list").write_text(f"{site.url}shop/\n{host(serve({}))}")
    arguments = ["list=list", "format=json", "top=1", "max_depth=2", "max-pages=3", "frames=false", "_job=7"]
    command = [sys.executable, "-m", "scrapy", "crawl", "survey", *(f"-a{each}" for each in arguments)]
    run = Watched(*command, cwd=tmp_path, env={"SCRAPY_SETTINGS_MODULE": "linkdiver.settings"}).wait()
    (found,) = json.loads(latest_results(tmp_path / "output/7").read_text())
    assert (run.process.returncode, found["hostname"], len(found["pages"])) == (0, f"{site.url}shop/", 3)
    assert found["pages"][1]["subdocs"] == [{"url": "about:blank", "bounds": {"x": 0, "y": 0, "w": 300, "h": 150}}]


@needs_browser
@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["missing"], "cannot read missing"),
        (["bad"], "line 2 is not a host"),
        (["list", "--top", "0"], "--top: expected a whole number"),
        (["list", "--script", "bad"], "SyntaxError"),
        (["list", "--out", "list"], "cannot write to list"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(arguments, complaint, serve, tmp_path):
    (tmp_path / "list").write_text(name := host(serve({})))
    (tmp_path / "bad").write_text(f"{name}\nno host")
    result = linkdiver("survey", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n"), (tmp_path / "output").exists()) == (2, 1, False)
    assert complaint in result.stderr


def test_a_browser_that_does_not_start_ends_the_survey_with_no_site_recorded(serve, tmp_path):
    (tmp_path / "list").write_text(host(serve({})))
    result = linkdiver("survey", "list", cwd=tmp_path, env={"LINKDIVER_BROWSER_PATH": "false"})
    assert (result.returncode, texts(tmp_path)) == (3, {})
    assert "the browser does not start" in result.stderr


@needs_browser
def test_a_full_disk_ends_the_survey_and_leaves_whole_sites(serve, tmp_path):
    def fill_disk(request):
        run.process.rlimit(resource.RLIMIT_FSIZE, (70, 70))  # room for one site and a half
        return "page"

    sites = [serve({"/": fill_disk}) for _ in range(3)]
    run = survey(tmp_path, map(host, sites), "--concurrency", 1)
    assert (run.wait().process.returncode, texts(tmp_path)) == (3, {host(sites[0]): [sites[0].url]})
    assert "cannot write output/crawl--" in run.stderr


@pytest.mark.parametrize("browser", BROWSERS[1:])
def test_a_worn_browser_is_replaced_but_finishes_its_sites(browser, serve, tmp_path):
    contexts = 4  # Each takes Firefox over a second, so the test lowers the limit to two for each tab.
    lowered = f"from linkdiver.browser import session; session.CONTEXTS_PER_BROWSER[{browser!r}] = {contexts}"
    command = sys.executable, "-c", f"{lowered}; from linkdiver.cli import main; main()"
    last_has_begun, drivers = threading.Event(), []

    def begin_last(request):
        drivers.extend(run.process.children())
        last_has_begun.set()
        return FRAME

    home = Reply(links("wait", "end"), headers={"Set-Cookie": "seen=1"})
    long = serve({"/": home, "/wait": lambda _: str(last_has_begun.wait(300)), "/end": FRAME})
    others = [serve({"/": FRAME}) for _ in range(contexts - 1)]
    last = serve({"/": begin_last})
    options = "--browser", browser, "--concurrency", 2, "--timeout", 300
    run = survey(tmp_path, map(host, [long, *others, last]), *options, command=command)
    assert run.wait().survivors() == [] and len(drivers) == 2
    assert texts(tmp_path)[host(last)] == [last.url, FRAME_LINE]
    assert next(each for each in long.requests if each.target == "/end").headers["cookie"] == "seen=1"


@needs_browser
def test_a_dead_proxy_is_not_blamed_on_the_sites_and_passwords_are_not_written(serve, tmp_path):
    site, dead = serve({"/ad": ""}), serve({})
    site.routes["/"] = f'<iframe src="http://ann:s4lt@{host(site)}/ad"></iframe>'
    dead.stop()
    (tmp_path / "list.csv").write_text(host(site))
    stopped = linkdiver("survey", "list.csv", cwd=tmp_path, env={"http_proxy": dead.origin})
    assert (stopped.returncode, "the proxy 127.0.0.1 cannot be reached" in stopped.stderr) == (3, True)
    assert linkdiver("survey", "list.csv", "--resume", cwd=tmp_path).returncode == 0
    assert texts(tmp_path)[host(site)][1].endswith(f"|{site.url}ad")


def test_a_listed_password_is_refused_without_being_shown(tmp_path):
    (tmp_path / "list.csv").write_text("a.test\nhttp://ann:s4lt@b.test/")
    result = linkdiver("survey", "list.csv", cwd=tmp_path)
    assert (result.returncode, "s4lt" in result.stderr, "no logins" in result.stderr) == (2, False, True)
