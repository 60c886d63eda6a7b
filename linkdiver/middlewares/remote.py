"""The coordinator's middlewares: one has a worker make each request, and two take over what it read."""

import asyncio
import time
from collections import defaultdict
from itertools import count
from math import inf
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkdiver import urls
from linkdiver.cluster.cookie_log import CookieLog
from linkdiver.cluster.coordinator import Coordinator, RedisGone
from linkdiver.cluster.messages import Answer, NoReply, Task
from linkdiver.cluster.plan import Plan
from linkdiver.crawl.job import Job, job_of
from linkdiver.items import TargetItem
from linkdiver.middlewares.link_extractor import LinkExtractorMiddleware
from linkdiver.middlewares.render import RenderMiddleware
from linkdiver.outcome import FetchError
from linkdiver.verdict import Reason


class RemoteMiddleware:
    """Sets `meta["remote"]` to the worker's Reply."""

    def __init__(self, job: Job, coordinator: Coordinator) -> None:
        self._job, self._coordinator = job, coordinator
        self._ids, self._cookies = count(), CookieLog()
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._last_sent: dict[str, float] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = job_of(crawler)
        assert job.options.redis
        middleware = cls(job, Coordinator(job.options.redis, job.options.redis_timeout, Plan.of(job.options)))
        crawler.signals.connect(middleware._open, signals.spider_opened)
        crawler.signals.connect(middleware._close, signals.spider_closed)
        return middleware

    def _open(self) -> None:
        self._coordinating = asyncio.create_task(self._coordinate())

    async def _close(self) -> None:
        self._job.stop()
        await self._coordinating

    async def _coordinate(self) -> None:
        try:
            await self._coordinator.run(self._job.stopped)
        except RedisGone as error:
            self._job.stop(f"{error}; finish the run with --resume")
        except Exception as error:
            self._job.stop(f"internal error: {error!r}")
        finally:
            self._job.stop()
            self._coordinator.abandon()

    async def process_request(self, request: Request) -> Response:
        delay = request.meta.get("crawl_delay")
        answer = await (self._ask_in_turn(request, delay) if delay else self._ask(request))
        self._cookies.add(answer.cookies)
        if isinstance(reply := answer.result, NoReply):
            raise FetchError(reply.reason, reply.detail, reply.tried)
        request.meta.update(remote=reply, trouble=reply.trouble, detail=reply.trouble_detail)
        return Response(request.url, reply.status, reply.headers, reply.body, request=request)

    async def _ask(self, request: Request) -> Answer:
        job, url, headers = self._job, request.url, dict(request.headers.items())
        if job.stopping:
            raise FetchError(Reason.LIMIT)
        learnt = job.logins.get(url), self._cookies.bearing_on(url), job.scope.moves
        return await self._coordinator.ask(Task(next(self._ids), url, request.meta["need"], headers, *learnt))

    async def _ask_in_turn(self, request: Request, delay: float) -> Answer:
        """Tasks that were posted a Crawl-delay apart would all start at once if they had to wait for a worker."""
        origin = urls.origin_of(request.url)
        async with self._turns[origin]:
            await self._job.sleep(self._last_sent.get(origin, -inf) + delay - time.monotonic())
            answer = await self._ask(request)
            self._last_sent[origin] = time.monotonic() - answer.seconds
        return answer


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
