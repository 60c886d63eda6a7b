"""Decides which pages may be crawled under --max-pages and --max-depth."""

from linkdiver.crawl.target import UNLINKED, Target
from linkdiver.options.check import DEFAULT_MAX_DEPTH, DEFAULT_MAX_PAGES


class PageLimits:
    """Pages are normally admitted as soon as they are found.

    Under --max-pages that would let a fast deep page take the place of a slow shallow one, so pages are then admitted
    in rounds, by depth and URL.
    """

    def __init__(self, max_pages: int | None, max_depth: int | None) -> None:
        self.in_rounds = max_pages is not None
        self._room, self._max_depth = max_pages or DEFAULT_MAX_PAGES, max_depth
        self.extra_depth = 0  # The suspects of a trap have their own budget, so the default depth makes room for them.
        self.waiting: set[Target] = set()
        self._turned_away: set[Target] = set()

    def holds_back(self, node: Target) -> bool:
        """Admits a page if it can. Returns True if it must wait: a page that was turned away waits only if it fits."""
        fits = self._room > 0 and not self._too_deep(node)
        if node.is_start or (fits and not self.in_rounds):
            self._admit(node)
        elif fits or node not in self._turned_away:
            self.waiting.add(node)
            return True
        return False

    def admit_next_level(self) -> list[Target]:
        fitting = [node for node in self.waiting if not self._too_deep(node)] if self._room > 0 else []
        shallowest = min((node.depth for node in fitting), default=None)
        level = sorted((node for node in fitting if node.depth == shallowest), key=lambda node: node.url)[: self._room]
        for node in level:
            self._admit(node)
        return level

    def revoke(self, node: Target) -> None:
        """Frees the place of an admitted target that has turned out not to be a page to crawl."""
        node.admitted, self._room = False, self._room + 1

    def turn_away_waiting(self) -> set[Target]:
        waiting, self.waiting = self.waiting, set()
        self._turned_away |= waiting
        return waiting

    def left_out(self) -> list[str]:
        """Returns the pages that a limit kept from being crawled."""
        return [node.url for node in self._turned_away if not node.kind and not node.has_met_page]

    def _too_deep(self, node: Target) -> bool:
        if self._max_depth is None:
            return node.depth % UNLINKED > DEFAULT_MAX_DEPTH + self.extra_depth
        return node.depth > self._max_depth

    def _admit(self, node: Target) -> None:
        node.admitted, self._room = True, self._room - 1
        self.waiting.discard(node)
