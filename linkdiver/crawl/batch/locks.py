"""Named locks between processes. Each is a byte of one file, so the system frees those of a process that is killed."""

import asyncio
import fcntl
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from hashlib import blake2b
from pathlib import Path

SHORTEST_WAIT, LONGEST_WAIT = 0.002, 0.05


class Locks:
    def __init__(self, file: Path) -> None:
        self._file = file.open("ab")
        self._held: set[int] = set()  # The system would grant a process the same byte twice.

    @asynccontextmanager
    async def one_of(self, name: str, places: Sequence[int] = (0,)) -> AsyncIterator[None]:
        """Waits for any one of a name's numbered places, and prefers the earlier ones."""
        first, wait = int.from_bytes(blake2b(name.encode(), digest_size=7).digest()), SHORTEST_WAIT
        while (byte := next((first + place for place in places if self._take(first + place)), None)) is None:
            await asyncio.sleep(wait := min(2 * wait, LONGEST_WAIT))
        try:
            yield
        finally:
            self._held.remove(byte)
            fcntl.lockf(self._file, fcntl.LOCK_UN, 1, byte)

    def _take(self, byte: int) -> bool:
        if byte in self._held:
            return False
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
        except (BlockingIOError, PermissionError):
            return False
        self._held.add(byte)
        return True
