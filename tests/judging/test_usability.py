"""A successful reply is broken for an element just when Chromium cannot use it."""

import gzip
import hashlib
import random
import sys
from base64 import b64encode, urlsafe_b64encode
from itertools import product

import brotli

from tests.images import AVIF, BMP, GIF, ICO, JPEG, PNG, SVG, WEBP
from tests.server import Reply, links, redirect
from tests.unusable import LFS, PAGE

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SVG_TYPE, JS_TYPE = "image/svg+xml", "text/javascript"
NOISE = random.Random(1).randbytes(200_000)  # It keeps a body large even when that is compressed.
COMPRESSORS = {"gzip": gzip.compress, "zstd": zstd.compress, "br": lambda data: brotli.compress(data, quality=1)}
NOSNIFF = {"X-Content-Type-Options": "nosniff"}

# A case's number takes the place of each @@. Scripts and stylesheets leave a mark under it.
SCRIPT, STYLE = "(globalThis.ran ??= {})[@@] = true", "#case-@@ { order: 1 }"
SPRITE = """<svg xmlns="http://www.w3.org/2000/svg"><symbol id="cart"><rect width="5" height="5"/></symbol>
    <rect id = 'crème' width="5" height="5"/><rect id="a&amp;b" data-id="data" width="5" height="5"/></svg>"""
IMG, CLASSIC, MODULE = "<img src=@@>", "<script src=@@></script>", "<script type=module src=@@></script>"
SHEET, IMPORT = "<link rel=stylesheet href=@@>", "<style>@import '@@';</style>"
WORKS = """() => [...document.querySelectorAll("div")].map(place => {
    const image = place.querySelector("img"), use = place.querySelector("use");
    if (image) return image.decode().then(() => true, () => false);
    if (use) return use.getBBox().width > 0;
    return globalThis.ran?.[place.id.slice(5)] ?? getComputedStyle(place).order == "1";
})"""


def packed(body, encoding, media_type):
    body = COMPRESSORS[encoding](body)
    return Reply(body, type=media_type, headers={"Content-Encoding": encoding})


def image_cases():
    replies = [Reply(body, type="image/png") for body in (PNG, GIF, JPEG, WEBP, AVIF, BMP, ICO, PNG + NOISE)]
    replies += [Reply(body, type="image/png") for body in (PAGE, LFS, "", "Not found", "{}", b"\n" + PNG, NOISE)]
    types = (None, "text/html", "text/plain", "text/xml", "application/octet-stream", "image/jpeg", SVG_TYPE)
    replies += [Reply(body, type=type) for body, type in product((PNG, SVG, PAGE), types)]
    replies += [Reply(PNG, type="text/plain", headers=NOSNIFF), Reply(PAGE.encode() + NOISE)]
    prologs = ("\ufeff", "\n", '<?xml version="1.0"?>\n<!-- a -->', f"<!--{' licence' * 500}-->", "<!DOCTYPE svg []>")
    svgs = [*(prolog + SVG for prolog in prologs), SVG.encode("utf-16"), "<svg></svg>", gzip.compress(SVG.encode()), ""]
    replies += [Reply(body, type=SVG_TYPE) for body in svgs]
    for encoding, tail in product(COMPRESSORS, (b"", NOISE)):
        page = PAGE.encode() + b" " * len(tail) + tail
        replies += [packed(PNG + tail, encoding, "image/png"), packed(page, encoding, "text/html")]
    replies += [redirect("/real.png"), redirect("/viewer", 301)]
    return [(IMG, reply) for reply in replies]


def typed_cases(markups, body, types):
    replies = [Reply(body, type=type, headers=headers) for type, headers in product(types, ({}, NOSNIFF))]
    replies += [Reply(other, type=type) for other, type in product((PAGE, LFS), (types[0], "text/html"))]
    return list(product(markups, replies))


def script_cases():
    types = (JS_TYPE, "Application/X-JavaScript; charset=utf-8", None, "text/plain", "text/html", "application/json")
    cases = typed_cases((CLASSIC, MODULE), SCRIPT, (*types, "application/octet-stream", "video/mp2t", "text/csv"))
    bodies = (f"<!--\n{SCRIPT}\n//-->", f"\ufeff{SCRIPT}", f"<!-- a -->\n{PAGE}", f"<br><b>Warning</b>\n{SCRIPT}")
    cases += [(CLASSIC, Reply(body, type=JS_TYPE)) for body in bodies]
    options = ("NoSniff", "nosniff, nosniff", "other, nosniff")
    return cases + [(CLASSIC, Reply(SCRIPT, headers={"X-Content-Type-Options": each})) for each in options]


def style_cases(markups):
    types = ("text/css", "TEXT/CSS;charset=utf-8", None, "text/plain", "text/html", "application/octet-stream")
    cases = typed_cases(markups, STYLE, (*types, "application/x-unknown-content-type"))
    return [*cases, (SHEET, Reply(f"<style> p {{}} {STYLE}", type="text/css"))]


