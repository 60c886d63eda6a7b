"""The URLs that a piece of markup has in chosen attributes."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import NoneType

import turbohtml
import webencodings
from tinycss2 import serialize_identifier

from linkdiver.exception import TagNotExists
from linkdiver.library.arguments import list_of, require
from linkdiver.library.link import Link
from linkdiver.library.url_lists import RAW_VALID, absolute_base
from linkdiver.model.html_tree import parse
from linkdiver.model.urls import join

DEFAULT_ATTRS = ("src", "href")


@lru_cache(32)
def _having_any(attrs: tuple[str, ...]) -> str:
    return ",".join(f"[{serialize_identifier(name)}]" for name in attrs)


class Markup:
    """A parsed page or fragment, and the part of it to look at."""

    def __init__(
        self, html_markup: str | bytes, base_url: str | None, attrs: Iterable[str] | None, start_tag: str | None
    ) -> None:
        require("html_markup", html_markup, str, bytes)
        require("base_url", base_url, str, NoneType)
        require("start_tag", start_tag, str, NoneType)
        names = DEFAULT_ATTRS if attrs is None else list_of("attrs", [attrs] if isinstance(attrs, str) else attrs, str)
        self._attrs = tuple(filter(None, names))
        self._source = html_markup
        self._tree = parse(html_markup)
        self._root = self._tree if start_tag is None else self._first(start_tag)
        self.base = Link(base_url, "", None) if base_url else self._written_base()
        self._base_url = self.base.link if self.base else None

    def _first(self, tag: str) -> turbohtml.Element:
        for node in self._tree.select(serialize_identifier(tag)) if tag else ():
            if node.position or self._spells(tag):
                return node
        raise TagNotExists(f"the markup has no <{tag}> element")

    def _spells(self, tag: str) -> bool:
        """Whether the tag is written. The parser makes up an html, head, body or tbody that is missing or too late."""
        text = self._source
        if isinstance(text, bytes):
            text, _ = webencodings.decode(text, self._tree.encoding or "utf-8")
        return bool(re.search(rf"<{re.escape(tag)}[\s/>]", text, re.IGNORECASE))

    def _written_base(self) -> Link | None:
        hrefs = ((node.attr("href") or "").strip() for node in self._tree.select("base[href]:not(template *, svg *)"))
        return next((Link(href, "base", "href") for href in hrefs if href), None)

    def found(self, make_absolute: bool) -> Iterator[tuple[str, str, turbohtml.Element]]:
        """Each URL, with its attribute and its element."""
        attrs, base = self._attrs, absolute_base(self._base_url) if make_absolute else None
        nodes = self._root.select(_having_any(attrs)) if attrs else []
        # The parser repeats an unclosed <a> and moves things out of tables. Positions give back what was written.
        written = {node.position or (0, index): node for index, node in enumerate(nodes)}
        for position in sorted(written):
            node = written[position]
            for name in attrs:
                if (url := node.attr(name)) is not None:
                    if RAW_VALID.fullmatch(url):
                        yield (base and join(base, url)) or url, name, node
                    break

    def links(self, make_absolute: bool, strict: bool) -> Iterator[Link]:
        for url, name, node in self.found(make_absolute):
            yield Link(url, node.tag, name, self._base_url, node.attr("type"), node.attr("rel"), False, strict)
