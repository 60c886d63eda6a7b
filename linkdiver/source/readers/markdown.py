"""The URLs in Markdown, as GitHub shows it or as the generators of sites do."""

import re
from collections.abc import Iterator

from linkdiver.extract.markdown import written_links
from linkdiver.extract.sources.mdx import INDENT
from linkdiver.extract.sources.mdx import PART as MDX_PART
from linkdiver.source.readers.spelling import Spelling, Syntax, Use, blank, label_of

BEFORE_DESTINATION = re.compile(r"(?:\]\(|(?:^|\n)[ \t>*-]*\[((?:\\.|[^\[\]\\])+)\]:)[\s>]*<?$")
BEFORE_VALUE = re.compile(r"""<\w[^<>]*=\s*(["'][^"']*)?$""")
LOOK_BACK = 300
USE = re.compile(
    r"""^[ \t]*(?P<fence>`{3,}|~{3,})[^`{\n]*\n(?s:.*?)(?:^[ \t]*(?P=fence)[`~]*[ \t\r]*$|\Z)
      | `[^`\n]+` | ^[ \t>]*\[[^\[\]]+\]:
      | \[(?P<words>(?:[^\[\]]|\[[^\[\]]*\])++)\] (?:\[(?P<label>[^\[\]]*)\] | (?!\())""",
    re.MULTILINE | re.VERBOSE,
)
NOT_SHOWN = re.compile(r"\](\([^()]*\)|\[[^\[\]]*\])|<[^<>]*>")
DEFINITION = re.compile(r"^\[([^\[\]^]+)\]:[ \t]*([^\s<]+)", re.MULTILINE)
# These are blanked, which leaves the links in them for a reader of CommonMark to see.
PATH_IN_TAG = re.compile(
    r"""(\{\{[<%]\s*(?:rel)?ref\s+"|\{%\s*link\s+|\{\{\s*["'])([^\s"'{}]+)(["']?\s*(?:[>%]\}?\}|\|\s*\w+\s*\}\}))"""
)
BASE_IN_TAG = re.compile(r"(?<=\]\()\{\{\s*site\.(?:base)?url\s*\}\}(?=/)")
OPEN_TO_MARKDOWN = re.compile(r"^[ \t]*<\w+\s[^<>\n]*\bmarkdown\b[^<>\n]*>[ \t\r]*$", re.MULTILINE)
ADMONITION = r"note|tip|hint|warning|caution|danger|error|important|attention|seealso|admonition|dropdown"
DIRECTIVE = re.compile(rf"^(`{{3,}})\{{(?:{ADMONITION})\}}((?s:.*?))(?:^\1[ \t\r]*$|\Z)", re.MULTILINE)
DESCRIPTION = re.compile(r"^([ \t]*):(?= {3}\S)", re.MULTILINE)
SHORTCODE = re.compile(r"\{\{[<%](?!/\*)[^{}]*")
PARAMETER = re.compile(r'\s(?:href|src|link|url)="([^"\s]+)')


def in_markdown(text: str, read_as: str | None = None) -> Iterator[Spelling]:
    r"""`read_as` is the same text with some stretches blanked.

    >>> [(each.href, each.syntax.name, each.label) for each in in_markdown("[a](b) [c] <img src=d>\n\n[C]: e")]
    [('b', 'MARKDOWN', ''), ('d', 'HTML', ''), ('e', 'MARKDOWN', 'c')]
    """
    for link in written_links(read_as or text):
        before = text[max(0, link.start - LOOK_BACK) : link.start]
        opening = BEFORE_DESTINATION.search(before) if not before.endswith("](") else None
        label = label_of(opening[1]) if opening and opening[1] and not opening[1].startswith("^") else ""
        is_destination = before.endswith("](") or (opening and (label or not opening[1]))
        syntax = Syntax.MARKDOWN if is_destination else Syntax.HTML if BEFORE_VALUE.search(before) else Syntax.PLAIN
        is_part = bool(read_as and read_as[link.start - 1] != text[link.start - 1] and "//" not in link.href)
        yield Spelling(link.href, link.start, link.end, syntax, link.text, label, not label, is_part)


def in_generated_markdown(text: str) -> Iterator[Spelling]:
    """With what MkDocs, Hugo, Jekyll and MyST add, and with the definitions that other files may use.

    >>> [each.href for each in in_generated_markdown('[a]({{< ref "b.md#c" >}}) {{< figure src="d.png" >}}')]
    ['b.md#c', 'd.png']
    """
    opened = PATH_IN_TAG.sub(lambda found: " " * len(found[1]) + found[2] + " " * len(found[3]), text)
    opened = DIRECTIVE.sub(lambda found: " " * (found.start(2) - found.start()) + _body(found), opened)
    opened = DESCRIPTION.sub(r"\1-", OPEN_TO_MARKDOWN.sub(blank, BASE_IN_TAG.sub(blank, opened)))
    found = {each.start: each for each in in_markdown(text, opened)}
    for shortcode in SHORTCODE.finditer(text):
        for each in PARAMETER.finditer(text, *shortcode.span()):
            found[each.start(1)] = Spelling(each[1], *each.span(1))
    if not found and "```" not in text:
        for each in DEFINITION.finditer(text):
            found[each.start(2)] = Spelling(each[2], *each.span(2), Syntax.MARKDOWN, "", label_of(each[1]), False)
    return (found[start] for start in sorted(found))


def in_mdx(text: str) -> Iterator[Spelling]:
    """Indenting makes no code here. Line ends take the place of each indent, which keeps all offsets."""
    opened = MDX_PART.sub(lambda part: part["code"] or blank(part), text.replace("\r\n", " \n"))
    return in_markdown(text, INDENT.sub(lambda indent: "\n" * len(indent[0]), opened))


def _body(directive: re.Match[str]) -> str:
    return directive[2] + directive.string[directive.end(2) : directive.end()].replace("`", " ")


def uses_in_markdown(text: str, offset: int = 0) -> Iterator[Use]:
    """All that looks like a reference outside code.

    >>> [(use.label, use.text) for use in uses_in_markdown("[![Build][badge]][ci] `[a]` [Rye][] [b](c)")]
    [('ci', '![Build'), ('badge', 'Build'), ('rye', 'Rye')]
    """
    for found in USE.finditer(text):
        if words := found["words"]:
            yield Use(offset + found.start(), label_of(found["label"] or words), NOT_SHOWN.sub("", words))
            yield from uses_in_markdown(words, offset + found.start("words")) if "[" in words else ()
