"""The spider middleware that gives each item its links, tagged with element, attribute, line, text and type."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkdiver.crawl.fetch_job import fetch_job_of
from linkdiver.extract.pool import ParserPool
from linkdiver.extract.read import ParseOrder, kind_to_read
from linkdiver.items import TargetItem
from linkdiver.model.document import NOINDEX, Kind, Need
from linkdiver.model.outcome import FetchError
from linkdiver.model.verdict import Reason
from linkdiver.net.responses import ABANDONED, UNCHANGED, content_type_of, header, trouble_of


class LinkExtractorMiddleware:
    def __init__(self, pool: ParserPool) -> None:
        self._pool = pool

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(ParserPool(fetch_job_of(crawler).options.rewrites))
        crawler.signals.connect(middleware._pool.close, signals.spider_closed)
        return middleware

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, TargetItem) and isinstance(output.reply, Response):
                await self.extract(output, output.reply)
            yield output

    async def extract(self, item: TargetItem, response: Response) -> None:
        if not 200 <= response.status < 300 or ABANDONED in response.flags or UNCHANGED in response.flags:
            return
        if trouble_of(response) in (Reason.TOO_LARGE, Reason.BOT_WALL):
            return
        # A body that we have anyway gives its anchors, which saves a second request if a link asks for them later.
        item.need |= Need.ANCHORS
        media_type, charset = content_type_of(response)
        if not (kind := kind_to_read(item.need, media_type, response.body)):
            return
        links = kind is not Kind.PAGE or bool(item.need & Need.PAGE)
        compare, refresh = bool(item.need & Need.LIKENESS), header(response, b"Refresh")
        answer = await self._pool.read(ParseOrder(kind, item.url, response.body, charset, links, compare, refresh))
        if isinstance(answer, FetchError):
            item.reason, item.detail = answer.reason, answer.detail
        else:
            answer.noindex |= bool(NOINDEX.search(header(response, b"X-Robots-Tag") or ""))
            item.document = answer
