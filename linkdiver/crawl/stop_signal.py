"""Tells the parts of a crawl that it is to end early."""

import asyncio
import sqlite3
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


class Stopped(Exception):
    """The crawl was stopped before the work was done. Its target gets no outcome, so --resume requests it again."""


class StopSignal:
    def __init__(self) -> None:
        self._event = asyncio.Event()
        self.failure: str | None = None  # If the run cannot be judged and stored, this says why.

    @property
    def is_set(self) -> bool:
        return self._event.is_set()

    def set(self, failure: str | None = None) -> None:
        self.failure = self.failure or failure
        self._event.set()

    async def sleep(self, seconds: float) -> None:
        """Ends early if the crawl is stopped."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._event.wait(), seconds)

    async def unless_set(self, work: Coroutine[Any, Any, T]) -> T:
        """Cancels the work and raises Stopped if the crawl is stopped first."""
        working, stopping = asyncio.create_task(work), asyncio.create_task(self._event.wait())
        try:
            await asyncio.wait([working, stopping], return_when=asyncio.FIRST_COMPLETED)
            if self.is_set:
                raise Stopped
            return working.result()
        finally:
            working.cancel()
            stopping.cancel()

    @contextmanager
    def if_unwritable(self, path: Path) -> Iterator[None]:
        """Stops the crawl if the block cannot write this file, as on a full disk."""
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            self.set(f"cannot write {path}: {getattr(error, 'strerror', error)}; finish the run with --resume")
