"""What a survey finds: sites, their pages, and the documents embedded in each page."""

import math
import re
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any, NamedTuple

from linkdiver.model import urls

EFFECTS = ("filter", "mask", "clipPath")
TRANSFORM = re.compile(r"matrix(3d)?\([-+.,0-9eE]+\)")
PAGES_OWN = ("about:blank", "about:srcdoc")
LEAST_SIDE = 6  # in CSS pixels; anything smaller is a tracker rather than content


class Load(StrEnum):
    """How far a page got."""

    COMPLETE = auto()
    INCOMPLETE = auto()
    TIMEOUT = auto()
    CRASHED = auto()
    ERROR = auto()


class Sight(StrEnum):
    """Whether a visitor can come to see a subdocument, or else what hides it. `sight.js` tells."""

    SEEN = auto()
    DISPLAY = auto()  # its own `display: none`, or that of something around it
    COLLAPSED = auto()  # in a closed <details>, or other content that the browser skips
    VISIBILITY = auto()
    TRANSPARENT = auto()
    CLIPPED = auto()
    OFF_PAGE = "off-page"


class Bounds(NamedTuple):
    x: float
    y: float
    w: float
    h: float


def number(value: Any) -> float:
    """A finite number, as an int if it is whole, so that it is written without `.0`.

    >>> number("40.0"), number(-612.5)
    (40, -612.5)
    """
    try:
        read = float(value)
    except OverflowError:
        read = math.inf
    if not math.isfinite(read):
        raise ValueError("a bound is not a finite number")
    return int(read) if read.is_integer() else read


@dataclass(frozen=True, slots=True)
class Subdocument:
    url: str  # as its element names it; empty if that names none
    bounds: Bounds
    is_display_none: bool = False
    transform: str | None = None
    effects: tuple[str, ...] = ()  # of EFFECTS, in that order
    # The results have no room for these two, so they are known only from a details file.
    sight: Sight | None = None
    final_url: str | None = None  # if it ended up at another origin

    def __post_init__(self) -> None:
        if self.transform is not None and not TRANSFORM.fullmatch(self.transform):
            raise ValueError("a transform is not a matrix")

    def is_same_origin(self, page_url: str) -> bool:
        ours, theirs = urls.parse(self.final_url or self.url), urls.parse(page_url)
        if not ours or ours.protocol == "javascript:" or ours.protocol + ours.pathname in PAGES_OWN:
            return True
        return theirs is not None and (ours.protocol, ours.host) == (theirs.protocol, theirs.host)

    def is_of_interest(self, page_url: str) -> bool:
        """Whether it passes the viewer's default filters."""
        x, y, w, h = self.bounds
        is_seen = self.sight is Sight.SEEN if self.sight else x + w > 0 and y + h > 0 and not self.is_display_none
        return is_seen and min(w, h) >= LEAST_SIDE and not self.is_same_origin(page_url)

    @property
    def as_listed(self) -> "Subdocument":
        return replace(self, sight=None, final_url=None) if self.sight or self.final_url else self


def listed(subdocuments: list[Subdocument]) -> list[Subdocument]:
    """What the results hold: each different line once, for the elements that name a URL."""
    lines = [subdocument.as_listed for subdocument in subdocuments if subdocument.url]
    return lines if lines == subdocuments else list(dict.fromkeys(lines))  # Only details can make lines alike.


@dataclass(slots=True)
class SurveyedPage:
    url: str
    load: Load = Load.COMPLETE
    subdocuments: list[Subdocument] = field(default_factory=list)
    results: list[dict[str, Any]] = field(default_factory=list)  # of the user's script, one for each frame
    cause: str | None = None  # of an error or a crash


@dataclass(slots=True)
class Site:
    hostname: str  # as listed: it may carry a port, and is a whole URL if that has a path
    pages: list[SurveyedPage] = field(default_factory=list)

    @property
    def url(self) -> str:
        return self.hostname if "://" in self.hostname else f"http://{self.hostname}/"
