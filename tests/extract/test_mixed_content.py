"""An http link is blocked, upgraded or left alone just where Chromium does so."""

import base64
import hashlib

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.sync_api import sync_playwright
from scrapy.http import Response

from linkdiver.browser.finder import find_browser
from linkdiver.extract.html import read_html, read_page
from linkdiver.extract.resolver import Resolver
from linkdiver.model import Need, Reading, Role
from linkdiver.reading.body import order_for
from tests.chromium import LEAN, QUIET
from tests.net.certificates import context
from tests.server import Reply, Server

UPGRADE = "upgrade-insecure-requests"
META = f"<meta http-equiv=Content-Security-Policy content={UPGRADE}>"
HSTS = {"Strict-Transport-Security": "max-age=9999; includeSubDomains"}
RESOURCES = {
    "script": "<script src=URL></script>",
    "sheet": "<link rel=stylesheet href=URL>",
    "import": "<style>@import 'URL';</style>",
    "preload": "<link rel=preload as=script href=URL>",
    "frame": "<iframe src=URL></iframe>",
    "image": "<img src=URL>",
    "srcset": "<img srcset='URL 1x'>",
    "picture": "<picture><source srcset=URL><img></picture>",
    "video": "<video src=URL></video>",
    "audio": "<audio><source src=URL></audio>",
    "poster": "<video poster=URL></video>",
    "object": "<object data=URL></object>",
    "object.png": "<object data=URL></object>",
    "embed": "<embed src=URL>",
    "background": "<p style='background: url(URL)'>x</p>",
    "font": "<style>@font-face { font-family: f; src: url(URL) }</style><p style='font-family: f'>x</p>",
    "button": "<input type=image src=URL>",
    "svg": "<svg><image href=URL /></svg>",
    "srcdoc": "<iframe srcdoc='<script src=URL></script>'></iframe>",
}
CLICKED = {"link": "<a href=URL class=go>x</a>", "form": "<form action=URL><button class=go></form>"}
FEW = ("script", "frame", "image")
# Each has the page's origin, its markup around the links, its headers, the links' host, and their kinds.
CASES = {
    "plain": ("https://a.test", "{}", {}, "b.test", RESOURCES),
    "meta": ("https://a.test", META + "{}", {}, "b.test", RESOURCES),
    "header": ("https://a.test", "{}", {"Content-Security-Policy": f"img-src *, {UPGRADE.upper()}"}, "b.test", FEW),
    "report-only": ("https://a.test", "{}", {"Content-Security-Policy-Report-Only": UPGRADE}, "b.test", FEW),
    "meta-in-body": ("https://a.test", "<body>" + META + "{}", {}, "b.test", FEW),
    "meta-too-late": ("https://a.test", "{}" + META, {}, "b.test", ("script", "sheet")),
    "own-embeds": ("https://a.test", META + "{}", {}, "a.test", ("object", "embed")),
    "http-page": ("http://a.test", "{}", {}, "b.test", FEW),
    "http-page-with-meta": ("http://a.test", META + "{}", {}, "b.test", FEW),
    "loopback": ("https://a.test", "{}", {}, "shop.localhost", FEW),
    "loopback-with-meta": ("https://a.test", META + "{}", {}, "127.0.0.1", FEW),
    "hsts": ("https://strict.test", "{}", HSTS, "strict.test", FEW),
    "link": ("https://a.test", "{}", {}, "a.test", ("link",)),
    "link-with-meta": ("https://a.test", META + "{}", {}, "a.test", ("link",)),
    "external-link-with-meta": ("https://a.test", META + "{}", {}, "b.test", ("link",)),
    "form-with-meta": ("https://a.test", META + "{}", {}, "b.test", ("form",)),
    "link-with-hsts": ("https://strict.test", "{}", HSTS, "www.strict.test", ("link",)),
}


