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
        with suppress(OSError):  # The check itself says so if its folder cannot be written.
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(folder / ATTEMPT) as file:
                file.write(msgspec.json.encode(self))

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        try:
            return msgspec.json.decode((folder / ATTEMPT).read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            return None
