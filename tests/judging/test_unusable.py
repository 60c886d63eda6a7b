"""Replies that an element cannot use: which of them trouble a visitor, and that every kind of run finds them."""

import sqlite3
import threading
from contextlib import closing

from linkdiver.store.output_dir import OutputDir
from tests.command import linkdiver, query
from tests.images import PNG, SVG
from tests.render.sites import NO_BROWSER
from tests.server import Reply, links, redirect
from tests.unusable import FILES, FINDINGS, HOME, LFS, PAGE, routes_of

IMAGE = Reply(PNG, type="image/png")


def test_a_reply_is_judged_for_each_element_after_one_request(serve, check):
    home = links("viewer", "rye.png", "later") + "<img src=/viewer><script src=./viewer></script>"
    site = serve({"/": home, "/viewer": PAGE, "/rye.png": IMAGE, "/later": "<img src=/rye.png>"})
    checked = check(site.url)
    assert checked.findings == {
        **dict.fromkeys(["viewer", "rye.png", "later", "/rye.png"], "ok ok"),
        "/viewer": "broken not-an-image",
        "./viewer": "broken wrong-content",
    }
    assert "(not-an-image, it is an HTML page" in checked.stdout.replace("200, ", "")
    assert (site.hits["/viewer"], site.hits["/rye.png"]) == (1, 1)
    assert [link["state"] for link in check(site.url).links if "viewer" in link["href"]] == [None, "still", "still"]


def test_what_troubles_no_visitor_is_not_broken(serve, check):
    empty, page = Reply(type="image/gif"), Reply(PAGE)
    fine = [
        ('<img src=$ width=1 height="1">', page),
        ('<img src=$ style="border: 0; width: 0px">', page),
        ("<noscript><img src=$></noscript>", empty),
        ('<img src=$ style="display:none">', Reply("OK")),
        ("<img src=$>", Reply(status=204, type=None)),
        ("<script src=$></script>", Reply(headers={"X-Content-Type-Options": "nosniff"})),
        ("<script type=text/template src=$></script>", page),
        ("<link rel=stylesheet type=text/less href=$>", Reply("p {}", type="text/plain")),
        ("<meta property=og:video content=$>", page),
        ('<svg><symbol id=cart /><use href="/#cart"/></svg>', None),
        ("<object data=$></object>", page),
        ('<p style="behavior: url($)">', Reply("<public:component>", type="text/x-component")),
        ("<style>@font-face { src: url($) }</style>", Reply("wOF2", type="text/plain")),
        ("<img src=$>", lambda request: page if request.headers["accept"].startswith("text/html") else IMAGE),
    ]
    warned = [
        ("<img data-src=$>", page),
        ("<meta property=og:image content=$>", page),
        ("<link rel=icon href=$>", empty),
        ("<video><source type=video/youtube src=$></video>", page),
        ("<link rel=preload as=script href=$>", page),
        ("<div hidden><img src=$></div>", page),
    ]
    broken = [
        ('<img src=$ width=100 style="border-width: 0">', empty),
        ("<div hidden><img src=$></div>", Reply(LFS)),
        ("<link rel=icon href=$>", page),
        ("<link rel=modulepreload href=$>", Reply("run()", type="text/plain")),
        ('<p style="background: url($)">', page),
        ("<video src=$></video>", Reply(LFS, type="video/mp4")),
        ("<style>@import '$';</style>", Reply("p {}", type="text/plain")),
    ]
    cases = {f"/{number}": case for number, case in enumerate(fine + warned + broken)}
    home = "".join(markup.replace("$", path) for path, (markup, _) in cases.items())
    site = serve({"/": "<!doctype html><body>" + home} | {path: reply for path, (_, reply) in cases.items()})
    verdicts = [link["verdict"] for link in check(site.url, "--render", "never").links]
    assert verdicts == ["ok"] * len(fine) + ["warning"] * len(warned) + ["broken"] * len(broken)


