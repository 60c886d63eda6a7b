"""The item of the `page` spider."""

from dataclasses import dataclass, field
from typing import Any

from linkdiver.items import TargetItem
from linkdiver.model.placement import Placement


def exported(placement: Placement | None) -> dict[str, Any]:
    box = placement.box if placement else None
    return {"source": placement.source if placement else None, "box": box._asdict() if box else None}


@dataclass(slots=True)
class PageItem(TargetItem):
    """Only the item of the page itself has these two. `placements` has one entry for each of its links."""

    placements: list[Placement | None] = field(
        default_factory=list, repr=False, metadata={"serializer": lambda placements: list(map(exported, placements))}
    )
    screenshot: bytes | None = field(default=None, repr=False)
