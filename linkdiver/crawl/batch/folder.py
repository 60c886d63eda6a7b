"""The folder of a batch: a file for each value, and the locks that guard them."""

import shutil
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from msgspec import Struct, msgpack

from linkdiver.crawl.batch.locks import Locks
from linkdiver.errors import InputError
from linkdiver.model.columns import zstd
from linkdiver.model.limits import NIGHT_SECONDS
from linkdiver.options.check import Options
from linkdiver.store.output_dir import replacing

T = TypeVar("T")


def lasting_folder(out: Path, name: str) -> Path:
    """For jobs of scrapyd, none of which knows that it is the last. Removes the folders of earlier nights."""
    for folder in out.glob(".batch-*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - NIGHT_SECONDS:
                shutil.rmtree(folder)
    return out / f".batch-{sha256(name.encode(errors='replace')).hexdigest()[:16]}"


class BatchFolder:
    def __init__(self, options: Options) -> None:
        assert options.batch
        self._path = options.batch
        try:
            self._path.mkdir(0o700, parents=True, exist_ok=True)
            self.locks = Locks(self._path / "locks")
        except OSError as error:
            raise InputError(f"cannot write to {self._path}: {error.strerror}") from None

    def _file(self, name: str) -> Path:
        return self._path / sha256(name.encode()).hexdigest()

    def get(self, name: str, kind: type[T]) -> T | None:
        with suppress(OSError):
            if (file := self._file(name)).stat().st_mtime > time.time() - NIGHT_SECONDS:
                return msgpack.decode(zstd.decompress(file.read_bytes()), type=kind)
        return None

    def put(self, name: str, value: Struct) -> None:
        """The caller holds the name's lock. On a full disk, the other sites make their own requests."""
        with suppress(OSError), replacing(self._file(name)) as file:
            file.write(zstd.compress(msgpack.encode(value)))
