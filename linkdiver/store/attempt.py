"""How the latest check of a [[site]] ended. One that could not start leaves no run to say so."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

import msgspec

from linkdiver.store.output_dir import ATTEMPT, replacing


class Attempt(msgspec.Struct, frozen=True):
    ended: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    schedule: str | None = None
    error: str | None = None  # why it stored no run
    failed: bool = False  # whether --fail-on matched

    def save(self, folder: Path) -> None:
        for file in _files_of(folder):
            with suppress(OSError):
                file.parent.mkdir(parents=True, exist_ok=True)
                with replacing(file) as opened:
                    opened.write(msgspec.json.encode(self))
                return

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        saved = []
        for file in _files_of(folder):
            with suppress(OSError, msgspec.DecodeError):
                saved.append(msgspec.json.decode(file.read_bytes(), type=cls))
        return max(saved, key=lambda each: each.ended, default=None)


def _files_of(folder: Path) -> tuple[Path, Path]:
    """The second lies beside the folder, for when the fault is that the folder cannot be written."""
    return folder / ATTEMPT, folder.parent / f".{folder.name}.{ATTEMPT}"
