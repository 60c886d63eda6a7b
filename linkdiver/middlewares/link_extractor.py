"""Makes an item of each reply, with its links tagged by element, attribute, line, text and type."""

from contextlib import suppress

from scrapy.http import Response

from linkdiver.crawl.stop_signal import Stopped
from linkdiver.items import PageItem, TargetItem
from linkdiver.middlewares.outputs import Outputs, followed_by
from linkdiver.reading.reader import Reader
from linkdiver.shared import Component


class LinkExtractorMiddleware(Component):
    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    async def process_spider_output(self, response: Response | None, result: Outputs) -> Outputs:
        # The turn is removed, so that a callback which copies the `meta` makes no second request of ours.
        if response and (turn := response.meta.pop("linkdiver_turn", None)):
            # An interrupted run has already shown this reply to the callback.
            item = self._item(turn.url, response, is_repeat := "remembered" in response.meta)
            result = item if is_repeat else followed_by(result, item)
        async for output in result:
            yield output

    async def _item(self, url: str, response: Response, is_repeat: bool) -> Outputs:
        with suppress(Stopped):
            reading = await self._reader.read(url, response.meta["need"], response)
            yield (TargetItem if reading.placements is None else PageItem)(reading, is_hidden=is_repeat)
