import json
import socket
import ssl
import sys
import tempfile
import threading
from pathlib import Path

import pytest
import trustme

from tests.browser.browsers import BROWSERS, Watched, needs_browser
from tests.command import ROOT
from tests.server import Reply, Server, redirect

FINE = "<title>fine</title>"
SHOWN = [200, "fine"]


def titles(urls, browser=None, env=None, **settings):
    settings = json.dumps({"PLAYWRIGHT_BROWSER_TYPE": browser, "BROWSER_TABS": 2, **settings})
    return Watched(sys.executable, "-m", "tests.browser.titles", settings, *urls, env=env, cwd=ROOT)


def outcomes(run):
    return json.loads(run.wait().stdout)


def never(request):
    threading.Event().wait(120)


def tls_of_unknown_authority():
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    return context


def awkward_pages(forbidden, closed_port, untrusted):
    """Each path's reply, and what should become of it."""
    reach_out = f"""<script>window.title = Promise.allSettled([
        fetch("{forbidden}/fetch"), fetch("/to-forbidden"),
        new Promise(end => new WebSocket("{forbidden.replace("http", "ws")}/socket").onerror = end),
    ]).then(() => "fine")</script><img src="{forbidden}/image"><iframe src="{forbidden}/frame"></iframe>"""
    download = Reply("PK", type="application/zip", headers={"Content-Disposition": "attachment"})
    return {
        "/slow-endless": ("<script>for (;;);</script>", "PageTimeout"),
        "/after-endless": (FINE, SHOWN),
        "/slow-endless-later": ("<script>onload = () => { for (;;); }</script>", "PageTimeout"),
        "/slow-endless-dialogs": ("<script>for (;;) alert(1);</script>", "PageTimeout"),
        "/endless-on-leaving": (FINE + "<script>onpagehide = () => { for (;;); }</script>", SHOWN),
        "/after-leaving": (FINE, SHOWN),
        "/slow-reply": (never, "PageTimeout"),
        "/slow-image": (FINE + "<img src=/slow-reply>", [*SHOWN, "incomplete"]),
        "/dialogs": (
            "<script>alert(1); confirm(1); prompt(1); print(); onbeforeunload = () => 1</script>" + FINE,
            SHOWN,
        ),
        "/pop-ups": ("<script>for (let n = 0; n < 5; n++) open('/dialogs')</script>" + FINE, SHOWN),
        "/download": (download, [200, None, "not-shown"]),
        "/starts-download": (FINE + "<script>onload = () => location = '/download'</script>", SHOWN),
        "/missing": (Reply(FINE, 404), [404, "fine"]),
        "/no-content": (Reply("", 204), [204, None, "not-shown"]),
        "/redirect": (redirect("/missing"), [404, "fine"]),
        "/script-redirect": ("<script>onload = () => location = '/missing'</script>", [404, "fine"]),
        "/refresh": ("<meta http-equiv=refresh content='0; url=/missing'>", [404, "fine"]),
        "/redirect-loop": (redirect("/redirect-loop"), "DownloadFailedError"),
        "/to-file": (redirect(Path(__file__).as_uri()), "DownloadFailedError"),
        "/to-closed-port": (redirect(f"http://127.0.0.1:{closed_port}/"), "DownloadConnectionRefusedError"),
        "/to-bad-certificate": (redirect(untrusted), "DownloadFailedError"),
        "/to-forbidden": (redirect(forbidden), "AddressRefused"),
        "/reaches-out": (reach_out, SHOWN),
    }


@pytest.fixture(scope="module", params=BROWSERS)
def awkward(request):
    forbidden, untrusted = Server({"*": FINE}, "127.0.0.2"), Server({"*": FINE}, tls=tls_of_unknown_authority())
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        pages = awkward_pages(forbidden.origin, closed.getsockname()[1], untrusted.url)
        site = Server({path: reply for path, (reply, _) in pages.items()})
        run = titles([site.origin + path for path in pages], request.param, BROWSER_TABS=3)
        run.found = {url.removeprefix(site.origin): outcome for url, outcome in outcomes(run).items()}
    run.expected, run.forbidden = {path: outcome for path, (_, outcome) in pages.items()}, forbidden
    yield run
    for server in (site, forbidden, untrusted):
        server.stop()


def test_an_awkward_page_costs_at_most_itself(awkward):
    assert {path: awkward.found[path] for path in awkward.expected} == awkward.expected


def test_nothing_reaches_an_address_that_the_rule_forbids(awkward):
    assert awkward.forbidden.requests == []


def test_awkward_pages_leave_no_process_and_no_noise(awkward):
    assert len(awkward.started) > 2
    assert (awkward.survivors(), awkward.stderr) == ([], "")


