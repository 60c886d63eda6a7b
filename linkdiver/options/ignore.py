"""An `[[ignore]]`: problems that someone has decided to live with, for a reason and perhaps for a while."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from linkdiver.errors import did_you_mean
from linkdiver.options import values
from linkdiver.options.declaration import field_name

KEYS = ("url", "page", "reason", "until")


@dataclass(frozen=True)
class Ignore:
    url: re.Pattern[str] | None
    page: re.Pattern[str] | None
    reason: str
    until: date | None
    is_shared: bool = False  # It is meant for many sites, so it need not match in each.

    @classmethod
    def read(cls, value: Any) -> Self:
        given = {field_name(key): content for key, content in values.table(value).items()}
        for key in given.keys() - KEYS:
            raise ValueError(f"unknown key '{key}'{did_you_mean(key, KEYS)}")
        if not (subject := given.get("url") or given.get("page")) or "" in (given.get("url"), given.get("page")):
            raise ValueError("each one needs a url, a page or both, which are regexps and cannot be empty")
        if not values.text(given.get("reason", "")).strip():
            raise ValueError(f"the one for '{subject}' needs a reason")
        try:
            until = date.fromisoformat(str(given["until"])[:10]) if "until" in given else None
        except ValueError:
            raise ValueError(f"until: expected a date such as 2027-04-01, not {given['until']!r}") from None
        url, page = (None if given.get(key) is None else values.regexp(given[key]) for key in ("url", "page"))
        return cls(url, page, given["reason"], until)

    @property
    def table(self) -> dict[str, str]:
        """As `read` takes it."""
        written = self.url and self.url.pattern, self.page and self.page.pattern, self.reason, self.until
        return {key: str(value) for key, value in zip(KEYS, written, strict=True) if value}

    @property
    def subject(self) -> str:
        links = self.url.pattern if self.url else "links"
        return f"{links} on {self.page.pattern}" if self.page else links

    def expired(self, today: date) -> bool:
        return self.until is not None and today > self.until
