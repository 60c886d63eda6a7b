"""A page with relative links that is served at every depth: /a/, /a/b/, /a/b/a/ and so on."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from linkdiver.detect.traps.trap import DOUBTFUL_PAGES, Detector, Trap, excluding, literal, text_of
from linkdiver.model import urls
from linkdiver.model.document import Document

COPIES_ABOVE = 2  # folders above a page that hold one with the same title and downward links
NAMED_FOLDER = re.compile(r"[0-9]*+[^/?]++/")  # numbered folders do repeat on real sites


def _folders_above(folder: str) -> Iterator[str]:
    while folder.count("/") > 3:
        yield (folder := folder[: folder.rindex("/", 0, -1) + 1])


class Nesting(Detector):
    """With several relative links, the paths multiply long before any one segment has come often enough."""

    def __init__(self, ends_anyway: bool) -> None:
        self._ends_anyway = ends_anyway
        self._seen: set[tuple[str, int]] = set()  # each folder, with how a page in it links downwards
        self._suspicious: set[str] = set()  # folders whose page is like one above
        self._bottoms: dict[str, tuple[str, int]] = {}  # folders that may be copies: of which, and with what text
        self._texts: Counter[int] = Counter()

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        folder = urls.folder_of(url)
        cut = len(folder)
        deeper = [
            outlink[cut:] for outlink in document.outlinks if outlink.rfind("/") > cut and outlink.startswith(folder)
        ]
        downward = list(filter(NAMED_FOLDER.match, deeper))
        if not downward:
            return
        look = hash((document.title, *downward))
        self._seen.add((folder, look))
        copies = [above for above in _folders_above(folder) if (above, look) in self._seen]
        if copies:
            self._suspicious.add(folder)
        if len(copies) >= COPIES_ABOVE and folder not in self._bottoms:
            text = hash((look, text_of(url, document)))
            self._bottoms[folder] = copies[-1], text
            self._texts[text] += 1

    def suspects(self, url: str) -> bool:
        return bool(self._suspicious) and not self._suspicious.isdisjoint(_folders_above(urls.folder_of(url)))

    def catches(self, url: str) -> Trap | None:
        is_endless = len(self._bottoms) > DOUBTFUL_PAGES and not self._ends_anyway
        for above in filter(self._bottoms.__contains__, _folders_above(urls.folder_of(url))) if self._bottoms else ():
            top, text = self._bottoms[above]
            if (is_copy := self._texts[text] > 1) or is_endless:
                cure = excluding(f"^{literal(top)}[^/]+/[^/]+/")
                return Trap(f"the same page is served at every depth below {top}", cure, hides_pages=not is_copy)
        return None
