"""`linkdiver dive --live`. The page's own script plays the user, and tells the site what it looks like."""

import json
import os
import shutil
import signal
import subprocess

import psutil
import pytest

from tests.command import LINKDIVER, linkdiver
from tests.server import Reply
from tests.web.app import eventually, started

PAGE = """<a href="/login">Log in</a><div style="height:4000px"></div><main></main><div style="height:4000px"></div>
<script>(async () => { for (;;) {
  const link = document.querySelector("main a"), style = link && getComputedStyle(link);
  const centred = link && Math.abs(link.getBoundingClientRect().y - innerHeight / 2) < 50;
  const look = link && [style.backgroundColor, style.border, centred];
  eval(await (await fetch("/step", {method: "POST", body: JSON.stringify(look)})).text());
  await new Promise(resume => setTimeout(resume, 100));
} })()</script>"""
LOG_IN = """document.cookie = "user=ann"; history.pushState(null, "", "/account");
document.querySelector("main").innerHTML = '<a href="/orders">Orders</a> <a href="/logout">Out</a>'"""
LIT = ["rgb(253, 255, 71)", "4px solid rgb(101, 61, 180)", True]


@pytest.fixture
def display():
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as xvfb:
        yield ":" + xvfb.stdout.readline().strip()
        xvfb.terminate()


def test_the_explorer_follows_the_user_in_a_real_window(display, serve, tab, expect, tmp_path):
    steps, looks = [], []

    def step(request):
        looks.append(json.loads(request.body))
        return Reply(steps.pop() if steps else "", type="text/plain")

    def orders(request):
        return '<a href="/order/1">One</a>' if request.headers.get("cookie") == "user=ann" else Reply(status=401)

    site = serve({"/": PAGE, "/step": step, "/orders": orders, "/login": "<p>Log in"})
    (opener := tmp_path / "opener").write_text('#!/bin/sh\necho "$1" > opened')
    opener.chmod(0o700)
    command = *LINKDIVER, "dive", site.url, "tag:a", "--live"
    with started(tmp_path, *command, DISPLAY=display, BROWSER=str(opener)) as app:
        eventually(lambda: (file := tmp_path / "opened").exists() and file.read_text() == app.address + "\n")
        page = tab(app.address)
        urls, highlight = page.locator(".link > summary .key"), page.get_by_role("button", name="Highlight").nth(1)
        expect(urls).to_have_text([site.url + "login"])

        steps.append(LOG_IN)
        eventually(lambda: looks and looks[-1])
        page.get_by_role("button", name="Refresh").click()
        expect(urls).to_have_count(3)
        expect(page.locator("h1")).to_have_text(site.url + "account")
        expect(page.locator("#query")).to_have_value("tag:a")

        page.get_by_role("button", name="Fetch Links").click()
        page.wait_for_function("old => location.href !== old", arg=page.url, timeout=120_000)
        expect(page.locator(".link .status")).to_have_text(["200", "200", ""])
        assert not site.hits.keys() & {"/logout", "/account"}

        highlight.click()
        eventually(lambda: looks[-1] == LIT)
        highlight.click()
        eventually(lambda: looks[-1][0] != LIT[0])
        steps.append('document.querySelector("main").replaceChildren()')
        eventually(lambda: not looks[-1])
        highlight.click()
        expect(page.locator("#told")).to_contain_text("Refresh")

        page.get_by_role("button", name="Expand All").click()
        page.get_by_role("button", name="Dive into the target").nth(1).click()
        expect(urls).to_have_text([site.url + "order/1"])

        family = psutil.Process(app.process.pid).children(recursive=True)
        next(member for member in family if "--remote-debugging-pipe" in " ".join(member.cmdline())).terminate()
        assert app.process.wait(120) == 0


@pytest.mark.parametrize(("send", "ending"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_a_signal_leaves_neither_browser_nor_cookies_behind(display, chromium, serve, tmp_path_factory, send, ending):
    scratch, command = tmp_path_factory.mktemp("t"), ("setsid", *LINKDIVER, "dive", serve({"/": "<p>"}).url, "--live")
    with started(scratch, *command, DISPLAY=display, BROWSER="true", TMPDIR=str(scratch)) as app:
        family = psutil.Process(app.process.pid).children(recursive=True)
        assert list(scratch.glob("linkdiver-*/state.json"))
        send(app.process.pid, ending)  # as Ctrl-C and `kill` do
        assert app.process.wait(120) == 0
    eventually(lambda: not any(member.is_running() and member.status() != "zombie" for member in family))
    assert not [*scratch.glob("linkdiver-*"), *scratch.glob("playwright*")]


def test_without_a_display_it_says_so(chromium, serve):
    result = linkdiver("dive", serve({"/": "<p>"}).url, "--live", env={"DISPLAY": "", "WAYLAND_DISPLAY": ""})
    assert result.returncode == 2
    assert result.stderr.startswith("linkdiver: --live needs a display") and ": it has no display" in result.stderr
