"""Which files below a folder are sources, and which folders are only builds."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from linkdiver.detect.generator import LEFT_BY_GENERATORS, names_a_generator
from linkdiver.options.work_tree import FOREIGN_MARKS, FOREIGN_NAMES, WorkTree, git_root
from linkdiver.source.file import AS_BUILT, SourceFile

LARGEST = 16 * 2**20
HIDDEN_SOURCES = (".vitepress", ".vuepress")
# These list URLs without linking to them, so a fix must not touch them.
NO_LINKS = re.compile(
    r"""(netlify|vercel|firebase|linkdiver|lychee|linkinator|pyproject|package)\b.*\.(toml|json)
      | .*redirects.*\.(ya?ml|json|toml|js|ts) | .*[.-]lock\..* | .*\.min\..*""",
    re.VERBOSE,
)
HEAD_BYTES = 2**16


def is_build(folder: Path) -> bool:
    """Whether a generator has left its mark on a folder with a site in it."""
    try:
        with (folder / "index.html").open("rb") as index:
            head = index.read(HEAD_BYTES)
    except OSError:
        return False
    return names_a_generator(head) or any((folder / name).exists() for name in LEFT_BY_GENERATORS)


def name_of(path: Path) -> str:
    """A path as CI and editors take it: from the working directory, if it lies below that."""
    whole = Path(os.path.normpath(Path.cwd() / path))
    return (whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else path).as_posix()


def sources_in(root: Path, besides: Iterable[Path]) -> Iterator[SourceFile]:
    """Leaves out what is ignored, hidden, installed or built, and the folders in `besides`."""
    real, others = root.resolve(), {folder.resolve() for folder in besides}
    tree = WorkTree(git_root(real) or real)
    if real != tree.root and tree.is_ignored(f"{real.relative_to(tree.root)}/"):
        tree = WorkTree(real)

    def is_source(folder: Path) -> bool:
        is_hidden = folder.name.startswith(".") and folder.name not in HIDDEN_SOURCES
        is_installed = folder.name in FOREIGN_NAMES or any(os.path.lexists(folder / name) for name in FOREIGN_MARKS)
        return not (is_hidden or is_installed or folder in others or is_build(folder))

    for here, folders, names in os.walk(real):
        inside = f"{Path(here).relative_to(tree.root)}/".removeprefix("./")
        folders[:] = sorted(n for n in folders if not tree.is_ignored(f"{inside}{n}/") and is_source(Path(here, n)))
        prefix = f"{name_of(root / Path(here).relative_to(real))}/".removeprefix("./")
        for name in sorted(names):
            path = Path(here, name)
            if path.suffix.lower() in AS_BUILT and not NO_LINKS.fullmatch(name) and not tree.is_ignored(inside + name):
                with suppress(OSError):
                    if (prefix + name).isprintable() and path.is_file() and path.stat().st_size <= LARGEST:
                        yield SourceFile(prefix + name, path.read_bytes(), is_built=True)
