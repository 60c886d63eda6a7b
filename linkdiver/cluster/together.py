"""Runs and ends the loops that make up one end of a connection."""

import asyncio
from collections.abc import Collection, Coroutine
from typing import Any


async def end(tasks: Collection[asyncio.Task[Any]]) -> None:
    # This repeats because redis-py uses `wait_for`, which can swallow a cancellation before Python 3.12.
    while alive := [task for task in tasks if task.cancel()]:
        await asyncio.wait(alive, timeout=0.2)
    await asyncio.gather(*tasks, return_exceptions=True)


async def until_one_ends(*loops: Coroutine[Any, Any, Any]) -> None:
    """Runs the loops until one ends. Then it cancels the others, and raises that one's error if it has one."""
    tasks = list(map(asyncio.create_task, loops))
    done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    await end(tasks)
    done.pop().result()
