"""The URLs in a stylesheet or a style attribute."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import tinycss2

from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Reference, Resolver
from linkdiver.model import Document, Element, Kind, LinkType, Role, limits
from linkdiver.model.mixed_content import passed_on
from linkdiver.model.policy import policy_of
from linkdiver.model.printable import SURROGATE

MAY_HOLD_URL = re.compile(r"url\(|@import|image-set\(|\\", re.IGNORECASE)
# tinycss2 needs a second and 80 MB for each megabyte, so it is not shown the rules that plainly hold no URL.
PLAIN = r"""[^{}@"'\\/(]*(?:(?:\\[^\w\s]|/(?!\*)|(?<!url)(?<!set)\()[^{}@"'\\/(]*)*"""
PLAIN_RULES = re.compile(
    rf"""  /\*.*?(?:\*/|\Z) | \\.  # a brace in any of these four is not one
        | "[^"\\\n]*(?:\\.[^"\\\n]*)*"? | '[^'\\\n]*(?:\\.[^'\\\n]*)*'?
        | url\((?!\s*["'])[^)\\]*(?:\\.[^)\\]*)*
        | ([{{}}]) ((?:{PLAIN}\{{{PLAIN}\}}){{1,100}})""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
LINE_END = re.compile(r"\r\n?|\f")
TAKES_STRINGS = ("url", "image-set", "-webkit-image-set")
IMPORT = Element("css", "import", LinkType.STYLESHEET)
FONT = Element("css", "url", LinkType.FONT)
OLD_FONT = FONT._replace(role=Role.GUESS)
OLD_FONT_URL = re.compile(r"[^?#]*\.eot($|[?#])", re.IGNORECASE)  # for Internet Explorer; no other browser asks for it
IMAGE = Element("css", "url", LinkType.IMAGE)


def _urls(tokens: list[Any], element: Element, depth: int = 0, strings_count: bool = False) -> Iterator[Reference]:
    if depth > limits.CSS_NESTING:
        raise ValueError(f"CSS is nested more than {limits.CSS_NESTING} deep")
    at_rule = None  # the at-rule whose prelude we are in
    for token in tokens:
        if token.type == "at-keyword":
            at_rule = token.lower_value
        elif token.type == "{} block":
            yield from _urls(token.content, FONT if at_rule == "font-face" else element, depth + 1)
            at_rule = None
        elif token == ";":
            at_rule = None
        elif at_rule not in (None, "import"):
            continue  # @namespace, @supports and @document name URLs that nobody loads
        elif token.type == "url" or (token.type == "string" and (strings_count or at_rule)):
            # `url(#id)` points into the page that uses the style.
            if token.value.strip() and not token.value.startswith("#"):
                used_as = OLD_FONT if element is FONT and OLD_FONT_URL.match(token.value) else element
                # Browsers replace an escape for a surrogate, and tinycss2 does not.
                yield SURROGATE.sub("\ufffd", token.value), IMPORT if at_rule else used_as, token.source_line, ""
        elif token.type == "function" and (not at_rule or token.lower_name == "url"):
            takes_strings = token.lower_name in TAKES_STRINGS
            yield from _urls(token.arguments, IMPORT if at_rule else element, depth + 1, takes_strings)


def _without_plain_rules(css: str) -> str:
    """Empties the rules that hold no URL. Every line keeps its number."""
    return PLAIN_RULES.sub(
        lambda found: found[1] + "{}" + "\n" * found[2].count("\n") if found[1] else found[0], LINE_END.sub("\n", css)
    )


@lru_cache(64)  # every page of a site tends to inline the same styles
def css_references(css: str) -> tuple[Reference, ...]:
    """
    >>> [href for href, *_ in css_references('@import "a.css"; /* url(no) */ p { background: url( b.png ) }')]
    ['a.css', 'b.png']
    """
    if not MAY_HOLD_URL.search(css):
        return ()
    return tuple(_urls(tinycss2.parse_component_value_list(_without_plain_rules(css), skip_comments=True), IMAGE))


def read_stylesheet(order: ParseOrder, resolver: Resolver) -> Document:
    css, encoding = tinycss2.bytes.decode_stylesheet_bytes(order.body, order.charset)
    document = Document(Kind.STYLESHEET, policy=order.policy or policy_of(order.url))
    resolver.fill(document, css_references.__wrapped__(css), order.url, order.url, encoding.name)
    document.outlinks = passed_on(document.outlinks, document.policy)
    return document