@pytest.fixture(scope="module")
def web():
    """A page in a Chromium for which every host is one of two loopback servers, and those servers."""
    if not (found := find_browser("chromium")):
        pytest.skip("chromium is not installed")
    certificate = trustme.CA().issue_cert("a.test", "b.test", "strict.test", "www.strict.test")
    key = x509.load_pem_x509_certificate(certificate.cert_chain_pems[0].bytes()).public_key()
    digest = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()
    servers = {"http": Server({"*": ""}), "https": Server({"*": ""}, tls=context(certificate))}
    arguments = [
        *(argument for argument in QUIET if "resolver" not in argument),
        f"--host-resolver-rules=MAP *:443 127.0.0.1:{servers['https'].port}, MAP * 127.0.0.1:{servers['http'].port}",
        f"--ignore-certificate-errors-spki-list={base64.b64encode(digest).decode()}",  # HSTS needs a trusted key.
        "--no-proxy-server",
        LEAN,
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found.path, args=arguments)
        yield browser.new_page(), servers
        browser.close()
    for server in servers.values():
        server.stop()


def ours(url, markup, headers):
    reply = Response(url, headers={"Content-Type": "text/html", **headers}, body=markup.encode())
    document = read_html(order_for(Reading(url, 200, need=Need.PAGE), reply), Resolver())
    return {
        "/" + url.rpartition("/")[2]: "blocked" if element.role is Role.MIXED else url.partition(":")[0]
        for _, url, element, _, _ in document.links.rows()
    }


@pytest.mark.parametrize("case", CASES)
def test_http_links_fare_as_in_chromium(web, case):
    (page, servers), (origin, around, headers, host, kinds) = web, CASES[case]
    paths, url, logged = [f"/{case}-{kind}" for kind in kinds], f"{origin}/{case}", []
    elements = ((RESOURCES | CLICKED)[kind].replace("URL", f"http://{host}/{case}-{kind}") for kind in kinds)
    markup = "<!doctype html>" + around.format("".join(elements))
    servers[origin.partition(":")[0]].routes[f"/{case}"] = Reply(markup, headers=headers)
    page.on("console", lambda message: logged.append(message.text))
    page.goto(url)
    if set(kinds) & set(CLICKED):
        page.click(".go")

    def fate(path):
        asked = (name for name, server in servers.items() if server.hits[path] or server.hits[path + "?"])
        return next(asked, "blocked" if any(f"{path}'" in line and "blocked" in line for line in logged) else None)

    for _ in range(600):
        if all(map(fate, paths)):
            break
        page.wait_for_timeout(50)
    assert ours(url, markup, headers) == {path: fate(path) for path in paths}


def test_a_usemap_finds_its_map_as_in_chromium(web):
    page, _ = web
    image = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"
    pairs = [("#m", "name=m"), ("#m", "id=m"), ("#m", "name=M"), ("m", "name=m"), ("x#m", "name=m")]
    for usemap, name in [*pairs, ("#m", "name=#m"), ("#m", "name=n"), ("#", "name=''"), ("#a%20b", "name='a b'")]:
        markup = f'<img src="{image}" width=99 height=99 usemap="{usemap}"><map {name}><area shape=default href=/>'
        page.set_content("<!doctype html>" + markup)
        roles = [row[2].role for row in read_page(markup, "https://a.test/", None, Resolver()).links.rows()]
        assert (Role.NO_MAP not in roles) == page.evaluate("document.elementFromPoint(50, 50).matches('area')"), markup


@pytest.mark.parametrize(
    ("markup", "url", "role"),
    [
        ("<img src=HTTP://b.test:443/x>", "https://b.test/x", Role.PLAIN),
        ("<img src=http://203.0.113.5/x>", "http://203.0.113.5/x", Role.MIXED),
        ("<base href=http://b.test/><script src=x></script>", "http://b.test/x", Role.MIXED),
        ("<meta property=og:image content=http://b.test/x>", "http://b.test/x", Role.PLAIN),
        ("<style>@font-face { src: url(http://b.test/x.eot) }</style>", "http://b.test/x.eot", Role.GUESS),
    ],
)
def test_the_resolved_url_decides_and_only_for_what_a_browser_loads(markup, url, role):
    [(_, found, element, _, _)] = read_page(markup, "https://a.test/", None, Resolver()).links.rows()
    assert (found, element.role) == (url, role)
