"""Each stated limit, from just under it and from past it, in processes whose memory and CPU time are capped."""

import gzip
import html
import resource
import subprocess
import zlib

import brotli
import pytest
from scrapy.utils._compression import zstd  # whichever module this Python has for it

from linkdiver.model import limits
from linkdiver.query.tokens import MAX_LENGTH
from tests.command import LINKDIVER, environment, query
from tests.server import Reply, links

MEMORY, CPU_SECONDS = 2**30, 25
GONE = links("gone").encode()
COMPRESSORS = {
    "gzip": lambda body: gzip.compress(body, 1),
    "deflate": lambda body: zlib.compress(body, 1),
    "br": lambda body: brotli.compress(body, quality=1),
    "zstd": zstd.compress,
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def capped(*arguments):
    command = [*LINKDIVER, *map(str, arguments)]
    return subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=300, preexec_fn=cap)


@pytest.fixture
def troubles(serve, tmp_path):
    """Checks a site whose home links to `routes`. Gives the reason of each link that is not ok, by its path."""

    def run(routes, *arguments, unlinked=(), gaps=0):
        site = serve({"/": links(*routes), **routes, **dict(unlinked)})
        result = capped("check", site.url, "--render", "never", "--timeout", 100, "--out", tmp_path, *arguments)
        assert result.returncode in ((1, 3) if gaps else (0, 1)), result.stderr
        assert [line.startswith("linkdiver: not fully checked") for line in result.stderr.splitlines()] == [True] * gaps
        return {link["url"].removeprefix(site.url)[:20]: link["reason"] for link in query(tmp_path, "not:verdict:ok")}

    return run


def filled(size, end=GONE):
    return end.rjust(size)


@pytest.mark.parametrize("coding", [None, *COMPRESSORS])
def test_a_page_may_have_50_mb_after_decompression(troubles, coding):
    def page(size):
        return Reply(COMPRESSORS.get(coding, bytes)(filled(size)), headers={"Content-Encoding": coding})

    routes = {"/under": page(limits.BODY_BYTES), "/over": page(limits.BODY_BYTES + 1)}
    assert troubles(routes, gaps=1) == {"gone": "not-found", "over": "too-large"}


def test_a_bomb_or_an_endless_body_is_not_read_to_its_end(troubles):
    def endless(head, piece):
        def stream(request):
            request.wire.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n%b\r\n" % head)
            while True:
                request.wire.write(piece)

        return stream

    piece, pieces = bytes(2**20), 2 * MEMORY // 2**20
    packer = brotli.Compressor(quality=0)
    bombs = {
        "gzip": gzip.compress(piece) * pieces,
        "zstd": zstd.compress(piece) * pieces,
        "br": b"".join(packer.process(piece) for _ in range(pieces)) + packer.finish(),
    }
    routes = {f"/{coding}": Reply(bomb, headers={"Content-Encoding": coding}) for coding, bomb in bombs.items()}
    routes["/endless"] = endless(b"", piece)
    routes["/chunks"] = endless(b"Transfer-Encoding: chunked\r\n", b"100000\r\n%b\r\n" % piece)
    assert troubles(routes, gaps=1) == {path[1:]: "too-large" for path in routes}


def test_a_page_may_have_500_000_links(troubles):
    many = b"<a href=/></a>" * (limits.LINKS_PER_PAGE - 1) + GONE
    assert troubles({"/under": many, "/over": many + GONE}, gaps=1) == {"gone": "not-found", "over": "too-large"}


def test_a_url_may_have_2_mb(troubles):
    def page(request):
        room = limits.URL_LENGTH - len(f"http://{request.headers['host']}/")
        return links("u" * room, "o" * (room + 1))

    assert list(troubles({"/page": page}).values()) == ["not-found", "invalid-url"]


def test_a_long_base_is_not_repeated_without_end(troubles):
    page = f"<base href={'x' * 2**20}/>" + links(*(f"#{number}" for number in range(3000)))
    assert troubles({"/page": page}, gaps=1) == {"page": "too-large"}


