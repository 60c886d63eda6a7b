"""Which files to check, and in which repository they lie, when the user names files or a folder of sources."""

import glob
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linkdiver.detect.template import is_template
from linkdiver.errors import InputError
from linkdiver.model.page_names import HTML_EXTENSIONS, INDEXES
from linkdiver.model.source_files import source_type_of
from linkdiver.options.work_tree import WorkTree, git_root

FOR_A_HOST = ("404.html", "_redirects", "netlify.toml", "vercel.json")
PROJECT_MARKS = ("README.md", "README.rst", "README.adoc", ".gitignore", "mkdocs.yml", "mkdocs.yaml", "linkdiver.toml")
SNIFFED_BYTES = 2**20


@dataclass(frozen=True, eq=False)
class Sources:
    tree: WorkTree
    files: tuple[str, ...]  # relative to the root
    shown_from: Path  # A row's `file` is relative to this folder, which is spelled as from the working directory.
    site: str = ""  # This folder holds mostly pages, so `/` may mean it, as it will on their host.

    @property
    def size(self) -> int:
        return sum(os.path.getsize(f"{self.tree.root}/{file}") for file in self.files)  # noqa: PTH202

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


def find_sources(named: Sequence[Path], has_base_url: bool, report: Path, home: Path | None) -> Sources | None:
    """None if what is named is one built site. `report` is ours, and is never a source. `home` is that of `Options`."""
    only_folder = named[0] if len(named) == 1 and named[0].is_dir() else None
    # If the file names both a folder and its base URL, a failed build must not pass for a folder of sound sources.
    if only_folder and (_has_any(only_folder, INDEXES) or (home and has_base_url)):
        return None
    paths = list(dict.fromkeys(_placed(path) for pattern in named for path in matches_of(pattern)))
    tree, is_ignored = _tree_of(paths, home.resolve() if home else Path.cwd())
    ours = os.path.relpath(report.resolve(), tree.root)
    found = [file for path in paths if path.is_dir() for file in _search(path, tree) if file != ours]
    if only_folder and all(map(_is_page, found)):
        return None
    # A template's links mean nothing where it lies, so only a named one is read.
    files = [file for file in found if not (_is_page(file) and holds_template(tree.root / file))]
    files = sorted({*files, *(_named_file(path, tree.root) for path in paths if not path.is_dir())})
    if only_folder and 2 * sum(map(_is_page, files)) > len(files):
        is_built = has_base_url or is_ignored or _has_any(only_folder, FOR_A_HOST)
        return None if is_built else Sources(tree, tuple(files), only_folder, _inside(paths[0], tree.root))
    return Sources(tree, tuple(files), only_folder if only_folder and paths[0] == tree.root else Path())


def _has_any(folder: Path, names: Sequence[str]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def _is_page(file: str) -> bool:
    return file.lower().endswith(HTML_EXTENSIONS)


def _placed(path: Path) -> Path:
    """Its absolute path. A file that is a symbolic link stays one, so that the link cannot choose the repository."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _tree_of(paths: list[Path], here: Path) -> tuple[WorkTree, bool]:
    """Git's, or else that of the folder around the paths that looks like a project. Also whether Git ignores them."""
    common = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    outwards = (common, *common.parents)
    if top := git_root(common):
        tree = WorkTree(top)
        if not all(tree.is_ignored(_inside(path, top)) for path in paths):
            return tree, False
        root = next(folder for folder in outwards if folder == top or _has_any(folder, PROJECT_MARKS))
        return WorkTree(root, has_rules=root != top), True
    if common.is_relative_to(here):
        marked = [folder for folder in outwards if folder.is_relative_to(here) and _has_any(folder, PROJECT_MARKS)]
        return WorkTree(marked[-1] if marked else common if paths == [common] else here), False
    root = next((folder for folder in outwards[:-1] if not _has_any(folder.parent, PROJECT_MARKS)), common)
    return WorkTree(root), False


def _inside(path: Path, root: Path) -> str:
    return "" if path == root else path.relative_to(root).as_posix() + "/" * path.is_dir()


def _search(folder: Path, tree: WorkTree) -> list[str]:
    files = tree.files(_inside(folder, tree.root))
    return [file for file in files if (source_type_of(file) or _is_page(file)) and not tree.is_ignored(file)]


def _named_file(path: Path, root: Path) -> str:
    """It is read whatever it is, and even if Git ignores it."""
    if not (real := path.resolve()).is_relative_to(root):
        raise InputError(f"{os.path.relpath(path)} is a link to a file outside {root}; name that file itself")
    if not real.is_file():
        raise InputError(f"{os.path.relpath(path)} is no plain file; save its text in one")
    return _inside(real, root)
