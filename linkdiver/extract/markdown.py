"""The links, headings and ids of a Markdown text as GitHub shows it, each link with its exact place."""

import re
from collections.abc import Iterator
from html import unescape
from operator import itemgetter
from typing import Any, NamedTuple

import pyromark
import turbohtml

from linkdiver.extract.elements import RULES
from linkdiver.extract.references import references_of
from linkdiver.model import Element, LinkType
from linkdiver.model.html_tree import Node, tidy

HYPERLINK, IMAGE = Element("a", "href"), Element("img", "src", LinkType.IMAGE)
GITHUB = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES | pyromark.Options.ENABLE_STRIKETHROUGH
GITHUB |= pyromark.Options.ENABLE_TASKLISTS

TEMPLATED = re.compile(r"\{[{%]|\$\{|\{[\w.-]+\}|^\{|<[%?]|%7B%7B")
LONE_RETURN = re.compile(r"\r(?!\n)")
# The parser's own option would also take text between two rules further down for front matter.
FRONT_MATTER = re.compile(
    rb"(---|\+\+\+)[ \t]*\r?\n(?=(?:#.*\n|\r?\n)*[\w\"'-][^\n]*[:=])(?s:.*?)^(?:\1|\.\.\.)[ \t]*\r?$", re.MULTILINE
)
ADMONITION = re.compile(r"^([ \t]*)(?:!!!|\?\?\?|===)[ +](?= ?[\w\"])", re.MULTILINE)
LABEL = re.compile(rb"(?:\\.|[^\]\\])*\]:", re.DOTALL)
DESTINATION = re.compile(rb"[ \t]*(?:\r?\n[ \t>]*)?(?:<((?:\\.|[^>\\])*)>|(\S*))")
BARE_URL = re.compile(rb"(?:(?<![a-zA-Z])https?://(?=[\w\x80-\xff])|(?<![^\s*_~(|])www\.(?=\w))[^\s<>`\"]+")
ENDS_A_URL = re.compile(r"[\s\u2018-\u201f\u2026\u3000-\u3003\u3008-\u3011\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f]")
ENTITY_AT_END = re.compile(r"&[a-zA-Z]+;$")
NO_BARE_URLS = re.compile(r"<(/?)(?:a|code|kbd|samp|tt|pre)[\s>]", re.IGNORECASE)
ATTRIBUTE = re.compile(r"""[\s/]*([^\s/>=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?""")
QUOTED = re.compile(rb"(?:[ \t]*>)+")
HTML_HEADING = re.compile(r"<h[1-6][\s>]", re.IGNORECASE)
CLOSED_BY = {tag: re.compile(rf"(.*?)</{tag}".encode(), re.I | re.S) for tag in ("a", *(f"h{n}" for n in range(1, 7)))}
TAG_OR_ALT = re.compile(r"""<(?:img\s[^<>]*?\balt=["']?((?<=")[^"<>]*|(?<=')[^'<>]*|[^\s<>]*))?[^<>]*>""")
LONGEST_CONTENT = 2000  # We look this many bytes ahead for the end of an <a> or of a heading.

Found = tuple[int, int, str, Element, str]  # a URL's start and end in bytes, its href, its element and its text


class Written(NamedTuple):
    """A link, and where its URL is spelled."""

    href: str  # as a browser gets it, without Markdown's escapes and HTML's entities
    start: int  # `text[start:end]` is the URL's own spelling; for a reference, that in its definition
    end: int
    line: int
    text: str
    element: Element = HYPERLINK


def written_links(text: str) -> Iterator[Written]:
    r"""The links of a Markdown text, in the order in which their URLs are spelled. Offsets count characters.

    A reference's definition comes once however often it is used, and not at all if it is unused. Nothing comes from
    code or comments, and no templated address. The bodies of MkDocs's admonitions count as text.

    >>> text = "É [a](<b c.md> 'd') `[e](f)`\n![g][h] www.i.test.\n\n[h]: j\\_k.png"
    >>> [(link.href, text[link.start : link.end], link.line) for link in written_links(text)]
    [('b c.md', 'b c.md', 1), ('http://www.i.test', 'www.i.test', 2), ('j_k.png', 'j\\_k.png', 4)]
    """
    scan, before, offset = Scan(with_open_admonitions(text.removeprefix("\ufeff"))), 0, int(text.startswith("\ufeff"))
    for line, (start, end, href, element, words) in zip(scan.lines(), scan.links, strict=True):
        offset, before = offset + len(_decoded(scan.data[before:start])), start
        yield Written(href, offset, offset + len(_decoded(scan.data[start:end])), line, words, element)


def with_open_admonitions(text: str) -> str:
    """GitHub takes the indented body of `!!! note` for code. As that of a list item it is text, at the same place."""
    return ADMONITION.sub(r"\1-   ", text) if "!!!" in text or "???" in text or '=== "' in text else text


