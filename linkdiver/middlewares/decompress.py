"""Scrapy's decompression, with its failures turned into outcomes."""

from scrapy import Request
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import DecompressionError, IgnoreRequest
from scrapy.http import Response

from linkdiver.outcome import FetchError
from linkdiver.verdict import Reason


class DecompressMiddleware(HttpCompressionMiddleware):
    def process_request(self, request: Request) -> None:  # type: ignore[override]
        """HeadersMiddleware sends Accept-Encoding."""

    async def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if not response.body or b"Content-Encoding" not in response.headers:
            return response
        try:
            return await super().process_response(request, response)
        except IgnoreRequest:
            return response.replace(body=b"", flags=[*response.flags, Reason.TOO_LARGE.value])
        except DecompressionError:
            if 200 <= response.status < 300 and Reason.TRUNCATED not in response.flags:
                raise FetchError(Reason.CONNECTION_FAILED, "the body cannot be decompressed") from None
            return response.replace(body=b"")
