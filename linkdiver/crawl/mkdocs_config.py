"""Which files of a repository MkDocs builds, by the `mkdocs.yml` above them."""

import posixpath
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

NAMES = ("mkdocs.yml", "mkdocs.yaml")
# The file may name Python objects, which no safe YAML loader takes, and only these two keys matter.
DOCS_DIR = re.compile(r"""^docs_dir:[ \t]*["']?([^"'#\n]*[^"'#\s])""", re.MULTILINE)
OWN_SLUGS = re.compile(r"^[ \t]+slugify:", re.MULTILINE)


class Config(NamedTuple):
    docs: str  # relative to the repository's root, with a slash at the end
    has_own_slugs: bool


class MkDocsFolders:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._configs_over = cache(self._read_configs)

    def builds(self, file: str) -> bool:
        return self._config_of(file) is not None

    def has_own_anchors(self, file: str) -> bool:
        """A project that sets `slugify` does so to get GitHub's."""
        return bool((config := self._config_of(file)) and not config.has_own_slugs)

    def _config_of(self, file: str) -> Config | None:
        return next((each for each in self._configs_over(posixpath.dirname(file)) if file.startswith(each.docs)), None)

    def _read_configs(self, folder: str) -> list[Config]:
        """The nearest comes first."""
        above = self._configs_over(posixpath.dirname(folder)) if folder else []
        for file in (self._root / folder / name for name in NAMES):
            try:
                if not (file.is_file() and file.resolve().is_relative_to(self._root)):
                    continue
                text = file.read_text("utf-8-sig", "replace")
                docs = posixpath.join(folder, named[1] if (named := DOCS_DIR.search(text)) else "docs")
                docs = posixpath.normpath(docs if (self._root / docs).is_dir() else folder)
            except (OSError, ValueError):
                continue
            return [Config("" if docs == "." else f"{docs}/", bool(OWN_SLUGS.search(text))), *above]
        return above
