"""The URLs in reStructuredText."""

import re
from collections.abc import Iterator
from itertools import count

from linkdiver.source.readers.markup import in_html
from linkdiver.source.readers.plain import bare_urls
from linkdiver.source.readers.spelling import NOT_A_LINE_END, Spelling, Use, blank, label_of

BULLETS = re.compile(r"[ \t]*(?:(?:[-*+]|\(?(?:[0-9]+|#)[.)])[ \t]+)*")
CODE = r"code|code-block|sourcecode|literalinclude|doctest|test[a-z]+|math|graphviz|digraph|productionlist|raw"
VERBATIM = re.compile(rf"\.\.\s+(?:{CODE})::|\.\.(?:$|\s+(?![_\[|\s]|[\w:.+-]+ ?::))")  # code, or a comment
LITERAL = re.compile(r"``(?=\S)(?:[^\n]|\n(?![ \t\r]*\n))+?``")
EMBEDDED = re.compile(r"(?<![\w`])`(?=\S)([^`]*?)\s*<([^<>`]+)>`(__?)")
TARGET = re.compile(r"^[ \t]*(?:\.\. +_(`[^`]+`|[^\n:]+):|__)(?:[ \t]+|[ \t\r]*\n[ \t]+)(\S+)[ \t\r]*$", re.MULTILINE)
ARGUMENT = re.compile(r"(?:\b(?:image|figure)::|^[ \t]+:(?:target|link):)[ \t]+(\S+)[ \t\r]*$", re.MULTILINE)
MENU_ENTRY = re.compile(r"^[ \t]+([^\n<>`]*) <$")
USE = re.compile(
    r"(?<![\w`])(?<!\w[-.+:])(?:`([^`<]+?)(?:\s*<([^<>`]+)_>)?`|\|([^|\n]+)\||([^\W_]+(?:[-_.+:][^\W_]+)*+))(__?)(?!\w)"
)
ANONYMOUS = "_"


def _split(text: str) -> tuple[str, str]:
    """The text's prose and its raw HTML, each with all else blanked."""
    prose, raw = [], []
    deeper_than, is_raw = None, False  # A block holds the lines that are indented more than this.
    for line in text.split("\n"):
        content = BULLETS.sub("", line.rstrip(), count=1)
        column = len(line.rstrip()) - len(content)
        if line.strip() and deeper_than is not None and len(line) - len(line.lstrip()) <= deeper_than:
            deeper_than = None
        is_inside = deeper_than is not None
        if is_verbatim := not is_inside and VERBATIM.match(content):
            deeper_than, is_raw = column, content.split() == ["..", "raw::", "html"]
        elif not is_inside and content.endswith("::") and not content.startswith(".. "):
            deeper_than, is_raw = column, False
        blanked = NOT_A_LINE_END.sub(" ", line)
        prose.append(blanked if is_inside or is_verbatim or content.startswith(">>> ") else line)
        raw.append(line if is_inside and is_raw else blanked)
    return LITERAL.sub(blank, "\n".join(prose)), "\n".join(raw)


def in_restructured(text: str) -> Iterator[Spelling]:
    r"""
    >>> text = "`A <a.html>`__ b_ ``https://c.test/``::\n\n  https://d.test/\n\n.. _B: https://b.test/"
    >>> [(each.href, each.text, each.label) for each in in_restructured(text)]
    [('a.html', 'A', ''), ('https://b.test/', '', 'b')]
    """
    prose, raw = _split(text)
    spellings, anonymous = list(in_html(raw)), count()
    for found in EMBEDDED.finditer(prose):
        href, words = "".join(found[2].split()), found[1] or found[2]
        spellings.append(Spelling(href, *found.span(2), text=words, label=label_of(words) * (found[3] == "_")))
    for found in TARGET.finditer(prose):
        name = found[1] or ANONYMOUS
        label = f"{ANONYMOUS}{next(anonymous)}" if name == ANONYMOUS else label_of(name.strip("`"))
        spellings.append(Spelling(found[2], *found.span(2), label=label, is_link=False))
    spellings += (Spelling(found[1], *found.span(1)) for found in ARGUMENT.finditer(prose))
    taken, has_menu = {each.start for each in spellings}, "toctree::" in prose
    for each in bare_urls(prose):
        if each.start not in taken:
            entry = has_menu and MENU_ENTRY.search(prose[max(0, each.start - 200) : each.start].rpartition("\n")[2])
            spellings.append(each._replace(text=entry[1] if entry else each.href, is_menu=bool(entry)))
    # A name that ends with a bare underscore is a reference to another target.
    kept = (each for each in spellings if not each.href.endswith("_") or each.href.endswith("\\_") or "/" in each.href)
    return (each._replace(href=each.href.replace("\\_", "_")) for each in sorted(kept, key=lambda each: each.start))


def uses_in_restructured(text: str) -> Iterator[Use]:
    r"""
    >>> [(use.label, use.text) for use in uses_in_restructured("Rye_, `the oven`__ and `salt <sea salt_>`_")]
    [('rye', 'Rye'), ('_0', 'the oven'), ('sea salt', 'salt')]
    """
    anonymous = count()
    for found in USE.finditer(_split(text)[0]):
        words = found[1] or found[3] or found[4]
        is_anonymous = found[5] == "__" and not found[2]
        label = f"{ANONYMOUS}{next(anonymous)}" if is_anonymous else label_of(found[2] or words)
        yield Use(found.start(), label, "" if found[3] else words)
