"""The files below a repository's root, and which of them Git ignores."""

import os
import re
import subprocess
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# A folder with one of these names, or with one of these in it, holds other people's files or our own.
FOREIGN_NAMES = (".git", "node_modules", "linkdiver-out")
FOREIGN_MARKS = (".git", "pyvenv.cfg")


def git_root(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


class WorkTree:
    """Paths are relative to the root. That of a folder ends with a slash, but the root's own is empty."""

    def __init__(self, root: Path, has_rules: bool = True) -> None:
        self.root, self._has_rules = root, has_rules
        self._rules: dict[str, GitIgnoreSpec | None] = {}
        self._ignored = {"": False}

    def is_ignored(self, path: str) -> bool:
        """A file that was added in spite of a rule is not."""
        return self._has_rules and self._matches(path) and path not in (self._tracked or ())

    def is_surely_ignored(self, path: str) -> bool:
        """Only Git can tell that a file was not added. An archive of a repository has no other files."""
        return self.is_ignored(path) and self._tracked is not None

    def files(self, folder: str) -> Iterator[str]:
        """Those below it, outside of ignored and foreign folders. No symbolic link is followed."""
        try:
            with os.scandir(self.root / folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            return
        for entry in entries:
            if entry.is_file(follow_symlinks=False):
                yield folder + entry.name
            elif entry.is_dir(follow_symlinks=False) and entry.name not in FOREIGN_NAMES:
                inner = f"{folder}{entry.name}/"
                if not (self.is_ignored(inner) or any(os.path.lexists(f"{entry.path}/{m}") for m in FOREIGN_MARKS)):
                    yield from self.files(inner)

    def _matches(self, path: str) -> bool:
        """Nothing comes back from an ignored folder. Otherwise the nearest file with a matching rule decides."""
        if path not in self._ignored:
            folders = [folder := _parent(path)]
            while folder:
                folders.append(folder := _parent(folder))
            rules = ((self._rules_in(folder), path[len(folder) :]) for folder in folders)
            answers = (spec.check_file(rest).include for spec, rest in rules if spec)
            self._ignored[path] = self._matches(folders[0]) or next((a for a in answers if a is not None), False)
        return self._ignored[path]

    def _rules_in(self, folder: str) -> "GitIgnoreSpec | None":
        if folder not in self._rules:
            names = (".gitignore",) if folder else (".git/info/exclude", ".gitignore")
            lines = [line for name in names for line in _lines(self.root / folder / name)]
            self._rules[folder] = _compiled(lines) if lines else None
        return self._rules[folder]

    @cached_property
    def _tracked(self) -> set[str] | None:
        """The files in Git's index, and their folders. None if Git cannot tell."""
        if not os.path.lexists(self.root / ".git"):
            return None
        # A repository's own configuration could name a program to run as its monitor.
        command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]
        try:
            listed = subprocess.run(command, cwd=self.root, capture_output=True, check=True, timeout=60).stdout
        except (OSError, subprocess.SubprocessError):
            return None
        tracked = set()
        for path in os.fsdecode(listed).split("\0"):
            while path and path not in tracked:
                tracked.add(path)
                path = _parent(path)
        return tracked


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]


def _lines(file: Path) -> list[str]:
    try:
        is_plain = file.is_file() and not file.is_symlink()  # Git follows no link here either.
        return re.split(r"\r?\n", os.fsdecode(file.read_bytes().removeprefix(BOM_UTF8))) if is_plain else []
    except OSError:
        return []


def _compiled(lines: list[str]) -> "GitIgnoreSpec":
    """Git passes over a line that it cannot read."""
    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    patterns = []
    for line in lines:
        with suppress(ValueError, re.error):
            patterns.append(GitIgnoreSpecPattern(line))
    return GitIgnoreSpec(patterns, backend="simple")
