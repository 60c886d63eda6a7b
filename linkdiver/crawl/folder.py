"""A built site on disk, which answers for its URLs as a static host would."""

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from linkdiver.model import HTML_TYPES, media_type_of_path, urls

INDEXES = ("index.html", "index.htm")
LEFT_AS_IS = "/!$&'()*+,;=:@[]~"  # in a path, by browsers


class FileReply(NamedTuple):
    status: int
    file: str | None = None  # relative to the folder
    location: str | None = None  # 301: where to; 200: the file's main URL; 404: a URL that differs only in case
    readable: bool = False


@lru_cache(4096)
def _listing(folder: str) -> dict[str, os.DirEntry[str]]:
    """Names are looked up here and not on disk, so that their case must match on every file system."""
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except OSError:
        return {}


def _is(test: str, entry: os.DirEntry[str] | None) -> bool:
    try:
        return entry is not None and bool(getattr(entry, test)())
    except OSError:  # such as a loop of symbolic links
        return False


class Folder:
    def __init__(self, root: Path, base_url: str) -> None:
        self._root, self._base = str(root.resolve()), base_url

    def holds(self, url: str) -> bool:
        return url.startswith(self._base) or url + "/" == self._base

    def with_base_path(self, url: str) -> str | None:
        """The address of the file that a URL names if it has only forgotten the base path.

        The host's own home page is not taken for one, since a part of a site often links to the whole.
        """
        root = urls.origin_of(self._base) + "/"
        if self.holds(url) or not url.startswith(root) or url.partition("?")[0] == root:
            return None
        meant = self._base + url.removeprefix(root)
        return meant if self.reply_for(meant).status != 404 else None

    def url_of(self, file: str) -> str:
        head, slash, name = file.rpartition("/")
        return self._base + quote(os.fsencode(head + slash if name == INDEXES[0] else file), LEFT_AS_IS)

    def pages(self, besides: Path) -> list[str]:
        """The URL of every HTML file but one: our own report, should it lie in the folder."""
        files = []
        for folder, subfolders, names in os.walk(self._root):
            subfolders[:] = [name for name in subfolders if name != ".git"]
            inside = folder[len(self._root) + 1 :]
            files += [f"{inside}/{name}".lstrip("/") for name in names if media_type_of_path(name) in HTML_TYPES]
        ours = os.path.relpath(besides.resolve(), self._root)
        return sorted(self.url_of(file) for file in files if file != ours)

    def reply_for(self, url: str) -> FileReply:
        address, question_mark, query = url.partition("?")
        if address + "/" == self._base:
            return FileReply(301, location=self._base + question_mark + query)
        path = unquote(address[len(self._base) :], errors="surrogateescape")
        found = self._find(path)
        if not found:
            found = self._find(path, any_case=True)
            return FileReply(404, location=found and self.url_of(found[0]))
        file, linked = found
        if file.endswith("/"):
            return FileReply(301, location=f"{address}/{question_mark}{query}")
        # A symbolic link may lead anywhere. What lies outside is known to exist, but is never read.
        if linked and not Path(self._root, file).resolve().is_relative_to(self._root):
            return FileReply(200, file)
        main = self.url_of(file)
        return FileReply(200, file, None if main == url else main, readable=True)

    def _find(self, path: str, any_case: bool = False) -> tuple[str, bool] | None:
        """The file for a path, or the folder if it lacks its slash; and whether a symbolic link is on the way."""

        def child(folder: str, name: str) -> os.DirEntry[str] | None:
            entries = _listing(folder)
            if any_case and name not in entries:
                return next((entry for known, entry in entries.items() if known.lower() == name.lower()), None)
            return entries.get(name)

        *folders, last = path.split("/")
        here, linked = self._root, False
        for name in filter(None, folders):
            if not ((entry := child(here, name)) and _is("is_dir", entry)):
                return None
            here, linked = entry.path, linked or entry.is_symlink()
        inside = len(self._root) + 1
        for name in (last, f"{last}.html") if last else INDEXES:
            if (entry := child(here, name)) and _is("is_file", entry):
                return entry.path[inside:], linked or entry.is_symlink()
            if entry and name == last and any(_is("is_file", child(entry.path, index)) for index in INDEXES):
                return entry.path[inside:] + "/", linked
        return None

    def read(self, file: str, most: int) -> bytes:
        with Path(self._root, file).open("rb") as opened:
            return opened.read(min(most, os.fstat(opened.fileno()).st_size + 1))
