"""The links in JSON-LD. Most of its URLs only name things, so just schema.org's properties for addresses count."""

import re
from collections.abc import Iterator
from typing import Any

from linkdiver.extract.json_text import load_with_lines, strings_in
from linkdiver.extract.resolver import Reference
from linkdiver.model import Element, LinkType, Role

IMAGES = ("image", "logo", "photo", "screenshot", "thumbnail", "thumbnailUrl")
OTHERS = (
    *("url", "sameAs", "item", "mainEntityOfPage", "relatedLink", "significantLink", "discussionUrl"),
    *("contentUrl", "embedUrl", "downloadUrl", "installUrl", "codeRepository"),
    *("license", "acquireLicensePage", "hasMap", "hasMenu", "menu"),
)
# No browser requests them. Nor are they crawled, and a fragment in them names a thing and no place in a page.
ELEMENTS = {
    name: Element("json-ld", name, LinkType.IMAGE if name in IMAGES else LinkType.OTHER, Role.GUESS, visible=False)
    for name in IMAGES + OTHERS
}
# Many properties take plain words too, such as the license "MIT". Braces mark a template.
ADDRESS = re.compile(r"(https?://|\.{0,2}/)[^{}]*|[^\s:{}]+\.([a-z]{3,4})([?#][^\s{}]*)?", re.IGNORECASE)
# Pages that were once XHTML wrap their scripts like this, and search engines put up with it.
WRAPPING = re.compile(r"(//|/\*)? ?(<!\[CDATA\[|<!--)( ?\*/)?(?=\s*[\[{])|(//|/\*)? ?(\]\]>|-->)( ?\*/)?(?=\s*+\Z)")


def _references(value: Any) -> Iterator[Reference]:
    if isinstance(value, list):
        for each in value:
            yield from _references(each)
    elif isinstance(value, dict):
        for key, inner in value.items():
            # A key may have a prefix, or be a whole URL: schema:logo, https://schema.org/logo.
            if element := ELEMENTS.get(key.rpartition(":")[2].rpartition("/")[2]):
                yield from ((href, element, line, "") for href, line in strings_in(inner) if ADDRESS.fullmatch(href))
            if key != "@context" and not isinstance(inner, str):
                yield from _references(inner)


def json_ld_references(text: str, first_line: int) -> Iterator[Reference]:
    is_wrapped = text.rstrip().endswith((">", "*/"))
    return _references(load_with_lines(WRAPPING.sub("", text) if is_wrapped else text, first_line, strict=False))
