"""The places in a PDF that a fragment can name, as Chromium's viewer reads its "open parameters"."""

import re
from collections.abc import Collection, Iterable
from urllib.parse import parse_qs, unquote

PDF_TYPE = "application/pdf"
BOOKMARK = "\t"  # This marks a title among the anchors.
NAMED = re.compile(r"(?:^|&)nameddest=([^&#]+)")
NUMBER = re.compile(r"\s*([0-9]{1,20})")


def line_word(url: str) -> str:
    """What the number of a link in this document counts.

    >>> line_word("https://a.test/Menu.PDF?v=2"), line_word("https://a.test/menu")
    ('page', 'line')
    """
    return "page" if url.partition("?")[0].lower().endswith(".pdf") else "line"


def anchors_of(pages: int, destinations: Iterable[str], bookmarks: Iterable[str]) -> list[str]:
    """The number of pages comes first. The viewer also takes a bookmark's title for a name, in any letter case."""
    return [f"page={pages}", *destinations, *(BOOKMARK + title.lower() for title in bookmarks)]


def destinations_in(anchors: Iterable[str]) -> list[str]:
    return [name for name in anchors if not name.startswith(BOOKMARK)][1:]


def name_in(fragment: str) -> str | None:
    """The destination that a fragment names, if it names one.

    >>> [name_in(fragment) for fragment in ("a%20b", "zoom=50&nameddest=a", "search=a", "top", ":~:text=a")]
    ['a b', 'a', None, None, None]
    """
    written = fragment.partition(":~:")[0]
    if "=" in written:
        return unquote(found[1]) if (found := NAMED.search(written)) else None
    name = unquote(written)
    # The viewer opens at the top anyway, and Firefox's writes a position as a JSON list.
    return None if name.lower() in ("", "top") or name.startswith("[") else name


def is_in_pdf(fragment: str, anchors: Collection[str]) -> bool:
    """Parameters such as `zoom` and `search` name no place, so they are never missing.

    >>> anchors = anchors_of(3, ["rye"], ["Our Oven"])
    >>> [is_in_pdf(each, anchors) for each in ("page=3&zoom=50", "page=4", "rye", "Rye", "Our+oven", "nameddest=oat")]
    [True, False, True, False, True, False]
    """
    if page := NUMBER.match(parse_qs(fragment).get("page", [""])[0]):
        return int(page[1]) <= int(next(iter(anchors)).removeprefix("page="))
    if (name := name_in(fragment)) is None:
        return True
    return any(each in anchors or BOOKMARK + each.lower() in anchors for each in (name, name.replace("+", " ")))
