"""One difference between two runs."""

from enum import StrEnum, auto
from typing import NamedTuple

INDEXING = {True: "noindex", False: "may be indexed"}


class Change(StrEnum):
    """The gravest comes first."""

    REMOVED = auto()
    STATUS = auto()
    NOINDEX = auto()
    CANONICAL = auto()
    TITLE = auto()
    ADDED = auto()
    UNREACHED = auto()  # One run has the page, and the other cannot tell what became of it.


class ChangeRecord(NamedTuple):
    path: str
    change: Change
    old: str | bool | None
    new: str | bool | None
    old_url: str | None  # None if that run did not come to the path
    new_url: str | None

    @property
    def in_words(self) -> tuple[str, str]:
        """The old value and the new one, for people. A page that is only in one run has nothing in the other.

        >>> ChangeRecord("/", Change.NOINDEX, False, True, None, None).in_words
        ('may be indexed', 'noindex')
        """
        nothing = "" if self.change in (Change.ADDED, Change.REMOVED) else "(none)"
        old, new = (INDEXING[each] if isinstance(each, bool) else each or nothing for each in (self.old, self.new))
        return old, new
