"""Applies `[owners]`."""

import re
from collections.abc import Iterable

from linkdiver.model.patterns import Patterns


class Owners:
    """The last regexp that matches a page names its owner.

    >>> owners = Owners([(re.compile("/docs/"), "web"), (re.compile("/api/"), "api")])
    >>> [owners.of(f"https://a.test/{path}") for path in ("docs/", "docs/api/", "shop/")]
    ['web', 'api', None]
    """

    def __init__(self, rules: Iterable[tuple[re.Pattern[str], str]] | None) -> None:
        self._owners = dict(rules or ())
        self._last_first = Patterns(reversed(self._owners))

    def of(self, page: str) -> str | None:
        pattern = self._last_first.first(page)
        return self._owners[pattern] if pattern else None
