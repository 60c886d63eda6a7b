"""Follows the links of each item, and makes sure that the user's spider middlewares cannot stall the check.

Those run between the two middlewares here, and may drop or replace any request or item.
"""

from contextvars import ContextVar
from typing import Any

from scrapy.http import Response

from linkdiver.crawl.request_source import RequestSource, turn_of
from linkdiver.items import TargetItem
from linkdiver.middlewares.outputs import HeldError, Outputs
from linkdiver.shared import Component

# These are our outputs for the current reply that have left the first middleware but not reached the second.
_on_their_way: ContextVar[dict[int, Any]] = ContextVar("on_their_way")


def _sent(output: Any) -> Any:
    if (ours := turn_of(output) or output) is not output or isinstance(output, TargetItem):
        _on_their_way.get({})[id(ours)] = output
    return output


class FrontierMiddleware(Component):
    def __init__(self, requests: RequestSource) -> None:
        self._requests = requests

    async def process_start(self, start: Outputs) -> Outputs:
        async for output in start:
            yield _sent(output)

    async def process_spider_output(self, response: Response | None, result: Outputs) -> Outputs:
        async for output in result:
            if isinstance(output, TargetItem):
                self._requests.record(output)
            yield _sent(output)
        for output in self._requests.due():
            yield _sent(output)
        if self._requests.has_more:
            async for output in self._requests.due_now_or_later():
                yield _sent(output)


class CompletionMiddleware(Component):
    """A request that was dropped gets the outcome `excluded`. An item that was dropped is stored, but not exported."""

    def __init__(self, requests: RequestSource) -> None:
        self._requests = requests

    def process_start(self, start: Outputs) -> Outputs:
        return self.process_spider_output(None, start)

    async def process_spider_output(self, response: Response | None, result: Outputs) -> Outputs:
        missing: dict[int, Any] = {}
        _on_their_way.set(missing)
        with (held := HeldError()):
            async for output in result:
                missing.pop(id(turn_of(output) or output), None)
                yield output
        for output in list(missing.values()):
            if turn := turn_of(output):
                turn.is_refused = True
            else:
                output.is_hidden = True
            yield output
        if self._requests.has_more:
            async for output in self._requests.due_at_last():
                yield output
        held.release()
