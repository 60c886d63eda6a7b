"""Finds the pages that say 200 but are what the host gives for any made-up address."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from linkdiver.crawl.job import Job, job_of
from linkdiver.crawl.request import request_for
from linkdiver.items import TargetItem
from linkdiver.middlewares.link_extractor import LinkExtractorMiddleware
from linkdiver.model import urls
from linkdiver.model.document import Document, Kind, Need
from linkdiver.model.link_type import HTML_TYPES, media_type_of_path
from linkdiver.model.outcome import FetchError
from linkdiver.model.verdict import Reason
from linkdiver.net.responses import location_of

MADE_UP = "linkdiver-probe-for-a-missing-page"
REDIRECTS = 5


def _is_meant_to_be_a_file(item: TargetItem) -> bool:
    """As an image is, which no app can stand in for. A missing script shows when its app stays empty."""
    media_type = media_type_of_path(item.url.partition("?")[0])
    return not item.need & Need.PAGE and media_type not in (None, "text/javascript", *HTML_TYPES)


class Soft404Middleware:
    """Probes each own origin once, when its first page arrives and before that page's links are followed."""

    def __init__(self, crawler: Crawler, job: Job) -> None:
        self._crawler, self._job, self._missing = crawler, job, job.missing_pages
        self._probes: dict[str, asyncio.Task[None]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if (job := job_of(crawler)).folder:
            raise NotConfigured
        return cls(crawler, job)

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for item in result:
            if isinstance(item, TargetItem) and response and response.status == 200:
                origin = urls.origin_of(item.url)
                if origin not in self._probes and item.need & Need.PAGE:
                    self._probes[origin] = asyncio.create_task(self._probe(item.url))
                if (probe := self._probes.get(origin)) and not probe.done():
                    await probe
                if item.document and self._missing.is_one(item.url, item.document.likeness):
                    if origin not in self._missing.scripted or _is_meant_to_be_a_file(item):
                        item.document, item.reason = None, Reason.SOFT_404
                    elif not item.document.is_shell:  # which is rendered and compared in any case
                        await self._leave_to_browser(item)
            yield item

    async def _leave_to_browser(self, item: TargetItem) -> None:
        item.need |= Need.LOOKALIKE
        # In a shared crawl it is the workers that render, and this one was not asked to.
        if self._job.options.redis and (response := await self._get(item.url, item.need)):
            item.reply = response
            await self._extractor.extract(item, response)

    async def _probe(self, page: str) -> None:
        url, first_status = urls.folder_of(page) + MADE_UP, None
        for _ in range(REDIRECTS):
            if not (response := await self._get(url)) or not (location := location_of(response)):
                break
            url, first_status = location.partition("#")[0], first_status or response.status
            if not self._job.scope.is_own(url) or self._job.scope.reason_to_skip(url):
                return
        if not response or response.status != 200:
            return
        if first_status and MADE_UP not in url:
            self._missing.redirects.add((first_status, url))
        elif (missing := await self._read(response)) and missing.likeness:
            home = missing if missing.is_shell else await self._read(await self._get(page))
            # If the first page is that same page, its scripts may well make something else of each address.
            if home and home.likeness and home.likeness[0] == missing.likeness[0] and home.has_scripts:
                self._missing.scripted.add(urls.origin_of(page))
            self._missing.likenesses[urls.origin_of(page)] = missing.likeness, page

    async def _get(self, url: str, need: int = Need.ANCHORS | Need.LIKENESS) -> Response | None:
        try:
            return await self._crawler.engine.download_async(request_for(url, need))
        except Exception as error:
            if isinstance(error, FetchError) or self._job.stopping or not self._crawler.engine.running:
                return None
            raise

    @property
    def _extractor(self) -> LinkExtractorMiddleware:
        extractor = self._crawler.get_spider_middleware(LinkExtractorMiddleware)
        assert extractor
        return extractor

    async def _read(self, response: Response | None) -> Document | None:
        if not response:
            return None
        await self._extractor.extract(item := TargetItem(response.url, need=Need.LIKENESS), response)
        return item.document if item.document and item.document.kind is Kind.PAGE else None
