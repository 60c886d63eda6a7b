"""Answers for a video's page, which is there whether or not the video is, with what its host says of the video."""

from scrapy.exceptions import NotConfigured
from scrapy.http import Request, Response

from linkdiver.crawl.request import InlineDownloader, request_for
from linkdiver.crawl.request_source import turn_of
from linkdiver.crawl.scope import Scope
from linkdiver.detect.big_hosts import oembed_of, video_status
from linkdiver.model import Need
from linkdiver.net.responses import ABANDONED
from linkdiver.options.check import Options
from linkdiver.shared import Component


class VideoMiddleware(Component):
    def __init__(self, options: Options, scope: Scope, downloader: InlineDownloader) -> None:
        if options.no_external:
            raise NotConfigured
        self._rewrites, self._scope, self._downloader = options.rewrites, scope, downloader

    async def process_request(self, request: Request) -> Response | None:
        url = request.url
        if not (oembed := oembed_of(url)) or not turn_of(request) or self._scope.is_own(url):
            return None
        reply = await self._downloader.download(request_for(self._rewrites.hop(oembed), Need.STATUS))
        if 300 <= reply.status < 400:  # That says nothing of the video, so the page is requested after all.
            return None
        status, request.meta["detail"] = video_status(url, reply.status)
        headers = {b"Content-Type": b"text/html", b"Retry-After": reply.headers.get(b"Retry-After")}
        return Response(url, status, headers, flags=[ABANDONED], request=request)
