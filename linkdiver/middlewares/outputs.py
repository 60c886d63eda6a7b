"""Adds to what a callback yields."""

from collections.abc import AsyncIterator
from typing import Any

Outputs = AsyncIterator[Any]


class HeldError:
    """Holds back an error of a user's code until our own outputs are out, so that the check loses nothing."""

    _error: Exception | None = None

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        self._error = error if isinstance(error, Exception) else None
        return self._error is not None

    def release(self) -> None:
        if self._error:
            raise self._error
