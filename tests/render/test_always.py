"""What a rendered page yields. One crawl in each browser serves all the tests."""

import time

import pytest

from tests import command
from tests.browser.browsers import BROWSERS
from tests.render.sites import PROSE, adds, info_of, running, script
from tests.server import Reply, Server, links, redirect

LINES = f"""<!doctype html>
<style>.gone {{ display: none }}</style>
<a href="/ok?twice">first</a>
<a href="/ok?twice">second</a>
<a href="/ok?class" class="gone">hidden by a rule</a>
<a href="/ok?shown" hidden style="display: inline; visibility: hidden">shown by a style</a>
<a href="/{{{{ template }}}}" id="template">replaced</a>
<noscript><img src="/noscript.png"></noscript>
<svg width="20" height="20"><a href="/ok?svg"><rect width="9" height="9"/></a></svg>
<form action="/ok?form"><input name="attributes"><input name="childNodes"><input name="localName"></form>
<script>
document.body.insertAdjacentHTML("afterbegin", '<a href="/ok?twice">made</a>');
template.href = "/ok?filled";
</script>{PROSE}"""
SHADOWS = """
const host = document.body.appendChild(document.createElement("div"));
host.textContent = "slotted";
const root = host.attachShadow({mode: "open"});
root.innerHTML = '<a href="/ok?shadow"><slot></slot></a><p></p>';
root.lastChild.attachShadow({mode: "open"}).innerHTML = '<a href="/gone-in-shadow">deep</a>'"""
REQUESTS = """
fetch("/api/gone"); fetch("/api/moved"); fetch("/ok?fetched");
fetch("/api/post", {method: "POST", body: "x"}).then(String);
import("/gone.js").catch(() => {}); new Image().src = "/gone.png"; new EventSource("/events")"""
SHELL_REQUESTS = f"""{adds(links("/ok?shell"))}
fetch("/api/needed"); fetch("/next?_rsc=1");
fetch("/ahead", {{headers: {{purpose: "prefetch"}}}}); fetch("/_sidebar.md");
const asking = new AbortController(), old = new XMLHttpRequest();
fetch("/held?fetch", {{signal: asking.signal}}).catch(() => {{}}); old.open("GET", "/held?xhr"); old.send();
fetch("/slow").then(() => {{ asking.abort(); old.abort() }})"""


def slowly(_):
    time.sleep(1)
    return "/ok?answered"


def endless(request):
    request.wire.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
    time.sleep(60)


PAGES = {
    "/lines": LINES,
    "/shadows": running(SHADOWS),
    "/requests": running(REQUESTS, PROSE + '<link rel="stylesheet" href="/style.css"><img src="/written.png">'),
    "/shell": running(SHELL_REQUESTS, before=links("#")),
    "/timer": running(f"setTimeout(() => {{ {adds(links('/ok?timer'))} }}, 1500)"),
    "/answer": running(f"fetch('/slow').then(r => r.text()).then(href => {{ {adds(links('${href}'))} }})"),
    "/restless": running(
        f"{adds(links('/ok?restless'))} setInterval(() => {{ {adds('<b>.</b>')} fetch('/ok?poll') }}, 50)"
    ),
    "/dialogs": running(
        f"alert(1); confirm(2); prompt(3); onbeforeunload = () => 'stay'; {adds(links('/ok?dialogs'))}"
    ),
    "/popup": running(f"open('/popped'); {adds(links('/ok?popup'))}"),
    "/download": running(f"{adds(links('/ok?download'))} onload = () => location = '/file.zip'"),
    "/leaves": running("location.replace('/arrived')"),
    "/strict": Reply(
        PROSE + '<script src="/strict.js"></script>', headers={"Content-Security-Policy": "default-src 'self'"}
    ),
    "/latin": Reply(running(adds(links("/ok?é"))).encode("latin-1"), type="text/html; charset=iso-8859-1"),
    "/deep/based": running(
        f"history.replaceState(null, '', '/a/b/c'); {adds(links('ok'))}", '<base href="x/">' + PROSE
    ),
}
OTHERS = {
    "/": links(*PAGES),
    "/slow": slowly,
    "/events": endless,
    **dict.fromkeys(["/held?fetch", "/held?xhr"], lambda _: time.sleep(60)),
    "/api/moved": redirect("/api/gone-too"),
    "/style.css": Reply("body { background: url(/in-css.png) }", type="text/css"),
    "/file.zip": Reply("PK", type="application/zip", headers={"Content-Disposition": "attachment"}),
    "/arrived": links("/ok?arrived"),
    "/strict.js": script(adds(links("/ok?strict"))),
    "*": lambda request: Reply("ok", 200 if request.target.startswith("/ok") else 404, "text/plain"),
}


