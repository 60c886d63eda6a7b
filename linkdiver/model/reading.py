"""All that was read from one reply."""

from linkdiver.model.coverage import Cause
from linkdiver.model.document import Document
from linkdiver.model.outcome import Outcome
from linkdiver.model.placement import Placement
from linkdiver.model.version import Version


class Reading(Outcome, frozen=True):
    """An outcome that has no verdict yet, with the links and anchors of its body."""

    document: Document | None = None
    file: str | None = None  # This is its path in a checked folder.
    unchanged: bool = False  # If true, it has its earlier verdict, and the run's file already holds its links.
    shortfall: tuple[Cause, str] | None = None  # What of the page was not seen, and the words that say why.
    placements: list[Placement | None] | None = None  # A dive has one for each link of its page.
    screenshot: bytes | None = None
    inputs: dict[str, Version] | None = None  # What a browser loaded for it, if its view may be remembered.
