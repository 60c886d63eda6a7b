"""The item: one for each requested target, carrying its links."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from linkdiver.model import Reading
from linkdiver.model.placement import exported
from linkdiver.model.secrets import NO_SECRETS, Secrets


def _plain_document(item: "TargetItem") -> Any:
    if not (document := item.reading.document):
        return None
    links = [link._asdict() | {"type": link.type.value} for link in document.links]
    return item.masked({"kind": document.kind.value, "title": document.title, "links": links})


def _plain_placements(item: "TargetItem") -> Any:
    return item.masked([*map(exported, item.reading.placements or ())])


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
        self.is_recorded = False  # This says whether the frontier knows of it.
        self.is_stored = False  # Once it is, an error in a pipeline does the check no harm.
        self._secrets = NO_SECRETS

    def mask(self, secrets: Secrets) -> None:
        """Hides the secrets in every field, also in those that are made later."""
        self._secrets = secrets
        self.reading = replace(self.reading, location=self.masked(self.reading.location))
        for name in vars(self).keys() & {each.name for each in fields(self)}:
            setattr(self, name, self.masked(getattr(self, name)))

    def masked(self, value: Any) -> Any:
        return self._secrets.mask_within(value) if self._secrets else value


@dataclass(init=False, eq=False)
class PageItem(TargetItem):
    """The item of a dive's own page. `placements` has one entry for each of its links."""

    placements: Any = field(default=cached_property(_plain_placements), repr=False)
