"""The coordinator's download handler: it has a worker make each request."""

import asyncio
import time
from collections import defaultdict
from itertools import count
from math import inf

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkdiver.cluster.cookie_log import CookieLog
from linkdiver.cluster.coordinator import Coordinator, RedisGone
from linkdiver.cluster.messages import NoReply, Task, TaskResult
from linkdiver.cluster.plan import Plan
from linkdiver.crawl.job import job_of
from linkdiver.model import urls
from linkdiver.model.outcome import FetchError


class RemoteHandler(BaseDownloadHandler):
    """Sets `meta["remote"]` to the worker's Reply."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._job = job = job_of(crawler)
        self._coordinator = Coordinator(str(job.options.redis), job.options.redis_timeout, Plan.of(job.options))
        self._coordinating = asyncio.create_task(self._coordinate())
        self._ids, self._cookies = count(), CookieLog()
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._last_sent: dict[str, float] = {}

    async def _coordinate(self) -> None:
        try:
            await self._coordinator.run()
        except RedisGone as error:
            self._job.stop(f"{error}; finish the run with --resume")
        except Exception as error:
            self._job.stop(f"internal error: {error!r}")

    async def download_request(self, request: Request) -> Response:
        delay = request.meta.get("crawl_delay")
        answer = await (self._ask_in_turn(request, delay) if delay else self._ask(request))
        self._cookies.add(answer.cookies)
        if isinstance(reply := answer.result, NoReply):
            raise FetchError(reply.reason, reply.detail, reply.tried)
        request.meta.update(remote=reply, trouble=reply.trouble, detail=reply.trouble_detail)
        return Response(request.url, reply.status, reply.headers, reply.body, request=request)

    def _ask(self, request: Request) -> asyncio.Future[TaskResult]:
        job, url, headers = self._job, request.url, dict(request.headers.items())
        learnt = job.logins.get(url), self._cookies.bearing_on(url), job.scope.moves
        return self._coordinator.ask(Task(next(self._ids), url, request.meta["need"], headers, *learnt))

    async def _ask_in_turn(self, request: Request, delay: float) -> TaskResult:
        """Tasks that were posted a Crawl-delay apart would all start at once if they had to wait for a worker."""
        origin = urls.origin_of(request.url)
        async with self._turns[origin]:
            await asyncio.sleep(max(0, self._last_sent.get(origin, -inf) + delay - time.monotonic()))
            answer = await self._ask(request)
            self._last_sent[origin] = time.monotonic() - answer.seconds
        return answer

    async def close(self) -> None:
        self._coordinator.over.set()
        await self._coordinating
