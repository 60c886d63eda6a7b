"""Takes a task through the components that a check on one machine uses."""

import time

from scrapy.crawler import Crawler
from scrapy.http import Response

from linkdiver.cluster.messages import NoReply, Reply, Task, TaskResult
from linkdiver.crawl.fetch_job import fetch_job_of
from linkdiver.crawl.request import request_for
from linkdiver.items import TargetItem
from linkdiver.middlewares.link_extractor import LinkExtractorMiddleware
from linkdiver.middlewares.remote_worker import SharedCookiesMiddleware, WorkerRenderMiddleware
from linkdiver.middlewares.robots import LARGEST
from linkdiver.model.document import Links, Need
from linkdiver.model.outcome import FetchError
from linkdiver.net.responses import trouble_of


class TaskRunner:
    """Calls them itself, since the engine's downloads cannot be cancelled."""

    def __init__(self, crawler: Crawler) -> None:
        self._job, self._downloader = fetch_job_of(crawler), crawler.engine.downloader
        cookies = crawler.get_downloader_middleware(SharedCookiesMiddleware)
        extractor = crawler.get_spider_middleware(LinkExtractorMiddleware)
        render = crawler.get_spider_middleware(WorkerRenderMiddleware)
        assert cookies and extractor and render
        self._cookies, self._extractor, self._render = cookies, extractor, render

    async def perform(self, task: Task) -> TaskResult:
        self._catch_up(task)
        began = time.monotonic()
        result: Reply | NoReply
        try:
            result = await self._read(await self._download(task))
        except FetchError as error:
            result = NoReply(error.reason, error.detail, error.tried)
        return TaskResult(task.id, result, time.monotonic() - began, self._cookies.news())

    def _catch_up(self, task: Task) -> None:
        scope = self._job.scope
        for old, new in task.moves[len(scope.moves) :]:
            scope.move_start(old, new)
            self._render.starts.add(new)
        if task.login:
            self._job.logins[task.url] = task.login
        self._cookies.learn(task.cookies)

    async def _download(self, task: Task) -> Response:
        request = request_for(task.url, task.need, dont_obey_robotstxt=True)  # the coordinator has
        request.headers.update(task.headers)
        response = await self._downloader.middleware.download_async(
            self._downloader.handlers.download_request_async, request
        )
        assert isinstance(response, Response)
        return response

    async def _read(self, response: Response) -> Reply:
        item = TargetItem.of(response)
        await self._extractor.extract(item, response)
        if work := self._render.work_on(item, response):
            await work
        if item.document:  # its lexicon holds the links of many other pages
            item.document.links = Links.of(item.document.links.rows())
        return Reply(
            response.status,
            dict(response.headers.items()),
            trouble_of(response),
            response.meta.get("detail"),
            response.body[:LARGEST] if item.need & Need.BODY else b"",
            item.need,
            item.reason,
            item.detail,
            item.document,
            self._render.noted.pop(item.url, []),
        )
