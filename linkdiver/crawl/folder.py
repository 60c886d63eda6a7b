"""A built site on disk, which answers for its URLs as a static host would."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

from linkdiver.detect.spelling import folded
from linkdiver.model import HTML_TYPES, Cause, Coverage, Document, Kind, Reason, counted, media_type_of_path, urls
from linkdiver.model.page_names import INDEXES

if TYPE_CHECKING:
    from linkdiver.crawl.hosting.router import Router

LEFT_AS_IS = "/!$&'()*+,;=:@[]~"  # in a path, by browsers
NEEDS_NO_ESCAPES = re.compile(r"[\w./-]*", re.ASCII)
TIDYING_REDIRECTS = 3  # A host may take off index.html and then the slash.
FALLBACK_BYTES = 2**20  # This much of a page tells whether it has scripts and is a shell.


class FileReply(NamedTuple):
    status: int
    file: str | None = None  # relative to the folder
    location: str | None = None  # 3xx: where to; 200: the file's main URL; 404: a URL that is only spelled otherwise
    readable: bool = False
    media_type: str | None = None  # if it is not the one that the file's name implies
    detail: str | None = None


class Found(NamedTuple):
    file: str
    is_linked: bool  # A symbolic link is on the way.
    lacks_slash: bool = False  # The path named the folder whose index this is.


@lru_cache(4096)
def listing(folder: str) -> dict[str, os.DirEntry[str]]:
    """Names are looked up here and not on disk, so that their case must match on every file system."""
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except OSError:
        return {}


@lru_cache(4096)
def _folded_listing(folder: str) -> dict[str, os.DirEntry[str]]:
    return {folded(name): entry for name, entry in listing(folder).items()}


def child(folder: str, name: str, any_spelling: bool) -> os.DirEntry[str] | None:
    return listing(folder).get(name) or (_folded_listing(folder).get(folded(name)) if any_spelling else None)


def is_a(test: str, entry: os.DirEntry[str] | None) -> bool:
    try:
        return entry is not None and bool(getattr(entry, test)())
    except OSError:  # such as a loop of symbolic links
        return False


@lru_cache(4096)
def _descend(here: str, path: str, any_spelling: bool) -> tuple[str, bool] | None:
    """The folder at a path below another, and whether a symbolic link is on the way."""
    linked = False
    for name in filter(None, path.split("/")):
        if not ((entry := child(here, name, any_spelling)) and is_a("is_dir", entry)):
            return None
        here, linked = entry.path, linked or entry.is_symlink()
    return here, linked


class Files(ABC):
    """What a built folder and a repository share: they answer from disk for the URLs below a base."""

    def __init__(self, root: Path, base_url: str) -> None:
        self._root, self._base = str(root.resolve()), base_url

    @abstractmethod
    def reply_for(self, url: str) -> FileReply: ...

    @abstractmethod
    def doubt_about(self, url: str) -> Reason | None:
        """Why a URL that has no file may work all the same."""

    def holds(self, url: str) -> bool:
        return url.startswith(self._base) or url + "/" == self._base

    def with_base_path(self, url: str) -> str | None:
        return None

    def unlinked(self) -> Iterable[str]:
        """URLs that work although no link has led to them, and may be what a broken link meant."""
        return ()

    def url_of(self, file: str) -> str:
        return self._base + (file if NEEDS_NO_ESCAPES.fullmatch(file) else quote(os.fsencode(file), LEFT_AS_IS))

    def name_of(self, file: str) -> str:
        """A file's path as a row shows it."""
        return os.fsencode(file).decode(errors="replace")

    def read(self, file: str, most: int) -> bytes:
        with open(f"{self._root}/{file}", "rb") as opened:  # noqa: PTH123 (a Path costs more than reading a page)
            return opened.read(min(most, os.fstat(opened.fileno()).st_size + 1))

    def _lies_outside(self, found: Found) -> bool:
        """A symbolic link may lead anywhere. What lies outside is known to exist, but is never read."""
        return found.is_linked and not Path(self._root, found.file).resolve().is_relative_to(self._root)


