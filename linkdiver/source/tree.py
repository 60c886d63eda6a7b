"""Which files below a folder are sources, and which folders are only builds."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from linkdiver.source.file import AS_BUILT, SourceFile

LARGEST = 16 * 2**20
HIDDEN_SOURCES = (".vitepress", ".vuepress")
NOT_OUR_OWN = ("node_modules", "site-packages", "__pycache__")
# These list URLs without linking to them, so a fix must not touch them.
NO_LINKS = re.compile(r"(netlify|vercel|firebase|linkdiver|lychee|linkinator|pyproject|package)\b.*\.(toml|json)|.*redirects.*\.(ya?ml|json|toml|js|ts)|.*[.-]lock\..*|.*\.min\..*")
LEFT_BY_GENERATORS = (".buildinfo", "objects.inv", "_next", "_astro", "_nuxt")
GENERATOR = re.compile(rb"""<meta\s[^<>]*\bname=["']?generator\b""", re.IGNORECASE)
HEAD_BYTES = 2**16


def names_a_generator(page: bytes) -> bool:
    return GENERATOR.search(page, 0, HEAD_BYTES) is not None


def is_build(folder: Path) -> bool:
    """Whether a generator has left its mark on a folder with a site in it."""
    try:
        with (folder / "index.html").open("rb") as index:
            head = index.read(HEAD_BYTES)
    except OSError:
        return False
    is_template = b"{{" in head or b"{%" in head
    return (names_a_generator(head) and not is_template) or any((folder / name).exists() for name in LEFT_BY_GENERATORS)


def ignored_by_git(folder: Path) -> set[Path]:
    """The files and folders in it, or the folder itself, that Git ignores. There are none without a repository."""
    command = ["git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    try:
        listed = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, check=False).stdout
    except OSError:
        return set()
    return {folder / name for name in os.fsdecode(listed).split("\0") if name}


def name_of(path: Path) -> str:
    """A path as CI and editors take it: from the working directory, if it lies below that."""
    whole = Path(os.path.normpath(Path.cwd() / path))
    return (whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else path).as_posix()


def sources_in(root: Path, besides: Iterable[Path]) -> Iterator[SourceFile]:
    """Leaves out what is ignored, hidden, installed or built, and the folders in `besides`."""
    left_out, others = ignored_by_git(root), {folder.resolve() for folder in besides}

    def is_source(folder: Path) -> bool:
        is_hidden = folder.name.startswith(".") and folder.name not in HIDDEN_SOURCES
        is_installed = folder.name in NOT_OUR_OWN or (folder / "pyvenv.cfg").exists()
        return not (is_hidden or is_installed or folder in left_out or folder.resolve() in others or is_build(folder))

    for here, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if is_source(Path(here, name)))
        prefix = f"{name_of(Path(here))}/".removeprefix("./")
        for name in sorted(names):
            path = Path(here, name)
            if path.suffix.lower() in AS_BUILT and not NO_LINKS.fullmatch(name) and path not in left_out:
                with suppress(OSError):
                    if (prefix + name).isprintable() and path.is_file() and path.stat().st_size <= LARGEST:
                        yield SourceFile(prefix + name, path.read_bytes(), is_built=True)
