"""Detects a page with relative links that is served at every depth: /a/, /a/b/, /a/b/a/ and so on."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from linkdiver.detect.traps.trap import SIMILAR_PAGES, Detector, Trap, content_of, excluding, literal
from linkdiver.model import Document, urls

COPIES_ABOVE = 2  # One folder above with the same title and downward links may be chance, but two suggest a trap.
NAMED_FOLDER = re.compile(r"[0-9]*+[^/?]++/")  # Numbered folders are left out, since real sites repeat them.


def _folders_above(folder: str) -> Iterator[str]:
    while folder.count("/") > 3:
        yield (folder := folder[: folder.rindex("/", 0, -1) + 1])


class Nesting(Detector):
    """With several relative links, the paths multiply long before `Repeats` sees one segment often enough."""

    def __init__(self, ends_anyway: bool) -> None:
        self._ends_anyway = ends_anyway
        self._seen: set[tuple[str, int]] = set()  # Each is a folder and a hash of a page's title and links.
        self._suspicious: set[str] = set()  # These folders have a page that is like one further up.
        self._copies: dict[str, tuple[str, int]] = {}  # Each likely copy has its top folder and its text hash.
        self._texts: Counter[int] = Counter()

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        folder = urls.folder_of(url)
        cut = len(folder)
        deeper = [link[cut:] for link in document.outlinks if link.rfind("/") > cut and link.startswith(folder)]
        downward = list(filter(NAMED_FOLDER.match, deeper))
        if not downward:
            return
        shape = hash((document.title, *downward))
        self._seen.add((folder, shape))
        copies = [above for above in _folders_above(folder) if (above, shape) in self._seen]
        if copies:
            self._suspicious.add(folder)
        if len(copies) >= COPIES_ABOVE and folder not in self._copies:
            text = hash((shape, content_of(url, document)))
            self._copies[folder] = copies[-1], text
            self._texts[text] += 1

    def suspects(self, url: str) -> bool:
        return bool(self._suspicious) and not self._suspicious.isdisjoint(_folders_above(urls.folder_of(url)))

    def catches(self, url: str) -> Trap | None:
        is_endless = len(self._copies) > SIMILAR_PAGES and not self._ends_anyway
        for above in filter(self._copies.__contains__, _folders_above(urls.folder_of(url))) if self._copies else ():
            top, text = self._copies[above]
            if (is_copy := self._texts[text] > 1) or is_endless:
                cure = excluding(f"^{literal(top)}[^/]+/[^/]+/")
                return Trap(f"the same page is served at every depth below {top}", cure, hides_pages=not is_copy)
        return None
