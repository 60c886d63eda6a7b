"""The sitemap for search engines (sitemaps.org): the pages that work and ask to be indexed."""

from collections.abc import Iterable, Iterator
from os.path import commonprefix

from markupsafe import escape
from w3lib.url import safe_url_string

from linkdiver.model.urls import folder_of, origin_of
from linkdiver.query.pages import PAGES
from linkdiver.store.run import Run

# The protocol's limits.
URLS_PER_FILE = 50_000
BYTES_PER_FILE = 50 * 2**20
URL_LENGTH = 2047


def locations(run: Run) -> Iterator[str]:
    """Shallowest first. A page is listed under its canonical URL, if that leads straight to it."""
    rows = run.db.execute(
        f"""SELECT coalesce(canonical, url) FROM {PAGES} AS page
           JOIN outcomes ON outcomes.target = page.target LEFT JOIN anchors ON anchors.target = page.target
           WHERE NOT noindex AND refresh IS NULL AND file IS NOT '404.html' AND verdict = 'ok'
             AND page.target NOT IN (SELECT final FROM judged_refs WHERE reason = 'soft-404' AND final IS NOT NULL)
             AND (coalesce(canonical, url) = url OR EXISTS (
                 SELECT 1 FROM links, json_each(links.refs) CROSS JOIN judged_refs AS named ON named.id = value
                 WHERE document = page.id AND named.url = canonical AND final = page.target AND chain IS NULL))
           ORDER BY rank"""
    )
    for (url,) in rows:
        # Browsers leave characters such as | and ^ in a URL; the protocol asks for RFC 3986.
        if len(location := safe_url_string(url.partition("#")[0])) <= URL_LENGTH:
            yield location


def split(urls: Iterable[str]) -> Iterator[list[str]]:
    """The URLs of each file. There is always one file."""
    part: list[str] = []
    room = space = BYTES_PER_FILE - len(urlset([]))
    for url in urls:
        size = len(_entry("url", url))
        if len(part) == URLS_PER_FILE or size > room:
            yield part
            part, room = [], space
        part.append(url)
        room -= size
    yield part


def urlset(urls: Iterable[str]) -> bytes:
    return _file("urlset", "url", urls)


def index(run: Run, names: Iterable[str]) -> bytes:
    """Lists files by name. They belong in the folder that holds all pages, since a sitemap may not reach above it."""
    first, last = run.db.execute(f"SELECT min(url), max(url) FROM {PAGES}").fetchone()
    shared = commonprefix([first, last])  # noqa: RUF071
    folder = folder_of(shared if origin_of(first) == origin_of(last) else run.info.start[0])
    return _file("sitemapindex", "sitemap", (safe_url_string(folder + name) for name in names))


def _entry(element: str, url: str) -> str:
    return f"<{element}><loc>{escape(url)}</loc></{element}>\n"


def _file(root: str, element: str, urls: Iterable[str]) -> bytes:
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
    return f"{head}{''.join(_entry(element, url) for url in urls)}</{root}>\n".encode()
