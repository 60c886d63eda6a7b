"""Follows redirects through outcomes that are already known."""

from collections.abc import Callable, Iterator

from linkdiver.model import limits
from linkdiver.model.outcome import Outcome
from linkdiver.model.urls import Rewrites


def hops(
    target: str, outcome_of: Callable[[str], Outcome | None], rewrites: Rewrites
) -> Iterator[tuple[str, Outcome | None]]:
    """Each target on a visitor's way, with its outcome. If the last one still leads on, the way never ends.

    >>> loop = {"/a": Outcome("/a", 302, location="/b"), "/b": Outcome("/b", 302, location="/a#top")}
    >>> [target for target, _ in hops("/a", loop.get, Rewrites())]
    ['/a', '/b']
    """
    seen: set[str] = set()
    while target not in seen and len(seen) <= limits.REDIRECTS:
        seen.add(target)
        yield target, (outcome := outcome_of(target))
        if not (outcome and outcome.leads_on):
            return
        target = rewrites.hop(outcome.leads_on)