def symbol_cases():
    use = '<svg><use href="@@#{}"/></svg>'.format
    names = ("cart", "Cart", "wheat", "crème", "cr%C3%A8me", "a&amp;b", "data")
    cases = [(use(name), Reply(SPRITE, type=SVG_TYPE)) for name in names]
    cases += [(use("cart"), Reply(SPRITE, type=type)) for type in ("text/xml", "text/plain", "text/html", None)]
    bare, late = SPRITE.replace("xmlns", "class"), SPRITE.replace("<symbol", f"<!--{NOISE.hex()}--><symbol")
    return cases + [(use("cart"), Reply(body, type=SVG_TYPE)) for body in (PAGE, LFS, "", bare, late)]


def integrity_cases():
    """In these, `{sha256}` and the like stand for the right hashes."""
    wrong256, wrong512 = "sha256-" + "A" * 43 + "=", "sha512-" + "A" * 86 + "=="
    values = (
        *("sha256-{sha256}", "sha384-{sha384}", "sha512-{sha512}", wrong256, "sha256-{sha384}", "sha256-AAAA"),
        *(f"{wrong256} sha256-{{sha256}}", f"{wrong256}\tsha384-{{sha384}}", f"sha256-{{sha256}} {wrong512}"),
        *("", "md5-AAAA", "sha1-AAAA", "sha256-", "sha256-***", "nonsense", f"md5-AAAA {wrong256}"),
        *("sha512-{for_urls}", "sha256-{sha256}?option", f"{wrong256}?option", "sha-256-AAAA", "SHA256-AAAA"),
    )
    cases = [(f'<script src=@@ integrity="{value}"></script>', Reply(SCRIPT, type=JS_TYPE)) for value in values]
    for value in ("sha256-{sha256}", wrong256):
        cases += [(f'<link rel=stylesheet href=@@ integrity="{value}">', Reply(STYLE, type="text/css"))]
        cases += [(f'<script src=@@ integrity="{value}"></script>', Reply(f"{SCRIPT}//{NOISE.hex()}", type=JS_TYPE))]
    return [*cases, (f'<img src=@@ integrity="{wrong256}">', Reply(PNG, type="image/png"))]


def with_hashes(markup, body):
    hashes = {name: b64encode(hashlib.new(name, body).digest()).decode() for name in ("sha256", "sha384", "sha512")}
    return markup.format(**hashes, for_urls=urlsafe_b64encode(hashlib.sha512(body).digest()).decode().rstrip("="))


def test_what_is_broken_is_what_chromium_cannot_use(serve, check, chromium):
    routes = {"/real.png": Reply(PNG, type="image/png"), "/viewer": PAGE}
    site, other, described, pages = serve(routes), serve(routes), {}, []

    def add_page(doctype, cases, host=site):
        parts = [doctype]
        for markup, reply in cases:
            number = str(len(described))
            body = reply.body.replace("@@", number).encode() if isinstance(reply.body, str) else reply.body
            routes[f"/{number}"] = Reply(body, reply.status, reply.type, reply.headers)
            described[host.url + number] = doctype, markup, reply.type, reply.headers, body[:50], len(body)
            markup = with_hashes(markup, body) if "integrity" in markup else markup
            parts.append(f"<div id=case-{number}>{markup.replace('@@', host.url + number)}</div>")
        pages.append(f"page-{len(pages)}")
        routes["/" + pages[-1]] = "\n".join([*parts, "word " * 100])

    standard, plain = "<!doctype html>", [(SHEET, Reply(STYLE, type="text/plain"))]
    add_page(standard, image_cases() + script_cases() + style_cases([SHEET]) + symbol_cases() + integrity_cases())
    add_page("", style_cases([SHEET, IMPORT]))
    add_page("", [*plain, (SHEET, Reply(STYLE, type="text/css")), (IMG, Reply(PNG)), (IMG, Reply(PAGE))], other)
    transitional = '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN"'
    for doctype in (f"{transitional}>", f'{transitional} "http://www.w3.org/TR/html4/loose.dtd">', f"text{standard}"):
        add_page(doctype, plain)
    routes["/"] = links(*pages)

    tab, in_chromium = chromium.new_page(), []
    for page in pages:
        tab.goto(site.url + page, wait_until="networkidle", timeout=120_000)
        in_chromium += tab.evaluate(f"Promise.all(({WORKS})())")
    found = {link["url"].partition("#")[0]: link for link in check(site.url, "--render", "never").links}
    differences = [
        (found[url]["reason"], *case)
        for (url, case), works in zip(described.items(), in_chromium, strict=True)
        if found[url]["verdict"] != ("ok" if works else "broken")
    ]
    assert not differences, "\n".join(map(str, differences))
    assert min(in_chromium.count(True), in_chromium.count(False)) > 80
