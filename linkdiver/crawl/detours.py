"""One host's temporary redirects. During maintenance every URL has one, and all lead to the same page."""

from collections import defaultdict

DETOURS_TO_DOUBT = 3  # to one place; then again each time their number has doubled


class Detours:
    def __init__(self) -> None:
        self._by_place: dict[str, list[str]] = defaultdict(list)

    def add(self, url: str, location: str) -> bool:
        """True if it is time to ask whether a page that worked is redirected as well."""
        urls = self._by_place[_place(location)]
        urls.append(url)
        times, rest = divmod(len(urls), DETOURS_TO_DOUBT)
        return not rest and times.bit_count() == 1

    def lead_to(self, url: str) -> bool:
        return bool(self._by_place) and _place(url) in self._by_place

    def take(self, location: str) -> list[str]:
        """The targets that were sent to this place."""
        urls, self._by_place[_place(location)] = self._by_place[_place(location)], []
        return urls


def _place(url: str) -> str:
    return url.partition("#")[0].partition("?")[0]