def trimmed(url: str) -> str:
    """A bare URL without the punctuation of the sentence around it.

    >>> trimmed("https://a.test/b_(c))."), trimmed("https://a.test/b],")
    ('https://a.test/b_(c)', 'https://a.test/b')
    """
    url = url if url.isascii() else ENDS_A_URL.split(url, 1)[0]
    spare = {")": url.count(")") - url.count("("), "]": url.count("]") - url.count("[")}
    while True:
        url = url.rstrip("?!.,:*_~'\\")
        if url.endswith(";"):
            url = url[: entity.start() if (entity := ENTITY_AT_END.search(url, max(0, len(url) - 40))) else -1]
        elif spare.get(url[-1:], 0) > 0:
            spare[url[-1]] -= 1
            url = url[:-1]
        else:
            return url


def _decoded(data: bytes) -> str:
    return data.decode(errors="replace")


def _label(written: str) -> str:
    return " ".join(written.split()).casefold()


class Scan:
    """One pass over a text. The parser counts in the bytes of UTF-8, so all places here do."""

    def __init__(self, text: str, has_math: bool = False) -> None:
        self.data = (LONE_RETURN.sub("\n", text) if "\r" in text else text).encode(errors="replace")
        self.links: list[Found] = []
        self.headings: list[str] = []
        self.html_headings: set[int] = set()  # These are the places in `headings` of those written as <h1> to <h6>.
        self.ids: list[str] = []
        self._used: dict[str, tuple[str, Element, str]] = {}
        self._bare_until, self._in_heading = 0, False
        body = self.data
        if front := FRONT_MATTER.match(body):
            self._add_bare(0, front.end())
            body = b"\n" * front.end() + body[front.end() :]
        # Two prices or variables would pass for a formula, and hide the links between them.
        options = GITHUB | pyromark.Options.ENABLE_MATH if has_math or "$$" in text else GITHUB
        parser, source = pyromark.Markdown(options=options), body.decode()
        self._read(parser.events_with_range(source, merge_text=True))
        for label, definition in parser.reference_definitions(source).items() if self._used else ():
            span = definition["span"]
            if (use := self._used.get(_label(label))) and (opening := LABEL.match(body, span["start"])):
                self._add_destination(opening.end(), span["end"], *use)
        self.links.sort(key=itemgetter(0))
        hrefs = "".join(map(itemgetter(2), self.links))
        if "{" in hrefs or "<" in hrefs or "%7B" in hrefs:
            self.links = [link for link in self.links if not TEMPLATED.search(link[2])]

    def lines(self) -> Iterator[int]:
        """The line of each link."""
        line, before, count = 1, 0, self.data.count
        for link in self.links:
            line += count(b"\n", before, before := link[0])
            yield line

    def _read(self, events: Iterator[tuple[Any, Any]]) -> None:
        """Most events are of no interest, so this loop does as little as it can for each."""
        is_verbatim, cell_end = False, 0
        for event, span in events:
            if "Text" in event:
                words = event["Text"]
                if ("://" in words or "www." in words) and not is_verbatim:
                    self._add_bare(span["start"], span["end"], cell_end)
            elif "Start" in event:
                tag = event["Start"]
                if tag.__class__ is str:
                    if tag == "Paragraph" or tag == "Item":
                        is_verbatim = False
                    elif tag == "TableCell":
                        is_verbatim, cell_end = False, span["end"]
                    elif tag == "HtmlBlock":
                        self._add_html(span["start"], span["end"])
                elif "Link" in tag or "Image" in tag:
                    self._read_link(tag, span, events)
                elif "CodeBlock" in tag:
                    while "End" not in next(events)[0]:
                        pass
                elif "Heading" in tag:
                    self._in_heading = True
                    self.headings.append(self._read_inside(events, span["start"], is_link=False)[0])
                    self._in_heading = False
            elif "InlineHtml" in event:
                self._add_html(span["start"], span["end"])
                if mark := NO_BARE_URLS.match(event["InlineHtml"]):
                    is_verbatim = not mark[1]

    def _read_inside(self, events: Iterator[tuple[Any, Any]], end: int, is_link: bool = True) -> tuple[str, int]:
        """Reads up to the end of the element that has just begun. Returns its words, and where the last child ends."""
        words, depth = "", 0
        for event, span in events:
            if "Text" in event:
                words += event["Text"]
                if not is_link and "://" in event["Text"]:
                    self._add_bare(span["start"], span["end"])
            elif "End" in event:
                if not depth:
                    break
                depth -= 1
            elif "Code" in event:
                words += event["Code"]
            elif "Start" in event:
                if (tag := event["Start"]).__class__ is str or not ("Link" in tag or "Image" in tag):
                    depth += 1
                else:
                    inner = self._read_link(tag, span, events)
                    words += "" if self._in_heading and "Image" in tag else inner
            elif "InlineHtml" in event:
                self._add_html(span["start"], span["end"])
            elif "InlineMath" in event:
                words += event["InlineMath"]
            elif event in ("SoftBreak", "HardBreak"):
                words += "\n"
            end = span["end"]
        return words, end

    def _read_link(self, tag: dict[str, Any], span: dict[str, int], events: Iterator[tuple[Any, Any]]) -> str:
        element, link = (HYPERLINK, tag["Link"]) if "Link" in tag else (IMAGE, tag["Image"])
        start, end, href, form = span["start"], span["end"], link["dest_url"], link["link_type"]
        words, last = self._read_inside(events, start)
        if form == "Inline":
            start = self.data.find(b"](", last) + 2
            if href and self.data[start : end - 1] == href.encode():  # Nearly all are spelled so plainly.
                self.links.append((start, end - 1, href, element, tidy(words)))
            else:
                self._add_destination(start, end - 1, href, element, words)
        elif form in ("Autolink", "Email"):
            self.links.append((start + 1, end - 1, "mailto:" * (form == "Email") + href, element, tidy(words)))
        else:
            self._used.setdefault(_label(link["id"]), (href, element, words))
        return words

    def _add_destination(self, start: int, end: int, href: str, element: Element, words: str) -> None:
        if href and (found := DESTINATION.match(self.data, start, end)):
            self.links.append((*found.span(found.lastindex or 0), href, element, tidy(words)))

    def _add_bare(self, start: int, end: int, cell_end: int = 0) -> None:
        """A bare URL starts in plain text, and runs on through what would otherwise be emphasis."""
        line_end = cell_end if cell_end >= end else self.data.find(b"\n", end)
        for found in BARE_URL.finditer(self.data, max(start, self._bare_until), line_end % (len(self.data) + 1)):
            if found.start() >= end:
                break
            url = trimmed(_decoded(found[0]))
            self._bare_until = found.start() + len(url.encode())
            href = "http://" * url.startswith("www.") + url
            self.links.append((found.start(), self._bare_until, href, HYPERLINK, tidy(url)))

    def _add_html(self, start: int, end: int) -> None:
        piece = self.data[start:end].decode()
        if "=" not in piece and not HTML_HEADING.search(piece):
            return
        if "\n" in piece and (quoted := QUOTED.match(self.data, self.data.rfind(b"\n", 0, start) + 1)):
            depth = quoted[0].count(b">")  # The marks of a block quote would end a tag that has several lines.
            piece = re.sub(rf"(?<=\n)(?:[ \t]*>){{1,{depth}}}", lambda marks: " " * len(marks[0]), piece)
        piece, before = piece.replace("\r", " "), 0  # The tokenizer would drop a carriage return, and shift the rest.
        line_starts = [0, *(found.end() for found in re.finditer("\n", piece))]
        for token in turbohtml.tokenize(piece):
            if token.type is not turbohtml.TokenType.START_TAG:
                continue
            tag, attributes, place = token.tag or "", dict(token.attrs or ()), line_starts[token.line - 1] + token.col
            start, before = start + len(piece[before:place].encode()), place
            self.ids += filter(None, (attributes.get("id"), attributes.get("name") if tag == "a" else None))
            content = CLOSED_BY[tag].match(self.data, start, start + LONGEST_CONTENT) if tag in CLOSED_BY else None
            if content and tag != "a":
                self.html_headings.add(len(self.headings))
                self.headings.append(unescape(TAG_OR_ALT.sub("", _decoded(content[1]))))
            elif tag in RULES:
                words = tidy(unescape(TAG_OR_ALT.sub(r"\1", _decoded(content[1])))) if content else ""
                self._add_element(Node(tag, attributes), piece, place, start, words)

    def _add_element(self, node: Node, piece: str, place: int, start: int, words: str) -> None:
        """Its tag opens at `place` in the piece, which is `start` in the whole."""
        values: dict[str, tuple[int, int]] = {}
        at = place + 1 + len(node.tag)
        while found := ATTRIBUTE.match(piece, at):
            values.setdefault(found[1].lower(), found.span(found.lastindex or 0))
            at = found.end()
        for href, element, _, label in references_of(node, True):
            first, last = values.get(element.attribute, (place, place))
            for spelling in (href, href.replace("&", "&amp;")):  # A srcset has several URLs.
                if (inside := piece.find(spelling, first, last)) >= 0 and unescape(piece[first:last]) != href:
                    values[element.attribute] = inside + len(spelling), last
                    first, last = inside, inside + len(spelling)
                    break
            begin = start + len(piece[place:first].encode())
            self.links.append((begin, begin + len(piece[first:last].encode()), href, element, words or label))
