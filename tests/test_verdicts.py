"""One crawl of a site that misbehaves in every way, and the verdict that each of its links must get."""

import gzip
import socket
import time
import zlib

import brotli
import pytest

from linkdiver.model import limits
from tests import command
from tests.server import Reply, Server, links, redirect


def raw(data):
    return lambda request: request.wire.write(data) and None


def silent(request):
    time.sleep(20)


def endless(head, piece=b"\0" * 16384):
    def stream(request):
        request.wire.write(b"HTTP/1.1 200 OK\r\n" + head + b"\r\n\r\n")
        for _ in range(400):
            request.wire.write(piece)
            time.sleep(0.05)

    return stream


def in_pieces(*pieces):
    def stream(request):
        for piece in pieces:
            request.wire.write(piece)
            time.sleep(0.1)

    return stream


def at_first(first, then):
    return lambda request: (first(request) if callable(first) else first) if request.count == 1 else then


def coded(coding, body):
    return Reply(body, headers={"Content-Encoding": coding})


ANCHOR = b"<p id=s>"
HTML = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
# The reply at /NAME, and the finding for a link to it on the own site and on another.
REPLIES = {
    "fine": ("Fine", "ok ok", "ok ok"),
    "204": (Reply(status=204, type=None), "ok ok", "ok ok"),
    "endless-head": (raw(HTML), "ok ok", "ok ok"),
    "not-http": (raw(b"<html><p>Hello"), "broken connection-failed", "unverified connection-failed"),
    "404": (Reply(status=404), "broken not-found", "broken not-found"),
    "410": (Reply(status=410), "broken not-found", "broken not-found"),
    "403": (Reply(status=403), "broken forbidden", "unverified forbidden"),
    "400": (Reply(status=400), "broken client-error", "unverified client-error"),
    "500": (Reply(status=500), "broken server-error", "unverified server-error"),
    "401": (Reply(status=401), "unverified needs-login", "unverified needs-login"),
    "407": (Reply(status=407), "unverified needs-login", "unverified needs-login"),
    "302": (Reply("Moved", 302), "warning no-location", "unverified no-location"),
    "304": (Reply(status=304), "broken server-error", "unverified server-error"),
    "999": (Reply(status=999), "unverified bot-wall", "unverified bot-wall"),
    "challenge": (Reply(status=503, headers={"cf-mitigated": "challenge"}), *["unverified bot-wall"] * 2),
    "polite-challenge#s": ("<title>Just a moment...</title>", *["unverified bot-wall"] * 2),
    "202-challenge#s": (Reply(status=202, headers={"SG-Captcha": "challenge"}), *["unverified bot-wall"] * 2),
    "307-challenge": (Reply("<script>var s,sucuri_cloudproxy_js=''</script>", 307), *["unverified bot-wall"] * 2),
    "framed-challenge#s": ("<iframe>Request unsuccessful. Incapsula incident ID: 1", *["unverified bot-wall"] * 2),
    "403-challenge": (Reply("<div id=px-captcha>", 403), *["unverified bot-wall"] * 2),
    "about-challenges": ("<title>On robot checks</title>Just a moment... _cf_chl_opt", "ok ok", "ok ok"),
    "next-century": (
        Reply(status=503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}),
        *["unverified rate-limited"] * 2,
    ),
    "next-hour": (Reply(status=429, headers={"Retry-After": 3600}), *["unverified rate-limited"] * 2),
    "busy": (at_first(Reply(status=503, headers={"Retry-After": 1}), "Fine"), "ok ok", "ok ok"),
    "flaky": (at_first(Reply(status=502), "Fine"), "ok ok", "ok ok"),
    "slow-once": (at_first(silent, "Fine"), "ok ok", "ok ok"),
    "silent": (silent, "broken timeout", "unverified timeout"),
    "hangs-up": (lambda request: None, "broken connection-failed", "unverified connection-failed"),
    "drips": (endless(b"Content-Type: text/html", b" "), "broken timeout", "ok ok"),
    "huge": (endless(b"Content-Length: 5000000000"), "warning too-large", "ok ok"),
    "radio": (endless(b"Content-Type: audio/mpeg"), "ok ok", "ok ok"),
    "cut-short#s": (raw(HTML + b"Content-Length: 99\r\n\r\n<a href=after-cut>"), "warning truncated", "ok truncated"),
    "bomb": (coded("gzip", gzip.compress(b" " * (limits.BODY_BYTES + 1))), "warning too-large", "ok too-large"),
    "not-gzip#s": (coded("gzip", ANCHOR), "broken connection-failed", "unverified connection-failed"),
    "moved": (redirect("fine", 301), "ok moved", "ok moved"),
    "found": (redirect("moved"), "ok redirected", "ok redirected"),
    "moved-away": (redirect("404", 308), "broken not-found", "broken not-found"),
    "loop": (redirect("loop"), "broken redirect-loop", "broken redirect-loop"),
    "hop-0": (redirect("hop-1"), "broken redirect-loop", "broken redirect-loop"),
    "hop-1": (redirect("hop-2"), "ok redirected", "ok redirected"),
    "to-own-fragment": (redirect("#s"), "broken redirect-loop", "broken redirect-loop"),
    "to-sloppy": (redirect("\\fi\tne"), "ok redirected", "ok redirected"),
    "wants-consent": (
        lambda request: "Fine" if "ok=1" in request.headers.get("cookie", "") else redirect("consent?to=back"),
        *["ok ok"] * 2,
    ),
    "to-bad-chunks": (
        raw(b"HTTP/1.1 302 Found\r\nLocation: fine\r\nTransfer-Encoding: chunked\r\n\r\nnot chunks\r\n"),
        *["ok redirected"] * 2,
    ),
    "odd-cookie": (
        lambda request: (
            "Fine"
            if "odd=1" in request.headers.get("cookie", "")
            else redirect("odd-cookie", **{"Set-Cookie": "odd=1; Domain=; Path=x; Max-Age=soon; Version=2; Port=1"})
        ),
        *["ok ok"] * 2,
    ),
    "secure-cookie": (
        lambda request: (
            "Fine"
            if "safe=1" in request.headers.get("cookie", "")
            else redirect("secure-cookie", **{"Set-Cookie": "safe=1; Secure"})
        ),
        *["ok ok"] * 2,
    ),
    "to-user": (lambda request: redirect(f"//ann@{request.headers['host']}/fine"), *["ok redirected"] * 2),
    "to-file": (redirect("file:///etc/passwd"), "skipped scheme", "skipped scheme"),
    "to-nonsense": (redirect("http://[oops"), "broken invalid-url", "broken invalid-url"),
    "wants-cookie": (
        lambda request: "Fine" if "seen=1" in request.headers.get("cookie", "") else redirect("sets-cookie"),
        *["ok ok"] * 2,
    ),
    "anchors#s": (ANCHOR, "ok ok", "ok ok"),
    "anchors#S": (ANCHOR, "broken missing-anchor", "warning missing-anchor"),
    "anchors#/route": (ANCHOR, "ok ok", "ok ok"),
    "anchors#!route": (ANCHOR, "ok ok", "ok ok"),
    "anchors#top": (ANCHOR, "ok ok", "ok ok"),
    "anchors#%73:~:text=a": (ANCHOR, "ok ok", "ok ok"),
    "forge#s": ("<a name=user-content-s>", "ok ok", "ok ok"),
    "to-anchors#s": (redirect("anchors"), "ok redirected", "ok redirected"),
    "to-anchors#t": (redirect("anchors"), "broken missing-anchor", "warning missing-anchor"),
    "own-fragment#t": (redirect("anchors#s"), "ok redirected", "ok redirected"),
    "stub#s": ('<meta http-equiv=refresh content="0; url=behind-stub">', "ok ok", "ok ok"),
    "stub#t": (
        '<meta http-equiv=refresh content="0; url=behind-stub">',
        "broken missing-anchor",
        "warning missing-anchor",
    ),
    "pdf#page=3": (Reply(b"%PDF", type="application/pdf"), "warning unreadable", "ok ok"),
}
# A missing anchor shows that the body was read whole.
READABLE = {
    "gzip": coded("gzip", gzip.compress(ANCHOR)),
    "deflate": coded("deflate", zlib.compress(ANCHOR)),
    "bare-deflate": coded("deflate", zlib.compress(ANCHOR, wbits=-15)),
    "brotli": coded("br", brotli.compress(ANCHOR)),
    "zstd": coded("zstd", b"\x28\xb5\x2f\xfd\x20\x08\x41\x00\x00" + ANCHOR),
    "untyped": Reply(b"<html>" + ANCHOR, type=None),
    "chunked": raw(HTML + b"Transfer-Encoding: chunked\r\n\r\n3;x=y\r\n<p \r\n5 \nid=s>\n0\r\nA: b\r\n\r\n"),
    "odd-chunks": raw(HTML + b'Transfer-Encoding: Chunked\r\n\r\n008; a "\r\n' + ANCHOR + b"\r\n0\r\nno colon\r\n"),
    "two-types": Reply(ANCHOR, type="text/plain, text/html"),
    "unknown-type": Reply(ANCHOR, type="*/*"),
    "refresh-header": Reply(headers={"Refresh": "0; url=behind-stub"}),
    "until-close": raw(b"HTTP/1.0 200 OK\nContent-Type: text/html\n\n" + ANCHOR),
    "early-hints": raw(b"HTTP/1.1 103 Hints\r\nLink: </s>\r\n\r\n" + HTML + b"\r\n" + ANCHOR),
    "sloppy": raw(b"\r\nhttp/1.1 200\r\nno colon\r\nA B: \xff\r\nContent-Type:\r\n text/html\r\n\r\n" + ANCHOR),
    "two-lengths": raw(HTML + b"Content-Length: 8\r\nContent-Length: 8\r\n\r\n" + ANCHOR + b"<p id=t>"),
    "slow": in_pieces(b"HTTP/1.1 100 Go on\r\n\r\nHT", HTML[2:], b"Content-Length: 8\r\n\r", b"\n<p i", b"d=s>"),
    "long-header": Reply(ANCHOR, headers={"Content-Security-Policy": "a " * 50_000}),
}
for name, reply in READABLE.items():
    REPLIES[f"{name}#s"] = (reply, "ok ok", "ok ok")
    REPLIES[f"{name}#t"] = (reply, "broken missing-anchor", "warning missing-anchor")

