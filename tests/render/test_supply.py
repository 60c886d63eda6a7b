"""The crawl's rules hold for all that the browser requests."""

import base64
import hashlib
import json
import socket
import time

import psutil
import pytest

from tests.browser.browsers import BROWSERS, Watched, needs_browser
from tests.command import LINKDIVER
from tests.render.sites import PROSE, adds, cookie_routes, running, script
from tests.server import Reply, links, redirect

WEBSOCKET_SALT = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


def reaching_for(url):
    """A page that asks for things below `url` in every way, and says when it has."""
    markup = f"""{PROSE}<link rel="prefetch" href="{url}prefetch"><link rel="preconnect" href="{url}">
        <img src="{url}image"><iframe src="{url}frame"></iframe>"""
    code = f"""fetch("{url}fetch"); fetch("/redirect"); navigator.sendBeacon("{url}beacon"); open("{url}popup");
        new Worker(URL.createObjectURL(new Blob(['fetch("{url}worker")'])));
        try {{ new WebSocket("{url}socket".replace("http", "ws")) }} catch {{}}
        setTimeout(() => {{ {adds(links("#done"))} }}, 1000)"""
    return running(code, markup)


def greeting(request):
    accept = base64.b64encode(hashlib.sha1((request.headers["sec-websocket-key"] + WEBSOCKET_SALT).encode()).digest())
    head = b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %b\r\n\r\n" % accept
    request.wire.write(head + b"\x81\x06/greet")
    time.sleep(5)


@pytest.mark.parametrize("browser", BROWSERS)
def test_no_external_robots_and_exclude_hold(serve, check, browser):
    other = serve({}, "127.0.0.2")
    site = serve({"/redirect": redirect(other.url), "/robots.txt": "User-agent: *\nDisallow: /private"})
    forbidden = "fetch('/private'); new WebSocket(`ws://${location.host}/private`); fetch('/excluded')"
    site.routes["/"] = reaching_for(other.url) + running(forbidden)
    checked = check(site.url, "--render", "always", "--browser", browser, "--no-external", "--exclude", "excluded")
    assert "#done" in checked.findings and site.hits["/redirect"]
    assert not other.requests and not site.hits["/private"] and not site.hits["/excluded"]
    assert checked.findings[site.url + "private"] == "skipped robots"
    assert checked.findings[other.url + "fetch"] == "skipped external"


@pytest.mark.parametrize("browser", BROWSERS)
def test_the_address_rule_holds(serve, check, tmp_path, browser):
    private = serve({})
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text(reaching_for(private.url))
    arguments = "site", "--base-url", "http://site.invalid/", "--render", "always", "--browser", browser
    assert check(*arguments).findings[private.url + "fetch"] == "warning localhost-link"
    assert not private.requests
    check(*arguments, "--allow-private")
    assert {"/fetch", "/worker", "/socket", "/frame", "/image"} <= set(private.hits)


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_header_goes_to_its_origin_alone(serve, check, browser):
    other = serve({}, "127.0.0.2")
    talks = f"new WebSocket(`ws://${{location.host}}/talk`).onmessage = ({{data}}) => {{ {adds(links('${data}'))} }}"
    site = serve({"/redirect": redirect(other.url + "redirected"), "/talk": greeting})
    site.routes["/"] = reaching_for(other.url) + running(talks)
    checked = check(site.url, "--render", "always", "--browser", browser, "-H", "X-Token: salt")
    assert "/greet" in checked.findings
    assert {"/redirected", "/socket", "/worker"} <= set(other.hits)
    assert {request.headers.get("x-token") for request in site.requests} == {"salt"}
    assert not any({"x-token", "proxy-authorization"} & request.headers.keys() for request in other.requests)


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_storage_state_logs_the_browser_in(serve, check, tmp_path, browser):
    def members_only(request):
        return script(code) if request.headers.get("cookie", "").count("session=1") == 1 else Reply(status=401)

    code = adds(links("/${localStorage.token}", "/${document.cookie}"))
    site = serve({"/": '<body><script src="/app.js"></script>', "/app.js": members_only})
    cookies = [
        {"name": "session", "value": "1", "domain": "127.0.0.1", "path": "/", "httpOnly": True},
        {"name": "theme", "value": "dark", "domain": "127.0.0.1", "path": "/", "expires": 10**13},
        {"name": "__Host-odd", "value": "1", "domain": ".other.test", "path": "/x"},
    ]
    origins = [{"origin": site.origin, "localStorage": [{"name": "token", "value": "salt"}]}]
    (tmp_path / "state.json").write_text(json.dumps({"cookies": cookies, "origins": origins}, indent=1), "utf-8-sig")
    checked = check(site.url, "--storage-state", "state.json", "--browser", browser)
    assert set(checked.findings) == {"/app.js", "/salt", "/theme=dark"}


@pytest.mark.parametrize("browser", BROWSERS)
def test_the_crawl_gets_the_cookies_that_scripts_set_and_keeps_its_own(serve, check, browser):
    assert check(serve(cookie_routes()).url, "--browser", browser).findings == {"/members": "ok ok"}


def test_bad_local_storage_is_refused(serve, check, tmp_path):
    (tmp_path / "state.json").write_text('{"cookies": [], "origins": [{"origin": 1}]}')
    checked = check(serve({}).url, "--storage-state", "state.json")
    assert checked.status == 2 and checked.stderr.count("\n") == 1 and "`origins`" in checked.stderr


@needs_browser
def test_the_relay_serves_no_one_but_its_browser(serve, tmp_path):
    answers = []

    def try_the_relay(_):
        for listener in run.process.net_connections():
            if listener.status == psutil.CONN_LISTEN:
                with socket.create_connection(listener.laddr, 1) as connection:
                    connection.sendall(f"GET {site.url}secret HTTP/1.1\r\nHost: x\r\n\r\n".encode().ljust(200))
                    connection.shutdown(socket.SHUT_WR)
                    connection.settimeout(30)
                    answers.append(connection.recv(12))
        return ""

    site = serve({"/": running("fetch('/now')"), "/now": try_the_relay})
    run = Watched(*LINKDIVER, "check", site.url, "--render", "always", "--out", tmp_path)
    run.wait()
    assert b"HTTP/1.1 407" in answers and not site.hits["/secret"]
