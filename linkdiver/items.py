"""The item: one for each requested target, carrying its links."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from linkdiver.model import Reading
from linkdiver.model.placement import exported


def _plain_document(item: "TargetItem") -> dict[str, Any] | None:
    if not (document := item.reading.document):
        return None
    links = [link._asdict() | {"type": link.type.value} for link in document.links]
    return {"kind": document.kind.value, "title": document.title, "links": links}


@dataclass(init=False, eq=False)
class TargetItem:
    """Our pipelines fill the fields in from `reading`, which is no field and so is never exported."""

    url: str
    status_code: int | None = None
    content_type: str | None = None
    location: str | None = None
    verdict: str | None = None
    reason: str | None = None
    detail: str | None = None
    file: str | None = None
    # It is made on first use, since a dictionary for each of a million links would cost more than the crawl.
    document: Any = field(default=cached_property(_plain_document), repr=False)

    def __init__(self, reading: Reading, is_hidden: bool = False) -> None:
        """A hidden item is stored, but reaches no pipeline of the user's and no feed."""
        self.url, self.reading, self.is_hidden = reading.url, reading, is_hidden
        self.is_stored = False  # Once it is, an error in a pipeline does the check no harm.


@dataclass(init=False, eq=False)
class PageItem(TargetItem):
    """The item of a dive's own page. `placements` has one entry for each of its links."""

    placements: Any = field(default=cached_property(lambda item: [*map(exported, item.reading.placements)]), repr=False)
