"""Chromium decides what a `Link` header loads, and where the URLs of a manifest and an import map lead."""

from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Resolver
from linkdiver.extract.worker import read
from linkdiver.model import Kind, Role
from tests.cluster.processes import eventually
from tests.server import Reply

HEADER = (
    '<a,1.css>; title="x, <no>"; REL=Preload; as="style", <b.js>; rel=modulepreload, <c>; rel=prefetch, '
    "<d.css>; rel=stylesheet, <e>; rel=next, <f.js>; rel=canonical; as=script, <g.png>; rel=icon, <h>; rel=preconnect"
)
PAGE = """<base href="/base/"><link rel="manifest" href="/app/m.json"><link rel="icon" href="data:,">
<script type="importmap">{"imports": {"a": "./a.js", "b": "../b.js?v=1", "bare": "c.js", "d/": "./d/"}}</script>"""
MANIFEST = '{"start_url": "../home", "icons": [{"src": " i 1.png "}], "shortcuts": [{"name": "a", "url": "/cart"}]}'
RESOLVED = """() => new Promise(done => {
  window.done = done;
  const script = Object.assign(document.createElement("script"), {type: "module"});
  script.text = `const resolved = name => { try { return import.meta.resolve(name) } catch { return [] } };
    done(["a", "b", "bare"].flatMap(resolved))`;
  document.head.append(script);
})"""


def test_headers_import_maps_and_manifests(serve, chromium):
    site = serve({"/in/": Reply(PAGE, headers={"Link": HEADER}), "/app/m.json": Reply(MANIFEST, type="text/plain")})
    url = site.url + "in/"
    rows = list(read(ParseOrder(Kind.PAGE, url, PAGE.encode(), None, True, link=HEADER), Resolver()).links.rows())
    manifest = read(ParseOrder(Kind.MANIFEST, site.url + "app/m.json", MANIFEST.encode(), None, True), Resolver())
    with chromium.new_context() as context:
        page = context.new_page()
        page.goto(url, wait_until="networkidle")
        eventually(lambda: site.hits["/in/c"])  # A prefetch waits until the browser has nothing else to do.
        loaded = {site.origin + target for target in site.hits if target.startswith("/in/")} - {url}
        modules = page.evaluate(RESOLVED)
        app = context.new_cdp_session(page).send("Page.getAppManifest")["manifest"]
    assert loaded == {url for _, url, element, *_ in rows if element.attribute == "link" and element.role is Role.PLAIN}
    assert modules == [url for _, url, element, *_ in rows if element.tag == "importmap"]
    theirs = [app["startUrl"], *(each["url"] for each in app["icons"] + app["shortcuts"])]
    assert theirs == [link.url for link in manifest.links]
