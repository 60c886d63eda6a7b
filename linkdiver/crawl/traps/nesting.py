"""A page with relative links that is served at every depth: /a/, /a/b/, /a/b/a/ and so on."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from linkdiver import urls
from linkdiver.crawl.traps.trap import Trap, excluding, literal
from linkdiver.document import Document

REPEATS = 4  # of one path segment
COPIES_ABOVE = 2  # folders above a page that hold the very same page
NAMED_FOLDER = re.compile(r"[0-9]*+[^/?]++/")  # numbered folders do repeat on real sites


def repeated_segment(url: str) -> str | None:
    """
    >>> [repeated_segment(f"https://a.test/{path}") for path in ("x/a/x/b/x/a/x/", "a/a/b", "01/01/01/01/")]
    ['x', None, None]
    """
    segments = url.partition("?")[0].split("/")[3:]
    if len(segments) - len(set(segments)) < REPEATS - 1:
        return None
    counts = Counter(segments).items()
    return next((segment for segment, count in counts if count >= REPEATS and segment and not segment.isdigit()), None)


def _folders_above(folder: str) -> Iterator[str]:
    while folder.count("/") > 3:
        yield (folder := folder[: folder.rindex("/", 0, -1) + 1])


class Nesting:
    def __init__(self) -> None:
        self._seen: set[tuple[str, int]] = set()  # each folder, with how a page in it links downwards
        self._bottoms: dict[str, Trap] = {}  # folders below which nothing is crawled

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        """With several relative links, the paths multiply long before any one segment has come often enough."""
        folder = urls.folder_of(url)
        cut = len(folder)
        deeper = [lead[cut:] for lead in document.leads if lead.rfind("/") > cut and lead.startswith(folder)]
        downward = list(filter(NAMED_FOLDER.match, deeper))
        if not downward:
            return
        look = hash((document.title, *downward))
        self._seen.add((folder, look))
        copies = [above for above in _folders_above(folder) if (above, look) in self._seen]
        if len(copies) >= COPIES_ABOVE:
            top = copies[-1]
            cure = excluding(f"^{literal(top)}[^/]+/[^/]+/")
            self._bottoms[folder] = Trap(f"the same page is served at every depth below {top}", cure, hides_pages=False)

    def catches(self, url: str) -> Trap | None:
        if self._bottoms:
            for above in _folders_above(urls.folder_of(url)):
                if above in self._bottoms:
                    return self._bottoms[above]
        if segment := repeated_segment(url):
            cure = excluding(f"/{literal(segment)}/(.*/)?{literal(segment)}(/|$)")
            return Trap(f"paths repeat the segment '{segment}'", cure, hides_pages=False)
        return None
