"""A repository on disk, which answers for its URLs as GitHub would."""

import os
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote_to_bytes

from linkdiver.crawl.folder import FileReply, Files, Folder, Found, checked_folder, child, is_a, listing
from linkdiver.crawl.mkdocs_config import MkDocsFolders
from linkdiver.model import HTML_TYPES, LinkType, Reason, media_type_of_path, type_of_media
from linkdiver.model.page_names import INDEXES
from linkdiver.model.source_files import HTML_TEMPLATE, MARKDOWN, MKDOCS, PLAIN_TEXT, REPOSITORY_URL, source_type_of
from linkdiver.options.check import Options
from linkdiver.options.sources import Sources, holds_template

FOLDER_TYPE = "inode/directory"
SHOWN_FOR_A_FOLDER = ("README.md", "readme.md", "Readme.md", "README.markdown", "README.mdx", *INDEXES, "index.md")
NOT_TEXT = (LinkType.IMAGE, LinkType.AUDIO, LinkType.VIDEO, LinkType.FONT)
PACKED = re.compile(r"application/(pdf|epub|vnd\.|ms|wasm|octet|java-archive|(x-)?(g?zip|bzip|xz|7z|tar))")
# A file is shown at /OWNER/NAME/blob/BRANCH/, so two steps above the root lie the repository's other pages.
GITHUB_PAGE = re.compile(
    r"""\.\./\.\.(/(\.\./.*|(actions|archive|blob|branches|commits?|compare|contributors|deployments|discussions|edit|fork
    |forks|generate|graphs|issues|labels|milestones?|network|packages|projects|pulls?|pulse|raw|releases|security
    |settings|stargazers|tags|tree|watchers|wiki)(/.*)?)?)?""",
    re.VERBOSE,
)
ABOVE_GITHUB = "../" * 5


class Repository(Files):
    """The links of only the sources are read. Any other file or folder can be linked to."""

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources.tree.root, REPOSITORY_URL)
        self._tree, self._sources = sources.tree, set(sources.files)
        self._shown_from = f"{sources.shown_from.resolve()}/"
        self._mkdocs = MkDocsFolders(sources.tree.root)
        self._site = sources.site
        self._missed_in: set[str] = set()

    @cached_property
    def source_urls(self) -> dict[str, str]:
        """The file at each URL whose links are to be read."""
        return {self.url_of(file): file for file in sorted(self._sources)}

    def has_file(self, url: str) -> bool:
        return self.holds(url) and self._find(self._path_of(url)) is not None

    def reply_for(self, url: str) -> FileReply:
        path, query = self._path_of(url), "".join(url.partition("?")[1:])
        if path.startswith("../"):
            return FileReply(404, detail=None if self.doubt_about(url) else "it leads out of the repository")
        if not (found := self._find(path) or (self._find(self._site + path) if self._site else None)):
            self._missed_in.add(path.rpartition("/")[0])
            near = self._find(path, any_spelling=True)
            return FileReply(404, location=near and self._spelled(near.file, path) + query)
        if self._is_hidden(found):
            return FileReply(404, detail="it is here, but Git ignores it")
        if self._lies_outside(found):
            return FileReply(200, found.file, media_type=media_type_of_path(found.file))
        if found.file[-1:] in ("", "/"):
            shown = filter(None, (self._find(found.file + name) for name in SHOWN_FOR_A_FOLDER))
            if not (found := next((each for each in shown if not self._lies_outside(each)), None)):
                return FileReply(200, path or "/", media_type=FOLDER_TYPE)
        media_type = self._media_type(found.file)
        is_read = media_type.startswith("text/") or media_type in HTML_TYPES or url in self.source_urls
        return FileReply(200, found.file, readable=is_read, media_type=media_type)

    def doubt_about(self, url: str) -> Reason | None:
        path = self._path_of(url) if self.holds(url) else ""
        return Reason.GITHUB_PAGE if GITHUB_PAGE.fullmatch(path) and not path.startswith(ABOVE_GITHUB) else None

    def name_of(self, file: str) -> str:
        is_below = (path := f"{self._root}/{file}").startswith(self._shown_from)
        return super().name_of(
            path.removeprefix(self._shown_from) if is_below else os.path.relpath(path, self._shown_from)
        )

    def unlinked(self) -> Iterator[str]:
        """The files beside those that were missed. One of them may have been meant."""
        for folder in self._missed_in:
            if (found := self._find(f"{folder}/")) and not self._lies_outside(found):
                files = (found.file + name for name in listing(f"{self._root}/{found.file}".rstrip("/")))
                yield from (self.url_of(file) for file in files if not self._tree.is_ignored(file))

    def _path_of(self, url: str) -> str:
        return os.fsdecode(unquote_to_bytes(url.partition("?")[0][len(self._base) :]))

    def _spelled(self, file: str, written: str) -> str:
        return self.url_of(file if written.endswith("/") else file.removesuffix("/"))

    def _is_hidden(self, found: Found) -> bool:
        """MkDocs builds whatever lies in its folder, and other files are often made there just before."""
        if found.file in self._sources or found.is_linked or not self._tree.is_surely_ignored(found.file):
            return False
        return not self._mkdocs.builds(found.file)

    def _media_type(self, file: str) -> str:
        if source_type := source_type_of(file):
            return MKDOCS if source_type == MARKDOWN and self._mkdocs.has_own_anchors(file) else source_type
        media_type = media_type_of_path(file) or PLAIN_TEXT
        if media_type in HTML_TYPES:
            return HTML_TEMPLATE if holds_template(Path(self._root, file)) else media_type
        return media_type if type_of_media(media_type) in NOT_TEXT or PACKED.match(media_type) else PLAIN_TEXT

    def _find(self, path: str, any_spelling: bool = False) -> Found | None:
        """The path of a folder ends with a slash, but the root's is empty. `p` also names p.html, as on most hosts."""
        here, is_folder, linked = self._root, True, False
        names = [name for name in path.split("/") if name]
        for count, name in enumerate(names, 1):
            entry = child(here, name, any_spelling) if is_folder and name != ".git" else None
            entry = entry or (child(here, f"{name}.html", any_spelling) if count == len(names) else None)
            if not (entry and ((is_folder := is_a("is_dir", entry)) or is_a("is_file", entry))):
                return None
            here, linked = entry.path, linked or entry.is_symlink()
        return Found((here + "/" * is_folder)[len(self._root) :].lstrip("/"), linked)


@lru_cache(1)
def checked_repository(sources: Sources) -> Repository:
    """The one Repository that a run's crawl and its judging share."""
    return Repository(sources)


def checked_files(options: Options) -> Repository | Folder | None:
    if options.sources:
        return checked_repository(options.sources)
    return checked_folder(options.folder, options.start_urls[0]) if options.folder else None
