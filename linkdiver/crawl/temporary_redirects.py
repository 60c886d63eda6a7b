"""One host's temporary redirects. During maintenance every URL has one, and all lead to the same page."""

from collections import Counter, defaultdict

from linkdiver.model.urls import up_to_path

DETOURS_TO_DOUBT = 3  # to one place; then again each time their number has doubled
MOST_FURTHER_TRIES = 5  # a target that always leads there may itself be what sets the spell off


class TemporaryRedirects:
    def __init__(self) -> None:
        self._by_place: dict[str, list[str]] = defaultdict(list)
        self._taken: Counter[str] = Counter()

    def add(self, url: str, location: str) -> bool:
        """True if it is time to ask whether a page that worked is redirected as well."""
        if up_to_path(url) == up_to_path(location):
            return False  # it is the same page, in another language or the like
        urls = self._by_place[up_to_path(location)]
        urls.append(url)
        times, rest = divmod(len(urls), DETOURS_TO_DOUBT)
        return not rest and times.bit_count() == 1

    def lead_to(self, url: str) -> bool:
        return bool(self._by_place) and up_to_path(url) in self._by_place

    def is_shared(self, url: str, location: str) -> bool:
        """Whether a redirect leads away from its page, to where others have led."""
        return up_to_path(url) != up_to_path(location) and self.lead_to(location)

    def take(self, location: str) -> list[str]:
        """The targets that were sent to this place, and are worth another try.

        >>> detours = TemporaryRedirects()
        >>> [detours.add("/a", "/notice?n") or len(detours.take("/notice")) for _ in range(7)]
        [1, 1, 1, 1, 1, 0, 0]
        """
        urls, self._by_place[up_to_path(location)] = self._by_place[up_to_path(location)], []
        self._taken.update(urls)
        return [url for url in urls if self._taken[url] <= MOST_FURTHER_TRIES]
