"""Tracks one host's temporary redirects, since a site under maintenance sends every URL to the same page."""

from collections import Counter, defaultdict

from linkdiver.model.urls import up_to_path

REDIRECTS_TO_DOUBT = 3  # So many to one page may mean maintenance. A canary is asked then, and at each doubling.
MOST_FURTHER_TRIES = 5  # Retries must end, since requesting the target may itself be what sets off the redirects.


class TemporaryRedirects:
    def __init__(self) -> None:
        self._by_location: dict[str, list[str]] = defaultdict(list)
        self._taken: Counter[str] = Counter()

    def add(self, url: str, location: str) -> bool:
        """Records a redirect. Returns True if it is time to ask whether a canary is redirected as well."""
        if up_to_path(url) == up_to_path(location):
            return False  # Only the query differs, as when the site picks a language.
        urls = self._by_location[up_to_path(location)]
        urls.append(url)
        times, rest = divmod(len(urls), REDIRECTS_TO_DOUBT)
        return not rest and times.bit_count() == 1

    def lead_to(self, url: str) -> bool:
        return bool(self._by_location) and up_to_path(url) in self._by_location

    def is_shared(self, url: str, location: str) -> bool:
        """Tells whether a redirect leads to another page, and one that earlier redirects have led to."""
        return up_to_path(url) != up_to_path(location) and self.lead_to(location)

    def take(self, location: str) -> list[str]:
        """Forgets the targets that were redirected to this page, and returns those that have tries left.

        >>> redirects = TemporaryRedirects()
        >>> [redirects.add("/a", "/notice?n") or len(redirects.take("/notice")) for _ in range(7)]
        [1, 1, 1, 1, 1, 0, 0]
        """
        urls, self._by_location[up_to_path(location)] = self._by_location[up_to_path(location)], []
        self._taken.update(urls)
        return [url for url in urls if self._taken[url] <= MOST_FURTHER_TRIES]
