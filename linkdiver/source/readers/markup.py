"""The URLs in HTML, and in a template of it."""

import re
from collections.abc import Iterator
from html import unescape
from html.entities import html5

from linkdiver.extract.elements import RULES
from linkdiver.extract.markdown import ATTRIBUTE, TAG_OR_ALT
from linkdiver.source.readers.plain import PATH, bare_urls, in_css
from linkdiver.source.readers.spelling import Spelling, Syntax, blank

FILLER = "\0"  # It stands in for each character of a template's expression.
TEMPLATE_COMMENT = re.compile(r"\{#[\s-].*?(?:#\}|\Z)|\{%-? *comment\b.*?(?:endcomment *-?%\}|\Z)", re.DOTALL)
EXPRESSION = re.compile(r"\{\{.{0,2000}?\}\}|\{%.{0,2000}?%\}|<[%?].{0,2000}?[%?]>", re.DOTALL)
STRING = re.compile(r""""([^"\s]*)"|'([^'\s]*)'""")
TAG = re.compile(r"""<!--.*?(?:-->|\Z)|<([a-z][^\s/<>\0]*)(?:[^<>=]|=\s*(?:"[^"]*"|'[^']*')?)*+>""", re.S | re.I)
END_TAG = {tag: re.compile(rf"</{tag}\b|\Z", re.I) for tag in ("a", "script", "style", "textarea", "title", "xmp")}
ENTITY = re.compile(r"&(?:#\w+;?|(\w+;))")
LONGEST_CONTENT = 2000


def _decoded(value: str) -> str:
    """In an attribute, `&copy=1` is no entity.

    >>> _decoded("?a=1&copy=2&amp;b=&#51;")
    '?a=1&copy=2&b=3'
    """
    return ENTITY.sub(lambda found: html5.get(found[1], found[0]) if found[1] else unescape(found[0]), value)


def in_html(text: str) -> Iterator[Spelling]:
    """
    >>> html = '''<!-- <a href=a> --><a href="{{ root }}/b">B</a> <img src='{{ "c.png" | url }}' srcset="d 2x, e">'''
    >>> [(each.href, each.text, each.is_part) for each in in_html(html)]
    [('/b', 'B', True), ('c.png', '', True), ('d', '', False), ('e', '', False)]
    """
    text = TEMPLATE_COMMENT.sub(blank, text)
    filled, at = EXPRESSION.sub(lambda found: FILLER * len(found[0]), text), 0
    while tag := TAG.search(filled, at):
        at, name = tag.end(), (tag[1] or "").lower()
        words = ""
        if name == "a":
            end = END_TAG[name].search(filled, at, at + LONGEST_CONTENT)
            words = unescape(TAG_OR_ALT.sub(r"\1", filled[at : end.start() if end else at]))
        if name:
            yield from _in_tag(text, filled, tag, "" if FILLER in words else words)
        if name != "a" and name in END_TAG and (end := END_TAG[name].search(filled, at)):
            yield from in_css(filled, at, end.start()) if name == "style" else ()
            at = end.end()


def _in_tag(text: str, filled: str, tag: re.Match[str], words: str) -> Iterator[Spelling]:
    rules, at = RULES.get(tag[1].lower(), ()), tag.end(1)
    while found := ATTRIBUTE.match(filled, at, tag.end()):
        at, name = found.end(), found[1].lower()
        start, end = found.span(found.lastindex or 0)
        if name == "style":
            yield from (each for each in in_css(filled, start, end) if "&" not in each.href)
        elif found.lastindex != 1 and (rule := next((rule for rule in rules if rule.attribute == name), None)):
            if FILLER in (value := filled[start:end]):
                yield from _in_templated(text, value, start, words)
                continue
            for written in filter(None, map(str.strip, rule.split(value))):
                if (place := filled.find(written, start, end)) >= 0:
                    start = place + len(written)
                    yield Spelling(_decoded(written), place, start, Syntax.HTML, words)


def _in_templated(text: str, value: str, start: int, words: str) -> Iterator[Spelling]:
    """A path that follows an expression, or the one path that an expression is given."""
    end, rest = start + len(value), value.lstrip(FILLER)
    if rest and FILLER not in rest:
        yield Spelling(_decoded(rest), end - len(rest), end, Syntax.HTML, words, is_part=True)
    elif not rest and len(strings := list(STRING.finditer(text, start, end))) == 1:
        (first, last), href = strings[0].span(), strings[0][0][1:-1]
        if PATH.fullmatch(href):
            yield Spelling(href, first + 1, last - 1, text=words, is_part="//" not in href)


def in_template(text: str) -> Iterator[Spelling]:
    """As `in_html`, with the whole URLs that its expressions keep in variables or pass on."""
    found = {each.start: each for each in in_html(text)}
    for expression in EXPRESSION.finditer(TEMPLATE_COMMENT.sub(blank, text)):
        for each in bare_urls(expression[0]) if "/*" not in expression[0][:8] else ():
            start = expression.start() + each.start
            found.setdefault(start, each._replace(start=start, end=start + len(each.href)))
    return (found[start] for start in sorted(found))
