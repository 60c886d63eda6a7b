"""The coordinator's download handler: it has a worker make each request."""

import asyncio
import time
from collections import defaultdict
from itertools import count
from math import inf

from scrapy.http import Request, Response

from linkdiver.cluster.cookie_log import CookieLog
from linkdiver.cluster.coordinator import Coordinator, RedisGone
from linkdiver.cluster.messages import NoReply, Task, TaskResult
from linkdiver.cluster.plan import Plan
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.model import FetchError, Need, urls
from linkdiver.options.check import Options
from linkdiver.shared import Component


class RemoteHandler(Component):
    """Sets `meta["reading"]` to what the worker has read from the reply."""

    lazy = True

    def __init__(self, options: Options, scope: Scope, stop: StopSignal) -> None:
        self._scope, self._stop = scope, stop
        self._coordinator = Coordinator(str(options.redis), options.redis_timeout, Plan.of(options))
        self._coordinating = asyncio.create_task(self._coordinate())
        self._ids, self._cookies = count(), CookieLog()
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._last_sent: dict[str, float] = {}

    async def _coordinate(self) -> None:
        try:
            await self._coordinator.run()
        except RedisGone as error:
            self._stop.set(f"{error}; finish the run with --resume")
        except Exception as error:
            self._stop.set(f"internal error: {error!r}")

    async def download_request(self, request: Request) -> Response:
        delay = request.meta.get("crawl_delay")
        answer = await (self._ask_in_turn(request, delay) if delay else self._ask(request))
        self._cookies.add(answer.cookies)
        if isinstance(reply := answer.result, NoReply):
            raise FetchError(reply.reason, reply.detail, reply.tried)
        request.meta.update(reading=reply.reading, trouble=reply.trouble, download_latency=answer.seconds)
        return Response(request.url, reply.status, reply.headers, reply.body, request=request)

    def _ask(self, request: Request) -> asyncio.Future[TaskResult]:
        url, need, headers = request.url, request.meta.get("need", Need.BODY), dict(request.headers.items())
        learnt = self._scope.logins.get(url), self._cookies.bearing_on(url), self._scope.moves
        return self._coordinator.ask(Task(next(self._ids), url, need, headers, *learnt))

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
