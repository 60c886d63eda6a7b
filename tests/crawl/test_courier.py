"""Other people's components must work on the short way as they do in Scrapy's engine."""

import subprocess
import sys

import pytest

from tests.command import ROOT, environment, query
from tests.server import links

COMPONENTS = """
from scrapy import signals


class Detour:
    def process_request(self, request):
        if request.url.endswith("/detour") and "again" not in request.meta:
            return request.replace(meta=request.meta | {"again": True}, headers={"X-Detour": "yes"})


class Listener:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect(cls.heard, signals.response_received)
        return cls()

    @staticmethod
    def heard(response):
        print("heard", response.url)


class Faulty:
    async def process_spider_output(self, response, result):
        async for output in result:
            if output.url.endswith("/fault"):
                raise RuntimeError("a fault of someone's")
            yield output
"""


@pytest.fixture
def crawl(tmp_path):
    (tmp_path / "components.py").write_text(COMPONENTS)

    def run(url, setting):
        command = [sys.executable, "-m", "scrapy", "crawl", "site", "-a", f"url={url}", "-a", f"out={tmp_path}"]
        env = environment(PYTHONPATH=str(tmp_path))
        return subprocess.run([*command, "-s", setting], cwd=ROOT, env=env, capture_output=True, text=True, timeout=120)

    return run


def test_a_request_that_a_middleware_puts_in_place_of_another_is_sent(serve, crawl, tmp_path):
    site = serve({"/": links("detour"), "/detour": lambda request: links(request.headers["x-detour"])})
    assert crawl(site.url, 'DOWNLOADER_MIDDLEWARES_BASE={"components.Detour": 450}').returncode == 0
    assert [link["href"] for link in query(tmp_path)] == ["detour", "yes"]


def test_extensions_hear_of_each_response(serve, crawl):
    site = serve({"/": links("a"), "/a": ""})
    assert f"heard {site.url}a\n" in crawl(site.url, 'EXTENSIONS_BASE={"components.Listener": 0}').stdout


def test_a_fault_in_a_spider_middleware_ends_the_run_as_not_checked(serve, crawl):
    site = serve({"/": links("fault"), "/fault": ""})
    result = crawl(site.url, 'SPIDER_MIDDLEWARES_BASE={"components.Faulty": 10}')
    assert result.returncode == 3 and "a fault of someone's" in result.stderr