SPELLINGS = {
    " lo\nng\ter ": "/longer",
    "a b\\c/%2e%2e/d": "/a%20b/d",
    "s?b=2&amp;a&copy=|[]": "/s?b=2&a&copy=|[]",
    "empty?": "/empty?",
    "p;": "/p;",
    "a|b^": "/a%7Cb%5E",
    "d//e/100%/%2f%252F": "/d//e/100%/%2f%252F",
    "日本?é'": "/%E6%97%A5%E6%9C%AC?%C3%A9%27",
}
MARKUP = """<p onclick="location.href='no-guess'"></p><img data-src=no-lazy><form method=post action=posted></form>
    <form action=400?form></form><a href=mailto:a@a.test></a><a href="http://[oops"></a><link rel=stylesheet href=s.css>
    <a href=notes.txt></a><a href=error-page></a><a href=raw-location></a><img src=looks-like-a-page>
    <img data-srcset="no-lazy-set 2x"><a ping=pinged></a><link rel=preconnect href=warmed>"""


def routes():
    return {
        **{f"/hop-{number}": redirect(f"hop-{number + 1}") for number in range(21)},
        **{"/" + href.partition("#")[0]: reply for href, (reply, *_) in REPLIES.items()},
        **dict.fromkeys(["/hop-21", "/caf%C3%A9", *SPELLINGS.values()], "Fine"),
        "/sets-cookie": redirect("wants-cookie", **{"Set-Cookie": "seen=1"}),
        "/consent?to=back": redirect("wants-consent", 303, **{"Set-Cookie": "ok=1; Path=/; SameSite=Lax"}),
        "/behind-stub": ANCHOR,
        "/400?form": Reply(status=400),
        "/s.css": Reply("\n@import 'no.css';", type="text/css"),
        "/notes.txt": Reply(links("never"), type="text/plain"),
        "/error-page": Reply(links("never"), 404),
        "/looks-like-a-page": links("never"),
        "/raw-location": redirect("café"),
    }


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    own, other = Server(routes()), Server(routes(), "127.0.0.2")
    other.routes["/fine"] = links("never")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        refused = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        own.routes["/"] = links(*REPLIES, *(other.url + href for href in REPLIES), *SPELLINGS, refused) + MARKUP
        checked = command.check(own.url, "--timeout", 2, "--render", "never", out=tmp_path_factory.mktemp("out"))
    checked.own, checked.other, checked.refused = own, other, refused
    yield checked
    own.stop()
    other.stop()


