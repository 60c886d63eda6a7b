"""Holds each request to the own site to its robots.txt."""

from scrapy.http import Request, Response

from linkdiver.crawl.robots import Robots
from linkdiver.shared import Component


class RobotsMiddleware(Component):
    def __init__(self, robots: Robots) -> None:
        self._robots = robots

    async def process_request(self, request: Request) -> None:
        if not request.meta.get("dont_obey_robotstxt"):
            request.meta["crawl_delay"] = await self._robots.wait_for_permission(request.url)

    def process_response(self, request: Request, response: Response) -> Response:
        self._robots.note_reply(request.url, response.status)
        return response
