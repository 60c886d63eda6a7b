"""The URLs in running text, in a stylesheet, and in configuration or code."""

import re
from collections.abc import Iterator

from linkdiver.extract.markdown import trimmed
from linkdiver.source.readers.spelling import Spelling, blank

WEB_URL = re.compile(r"""(?<![\w/=?&%.-])https?://[^\s<>`"\\{}]+""")
CSS_URL = re.compile(
    r"""/\*.*?(?:\*/|\Z)|(?:url\(|@import)\s*(?:"([^"\n]*)"|'([^'\n]*)')|url\(\s*([^\s()]+)""", re.S | re.I
)
COMMENT = re.compile(r"""^[ \t]*(?:#|//|/?\*[ *]).*|[ \t](?:#|//) [^"'\n]*$""", re.MULTILINE)
VALUE = re.compile(
    r"""(?<!\w)(?:"([^\s"]+)"|'([^\s']+)')|(?<=[:=-] )[ ]*([^\s"'\[{][^\s]*)(?=[ \t\r]*$|(?<=[,}]))""", re.M
)
PATH = re.compile(r"(?=.*(/|\.[a-z]))[\w./~%+@#?&=:-]+")
ASSET = re.compile(r"\.(?!(html?|mdx?|rst|py|ya?ml|toml)$)[a-z][a-z0-9]{1,4}$")
LINK_KEY = re.compile(r"""(url|href|link|\bto|pageref)["']?\s*[:=]\s*["'{]*$""", re.IGNORECASE)
MENU_ENTRY = re.compile(r"""^\s*- ["']?([^:"']+)["']?: +["']?$""")
LONGEST_KEY = 200


def bare_urls(text: str) -> Iterator[Spelling]:
    """
    >>> [each.href for each in bare_urls("See https://a.test/b_(c), or https://a.test/d[that].")]
    ['https://a.test/b_(c)', 'https://a.test/d[that]']
    """
    for found in WEB_URL.finditer(text):
        if text[found.end() : found.end() + 1] != "{":  # Otherwise a template completes it.
            href = trimmed(found[0].partition("'")[0] if text[found.start() - 1] == "'" else found[0])
            yield Spelling(href, found.start(), found.start() + len(href))


def in_asciidoc(text: str) -> Iterator[Spelling]:
    """The link's words follow in brackets."""
    return bare_urls(text.replace("[", " "))


def in_css(text: str, start: int = 0, end: int | None = None) -> Iterator[Spelling]:
    for found in CSS_URL.finditer(text, start, len(text) if end is None else end):
        if found.lastindex:
            yield Spelling(found[found.lastindex], *found.span(found.lastindex))


def in_configuration(text: str) -> Iterator[Spelling]:
    r"""Every whole URL outside comments. A path counts only as an asset, a menu's entry, or under a key such as `url`.

    >>> [each.href for each in in_configuration("# https://a.test/\nnav:\n- Rye: rye.md\nold.md: new.md\nurl: /b/")]
    ['rye.md', '/b/']
    """
    text = COMMENT.sub(blank, text)
    found = {each.start: each for each in bare_urls(text)}
    for value in VALUE.finditer(text):
        start, href = value.start(group := value.lastindex or 0), value[group]
        href = href.rstrip(",}]") if group == 3 else href
        before = text[max(0, start - LONGEST_KEY) : start].rpartition("\n")[2]
        if start in found or (PATH.fullmatch(href) and (ASSET.search(href) or LINK_KEY.search(before))):
            found[start] = Spelling(href, start, start + len(href))
        elif PATH.fullmatch(href) and (entry := MENU_ENTRY.match(before)):
            found[start] = Spelling(href, start, start + len(href), text=entry[1])
    return iter(sorted(found.values(), key=lambda each: each.start))
