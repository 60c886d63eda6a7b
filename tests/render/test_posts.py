"""A rendered page writes nothing, and sends only the POSTs that it needs to show its content."""

import json

import pytest

from tests.browser.browsers import BROWSERS, needs_browser
from tests.render.sites import PROSE, SHELL, adds, info_of, running, script
from tests.server import Reply, links

pytestmark = needs_browser

WRITES = """for (const method of ["PUT", "PATCH", "DELETE", "POST"]) fetch("/draft", {method}).catch(() => {});
    fetch("/api", {method: "POST", body: '{"query": "mutation Seen { seen }"}'}).then(() => {});
    navigator.sendBeacon("/api", "beacon");"""


def sent(*servers):
    return [(each.method, each.target, each.body) for site in servers for each in site.requests if each.method != "GET"]


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_page_with_content_sends_nothing(serve, check, browser):
    other = serve({}, "127.0.0.2")
    awaited = f"""fetch("{other.url}visit", {{method: "POST", headers: {{"X-Id": "1"}}}})
        .then(() => {{ {adds(links("/gone") + '<a id=pings href="#" ping="/ping">x</a>')} pings.click() }})"""
    site = serve({"/": running(WRITES + awaited, PROSE)})
    checked = check(site.url, "--render", "always", "--browser", browser)
    assert (sent(site, other), checked.findings["/gone"], info_of(checked).gaps) == ([], "broken not-found", [])


@pytest.mark.parametrize("browser", BROWSERS)
def test_an_app_gets_the_posts_that_it_reads_with_and_is_loaded_twice_only_once(serve, check, browser):
    views = {"/": links("/menu"), "/menu": links("/gone.pdf")}
    code = """root.innerHTML = '<nav><a href="/">Home</a></nav>'; fetch("/loaded" + location.pathname);
        (async () => {
            const token = await fetch("/token", {method: "POST"});
            const reply = token.ok && await fetch("/api", {method: "POST", body: location.pathname});
            if (reply.ok) root.innerHTML += await reply.text()
        })()"""
    routes = {
        "/": SHELL,
        "/menu": SHELL,
        "/app.js": script(WRITES + code),
        "/token": "1",
        "/loaded/": "",
        "/loaded/menu": "",
    }
    site = serve(routes | {"/api": lambda request: views[request.body.decode()]})
    assert check(site.url, "--browser", browser).findings["/gone.pdf"] == "broken not-found"
    assert set(sent(site)) == {("POST", "/token", b""), ("POST", "/api", b"/"), ("POST", "/api", b"/menu")}
    assert site.hits["/loaded/menu"] == 1


def test_a_hash_route_gets_its_query_from_another_origin_and_nothing_else(serve, check):
    allowed = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*"}
    api = serve({"/graphql": Reply(PROSE + links("/gone"), headers=allowed)}, "127.0.0.2")
    query = json.dumps({"query": "{ menu }"})
    code = f"""(onhashchange = async () => {{
        root.innerHTML = `{PROSE + links("#/menu")}`;
        if (location.hash != "#/menu") return;
        fetch("/seen", {{method: "POST"}}).then(() => {{}});
        const request = {{method: "POST", headers: {{"Content-Type": "application/json"}}, body: '{query}'}};
        const text = await (await fetch("{api.url}graphql", request)).text();
        root.innerHTML += text
    }})()"""
    site = serve({"/": SHELL, "/app.js": script(code)})
    assert check(site.url).findings["/gone"] == "broken not-found"
    assert [request for request in sent(site, api) if request[0] != "OPTIONS"] == [("POST", "/graphql", query.encode())]
