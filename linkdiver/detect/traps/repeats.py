"""A path segment that comes over and over: /a/b/a/b/a/b/a/."""

from collections import Counter
from collections.abc import Callable

from linkdiver.detect.traps.trap import Detector, Trap, excluding, literal
from linkdiver.model.document import Document

SUSPICIOUS, REPEATS, TOO_MANY = 3, 4, 8  # real pages do have four, as in the reference of a nested schema


def repeated_segment(url: str, times: int) -> str | None:
    """
    >>> [repeated_segment(f"https://a.test/{path}", 4) for path in ("x/a/x/b/x/a/x/", "a/a/b", "01/01/01/01/")]
    ['x', None, None]
    """
    segments = url.partition("?")[0].split("/")[3:]
    if len(segments) - len(set(segments)) < times - 1:
        return None
    counts = Counter(segments).most_common()
    return next((segment for segment, count in counts if count >= times and segment and not segment.isdigit()), None)


class Repeats(Detector):
    def __init__(self) -> None:
        self._texts: set[int] = set()
        self._copied: set[str] = set()  # segments whose repetition has only led to the same page again

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        if document.likeness and (segment := repeated_segment(url, SUSPICIOUS)):
            if document.likeness[1] in self._texts:
                self._copied.add(segment)
            self._texts.add(document.likeness[1])

    def suspects(self, url: str) -> bool:
        return repeated_segment(url, SUSPICIOUS) is not None

    def catches(self, url: str) -> Trap | None:
        segment = repeated_segment(url, REPEATS)
        if not segment or not (segment in self._copied or repeated_segment(url, TOO_MANY)):
            return None
        cure = excluding(f"/{literal(segment)}/(.*/)?{literal(segment)}(/|$)")
        return Trap(f"paths repeat the segment '{segment}'", cure, hides_pages=segment not in self._copied)