def test_an_image_behind_a_wall_or_a_login_is_unverified(serve, check):
    routes = {
        "/wall": "<title>Just a moment...</title>",
        "/challenge": Reply(PAGE, 202),
        "/private": redirect("/login?next=private"),
        "/login?next=private": PAGE,
        "/form": "<title>Sign in</title><input type=password>",
        "/viewer": PAGE,
    }
    other = serve(routes)
    site = serve({"/": "".join(f"<img src={other.origin}{path}>" for path in routes if "login" not in path)})
    assert list(check(site.url).findings.values()) == [
        *["unverified bot-wall"] * 2,
        *["unverified needs-login"] * 2,
        "broken not-an-image",
    ]


def test_a_host_that_gives_its_page_for_missing_files(serve, check):
    home = links("/") + "<script src=/app.js></script><img src=/photo><link rel=stylesheet href=/site.css>"
    checked = check(serve({"*": "word " * 100 + home}).url)
    assert list(checked.findings.values())[1:] == [
        "broken wrong-content",
        "broken not-an-image",
        "broken wrong-content",
    ]


def test_only_the_start_of_a_large_image_is_downloaded(serve, check):
    checked = threading.Event()

    def never_ending(start):
        def reply(request):
            head = b"HTTP/1.1 200 OK\r\nContent-Type: image/png\r\nContent-Length: 9000000\r\n\r\n"
            request.wire.write(head + start.ljust(2000))
            checked.wait(120)

        return reply

    site = serve({"/": "<img src=a><img src=b>", "/a": never_ending(PNG), "/b": never_ending(PAGE.encode())})
    findings = check(site.url).findings
    checked.set()
    assert findings == {"a": "ok ok", "b": "broken not-an-image"}


def test_the_findings_outlast_an_unchanged_night_and_an_interruption(serve, check):
    def unless_unchanged(reply):
        reply.headers["ETag"] = '"v1"'
        return lambda request: Reply(status=304) if "if-none-match" in request.headers else reply

    routes = routes_of(FILES | {"": HOME})
    site = serve({path: unless_unchanged(reply) for path, reply in routes.items()})
    assert check(site.url).findings == FINDINGS
    site.requests.clear()
    checked = check(site.url)
    assert checked.findings == FINDINGS
    assert all("if-none-match" in request.headers for request in site.requests if request.target in routes)

    with closing(sqlite3.connect(OutputDir(checked.out).files()[0])) as db, db:
        db.execute("UPDATE info SET value = 'true' WHERE key = 'resumable'")
    site.requests.clear()
    assert check(site.url, "--resume").findings == FINDINGS
    assert not any(request.target in routes for request in site.requests)


def test_a_dive_finds_them(serve, tmp_path):
    linkdiver("dive", serve(routes_of(FILES | {"": HOME})).url, "--fetch", "--out", tmp_path, env=NO_BROWSER)
    assert {link["href"]: f"{link['verdict']} {link['reason']}" for link in query(tmp_path)} == FINDINGS


def test_a_hash_or_a_symbol_that_a_later_page_asks_for_is_checked(serve, check):
    home = links("later") + "<script src=app.js></script><img src=icons.svg>"
    site = serve(routes_of(FILES | {"": home, "later": HOME}))
    assert check(site.url).findings.items() >= FINDINGS.items()


def test_trust_ok_keeps_no_unusable_reply(serve, check):
    other = serve(routes_of(FILES))
    site = serve({"/": f"<base href={other.url}>{HOME}"})
    first = check(site.url, "--trust-ok", "7d").findings
    other.routes["/lfs.png"] = IMAGE
    assert check(site.url, "--trust-ok", "7d").findings == first | {"lfs.png": "ok ok"} != first
    assert other.hits["/rye.png"] == 1


def test_a_folder_is_judged_by_its_bytes_since_its_host_s_types_are_unknown(tmp_path, check):
    lenient = "<script type=module src=main.ts></script><link rel=stylesheet href=theme><img src=badge>"
    files = {"index.html": f"{HOME}{lenient}<img src=svg.png>", "main.ts": "run()", "theme": "p {}"}
    (tmp_path / "site").mkdir()
    for name, body in (FILES | files | {"badge": SVG, "svg.png": SVG}).items():
        (tmp_path / "site" / name).write_bytes(body if isinstance(body, bytes) else body.encode())
    fine = dict.fromkeys(["main.ts", "theme", "badge"], "ok ok")
    assert check("site").findings == FINDINGS | fine | {"svg.png": "broken wrong-type"}