class Folder(Files):
    """Raises InputError if a file with the host's rules cannot be read."""

    def __init__(self, root: Path, base_url: str) -> None:
        from linkdiver.crawl.hosting.files import read_rules  # A live check never loads these.

        super().__init__(root, base_url)
        self._faults: list[str] = []
        self._router: Router | None = read_rules(Path(self._root), base_url, self._faults)
        self._main_urls: dict[str, str | None] = {}
        self._documents: dict[str, Document] = {}
        self._hidden: list[str] = []

    def has_file(self, url: str) -> bool:
        """Whether a file is at this address, whatever the host's rules make of it."""
        return self._file_at(url) is not None

    def with_base_path(self, url: str) -> str | None:
        """The address of the file that a URL names if it has only forgotten the base path.

        The host's own home page is not taken for one, since a part of a site often links to the whole.
        """
        if self.holds(url):
            return None
        root = urls.origin_of(self._base) + "/"
        if not url.startswith(root) or url.partition("?")[0] == root:
            return None
        meant = self._base + url.removeprefix(root)
        return meant if self.has_file(meant) else None

    def url_of(self, file: str) -> str:
        head, slash, name = file.rpartition("/")
        return super().url_of(head + slash if name == INDEXES[0] else file)

    def pages(self, besides: Path) -> list[str]:
        """The URL of every HTML file that the host serves, but for one: our own report, should it lie in the folder."""
        files = []
        for folder, subfolders, names in os.walk(self._root):
            subfolders[:] = [name for name in subfolders if name != ".git"]
            inside = folder[len(self._root) + 1 :]
            files += [f"{inside}/{name}".lstrip("/") for name in names if media_type_of_path(name) in HTML_TYPES]
        ours = os.path.relpath(besides.resolve(), self._root)
        mains = {file: self._main_url(file) for file in files if file != ours}
        hidden = [file for file, url in mains.items() if not url]
        # A few are old pages that a redirect has replaced, as their author meant it to.
        self._hidden = hidden if len(hidden) > len(mains) / 2 else []
        return sorted(filter(None, mains.values()))

    def reply_for(self, url: str) -> FileReply:
        address, question_mark, query = url.partition("?")
        query = question_mark + query
        if address + "/" == self._base:
            return FileReply(301, location=self._base + query)
        status, to, _ = self._router.route(url, self.has_file) if self._router else (200, url, None)
        if status not in (200, 404):
            return FileReply(status, location=to)
        if not (found := status == 200 and to and self._file_at(to)):
            near = None if self.has_file(url) else self._file_at(url, any_spelling=True)
            meant = near and self._main_url(near.file)
            return FileReply(404, location=meant and meant + query)
        file, main = found.file, self._main_url(found.file)
        if found.lacks_slash and to == url and (not self._router or main == f"{address}/"):
            return FileReply(301, location=f"{address}/{query}")
        if self._lies_outside(found):
            return FileReply(200, file)
        return FileReply(200, file, None if main == url else main, readable=True)

    def doubt_about(self, url: str) -> Reason | None:
        """Why a URL that has no file may work all the same, by the host's rules."""
        if not (self._router and url.startswith(self._base)):
            return None
        _, shown, doubt = self._router.route(url, self.has_file)
        # Only a script can make another page of the one that every path gets. If the index is a shell, a browser tried.
        if shown and self._document(shown).has_scripts and not self._document(self._base).is_shell:
            return Reason.SOFT_404
        return doubt

    def note_rules(self, coverage: Coverage) -> None:
        if self._faults:
            coverage.add(Cause.BAD_RULES, rules=counted(len(self._faults), "rule"), first=self._faults[0])
        if self._hidden:
            coverage.add(Cause.RULED_OUT, *map(self.url_of, self._hidden))

    def _document(self, url: str) -> Document:
        from linkdiver.extract.html import read_html
        from linkdiver.extract.read import ParseOrder
        from linkdiver.extract.resolver import Resolver

        found = self._file_at(url)
        if not found or self._lies_outside(found) or not os.access(Path(self._root, found.file), os.R_OK):
            return Document(Kind.PAGE)
        if found.file not in self._documents:
            order = ParseOrder(Kind.PAGE, url, self.read(found.file, FALLBACK_BYTES), None, links=False)
            self._documents[found.file] = read_html(order, Resolver())
        return self._documents[found.file]

    def _main_url(self, file: str) -> str | None:
        """The address at which a visitor gets this file, unless the host's rules put something else there."""
        if not self._router:
            return self.url_of(file)
        if file not in self._main_urls:
            self._main_urls[file], url = None, self.url_of(file)
            for _ in range(TIDYING_REDIRECTS):
                status, to, _ = self._router.route(url, self.has_file)
                if not (to and (found := self._file_at(to)) and found.file == file):
                    break
                if status == 200:
                    self._main_urls[file] = url
                    break
                url = to
        return self._main_urls[file]

    def _file_at(self, url: str, any_spelling: bool = False) -> Found | None:
        if not url.startswith(self._base):
            return None
        path = unquote(url.partition("?")[0][len(self._base) :], errors="surrogateescape")
        found = self._find(path, any_spelling)
        # The hosts that have rules also serve p.html for `p/`.
        if not found and self._router and path.endswith("/") and not media_type_of_path(path[:-1]):
            found = self._find(path[:-1] + ".html", any_spelling) if self._router.finds_html else None
        return found

    def _find(self, path: str, any_spelling: bool) -> Found | None:
        folder, _, last = path.rpartition("/")
        if not (reached := _descend(self._root, folder, any_spelling)):
            return None
        here, linked = reached
        inside, finds_html = len(self._root) + 1, not self._router or self._router.finds_html
        for name in INDEXES if not last else (last, f"{last}.html") if finds_html else (last,):
            if not (entry := child(here, name, any_spelling)):
                continue
            if is_a("is_file", entry):
                return Found(entry.path[inside:], linked or entry.is_symlink())
            if name == last and (index := self._find(entry.path[inside:] + "/", any_spelling)):
                return index._replace(lacks_slash=True)
        return None


@lru_cache(1)
def checked_folder(root: Path, base_url: str) -> Folder:
    """The one Folder that a run's crawl and its judging share, so that the host's rules are read once."""
    return Folder(root, base_url)
