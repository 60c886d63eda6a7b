"""A small spider on the browser handler: `titles.py SETTINGS URL...` prints what became of each URL, as JSON."""

import json
import sys

from scrapy import Spider

from linkdiver.browser import visit
from linkdiver.project import components
from linkdiver.project.process import run_spider


class FirstLoopbackAddress:
    """An address rule that tells two of our own servers apart."""

    def permits(self, address):
        return address == "127.0.0.1"


def is_banned(request):
    return "banned" in request.url


class Titles(Spider):
    name = "titles"

    @classmethod
    def from_crawler(cls, crawler, **arguments):
        components.install(crawler.settings)
        components.install_browser(crawler.settings, None)
        return super().from_crawler(crawler, **arguments)

    async def start(self):
        context = visit.Context(FirstLoopbackAddress())
        for url in self.urls:
            seconds = 4 if "slow" in url else 60
            plan = visit.Visit(context, seconds, lambda page: page.evaluate("window.title || document.title"))
            yield visit.browser_request(url, plan, errback=self.failed)

    def parse(self, response):
        flags = sorted(set(response.flags) - {"playwright"})
        self.found[response.request.url] = [response.status, response.meta.get("inspection"), *flags]

    def failed(self, failure):
        self.found[failure.request.url] = failure.type.__name__


if __name__ == "__main__":
    spider = run_spider("__main__:Titles", json.loads(sys.argv[1]), urls=sys.argv[2:], found={})
    print(json.dumps(spider.found | {"imports playwright": "playwright" in sys.modules}))
