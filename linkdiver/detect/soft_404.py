"""How the own site answers for a page that it does not have, where that is not with a 404."""

import re
import zlib
from dataclasses import dataclass, field
from operator import eq
from urllib.parse import unquote

from linkdiver.model import Likeness, Need, urls

MADE_UP = "linkdivernosuchpage"  # It is one word, so that an app which rewords its address leaves it whole.
INDEX = re.compile(r"/((index|default)(\.\w+)?)?$", re.IGNORECASE)
# Request ids and times. Short numbers are kept, since "Page 2" is not "Page 3".
FLEETING = re.compile(r"\b(?=[\w.:-]*[0-9])[\w.:-]{8,}")


def _digest(text: str) -> int:
    return zlib.crc32(" ".join(FLEETING.sub("", text).split()).encode(errors="replace"))


def likeness(text: str, url: str) -> Likeness:
    """Digests of a page's text, less ids and times: one as it is, and one without its own address.

    >>> likeness("No /rye, 12:00:07", "http://a.test/rye")[1] == likeness("No /oat, 12:00:09", "http://a.test/oat")[1]
    True
    """
    path, nameless = url[len(urls.origin_of(url)) :], text
    bare = path.partition("?")[0]
    for name in (url, path, bare, bare[1:], bare.rstrip("/").rpartition("/")[2]):
        for spelling in {name, unquote(name)} - {"", "/"}:
            if spelling in nameless:
                nameless = re.sub(rf"(?<![\w/-]){re.escape(spelling)}(?![\w/-])", "", nameless)
    return _digest(text), _digest(nameless)


def is_same_view(pieces: list[str], made_up: list[str]) -> bool:
    """Whether two rendered pages are the same but for where they repeat their address.

    >>> unknown = ["Bakery", f"Nothing is at /{MADE_UP}."]
    >>> is_same_view(["Bakery", "Nothing is at /shop/pies."], unknown), is_same_view(["Bakery", "Our pies."], unknown)
    (True, False)
    """

    def matches(piece: str, model: str) -> bool:
        parts = model.split(MADE_UP)
        return piece == model or (len(parts) > 1 and piece.startswith(parts[0]) and piece.endswith(parts[-1]))

    return len(pieces) == len(made_up) and all(map(matches, pieces, made_up))


def _same_page(one: str, another: str) -> bool:
    """Whether two URLs are only spellings of each other, such as /docs, /docs/ and /docs/index.html?from=nav."""
    first, second = (INDEX.sub("", url[len(urls.origin_of(url)) :].partition("?")[0]) for url in (one, another))
    return first == second


@dataclass
class MissingPages:
    # By origin, each with a page that surely exists.
    likenesses: dict[str, tuple[Likeness, str]] = field(default_factory=dict)
    scripted: set[str] = field(default_factory=set)  # origins at which scripts may make a page of that likeness
    redirects: set[tuple[int, str]] = field(default_factory=set)  # the first status, and where it ends
    homes: dict[str, str] = field(default_factory=dict)  # by origin, for a list, whose first page need not exist

    def need_for(self, url: str) -> int:
        """What must be read of a target to tell whether it is missing."""
        origins = self.homes or self.likenesses  # A list's pages are requested before anything has been learnt.
        return Need.ANCHORS | Need.LIKENESS if origins and urls.origin_of(url) in origins else 0

    def is_one(self, url: str, its_likeness: Likeness | None) -> bool:
        if its_likeness is None or not (known := self.likenesses.get(urls.origin_of(url))):
            return False
        return any(map(eq, its_likeness, known[0])) and not _same_page(url, known[1])

    def redirects_as_one(self, url: str, first_status: int, final: str) -> bool:
        return (first_status, final) in self.redirects and not _same_page(url, final)