def test_a_reply_may_have_256_kb_of_headers(troubles):
    def page(size):
        return Reply(GONE, headers={"Padding": "x" * size})

    routes = {"/under": page(limits.HEAD_BYTES - 200), "/over": page(limits.HEAD_BYTES)}
    assert troubles(routes) == {"gone": "not-found", "over": "connection-failed"}


def test_elements_may_nest_without_end(troubles):
    openers = {"div": "<div>", "b": "<b id=b>", "table": "<table><td><a href=/>x", "svg": "<svg><a href=/>x"}
    routes = {f"/{name}": opener * 20_000 + links(f"gone-{name}") for name, opener in openers.items()}
    assert troubles(routes) == {f"gone-{name}": "not-found" for name in openers}


def test_srcdoc_is_followed_ten_deep(troubles):
    markup = ""
    for depth in range(3 * limits.SRCDOC_NESTING, 0, -1):
        markup = f'<iframe srcdoc="{html.escape(links(depth) + markup)}"></iframe>'
    assert list(troubles({"/page": markup})) == [str(depth + 1) for depth in range(limits.SRCDOC_NESTING)]


def css(text):
    return Reply(text, type="text/css")


def test_css_may_nest_200_deep_and_may_be_large(troubles):
    routes = {
        "/under": css("a{" * limits.CSS_NESTING + "b:url(gone)"),
        "/over": css("a{" * (limits.CSS_NESTING + 1) + "b:url(never)"),
        "/large": css((rule := "a > .b\\:c { color: rgb(0 0 0 / 50%) }\n") * (2**24 // len(rule)) + "a{b:url(last)}"),
    }
    assert troubles(routes) == {"gone": "not-found", "over": "unreadable", "last": "not-found"}


def index(*names):
    return f"<sitemapindex>{''.join(f'<sitemap><loc>{name}</loc></sitemap>' for name in names)}</sitemapindex>"


def test_imports_and_sitemap_indexes_are_followed_twenty_deep(troubles):
    depths = range(2 * limits.REDIRECTS)
    sheets = {f"/{depth}.css": css(f"@import '{depth + 1}.css';") for depth in depths}
    indexes = {f"/{depth}.xml": index(f"{depth + 1}.xml") for depth in depths}
    found = troubles({"/0.css": sheets["/0.css"]}, "--sitemap", "/0.xml", unlinked=sheets | indexes)
    assert found == {"21.css": "limit", "21.xml": "limit"}


def test_a_sitemap_may_have_50_mb_and_the_protocol_s_50_000_entries(troubles):
    entry = b"<url><loc>/</loc></url>".ljust(limits.BODY_BYTES // 50_000 - 1)
    sitemap = b"<urlset>%b<url><loc>gone</loc></url></urlset>" % (entry * 49_999)
    files = {
        "/index.xml": index("under.gz", "over.gz", "over.xml"),
        "/under.gz": gzip.compress(sitemap.ljust(limits.BODY_BYTES), 1),
        "/over.gz": gzip.compress(sitemap.ljust(limits.BODY_BYTES + 1), 1),
        "/over.xml": sitemap.ljust(limits.BODY_BYTES + 1),
    }
    found = troubles({}, "--sitemap", "/index.xml", unlinked=files, gaps=2)
    assert found == {"gone": "not-found", "over.gz": "too-large", "over.xml": "too-large"}


def test_a_query_may_have_10_000_characters(troubles, tmp_path):
    troubles({"/page": GONE})
    under, over = (capped("query", tmp_path, "gone|".ljust(size, "x")) for size in (MAX_LENGTH, MAX_LENGTH + 1))
    assert (under.returncode, "/gone" in under.stdout) == (0, True)
    assert (over.returncode, over.stderr.count("\n"), "at most 10,000 characters" in over.stderr) == (2, 1, True)


def test_a_parser_limits_its_own_memory(serve, check):
    site = serve({"/": links("dense", "next"), "/dense": "<p>a" * (limits.BODY_BYTES // 4), "/next": links("gone")})
    assert check(site.url).findings == {"dense": "warning too-large", "next": "ok ok", "gone": "broken not-found"}
