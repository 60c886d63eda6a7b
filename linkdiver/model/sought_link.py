"""Finds a link again in another reading of its page."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from linkdiver.model.placement import PlacedLink

# Lines are of no help: one line can hold a whole page, and they shift with each edit. The best likeness is first.
LIKENESSES: tuple[Callable[[PlacedLink], Hashable], ...] = (
    lambda link: (link.element.tag, link.element.attribute, link.text),
    lambda link: (link.element.tag.partition("/")[0], link.element.attribute),
)


class SoughtLink(NamedTuple):
    namesakes: Sequence[PlacedLink]  # all of the page's links with its URL, in document order
    place: int  # its own among them

    def among(self, links: Sequence[PlacedLink]) -> PlacedLink | None:
        """The second of its kind is the second of that kind there. If its text has changed, the counts must agree."""
        sought = self.namesakes[self.place]
        for likeness in LIKENESSES:
            alike = [link for link in links if link.url == sought.url and likeness(link) == likeness(sought)]
            were_alike = [likeness(link) == likeness(sought) for link in self.namesakes]
            before = sum(were_alike[: self.place])
            if len(alike) == sum(were_alike) or (likeness is LIKENESSES[0] and len(alike) > before):
                return alike[before]
        return None
