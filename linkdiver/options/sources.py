"""Which files to check, and in which repository they lie, when the user names files or a folder of sources."""

import glob
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linkdiver.detect.template import is_template
from linkdiver.errors import InputError
from linkdiver.model.source_files import source_type_of
from linkdiver.options.work_tree import WorkTree, git_root

PAGE_EXTENSIONS = (".html", ".htm", ".xhtml")
INDEXES = ("index.html", "index.htm")
FOR_A_HOST = ("404.html", "_redirects", "netlify.toml", "vercel.json")
PROJECT_MARKS = ("README.md", "README.rst", "README.adoc", ".gitignore", "mkdocs.yml", "mkdocs.yaml", "linkdiver.toml")
SNIFFED_BYTES = 2**20


@dataclass(frozen=True, eq=False)
class Sources:
    tree: WorkTree
    files: tuple[str, ...]  # relative to the root
    shown_from: Path  # A row's `file` is relative to this folder, which is spelled as from the working directory.

    @property
    def place(self) -> str:
        """Where the root lies as seen from there. Stored paths hold for a later run only if this is the same."""
        return os.path.relpath(self.tree.root, self.shown_from.resolve())


def matches_of(pattern: Path) -> list[Path]:
    """No shell expands `docs/*.md` in a configuration file or in a call from Python."""
    if os.path.lexists(pattern):
        return [pattern] if pattern.exists() else []
    return sorted(filter(Path.exists, map(Path, glob.glob(str(pattern), recursive=True))))  # noqa: PTH207


def holds_template(file: Path) -> bool:
    try:
        with file.open("rb") as opened:
            return is_template(opened.read(SNIFFED_BYTES))
    except OSError:
        return False


def find_sources(named: Sequence[Path], has_base_url: bool, report: Path) -> Sources | None:
    """None if what is named is one built site. `report` is ours, and is never a source."""
    only_folder = named[0] if len(named) == 1 and named[0].is_dir() else None
    if only_folder and _has_any(only_folder, INDEXES):
        return None
    paths = list(dict.fromkeys(_placed(path) for pattern in named for path in matches_of(pattern)))
    tree = _tree_of(paths)
    files = [file for path in paths for file in _files_of(path, tree) if tree.root / file != report.resolve()]
    if only_folder and 2 * (pages := sum(map(_is_page, files))) >= len(files) + bool(files):
        is_output = not os.path.lexists(only_folder / ".git") and tree.root == paths[0] and git_root(paths[0])
        if pages == len(files) or has_base_url or is_output or _has_any(only_folder, FOR_A_HOST):
            return None
        # In a folder of pages, `/` is that folder, as it will be on their host.
        files = [os.path.relpath(tree.root / file, paths[0]) for file in files]
        tree = WorkTree(paths[0])
    if only_folder and not files:
        return None
    shown_from = only_folder if only_folder and paths[0] == tree.root else Path()
    return Sources(tree, tuple(dict.fromkeys(files)), shown_from)


def _has_any(folder: Path, names: Sequence[str]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def _is_page(file: str) -> bool:
    return file.lower().endswith(PAGE_EXTENSIONS)


def _placed(path: Path) -> Path:
    """Its absolute path. A file that is a symbolic link stays one, so that the link cannot choose the repository."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _tree_of(paths: list[Path]) -> WorkTree:
    """Git's, unless that ignores all of the paths. Otherwise the outermost folder nearby that looks like a project."""
    root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    if top := git_root(root):
        tree = WorkTree(top)
        if not all(tree.is_ignored(_inside(path, top)) for path in paths):
            return tree
    here = Path.cwd()
    if root.is_relative_to(here) and not top:
        nearby = [folder for folder in (root, *root.parents) if folder.is_relative_to(here)]
        marked = [folder for folder in nearby if _has_any(folder, PROJECT_MARKS)]
        return WorkTree(marked[-1] if marked else root if paths == [root] else here)
    while root not in (top, root.parent) and root.parent != top and _has_any(root.parent, PROJECT_MARKS):
        root = root.parent
    return WorkTree(root)


def _inside(path: Path, root: Path) -> str:
    return "" if path == root else path.relative_to(root).as_posix() + "/" * path.is_dir()


def _files_of(path: Path, tree: WorkTree) -> list[str]:
    """A named file is read whatever it is. A template's links mean nothing where it lies, so a search leaves it out."""
    if path.is_dir():
        found = (file for file in tree.files(_inside(path, tree.root)) if source_type_of(file) or _is_page(file))
        own = (file for file in found if not tree.is_ignored(file))
        return [file for file in own if not (_is_page(file) and holds_template(tree.root / file))]
    if not (real := path.resolve()).is_relative_to(tree.root):
        raise InputError(f"{os.path.relpath(path)} is a link to a file outside {tree.root}; name that file itself")
    if not real.is_file():
        raise InputError(f"{os.path.relpath(path)} is no plain file; save its text in one")
    return [_inside(real, tree.root)]
