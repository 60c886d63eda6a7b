"""Sends and keeps cookies."""

from scrapy.http import Request, Response

from linkdiver.crawl.cookie_jar import Jar
from linkdiver.net.responses import header_lines
from linkdiver.shared import Component


class CookiesMiddleware(Component):
    def __init__(self, jar: Jar) -> None:
        self._jar = jar

    def process_request(self, request: Request) -> None:
        self._jar.add_to(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if lines := header_lines(response, b"Set-Cookie"):
            self._jar.set(request.url, lines)
        return response
