"""A page or a browser that fails costs at most that page, breaks no link, and leaves no process behind."""

import signal
import threading
import time
from contextlib import suppress

import psutil
import pytest

from tests import command
from tests.browser.browsers import BROWSERS, Watched, needs_browser
from tests.render.sites import PROSE, adds, info_of, running
from tests.server import links

GOOD = running(adds(links("/")) + adds('<p id="made">'), before="")


def start(site, out, *arguments):
    return Watched(*command.LINKDIVER, "check", site.url, "--out", out, *arguments)


def finish(run, out):
    run.wait()
    assert not run.survivors()
    return command.Checked(run.process.returncode, run.stdout, run.stderr, out)


def kill(run, part):
    run.look()
    with suppress(psutil.Error):
        (driver,) = (child for child in run.process.children() if "run-driver" in child.cmdline())
        for victim in {"driver": [driver], "browser": driver.children()}.get(part) or driver.children(recursive=True):
            with suppress(psutil.Error):
                if part != "tabs" or {"--type=renderer", "tab"} & set(" ".join(victim.cmdline()).split()):
                    victim.kill()


@pytest.mark.parametrize("browser", BROWSERS)
def test_an_endless_script_costs_only_its_page(serve, tmp_path, browser):
    site = serve(
        {
            "/": links("/early#made", "/late#made", "/good#made"),
            "/early": running("for (;;);", before=""),
            "/late": running("onload = () => setTimeout(() => { for (;;) document.body.id = name })", PROSE),
            "/good": running(adds('<p id="made">')),
        }
    )
    checked = finish(start(site, tmp_path, "--timeout", 6, "--browser", browser), tmp_path)
    assert checked.findings == {
        "/early#made": "warning unreadable",
        "/late#made": "warning unreadable",
        "/good#made": "ok ok",
    }
    assert checked.status == 3 and site.url + "early" in checked.stderr
    assert site.url + "late" in info_of(checked).notes[0]


@pytest.mark.parametrize("part", ["tabs", "browser", "driver"])
@pytest.mark.parametrize("browser", BROWSERS)
def test_a_page_is_shown_again_after_a_kill(serve, tmp_path, browser, part):
    def kill_once(request):
        if request.count == 1:
            kill(run, part)
        return ""

    site = serve({"/": links("/a#made", "/b#made"), "/a": GOOD + running("fetch('/now')", ""), "/b": GOOD})
    site.routes["/now"] = kill_once
    run = start(site, tmp_path, "--browser", browser)
    checked = finish(run, tmp_path)
    assert site.hits["/now"] == 2
    assert (checked.status, set(checked.findings.values())) == (0, {"ok ok"})


@needs_browser
def test_a_page_that_always_kills_the_browser_is_not_a_broken_link(serve, tmp_path):
    site = serve({"/": links("/a#made"), "/a": running("fetch('/now')"), "/now": lambda _: kill(run, "browser")})
    run = start(site, tmp_path)
    checked = finish(run, tmp_path)
    assert checked.findings == {"/a#made": "warning unreadable"}
    assert site.url + "a" in info_of(checked).notes[0]


@needs_browser
def test_a_request_that_is_never_answered_is_noted(serve, check):
    site = serve({"/": running(f"fetch('/poll'); {adds(links('/'))}"), "/poll": lambda _: time.sleep(60)})
    checked = check(site.url, "--render", "always", "--timeout", 8)
    assert checked.findings == {"/": "ok ok"}
    assert "unanswered" in info_of(checked).notes[0]


@needs_browser
def test_a_run_that_is_interrupted_in_the_browser_is_resumed(serve, check, tmp_path):
    arrived = threading.Event()

    def hang_once(request):
        if request.count == 1:
            arrived.set()
            time.sleep(60)
        return ""

    page = running(f"fetch('/data').then(() => {{ {adds(links('/gone'))} }})", before="")
    site = serve({"/": links("/app"), "/app": page, "/data": hang_once})
    run = start(site, tmp_path / "out")
    assert arrived.wait(120)
    run.look()
    run.process.send_signal(signal.SIGINT)
    assert finish(run, tmp_path / "out").status == 3
    assert check(site.url, "--resume").findings == {"/app": "ok ok", "/gone": "broken not-found"}
