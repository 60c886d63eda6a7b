"""Any text file: its lines, and the http and https URLs that it spells out."""

import re
from collections.abc import Iterator

from linkdiver.extract.markdown import HYPERLINK, TEMPLATED, trimmed
from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Reference, Resolver
from linkdiver.extract.sources.page import page_of, text_of
from linkdiver.model import Document
from linkdiver.model.source_files import ANY_NAME

# A URL ends at the quote, or at the bracket, that it stands in. No browser opens `git+https:`.
URL = re.compile(
    r"""(?<=')https?://\w[^\s<>`"']* | (?<![a-zA-Z+\\])https?://(?=\w)(?:[^\s<>`"()\\]|\([^\s<>`"()]*\))+""", re.X
)


def spelled_urls(text: str, url: re.Pattern[str] = URL) -> Iterator[Reference]:
    line, counted = 1, 0
    for found in url.finditer(text):
        line += text.count("\n", counted, counted := found.start())
        if not TEMPLATED.search(found[0]):
            yield trimmed(found[0]), HYPERLINK, line, ""


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """Takes out what matches, and keeps each line in its place."""
    return pattern.sub(lambda found: " " + "\n" * found[0].count("\n"), text)


def read_plain_text(order: ParseOrder, resolver: Resolver) -> Document:
    return page_of(order, resolver, text := text_of(order), lambda: spelled_urls(text), [ANY_NAME])
