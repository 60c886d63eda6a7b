"""What the `site` spider makes of one reply for `scrapy parse` and `scrapy shell`, which bypass the middlewares."""

from collections.abc import Iterator
from pkgutil import resolve_name

from scrapy.crawler import Crawler
from scrapy.http import Request, Response
from scrapy.utils.misc import build_from_crawler

from linkdiver.crawl.request import request_for
from linkdiver.crawl.scope import Scope
from linkdiver.extract.resolver import Resolver
from linkdiver.extract.worker import read
from linkdiver.items import TargetItem
from linkdiver.model import Need
from linkdiver.options.check import Options
from linkdiver.project.components import PIPELINES
from linkdiver.reading.body import order_for, with_parsed
from linkdiver.reading.reader import read_head
from linkdiver.shared import shared


def preview(crawler: Crawler, response: Response) -> Iterator[TargetItem | Request]:
    """Its item, and a request for each target that a check would ask for next. No browser is used."""
    scope, rewrites = shared(crawler, Scope), shared(crawler, Options).rewrites
    reading = read_head(response.url, response.meta.get("need", Need.PAGE), response)
    if reading.succeeded and (order := order_for(reading, response)):
        reading = with_parsed(reading, response, read(order, Resolver(rewrites)))
    if reading.document:
        scope.learn(reading.url, reading.document)
    item = TargetItem(reading)
    for pipeline in PIPELINES[:2]:  # These two fill the item in, and need no run.
        build_from_crawler(resolve_name(pipeline), crawler).process_item(item)
    yield item
    onward = {rewrites.hop(reading.leads_on): reading.need} if reading.leads_on else {}
    for url, need in (reading.document.outlinks if reading.document else onward).items():
        if not scope.reason_to_skip(url):
            yield request_for(url, need if scope.crawls(url) else Need.STATUS)
