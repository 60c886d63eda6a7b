"""Our spider middlewares in a row, built from plain arguments, with a user's between them."""

import asyncio
from functools import partial

import pytest
from scrapy import Request
from scrapy.http import Response

from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.opening import open_run
from linkdiver.crawl.pacer import Pacer
from linkdiver.crawl.request_source import RequestSource, turn_of
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.detect.soft_404 import MissingPages
from linkdiver.extract.pool import ParserPool
from linkdiver.middlewares.frontier import CompletionMiddleware, FrontierMiddleware
from linkdiver.middlewares.link_extractor import LinkExtractorMiddleware
from linkdiver.options.check import Options
from linkdiver.reading.body import parse
from linkdiver.reading.reader import Reader

HOME = "https://a.test/"
BODY = b"<a href=menu>Menu</a><img src=rye.png><a href=leave>Sign out</a>"


@pytest.fixture
def outputs(tmp_path):
    """What comes out for the start page, if a user's middleware keeps only some of it."""

    async def run(keeps=lambda output: True, **given):
        options = Options((HOME,), out=tmp_path, **given)
        pacer, pool = Pacer(options, scope := Scope(options)), ParserPool(options.rewrites)
        written, _ = open_run(options)
        frontier = Frontier(options, scope, pacer.add)
        source = RequestSource(frontier, pacer, scope, MissingPages(), written, StopSignal(), options)
        [request] = source.begin()
        response = Response(HOME, headers={"Content-Type": "text/html"}, body=BODY, request=request)

        async def callback():
            yield {"own": "item"}

        result = LinkExtractorMiddleware(Reader(partial(parse, pool))).process_spider_output(response, callback())
        kept = (
            each async for each in FrontierMiddleware(source).process_spider_output(response, result) if keeps(each)
        )
        try:
            return [output async for output in CompletionMiddleware(source).process_spider_output(response, kept)]
        finally:
            pool.close()
            written.lock.close()

    return lambda *arguments, **given: asyncio.run(run(*arguments, **given))


def test_a_reply_gives_an_item_with_tagged_links_and_a_request_for_each(outputs):
    own, item, *requests = outputs()
    assert [(link["tag"], link["type"]) for link in item.document["links"]][:2] == [("a", "page"), ("img", "image")]
    assert (own, [request.url for request in requests]) == (
        {"own": "item"},
        [HOME + n for n in ("menu", "rye.png", "leave")],
    )
    assert not item.is_hidden and not any(turn_of(request).is_refused for request in requests)


def test_with_credentials_a_link_that_says_sign_out_is_not_followed(outputs):
    found = outputs(header=(("Cookie", "a=1"),))
    assert [output.url for output in found if isinstance(output, Request)] == [HOME + "menu", HOME + "rye.png"]


def test_what_a_user_s_middleware_drops_comes_out_marked(outputs):
    item, *requests = outputs(lambda output: False)
    assert (item.is_hidden, [turn_of(request).is_refused for request in requests]) == (True, [True] * 3)
