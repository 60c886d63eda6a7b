"""Temporary folders. Each is locked while its process lives, so that a later one can remove what a kill has left."""

import atexit
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = "linkdiver-"
MARK = ".linkdiver-scratch"  # A user's own folder may have the prefix too.
FOLDER_ITSELF = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class Scratch:
    """A folder that lasts until it is closed, or this process ends."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=PREFIX))
        self._lock: int | None = os.open(self.path, FOLDER_ITSELF)
        atexit.register(self.close)
        with suppress(OSError):  # Where a folder cannot be locked, it gets no mark and is never swept.
            fcntl.flock(self._lock, fcntl.LOCK_EX)
            (self.path / MARK).touch()

    def close(self) -> None:
        atexit.unregister(self.close)
        if self._lock is not None:
            _remove(self.path)
            os.close(self._lock)
            self._lock = None

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.close()


def _remove(folder: Path) -> None:
    """The mark goes last, so that the next sweep tries again if a dying browser is still writing there."""
    with suppress(OSError):
        for path in set(folder.iterdir()) - {folder / MARK}:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        (folder / MARK).unlink(missing_ok=True)
        folder.rmdir()


def sweep() -> None:
    """Removes this user's folders whose process has gone."""
    with suppress(OSError):  # There may be no temporary folder at all.
        for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
            with suppress(OSError):
                _remove_if_abandoned(folder)


def _remove_if_abandoned(folder: Path) -> None:
    lock = os.open(folder, FOLDER_ITSELF)
    try:
        if os.fstat(lock).st_uid == os.geteuid() and (folder / MARK).exists():
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _remove(folder)
    finally:
        os.close(lock)


@contextmanager
def children_use(folder: Path) -> Iterator[None]:
    """Programs that start meanwhile put their temporary files there, as Playwright does a browser's profile."""
    given = os.environ.get("TMPDIR")
    os.environ["TMPDIR"] = str(folder)
    try:
        yield
    finally:
        del os.environ["TMPDIR"]
        if given is not None:
            os.environ["TMPDIR"] = given
