"""Each downloader middleware, built from plain arguments."""

import asyncio
import gzip

import pytest
from scrapy import Request
from scrapy.http import Response
from scrapy.statscollectors import StatsCollector
from scrapy.utils.test import get_crawler

from linkdiver.crawl.cookie_jar import Jar
from linkdiver.crawl.folder import Folder
from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.pacer import Pacer, Turn
from linkdiver.crawl.previous_outcomes import PreviousOutcomes
from linkdiver.crawl.request import request_for
from linkdiver.crawl.request_source import NoOutcome
from linkdiver.crawl.scope import Scope
from linkdiver.middlewares.cookies import CookiesMiddleware
from linkdiver.middlewares.decompress import DecompressMiddleware
from linkdiver.middlewares.folder import FolderMiddleware
from linkdiver.middlewares.headers import HeadersMiddleware
from linkdiver.middlewares.pace import PaceMiddleware
from linkdiver.middlewares.revalidation import RevalidationMiddleware
from linkdiver.model.document import Need
from linkdiver.model.outcome import FetchError, Outcome
from linkdiver.options.check import Options
from linkdiver.options.saved_state import SavedState
from linkdiver.reading.reader import read_head

HOME, OTHER = "https://a.test/", "https://b.test/"
OPTIONS = Options((HOME,), header=(("X-Key", "s4lt"),), user_agent="oven/1", concurrency=1)


def sent(middleware, url, **meta):
    middleware.process_request(request := request_for(url, Need.PAGE, **meta))
    return request


def test_each_header_goes_only_where_it_belongs():
    middleware = HeadersMiddleware(OPTIONS, scope := Scope(OPTIONS))
    scope.logins[OTHER + "members"] = "Basic YTpi"
    found = [
        [sent(middleware, url).headers.get(name) for name in ("User-Agent", "X-Key", "Authorization")]
        for url in (HOME, OTHER, OTHER + "members")
    ]
    assert found == [[b"oven/1", b"s4lt", None], [b"oven/1", None, None], [b"oven/1", None, b"Basic YTpi"]]


def test_a_cookie_goes_back_only_to_its_site():
    middleware = CookiesMiddleware(Jar(SavedState([], [])))
    middleware.process_response(Request(HOME), Response(HOME, headers={"Set-Cookie": ["a=1", "b=2; Domain=test"]}))
    assert [sent(middleware, url).headers.get("Cookie") for url in (HOME + "x", OTHER)] == [b"a=1", None]


def test_a_folder_answers_for_its_own_urls(tmp_path):
    (tmp_path / "index.html").write_text("<h1>Rye</h1>")
    answer = FolderMiddleware(Folder(tmp_path, HOME)).process_request
    home, gone, other = (answer(request_for(url, Need.PAGE)) for url in (HOME, HOME + "gone", OTHER))
    assert (home.css("h1::text").get(), home.meta["file"], gone.status, other) == ("Rye", "index.html", 404, None)


def test_an_unchanged_page_has_its_earlier_outcome():
    earlier = Outcome(HOME, 200, "text/html", need=Need.PAGE, etag='"a"', fetched=7)
    middleware = RevalidationMiddleware(PreviousOutcomes(previous={HOME: earlier}, has_documents=True), Scope(OPTIONS))
    request = sent(middleware, HOME, linkdiver_turn=Turn(HOME, None, is_canary=False))
    reading = read_head(HOME, Need.PAGE, middleware.process_response(request, Response(HOME, 304)))
    assert (request.headers["If-None-Match"], reading.unchanged, reading.status_code) == (b'"a"', True, 200)
    assert "If-None-Match" not in sent(middleware, HOME, linkdiver_turn=Turn(HOME, None, is_canary=True)).headers


def test_a_body_is_decompressed_or_its_failure_is_an_outcome():
    def body_of(content):
        response = Response(HOME, headers={"Content-Encoding": "gzip"}, body=content)
        return asyncio.run(DecompressMiddleware(get_crawler()).process_response(Request(HOME), response)).body

    assert body_of(gzip.compress(b"rye")) == b"rye"
    with pytest.raises(FetchError, match="cannot be decompressed"):
        body_of(b"not gzip")


def test_a_reply_gives_the_next_target_its_turn_and_a_failure_is_tried_again():
    async def play():
        pacer = Pacer(OPTIONS, scope := Scope(OPTIONS))
        middleware = PaceMiddleware(pacer, Frontier(OPTIONS, scope, pacer.add), OPTIONS, StatsCollector(get_crawler()))

        def answer(status):
            [turn] = pacer.due
            request = sent(middleware, turn.url, linkdiver_turn=pacer.due.pop())
            return middleware.process_response(request, Response(turn.url, status, request=request)).url

        pacer.add(HOME + "a")
        pacer.add(HOME + "b")
        with pytest.raises(NoOutcome):
            answer(500)
        return answer(200), answer(200), list(pacer.due)

    assert asyncio.run(play()) == (HOME + "b", HOME + "a", [])
