"""Feeds, manifests, PDFs, data scripts and `Link` headers, through each way of checking a site."""

import json
import subprocess
import threading
from zlib import crc32

from linkdiver.model import limits
from tests.command import LINKDIVER, environment, linkdiver, query
from tests.pdfs import LOCKED, link, pdf
from tests.server import Reply, links

PLACES = ("menu.pdf#page=2&zoom=50", "menu.pdf#page=3", "menu.pdf#nameddest=breads", "menu.pdf#bread")
HOME = f"""<link rel="alternate" href="feed.xml"><link rel="manifest" href="app/m">
<script type="importmap">{{"imports": {{"cart": "./lost.js"}}}}</script>
<script type="application/ld+json">{{"logo": "/lost-logo.png", "url": "/#organization"}}</script>
<script type="application/ld+json">{{"logo": }}</script>
{links(*PLACES, "locked.pdf#page=9", "other.xml", "torn.rss", "about.html")}"""
FILES = {
    "feed.xml": ("text/xml", "<rss><channel><item><link>/post.html</link></item>\n<link>/lost</link></channel></rss>"),
    "app/m": (None, '{"start_url": "/?from=app", "icons": [{"src": "lost.png"}]}'),
    "menu.pdf": ("application/pdf", pdf([link("/about.html#no")], [link("/lost-in-pdf")], names=["breads"])),
    "locked.pdf": ("application/pdf", LOCKED),
    "other.xml": ("text/xml", "<data><link>/never</link><torn"),
    "torn.rss": ("application/rss+xml", "<rss><channel>"),
    "about.html": ("text/html", "<p>About"),
    "post.html": ("text/html", links("about.html")),
}
PROBLEMS = {
    "./lost.js": "warning not-found",
    "/lost-logo.png": "warning not-found",
    "#json-ld": "warning unreadable",
    "menu.pdf#page=3": "broken missing-anchor",
    "menu.pdf#bread": "broken missing-anchor",
    "locked.pdf#page=9": "warning unreadable",
    "torn.rss": "warning unreadable",
    "/lost": "broken not-found",
    "lost.png": "broken not-found",
    "/about.html#no": "broken missing-anchor",
    "/lost-in-pdf": "broken not-found",
}


def cached(media_type, body):
    tag = f'"v{crc32(body if isinstance(body, bytes) else body.encode())}"'
    whole = Reply(body, type=media_type, headers={"ETag": tag})
    return lambda request: Reply(status=304) if request.headers.get("if-none-match") == tag else whole


def routes():
    served = {f"/{name}": cached(*file) for name, file in FILES.items()}
    return served | {"/": cached("text/html", HOME), "/?from=app": HOME}


def problems(checked):
    return {href: finding for href, finding in checked.findings.items() if not finding.startswith("ok")}


def test_a_live_site_over_three_nights(serve, check):
    site = serve(routes())
    first = check(site.url)
    assert (first.status, first.stderr, problems(first)) == (1, "", PROBLEMS)
    assert "3 pages" in first.stdout
    assert f"{site.url}menu.pdf page 2" in first.stdout
    assert [first.link(href)["suggestion"] for href in PLACES[1::2]] == [None, f"{site.url}menu.pdf#breads"]
    assert first.pages[site.url + "post.html"] is None, "a feed is no way for a visitor"
    assert [(each["href"], each["line"]) for each in query(first.out, "tag:feed")] == [("/post.html", 1), ("/lost", 2)]
    assert [site.hits[f"/{name}"] for name in ("feed.xml", "app/m", "menu.pdf")] == [1, 1, 1]
    assert linkdiver("report", first.out, "--format", "sitemap-xml").stdout.count("<loc>") == 3

    site.requests.clear()
    assert problems(check(site.url)) == PROBLEMS
    asked = {request.target for request in site.requests if "if-none-match" in request.headers}
    assert asked >= {"/feed.xml", "/app/m", "/menu.pdf"}

    # The feed goes, which is seen although another file stays unreadable.
    site.routes["/"] = HOME.replace("feed.xml", "about.html")
    site.routes["/menu.pdf"] = cached("application/pdf", pdf([], [], [], names=["breads"]))
    fixed = {each["href"] for each in query(check(site.url).out, "state:fixed")}
    assert fixed == {"/lost", "/lost-in-pdf", "/about.html#no", "menu.pdf#page=3"}


