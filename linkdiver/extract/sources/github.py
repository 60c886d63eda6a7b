"""Markdown as GitHub shows it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from linkdiver.extract.markdown import Scan
from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Reference, Resolver
from linkdiver.extract.sources.page import page_of, text_of
from linkdiver.model import Document
from linkdiver.model.source_files import ANY_CASE

NOT_A_LETTER = re.compile(r"[^a-z0-9_ -]")
# These are letters in a circle or a square, which Unicode counts as symbols and yet as alphabetic.
ENCLOSED_LETTER = re.compile("[\u24b6-\u24e9\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189]")
EXPLICIT_ID = re.compile(r"\{(?::|/\*)?\s*(?:[^{}#]*\s)?#([^\s{}]+)[^{}]*\}\s*$")


def _if_kept(found: re.Match[str]) -> str:
    kind = unicodedata.category(found[0])
    return found[0] if kind[0] in "LM" or kind in ("Nd", "Nl", "Pc") or ENCLOSED_LETTER.match(found[0]) else ""


def slugs(headings: Iterable[str]) -> list[str]:
    """
    >>> slugs(["Café & Co.", "A", "a", "a-1"])
    ['café--co', 'a', 'a-1', 'a-1-1']
    """
    repeats: dict[str, int] = {}
    for heading in headings:
        slug = stem = NOT_A_LETTER.sub("" if heading.isascii() else _if_kept, heading.lower()).replace(" ", "-")
        while slug in repeats:
            repeats[stem] += 1
            slug = f"{stem}-{repeats[stem]}"
        repeats[slug] = 0
    return list(repeats)


def anchors_of(headings: list[str], ids: list[str]) -> list[str]:
    """GitHub itself shows `{#id}` as text, but every site generator makes an anchor of it."""
    explicit = (found[1] for heading in headings if "{" in heading and (found := EXPLICIT_ID.search(heading)))
    return [ANY_CASE, *slugs(headings), *explicit, *ids, *map(str.lower, ids), "readme"]


def references_of(scan: Scan) -> Iterator[Reference]:
    placed = zip(scan.links, scan.lines(), strict=True)
    return ((href, element, line, words) for (_, _, href, element, words), line in placed)


def read_markdown(order: ParseOrder, resolver: Resolver, text: str | None = None) -> Document:
    """`text` replaces the body."""
    scan = Scan(text := text_of(order) if text is None else text)
    anchors, title = anchors_of(scan.headings, scan.ids), next(iter(scan.headings), None)
    return page_of(order, resolver, text, lambda: references_of(scan), anchors, title)
