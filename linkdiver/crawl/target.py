"""What the frontier knows of one target."""

from dataclasses import dataclass

from linkdiver.model import Kind, Need, limits

UNLINKED = 1_000_000  # depths from here on count from a file or a sitemap's entry, not from a start page
UNREACHED = 2 * UNLINKED  # the depth of a target that nobody wants crawled


@dataclass(slots=True, eq=False)
class Target:
    url: str
    allowed: int | None  # the Need that scope permits; None if it is not to be requested
    wanted: int = Need.STATUS  # the Need of all the links to it
    met: int | None = None  # the Need that its outcome meets
    depth: int = UNREACHED
    hops: int = limits.REDIRECTS + 1  # the fewest redirects or imports between a link and it
    busy: bool = False
    admitted: bool = False  # it counts against --max-pages, and may be crawled as a page
    is_start: bool = False
    reads_files: bool = False  # it is read if it turns out to be a feed or a PDF
    vouched_for: bool = False  # it is no part of a trap
    kind: Kind | None = None  # as what it was crawled
    visits: int = 0
    location: "Target | None" = None
    refresh: "Target | None" = None
    # What it leads to, in case a shorter way to it turns up after it was crawled.
    pages: tuple["Target", ...] = ()
    imports: tuple["Target", ...] = ()

    @property
    def need(self) -> int:
        need = self.wanted & (self.allowed or 0)
        if self.reads_files and not self.is_start:
            need |= Need.FILE_LINKS if need & Need.PAGE else Need.FILE_ANCHORS if need & Need.ANCHORS else 0
        return need if self.admitted else need & ~Need.PAGE

    @property
    def onward(self) -> tuple[int, int]:
        """The depth and the hops of what its hyperlinks lead to.

        A feed lists pages as a sitemap does, and is no shorter way to them. The hops end a chain of feeds or PDFs.
        """
        depth = max(self.depth, UNLINKED) if self.kind is Kind.FEED else self.depth
        return depth + 1, self.hops + 1 if self.kind in (Kind.FEED, Kind.PDF) else 0

    @property
    def has_met_page(self) -> bool:
        """Whether a further request could not make a crawled page of it."""
        return bool((self.met or 0) & Need.PAGE)
