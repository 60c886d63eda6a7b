"""Adds to what a callback yields."""

from collections.abc import AsyncIterator
from typing import Any

Outputs = AsyncIterator[Any]


async def followed_by(first: Outputs, then: Outputs) -> Outputs:
    """An error in `first`, which may be a user's code, is raised only after `then`, so that the check loses nothing."""
    failure = None
    try:
        async for output in first:
            yield output
    except Exception as error:
        failure = error
    async for output in then:
        yield output
    if failure:
        raise failure