def test_a_resumed_run_keeps_what_it_has_read(serve, check, tmp_path):
    reached, released = threading.Event(), threading.Event()

    def stall(request):
        reached.set()
        released.wait(60)
        return Reply(status=404)

    site = serve(routes() | {"/lost-in-pdf": stall})
    command = [*LINKDIVER, "check", site.url, "--out", "out"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), stdout=subprocess.DEVNULL) as process:
        assert reached.wait(60)
        process.terminate()
    released.set()
    assert (problems(check(site.url, "--resume")), site.hits["/menu.pdf"]) == (PROBLEMS, 1)


def test_a_folder_gives_the_same(check, tmp_path):
    for name, (_, body) in (FILES | {"index.html": (None, HOME)}).items():
        (path := tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(body if isinstance(body, bytes) else body.encode())
    checked = check("site")
    assert (checked.stderr, problems(checked)) == ("", PROBLEMS)
    assert checked.link("/lost")["file"] == "feed.xml"


def test_they_count_against_no_limit_on_pages(serve, check):
    site = serve(routes())
    checked = check(site.url, "--max-pages", 1, "--min-pages", 2)
    assert problems(checked) == PROBLEMS
    assert "has 1 page," in checked.stderr
    assert "not crawled: 2." in checked.stdout


def test_a_file_that_cannot_be_had_whole_is_a_warning_and_only_own_ones_are_read(serve, check):
    ended = threading.Event()

    def stalling(media_type, length):
        def reply(request):
            request.wire.write(f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n".encode())
            request.wire.write(f"Content-Length: {length}\r\n\r\n".encode())
            ended.wait(60)

        return reply

    other = serve({"/a.pdf": stalling("application/pdf", 10**6), "/feed": cached(*FILES["feed.xml"])})
    own = {
        "/slow.pdf": stalling("application/pdf", 10**6),
        "/huge.pdf": stalling("application/pdf", limits.BODY_BYTES + 1),
        "/dump.xml": stalling("text/xml", limits.BODY_BYTES + 1),
    }
    header = {"Link": "</lost.js>; rel=preload; as=script, </lost>; rel=canonical"}
    site = serve(own | {"/": Reply(links(*own, other.url + "a.pdf#page=9", other.url + "feed"), headers=header)})
    checked = check(site.url, "--timeout", 5)
    ended.set()
    assert (checked.stderr, other.hits["/lost"]) == ("", 0)
    assert problems(checked) == {
        "/slow.pdf": "warning too-large",
        "/huge.pdf": "warning too-large",
        "/lost.js": "broken not-found",
        "/lost": "warning not-found",
    }


def test_an_endless_chain_of_feeds_ends(serve, check):
    def paged(request):
        following = f'<link rel="next" href="{request.target}x"/>'
        return Reply(f'<feed xmlns="http://www.w3.org/2005/Atom">{following}</feed>', type="application/atom+xml")

    checked = check(serve({"/": links("feed"), "*": paged}).url)
    assert (checked.status, list(problems(checked).values())) == (0, ["skipped limit"])


def test_a_map_reads_none_of_them(serve, tmp_path):
    sent = []

    def large(request):
        request.wire.write(b"HTTP/1.1 200 OK\r\nContent-Type: application/pdf\r\n\r\n" + bytes(40 * 2**20))
        sent.append(request.target)

    site = serve(routes() | {"/menu.pdf": large})
    assert linkdiver("map", "--site", site.url, cwd=tmp_path).returncode == 0
    assert (site.hits["/menu.pdf"], sent) == (1, [])
    assert site.hits.keys().isdisjoint(["/feed.xml", "/app/m", "/lost-in-pdf"])


def test_a_dive_lists_the_page_s_data_and_headers_and_judges_places_in_a_pdf(serve):
    site = serve(routes() | {"/": Reply(HOME, headers={"Link": "</lost-next>; rel=next"})})
    lines = linkdiver("dive", site.url, "--fetch", "--format", "jsonl").stdout.splitlines()
    listed = {each["href"]: each for each in map(json.loads, lines)}
    hrefs = "./lost.js", "/lost-logo.png", "/lost-next", *PLACES
    assert [listed[href]["verdict"] for href in hrefs] == ["warning"] * 3 + ["ok", "broken"] * 2
    assert "ld+json" in listed["/lost-logo.png"]["source"]
    assert site.hits["/lost-in-pdf"] == 0
