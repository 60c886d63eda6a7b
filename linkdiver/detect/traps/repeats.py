"""Detects a path segment that comes over and over: /a/b/a/b/a/b/a/."""

from collections import Counter
from collections.abc import Callable

from linkdiver.detect.traps.trap import Detector, Trap, content_of, excluding, literal
from linkdiver.model import Document

# Real paths can have a segment four times, as in the reference of a nested schema. So texts are compared from three
# repeats on, four are a trap only if copies were found, and eight are suspect whatever the text.
REPEATS_TO_COMPARE, REPEATS_OF_A_COPY, REPEATS_OF_ANY_PAGE = 3, 4, 8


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
        self._copied: set[str] = set()  # Repeating one of these segments has led to a copy of a page.

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        if document.likeness and (segment := repeated_segment(url, REPEATS_TO_COMPARE)):
            if (content := content_of(url, document)) in self._texts:
                self._copied.add(segment)
            self._texts.add(content)

    def suspects(self, url: str) -> bool:
        return repeated_segment(url, REPEATS_TO_COMPARE) is not None

    def catches(self, url: str) -> Trap | None:
        segment = repeated_segment(url, REPEATS_OF_A_COPY)
        if not segment or not (segment in self._copied or repeated_segment(url, REPEATS_OF_ANY_PAGE)):
            return None
        cure = excluding(f"/{literal(segment)}/(.*/)?{literal(segment)}(/|$)")
        return Trap(f"paths repeat the segment '{segment}'", cure, hides_pages=segment not in self._copied)
