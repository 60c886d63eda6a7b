"""The item: one for each requested target, carrying its links."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from linkdiver.model.document import Document
from linkdiver.model.outcome import FetchError, Outcome

if TYPE_CHECKING:
    from scrapy.http import Response


def _exported(document: Document | None) -> dict[str, Any] | None:
    if document is None:
        return None
    return {"kind": document.kind, "title": document.title, "links": [link._asdict() for link in document.links]}


@dataclass(slots=True)
class TargetItem(Outcome):
    """The spider sets `url` and `reply`, the link extractor `document`, and the pipelines the rest."""

    reply: "Response | FetchError | None" = field(default=None, repr=False)
    document: Document | None = field(default=None, repr=False, metadata={"serializer": _exported})
    file: str | None = None  # its path in a checked folder
    unchanged: bool = False  # the run's file already holds its links and anchors

    @classmethod
    def of(cls, response: "Response") -> Self:
        return cls(response.url, need=response.meta["need"], reply=response)


EXPORTED_FIELDS = ["url", "status_code", "content_type", "location", "verdict", "reason", "detail", "file", "document"]
