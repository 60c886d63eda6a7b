"""Scrapy's decompression, with its failures turned into outcomes."""

from functools import cached_property
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler
from scrapy.exceptions import DecompressionError, IgnoreRequest
from scrapy.http import Request, Response

from linkdiver.model import FetchError, Reason
from linkdiver.net.responses import header
from linkdiver.shared import Component

if TYPE_CHECKING:
    from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware


class DecompressMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @cached_property
    def _stock(self) -> "HttpCompressionMiddleware":
        # It is slow to import, and many sites compress nothing.
        from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware

        return HttpCompressionMiddleware.from_crawler(self._crawler)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (response.body and header(response, b"Content-Encoding")):
            return response
        try:
            return await self._stock.process_response(request, response)
        except IgnoreRequest:
            return response.replace(body=b"", flags=[*response.flags, Reason.TOO_LARGE.value])
        except DecompressionError:
            if 200 <= response.status < 300 and Reason.TRUNCATED not in response.flags:
                raise FetchError(Reason.CONNECTION_FAILED, "the body cannot be decompressed") from None
            return response.replace(body=b"")
