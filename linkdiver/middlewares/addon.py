"""The add-on's middlewares, which run in another project's crawl."""

from scrapy.http import Request, Response

from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.request_source import turn_of
from linkdiver.items import TargetItem
from linkdiver.middlewares.headers import HeadersMiddleware
from linkdiver.middlewares.outputs import Outputs
from linkdiver.model import HTML_TYPES, Need, urls
from linkdiver.net.responses import content_type_of
from linkdiver.options.check import Options
from linkdiver.reading.reader import Reader
from linkdiver.shared import Component


class AddonPagesMiddleware(Component):
    """Adds an item of ours for each page that the project's spider has fetched, and hides all our items from it."""

    def __init__(self, reader: Reader, frontier: Frontier, options: Options) -> None:
        self._reader, self._frontier, self._rewrites = reader, frontier, options.rewrites

    async def process_spider_output(self, response: Response | None, result: Outputs) -> Outputs:
        if response and response.status == 200 and content_type_of(response)[0] in HTML_TYPES:
            url = self._rewrites.target(urls.split_login(urls.join(response.url, "") or response.url)[0])
            if self._frontier.adopt(url):
                # The project's own `meta` must not be taken for what our middlewares put there.
                reply = Response(response.url, 200, response.headers, response.body, request=Request(response.url))
                yield TargetItem(await self._reader.read(url, Need.PAGE, reply), is_hidden=True)
        async for output in result:
            if isinstance(output, TargetItem):
                output.is_hidden = True
            yield output


class AddonHeadersMiddleware(HeadersMiddleware):
    """The project's default headers may hold its credentials, which are for its own site alone."""

    def process_request(self, request: Request) -> None:
        if (turn := turn_of(request)) and not turn.host.own:
            request.headers.clear()
            super().process_request(request)