@pytest.mark.parametrize("browser", BROWSERS)
def test_killed_tabs_browser_and_driver_cost_no_page_and_leave_nothing_behind(browser, serve):
    def killer(part):
        def reply(request):
            if request.count == 1:
                run.kill(part)
            return ""

        return reply

    parts = ("tabs", "browser", "driver")
    site = serve(
        {f"/{part}": f"{FINE}<script src=/kill-{part}></script>" for part in parts}
        | {f"/kill-{part}": killer(part) for part in parts}
        | {"*": FINE}
    )
    urls = [f"{site.url}{path}" for part in parts for path in (part, f"after-{part}")]
    with tempfile.TemporaryDirectory() as scratch:  # short, for the sockets that Chromium puts there
        run = titles(urls, browser, {"TMPDIR": scratch}, BROWSER_TABS=1)
        assert outcomes(run) == dict.fromkeys(urls, SHOWN) | {"imports playwright": True}
        assert [site.hits[f"/{part}"] for part in parts] == [2, 2, 2]
        assert (run.survivors(), list(Path(scratch).iterdir()), run.stderr) == ([], [], "")


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_page_that_always_kills_the_browser_is_not_blamed_on_the_site_and_spares_its_neighbours(browser, serve):
    site = serve({"/killer": lambda request: run.kill("browser"), "*": FINE})
    urls = [f"{site.url}{path}" for path in ("killer", "a", "b", "c")]
    run = titles(urls, browser)
    found = outcomes(run)
    assert [found[url] for url in urls] == ["BrowserFailed", SHOWN, SHOWN, SHOWN]
    assert run.survivors() == []


@pytest.mark.parametrize("browser", BROWSERS)
def test_the_browser_ends_when_we_are_killed(browser, serve):
    def kill_us(request):
        run.look()
        run.process.kill()

    run = titles([serve({"/": kill_us}).url], browser)
    assert len(run.wait().started) > 2
    assert run.survivors() == []


@pytest.mark.parametrize("browser", BROWSERS)
def test_the_proxy_variables_are_honoured(browser, serve):
    site, direct = serve({}), serve({"/": FINE}, "127.0.0.1")
    proxy = serve({site.url + "page": FINE, "*": Reply(status=403)})
    variables = dict.fromkeys(("http_proxy", "https_proxy"), proxy.origin.replace("//", "//ann:secret@"))
    urls = [site.url + "page", site.url.replace("http", "https"), f"http://localhost:{direct.port}/"]
    found = outcomes(titles(urls, browser, variables))
    assert [found[url] for url in urls] == [SHOWN, "DownloadFailedError", SHOWN]
    assert {(each.method, each.headers["proxy-authorization"]) for each in proxy.requests} == {
        (method, "Basic YW5uOnNlY3JldA==") for method in ("GET", "CONNECT")
    }
    assert site.requests == []


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_spider_can_have_requests_aborted(browser, serve):
    site = serve({"*": FINE + "<img src=/banned><img src=/allowed>"})
    urls = [site.url + "a", site.url + "b"]
    found = outcomes(titles(urls, browser, BROWSER_TABS=1, PLAYWRIGHT_ABORT_REQUEST="__main__.is_banned"))
    assert [found[url] for url in urls] == [SHOWN, SHOWN]
    assert "/allowed" in site.hits
    assert "/banned" not in site.hits


@needs_browser
def test_other_schemes_are_refused_without_starting_or_importing_playwright():
    urls = [Path(__file__).as_uri(), "data:text/html,hello"]
    run = titles(urls)
    assert outcomes(run) == dict.fromkeys(urls, "NotSupported") | {"imports playwright": False}
    assert run.started == set()


def test_a_browser_that_does_not_start_fails_every_page_as_unavailable(serve):
    urls = [serve({}).url + path for path in "abc"]
    run = titles(urls, BROWSER_PATH="false")
    found = outcomes(run)
    assert {found[url] for url in urls} == {"BrowserUnavailable"}
    assert run.survivors() == []


LINGERING = {
    "endless": "setTimeout(() => { for (;;); }, 300)",
    "leaving": "onpagehide = () => { for (;;); }",
    "restless": "setTimeout(() => setInterval(() => location = '/elsewhere', 20), 300)",
    "routing": "setInterval(() => history.pushState(0, '', '/route' + Math.random()), 20)",
    "writing": "setTimeout(() => { document.open(); document.write('<title>old</title>') }, 300)",
}


@needs_browser
@pytest.mark.parametrize("script", LINGERING.values(), ids=LINGERING)
def test_what_a_page_still_does_is_not_blamed_on_the_next_in_its_tab(script, serve):
    def late(request):
        threading.Event().wait(1)
        return "<title>next</title>"

    site = serve({"/": f"{FINE}<script>onload = () => {{ {script} }}</script>", "/slow": late, "/elsewhere": never})
    assert outcomes(titles([site.url, site.url + "slow"], BROWSER_TABS=1))[site.url + "slow"] == [200, "next"]
