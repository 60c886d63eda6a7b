"""Our parts in another project's crawl. Its spider fetches the pages; their links are checked when it is done."""

from collections.abc import AsyncIterator, Mapping
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkdiver.crawl.dispatcher import Dispatcher
from linkdiver.crawl.host import Host
from linkdiver.crawl.job import Job, job_of
from linkdiver.items import TargetItem
from linkdiver.middlewares.headers import HeadersMiddleware
from linkdiver.middlewares.link_extractor import LinkExtractorMiddleware
from linkdiver.middlewares.pace import host_of
from linkdiver.model import urls
from linkdiver.model.document import Need
from linkdiver.model.link_type import HTML_TYPES
from linkdiver.net.responses import content_type_of
from linkdiver.options.check import Options

# Keeps the project's own middlewares from swallowing, repeating or redirecting our requests.
HANDS_OFF = dict.fromkeys(("handle_httpstatus_all", "dont_redirect", "dont_retry", "dont_cache", "allow_offsite"), True)


class Guest(Dispatcher):
    def __init__(self, crawler: Crawler, options: Options) -> None:
        super().__init__(crawler, options, lambda response: iter([TargetItem.of(response)]))
        crawler.spider.linkdiver_job = self.job  # type: ignore[union-attr]
        self._begun = False

    def meta_for(self, host: Host) -> Mapping[str, Any]:
        return HANDS_OFF | {"dont_obey_robotstxt": not host.own}

    def idle(self) -> None:
        if not self._begun:
            self._begun = True
            self.job.begin()
        super().idle()


class GuestMiddleware(LinkExtractorMiddleware):
    """Adds an item of ours to what the spider makes of each page."""

    job: Job

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware.job = job_of(crawler)
        return middleware

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        if (
            response
            and "need" not in response.meta
            and response.status == 200
            and content_type_of(response)[0] in HTML_TYPES
        ):
            url = self.job.options.rewrites.target(urls.split_login(urls.join(response.url, "") or response.url)[0])
            if self.job.frontier.adopt(url):
                await self.extract(item := TargetItem(url, need=Need.PAGE, reply=response), response)
                yield item
        async for output in super().process_spider_output(response, result):
            yield output


class GuestHeadersMiddleware(HeadersMiddleware):
    """The project's default headers may hold its credentials, which are for its own site alone."""

    def process_request(self, request: Request) -> None:
        if (host := host_of(request)) and not host.own:
            request.headers.clear()
            super().process_request(request)
