"""The download handler of a site that is checked together with others."""

from functools import partial

from scrapy.http import Request, Response

from linkdiver.crawl.batch.hosts import SharedHosts
from linkdiver.crawl.batch.replies import SharedReplies
from linkdiver.crawl.network import Network
from linkdiver.handlers.http import HttpHandler


class BatchHandler(HttpHandler):
    def __init__(self, network: Network, hosts: SharedHosts, replies: SharedReplies) -> None:
        super().__init__(network)
        self._hosts, self._replies = hosts, replies

    async def _download(self, request: Request) -> Response:
        return await self._replies.download(request, partial(self._hosts.within_limits, download=super()._download))
