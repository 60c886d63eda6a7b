"""The links that a page's source writes, with those of the files that it includes, in the order of the page."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from linkdiver.model.page_names import HTML_EXTENSIONS
from linkdiver.source.file import PROSE, SourceFile
from linkdiver.source.readers.spelling import Spelling

INCLUDE = re.compile(r"""(?:include[\w:}-]*|8<-+|readfile|^import \w+ from)\s+(?:file=)?["']?([^\s"'%>]+\.\w+)""", re.M)
FOOTNOTE = re.compile(r"[ \t]*\[\^[^\]]+\]:")
CONTENT = (*PROSE, *HTML_EXTENSIONS)


class Place(NamedTuple):
    file: SourceFile
    spelling: Spelling


class Mention(NamedTuple):
    """One link of a source. A definition has one for each use."""

    place: Place
    words: str


def words_of(text: str) -> str:
    """The same for a link's text in the source and on the page, whatever its markup and its typography."""
    return "".join(filter(str.isalnum, text[:200].casefold()))[:60]


class Mentions:
    def __init__(self, files: Mapping[str, SourceFile]) -> None:
        self._files = files
        self._by_ending: dict[str, SourceFile | None] = {}
        for name, file in files.items():
            parts = name.split("/")
            for ending in ("/".join(parts[cut:]) for cut in range(len(parts))):
                self._by_ending[ending] = None if ending in self._by_ending else file

    def named(self, path: str, by: SourceFile) -> SourceFile | None:
        """The file at a path, which starts beside another file or at some folder of the sources."""
        beside = self._files.get(posixpath.normpath(posixpath.join(posixpath.dirname(by.name), path)))
        return beside or self._by_ending.get(path.lstrip("/"))

    def _parts(self, page: SourceFile) -> dict[SourceFile, tuple[int, ...]]:
        """The page's file and all that it includes, each with the offsets of the lines that bring it in."""
        parts: dict[SourceFile, tuple[int, ...]] = {page: ()}
        for file in (waiting := [page]):
            for found in INCLUDE.finditer(file.text):
                if (included := self.named(found[1], file)) and included not in parts and included.suffix in CONTENT:
                    parts[included] = (*parts[file], found.start())
                    waiting.append(included)
        return parts

    def of(self, page: SourceFile) -> list[Mention]:
        parts = self._parts(page)
        places = [Place(file, spelling) for file in parts for spelling in file.spellings]
        found = [
            (place.file, place.spelling.start, place, place.spelling.text) for place in places if place.spelling.is_link
        ]
        # A file's own definition comes before one that it gets from another.
        defined = {place.spelling.label: place for place in reversed(places) if place.spelling.label}
        own = {(place.file, place.spelling.label): place for place in reversed(places) if place.spelling.label}
        for file in parts if defined else ():
            for use in file.uses:
                if place := own.get((file, use.label)) or defined.get(use.label):
                    found.append((file, use.start, place, use.text))

        def order(file: SourceFile, offset: int) -> tuple[bool, tuple[int, ...]]:
            """Footnotes come last on a page, wherever they are written."""
            is_footnote = FOOTNOTE.match(file.text, offset - file.position(offset)[1] + 1)
            return bool(is_footnote), (*parts[file], offset)

        return [
            Mention(place, words_of(text)) for _, _, place, text in sorted(found, key=lambda each: order(*each[:2]))
        ]
