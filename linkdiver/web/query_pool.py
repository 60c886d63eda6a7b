"""Reads runs in other processes, since a regexp or an SQL statement can be stopped only by killing its process."""

import os
import signal
import time
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

import anyio
import anyio.to_process
from starlette.exceptions import HTTPException

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

QUERY_SECONDS = 10
VIEW_SECONDS = 300  # for a report or a graph, whose cost only the run's size decides
AT_A_TIME = max(4, os.cpu_count() or 1)


def _with_alarm(seconds: int, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """The kernel ends this process at the alarm, even if the server has been killed meanwhile."""
    signal.alarm(seconds)
    try:
        return function(*arguments)
    finally:
        signal.alarm(0)


class QueryPool:
    def __init__(self) -> None:
        self._limiter = anyio.CapacityLimiter(AT_A_TIME)
        os.environ["PYTHONSAFEPATH"] = "1"  # or the pool's processes would import from the working folder

    async def run(self, seconds: int, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        began = time.monotonic()
        try:
            return await anyio.to_process.run_sync(
                _with_alarm, seconds, function, *arguments, cancellable=True, limiter=self._limiter
            )
        except anyio.BrokenWorkerProcess:
            if time.monotonic() < began + seconds:
                raise HTTPException(500, "the process that read the run ended early, perhaps out of memory") from None
            advice = "Narrow it, or simplify its regexps: nested repeats such as (a+)+ can take for ever"
            raise HTTPException(422, f"the query was stopped after {seconds} s. {advice}") from None