@pytest.mark.parametrize("href", REPLIES)
def test_a_reply_gives_its_verdict_at_home_and_elsewhere(crawl, href):
    assert (crawl.findings[href], crawl.findings[crawl.other.url + href]) == REPLIES[href][1:]


@pytest.mark.parametrize(
    ("href", "finding"),
    [
        ("no-guess", "warning not-found"),
        ("no-lazy", "warning not-found"),
        ("no-lazy-set", "warning not-found"),
        ("pinged", "skipped not-a-get"),
        ("warmed", "skipped not-a-get"),
        ("posted", "skipped not-a-get"),
        ("400?form", "unverified client-error"),
        ("mailto:a@a.test", "skipped scheme"),
        ("http://[oops", "broken invalid-url"),
        ("no.css", "broken not-found"),
        ("after-cut", "broken not-found"),
        ("raw-location", "ok redirected"),
    ],
)
def test_markup_gives_its_verdict(crawl, href, finding):
    assert crawl.findings[href] == finding


def test_a_refused_connection_is_broken_and_has_status_zero(crawl):
    assert (crawl.findings[crawl.refused], crawl.link(crawl.refused)["status_code"]) == ("broken refused", 0)


@pytest.mark.parametrize("target", SPELLINGS.values())
def test_a_request_is_spelled_as_a_browser_spells_it(crawl, target):
    assert crawl.own.hits[target] == 1


