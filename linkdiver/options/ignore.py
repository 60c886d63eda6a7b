"""An `[[ignore]]`: problems that someone has decided to live with, for a reason and perhaps for a while."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from linkdiver.errors import did_you_mean
from linkdiver.options import values
from linkdiver.options.declaration import field_name

KEYS = ("url", "reason", "until")


@dataclass(frozen=True)
class Ignore:
    url: re.Pattern[str]
    reason: str
    until: date | None

    @classmethod
    def read(cls, value: Any) -> Self:
        given = {field_name(key): content for key, content in values.table(value).items()}
        for key in given.keys() - KEYS:
            raise ValueError(f"unknown key '{key}'{did_you_mean(key, KEYS)}")
        if not given.get("url"):
            raise ValueError("each one needs a url, which is a regexp")
        if not values.text(given.get("reason", "")).strip():
            raise ValueError(f"the one for '{given['url']}' needs a reason")
        try:
            until = date.fromisoformat(str(given["until"])[:10]) if "until" in given else None
        except ValueError:
            raise ValueError(f"until: expected a date such as 2027-04-01, not {given['until']!r}") from None
        return cls(values.regexp(given["url"]), given["reason"], until)

    def expired(self, today: date) -> bool:
        return self.until is not None and today > self.until
