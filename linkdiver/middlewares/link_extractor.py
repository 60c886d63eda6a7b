"""Makes an item of each reply, with its links tagged by element, attribute, line, text and type."""

from contextlib import suppress

from scrapy.http import Response

from linkdiver.crawl.stop_signal import Stopped
from linkdiver.items import PageItem, TargetItem
from linkdiver.middlewares.outputs import HeldError, Outputs
from linkdiver.reading.reader import Reader
from linkdiver.shared import Component


class LinkExtractorMiddleware(Component):
    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    async def process_spider_output(self, response: Response | None, result: Outputs) -> Outputs:
        # The turn is removed, so that a callback which copies the `meta` makes no second request of ours.
        turn, held = response and response.meta.pop("linkdiver_turn", None), HeldError()
        is_repeat = bool(response and turn and "remembered" in response.meta)
        if not is_repeat:  # Otherwise an interrupted run has already shown this reply to the callback.
            with held:
                async for output in result:
                    yield output
        if response and turn:
            with suppress(Stopped):
                reading = await self._reader.read(turn.url, response.meta["need"], response)
                yield (TargetItem if reading.placements is None else PageItem)(reading, is_hidden=is_repeat)
        held.release()
