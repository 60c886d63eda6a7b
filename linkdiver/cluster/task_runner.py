"""Takes a task through the components that a check on one machine uses."""

import time

from linkdiver.cluster.cookie_log import SharedJar
from linkdiver.cluster.messages import NoReply, Reply, Task, TaskResult
from linkdiver.crawl.request import InlineDownloader, request_for
from linkdiver.crawl.robots import LARGEST
from linkdiver.crawl.scope import Scope
from linkdiver.model import FetchError, Need
from linkdiver.net.responses import trouble_of
from linkdiver.reading.reader import Reader


class TaskRunner:
    def __init__(self, scope: Scope, jar: SharedJar, downloader: InlineDownloader, reader: Reader) -> None:
        self._scope, self._jar, self._downloader, self._reader = scope, jar, downloader, reader

    async def run(self, task: Task) -> TaskResult:
        for old, new in task.moves[len(self._scope.moves) :]:
            self._scope.move_start(old, new)
        if task.login:
            self._scope.logins[task.url] = task.login
        self._jar.learn(task.cookies)
        began = time.monotonic()
        result: Reply | NoReply
        try:
            result = await self._fetch(task)
        except FetchError as error:
            result = NoReply(error.reason, error.detail, error.tried)
        return TaskResult(task.id, result, time.monotonic() - began, self._jar.take_new())

    async def _fetch(self, task: Task) -> Reply:
        request = request_for(task.url, task.need, dont_obey_robotstxt=True)  # The coordinator has obeyed it.
        request.headers.update(task.headers)
        response = await self._downloader.download(request)
        reading = await self._reader.read(task.url, task.need, response)
        body = response.body[:LARGEST] if task.need & Need.BODY else b""
        return Reply(response.status, dict(response.headers.items()), trouble_of(response), body, reading)
