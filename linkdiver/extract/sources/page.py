"""What the readers of sources share: from a file's bytes to its text, and from its links to a page."""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import replace
from urllib.parse import quote

import webencodings

from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Reference, Resolver
from linkdiver.model import Document, Kind, urls
from linkdiver.model.columns import pack, unpack
from linkdiver.model.html_tree import tidy
from linkdiver.model.source_files import LINES


def text_of(order: ParseOrder) -> str:
    """UTF-8, unless a byte order mark says otherwise. Every line ends with a line feed."""
    text: str = webencodings.decode(order.body, "utf-8", errors="replace")[0]
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def as_on_github(href: str, depth: int) -> str:
    r"""Spells a link so that it leads where it does on GitHub, from a file that is `depth` folders deep.

    A browser would take a backslash for a slash, and stop at the root however many `../` follow.

    >>> [as_on_github(href, 1) for href in ("../a.md", "../../a.md#b", "c\\d.md")]
    ['../a.md', '/..%2Fa.md#b', 'c%5Cd.md']
    """
    href = href.replace("\\", "%5C")
    path = urls.up_to_path(href)
    if ":" not in path and (reached := posixpath.normpath("./" + "-/" * depth + path)).partition("/")[0] == "..":
        return href if path.startswith("/") else "/" + quote(reached + "/" * (reached == ".."), "%") + href[len(path) :]
    return href


def page_of(
    order: ParseOrder,
    resolver: Resolver,
    text: str,
    references: Callable[[], Iterable[Reference]],
    anchors: Iterable[str],
    title: str | None = None,
) -> Document:
    lines = text.count("\n") + (not text.endswith("\n"))
    document = Document(Kind.PAGE, anchors=[f"{LINES}{lines}", *filter(None, anchors)], title=title and tidy(title))
    if not order.links:
        return document
    found, depth, written = list(references()), urls.folder_of(order.url).count("/") - 3, {}
    for index, (href, element, line, words) in enumerate(found):
        if (".." in href or "\\" in href) and (spelled := as_on_github(href, depth)) != href:
            found[index], written[spelled] = (spelled, element, line, words), href
    resolver.fill(document, found, order.url, order.url, "UTF-8")
    if written:
        columns = document.links.columns
        hrefs = pack([written.get(href, href) for href in unpack(columns.hrefs)])
        document.links = replace(document.links, columns=columns._replace(hrefs=hrefs))
    return document