@pytest.fixture(scope="module", params=BROWSERS)
def checked(request, tmp_path_factory):
    site, folder = Server(PAGES | OTHERS), tmp_path_factory.mktemp("always")
    checked = command.check(site.url, "--render", "always", "--browser", request.param, out=folder, timeout=300)
    site.stop()
    checked.origin = site.origin
    return checked


def on(checked, path):
    return [link for link in checked.links if link["page"] == checked.origin + path]


def test_every_page_was_rendered(checked):
    assert (checked.status, info_of(checked).gaps, info_of(checked).notes) == (1, [], [])


def test_links_in_the_html_keep_their_lines_and_visibility_is_measured(checked):
    assert [(link["href"], link["line"], link["visible"]) for link in on(checked, "/lines")] == [
        ("/ok?twice", None, True),
        ("/ok?twice", 3, True),
        ("/ok?twice", 4, True),
        ("/ok?class", 5, False),
        ("/ok?shown", 6, True),
        ("/ok?filled", None, True),
        ("/noscript.png", 8, False),
        ("/ok?svg", 9, True),
        ("/ok?form", 10, True),
        ("/{{ template }}", 7, False),
    ]


def test_a_link_that_a_script_takes_away_is_at_worst_a_warning(checked):
    assert checked.findings["/{{ template }}"] == "warning not-found"


def test_open_shadow_roots_are_read(checked):
    assert [(link["text"], link["verdict"]) for link in on(checked, "/shadows")] == [
        ("slotted", "ok"),
        ("deep", "broken"),
    ]


def test_each_failed_request_is_one_link(checked):
    found = [
        (link["url"].removeprefix(checked.origin), link["tag"], link["reason"]) for link in on(checked, "/requests")
    ]
    assert found == [
        ("/style.css", "link/stylesheet", "ok"),
        ("/written.png", "img", "not-found"),
        ("/api/gone", "request", "not-found"),
        ("/api/moved", "request", "not-found"),
        ("/api/post", "request", "not-a-get"),
        ("/gone.js", "request", "not-found"),
        ("/gone.png", "request", "not-found"),
    ]


def test_a_failed_fetch_is_broken_only_where_a_shell_needs_it(checked):
    requests = [link for link in on(checked, "/shell") + on(checked, "/requests") if link["tag"] == "request"]
    assert {link["url"].removeprefix(checked.origin): link["verdict"] for link in requests} == {
        **dict.fromkeys(["/api/needed", "/gone.js", "/gone.png"], "broken"),
        **dict.fromkeys(["/next?_rsc=1", "/ahead", "/_sidebar.md", "/api/gone", "/api/moved"], "warning"),
        "/api/post": "skipped",
    }


@pytest.mark.parametrize("name", ["timer", "answered", "restless", "dialogs", "popup", "download", "arrived", "strict"])
def test_a_link_is_found_whatever_else_the_page_does(checked, name):
    assert checked.findings[f"/ok?{name}"] == "ok ok"


def test_where_a_script_sends_the_visitor_is_a_link(checked):
    (link,) = on(checked, "/leaves")
    assert (link["url"], link["attribute"]) == (checked.origin + "/arrived", "navigation")


def test_urls_are_resolved_as_the_browser_does(checked):
    assert checked.link("/ok?é")["url"] == checked.origin + "/ok?%E9"
    assert checked.link("ok")["url"] == checked.origin + "/deep/x/ok"