def test_only_own_working_pages_are_crawled_and_only_gets_are_sent(crawl):
    assert crawl.own.hits["/never"] == crawl.other.hits["/never"] == crawl.own.hits["/posted"] == 0
    assert crawl.other.hits["/robots.txt"] == 0
    assert {request.method for request in crawl.own.requests} == {"GET"}


def test_a_target_is_requested_once_and_a_failure_three_times(crawl):
    assert [crawl.other.hits[target] for target in ("/fine", "/anchors", "/404", "/500")] == [1, 1, 1, 3]


def test_a_link_has_all_its_fields(crawl):
    home = crawl.own.url
    assert crawl.link("moved") == {
        **{
            "page": home,
            "line": list(REPLIES).index("moved") + 1,
            "file": None,
            "href": "moved",
            "url": home + "moved",
        },
        **{"tag": "a", "attribute": "href", "text": "link", "type": "page", "host": f"127.0.0.1:{crawl.own.port}"},
        **{"internal": True, "depth": 0, "visible": True, "status_code": 200, "content_type": "text/html"},
        **{"final_url": home + "fine", "verdict": "ok", "reason": "moved", "suggestion": home + "fine"},
        **{"state": None, "first_seen": None, "owner": None, "group": None},
        **{"source_file": None, "source_line": None, "redirects": 1, "chain": [[301, home + "fine"]]},
    }
    in_css = crawl.link("no.css")
    assert (in_css["page"], in_css["line"], in_css["depth"], in_css["type"]) == (home + "s.css", 2, 0, "stylesheet")
    assert [crawl.link(href)["type"] for href in ("pdf#page=3", "radio", "mailto:a@a.test")] == [
        "document",
        "audio",
        "contact",
    ]


def test_a_fix_is_suggested(crawl):
    assert crawl.link("anchors#S")["suggestion"] == crawl.own.url + "anchors#s"
    assert crawl.link(crawl.other.url + "404")["suggestion"] is None  # No archive has a page of this machine.


def test_broken_links_fail_the_run_and_the_summary_says_where_they_are(crawl):
    assert crawl.status == 1
    line = list(REPLIES).index("404") + 1
    assert f"{crawl.own.url}404  (not-found, 404)\n           on {crawl.own.url} line {line}" in crawl.stdout
    assert "not-gzip" in (crawl.out / "report.html").read_text()
