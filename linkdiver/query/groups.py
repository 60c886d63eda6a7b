"""Groups: what makes a link's key, and the order that groups come in."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import filterfalse, groupby
from typing import NamedTuple

from linkdiver.model import counted
from linkdiver.query.addresses import search
from linkdiver.query.fields import Field

INTEGER = re.compile("0|[1-9][0-9]*")
PLACEHOLDER = re.compile(r"\$([$&]|[0-9]{1,2})")


class Sort(NamedTuple):
    by_size: bool
    descending: bool


SORTS = {
    **dict.fromkeys(("lex-asc", "asc", "ascending", "lexico-asc"), Sort(by_size=False, descending=False)),
    **dict.fromkeys(("lex-desc", "desc", "descending", "lexico-desc"), Sort(by_size=False, descending=True)),
    **dict.fromkeys(("size-asc", "size"), Sort(by_size=True, descending=False)),
    "size-desc": Sort(by_size=True, descending=True),
}


class Grouping(NamedTuple):
    field: Field
    sort: Sort | None = None
    pattern: re.Pattern[str] | None = None  # if set, the key is made from its first match in the URL
    rewrite: str | None = None
    least: int = 0  # A group with fewer rows is dropped.

    def key_of(self, url: str) -> str | None:
        """
        >>> from linkdiver.query.fields import URL
        >>> Grouping(URL, None, re.compile("id-([0-9]+)"), "$$$1 in $&, $10, $2").key_of("/id-7")
        '$7 in id-7, 70, $2'
        """
        if not self.pattern:
            return url
        if not (match := search(self.pattern, url)):
            return None
        if self.rewrite is None:
            return match[0]
        return PLACEHOLDER.sub(lambda placeholder: _filled(placeholder[1], match), self.rewrite)


def _filled(name: str, match: re.Match[str]) -> str:
    """What `$name` stands for, by the rules of JavaScript's `replace`."""
    if name in ("$", "&"):
        return match[0] if name == "&" else name
    for digits in (name, name[0]):
        if 0 < int(digits) <= match.re.groups:
            return (match[int(digits)] or "") + name[len(digits) :]
    return f"${name}"


class Group(NamedTuple):
    key: str
    count: int  # type: ignore[assignment]  # hides tuple.count
    share: float  # of all the matching links, from 0 to 1

    @property
    def label(self) -> str:
        return self.key or "(empty)"

    @property
    def summary(self) -> str:
        """
        >>> Group("a", 4, 4 / 12).summary, Group("a", 1, 1 / 32).summary
        ('4 Matches (33.33%)', '1 Match (3.13%)')
        """
        # Halves round up, as people expect; a format alone would round them to even.
        return f"{counted(self.count, 'Match', grouped=False)} ({int(self.share * 10_000 + 0.5) / 100:.2f}%)"


def in_order(sizes: Mapping[str, int], sort: Sort | None, link_keys: Iterator[str]) -> Iterator[str]:
    """The groups' keys. `link_keys` has each link's key, in link order, and is read only as far as a tie needs.

    >>> list(in_order({"a": 1, "b": 1, "10": 1, "9": 1, "c": 2}, SORTS["size-desc"], iter("cbca")))
    ['c', '9', '10', 'b', 'a']
    """
    if sort and not sort.by_size:
        yield from sorted(sizes, reverse=sort.descending)
        return
    ties: Iterable[Iterable[str]] = [sizes]
    if sort:
        ties = (tie for _, tie in groupby(sorted(sizes, key=sizes.__getitem__, reverse=sort.descending), sizes.get))
    met: dict[str, int] = {}
    unmet = filterfalse(met.__contains__, link_keys)
    for tie in ties:
        waiting = set(tie)
        ready = sorted(filter(INTEGER.fullmatch, waiting), key=lambda key: (len(key), key))
        waiting.difference_update(ready)
        ready += sorted(met.keys() & waiting, key=met.__getitem__)
        waiting.difference_update(ready)
        yield from ready
        while len(waiting) > 1:
            key = next(unmet)
            met[key] = len(met)
            if key in waiting:
                waiting.remove(key)
                yield key
        yield from waiting
