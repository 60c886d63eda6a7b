"""Markdown as MkDocs builds it, with the anchors of Python-Markdown."""

import re
import unicodedata
from collections.abc import Iterable

from linkdiver.extract.markdown import Scan, with_open_admonitions
from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Resolver
from linkdiver.extract.sources.github import EXPLICIT_ID, references_of
from linkdiver.extract.sources.page import page_of, text_of
from linkdiver.model import Document
from linkdiver.model.source_files import ANY_NAME

ATTRIBUTES_AT_END = re.compile(r"\s+\{[^{}]*\}\s*$")
ID_IN_ATTRIBUTES = re.compile(r"""\{:?[ ]*(?:[^{}#\n]*[ ])?(?:#|id=["']?)([^\s{}"']+)[^{}\n]*\}""")
FOOTNOTE = re.compile(r"^\[\^([^\]\n]+)\]:", re.MULTILINE)
TIGHT_HEADING = re.compile(r"^(#{1,6})(?=[^\s#])", re.MULTILINE)  # Python-Markdown needs no space after the marks.
# A plug-in puts other text here: an API's reference, a snippet or another file.
INCLUDES = re.compile(r"^[ \t]*(?:::: ?\w|-+8<-+|\{!|\{%-?\s*include)", re.MULTILINE)
NUMBERED = re.compile(r"(.*)_([0-9]+)")


def slugs(headings: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """
    >>> slugs(["Café & Co.", "A", "a", "日本"], taken=["a_1"])
    ['cafe-co', 'a', 'a_2', '_1']
    """
    used, made, last = {"", *taken}, [], dict[str, str]()
    for heading in headings:
        plain = unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode()
        stem = re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", plain).strip().lower())
        slug = last.get(stem, stem)
        while slug in used:
            slug = f"{found[1]}_{int(found[2]) + 1}" if (found := NUMBERED.fullmatch(slug)) else f"{slug}_1"
        used.add(slug)
        made.append(slug)
        last[stem] = slug
    return made


def read_mkdocs(order: ParseOrder, resolver: Resolver) -> Document:
    scan = Scan(TIGHT_HEADING.sub(r"\1 ", with_open_admonitions(text := text_of(order))))
    written = [heading for place, heading in enumerate(scan.headings) if place not in scan.html_headings]
    explicit = ID_IN_ATTRIBUTES.findall(text)
    plain = (ATTRIBUTES_AT_END.sub("", heading) for heading in written if not EXPLICIT_ID.search(heading))
    notes = [f"{kind}:{label}" for label in FOOTNOTE.findall(text) for kind in ("fn", "fnref")]
    anchors = [*slugs(plain, explicit), *explicit, *scan.ids, *notes, *[ANY_NAME] * bool(INCLUDES.search(text))]
    title = next((ATTRIBUTES_AT_END.sub("", heading) for heading in written), None)
    return page_of(order, resolver, text, lambda: references_of(scan), anchors, title)
