"""The links of a web app manifest. Its `id` and `scope` only name things, and its handlers' URLs are templates."""

from collections.abc import Iterator
from typing import Any

import webencodings

from linkdiver.extract.json_text import load_with_lines, strings_in
from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Reference, Resolver
from linkdiver.model import Document, Element, Kind, LinkType, Role

# The pages are not crawled from here, since their URLs tend to be copies with a mark: /?source=pwa.
MEANING_BY_PATH = {
    "start_url": (LinkType.OTHER, Role.PLAIN),
    "icons.src": (LinkType.IMAGE, Role.PLAIN),
    "shortcuts.url": (LinkType.OTHER, Role.PLAIN),
    "shortcuts.icons.src": (LinkType.IMAGE, Role.GUESS),
    "screenshots.src": (LinkType.IMAGE, Role.GUESS),
    "related_applications.url": (LinkType.OTHER, Role.GUESS),
}


def _references(members: dict[str, Any], above: str = "") -> Iterator[Reference]:
    for key, value in members.items():
        if meaning := MEANING_BY_PATH.get(path := above + key):
            element = Element("manifest", path, *meaning)
            yield from ((href, element, line, "") for href, line in strings_in(value))
        elif isinstance(value, list):
            for each in value:
                if isinstance(each, dict):
                    yield from _references(each, path + ".")


def read_manifest(order: ParseOrder, resolver: Resolver) -> Document:
    if not isinstance(members := load_with_lines(webencodings.decode(order.body, "utf-8")[0]), dict):
        raise ValueError("it is not a manifest, which is a JSON object")
    document = Document(Kind.MANIFEST)
    resolver.fill(document, list(_references(members)), order.url, order.url, "UTF-8")
    return document
