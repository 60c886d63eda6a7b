"""The coordinator's spider middlewares, which take over what a worker has extracted and rendered."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.http import Response

from linkdiver.items import TargetItem
from linkdiver.middlewares.link_extractor import LinkExtractorMiddleware
from linkdiver.middlewares.render import RenderMiddleware


class RemoteExtractorMiddleware(LinkExtractorMiddleware):
    async def extract(self, item: TargetItem, response: Response) -> None:
        if reply := response.meta.get("remote"):
            item.need, item.reason, item.detail, item.document = reply.need, reply.reason, reply.detail, reply.document


class RemoteRenderMiddleware(RenderMiddleware):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        if middleware.job.options.render != "never":
            middleware.browsing.obstacle = None  # it is the workers that need a browser
        return middleware

    def work_on(self, item: TargetItem, reply: Response) -> None:
        if item.document and (remote := reply.meta.get("remote")):
            for doubt, cause, is_gap in remote.doubts:
                self.doubts.add(doubt, cause, item.url, is_gap)
