"""Each stock setting that a user changes either works or is refused by name."""

import re
import threading
import time
from itertools import pairwise

import pytest
from scrapy.settings import Settings

from linkdiver.errors import InputError
from linkdiver.options.check import Options
from linkdiver.options.declaration import declarations
from linkdiver.project.stock_settings import AS_OPTIONS, apply_settings
from tests.command import ROOT
from tests.project.conftest import PAGES
from tests.server import Reply, links


def applied(**changed):
    settings = Settings()
    settings.setmodule("linkdiver.settings")
    settings.setdict(changed, "cmdline")
    return apply_settings(settings, Options, declarations(Options))


@pytest.mark.parametrize(
    ("changed", "options"),
    [
        ({}, {}),
        ({"DEPTH_LIMIT": "3", "DOWNLOAD_TIMEOUT": 180}, {"max_depth": "3", "timeout": "180"}),
        ({"DEPTH_LIMIT": "0", "JOBDIR": "", "RETRY_ENABLED": "1"}, {}),
        ({"RETRY_ENABLED": "False", "RETRY_TIMES": 5}, {"retries": 0}),
        ({"ROBOTSTXT_OBEY": False}, {"ignore_robots": True}),
        ({"DEFAULT_REQUEST_HEADERS": '{"X-Team": "docs"}'}, {"header": ["X-Team: docs"]}),
        ({"COOKIES_ENABLED": "1", "HTTPCACHE_ENABLED": "False", "REDIRECT_MAX_TIMES": "20", "MY_OWN": 1}, {}),
    ],
)
def test_settings_become_options_and_one_that_changes_nothing_is_accepted(changed, options):
    assert applied(**changed) == options


@pytest.mark.parametrize(
    "changed",
    [
        *(
            {name: 1}
            for name in ("HTTPCACHE_ENABLED", "DEPTH_PRIORITY", "CONCURRENT_REQUESTS_PER_IP", "REFERER_ENABLED")
        ),
        *({name: 0} for name in ("COOKIES_ENABLED", "REDIRECT_ENABLED", "DOWNLOAD_VERIFY_CERTIFICATES")),
        {"URLLENGTH_LIMIT": 2083, "DOWNLOAD_MAXSIZE": 10},
        {"RETRY_HTTP_CODES": "500"},
        {"HTTPAUTH_PASS": "s4lt"},
        {"SCHEDULER": "own.Scheduler"},
        {"DOWNLOAD_HANDLERS": {"https": "own.Handler"}},
        {"ITEM_PIPELINES_BASE": {"own.Pipeline": 1}},
        *({name: "many"} for name in ("DEPTH_LIMIT", "DOWNLOAD_DELAY", "ROBOTSTXT_OBEY")),
        {"RETRY_TIMES": -1},
        {"DEFAULT_REQUEST_HEADERS": {"Bad name": "s4lt"}},
    ],
    ids=str,
)
def test_a_setting_that_cannot_work_is_named_without_its_secret(changed):
    with pytest.raises(InputError) as raised:
        applied(**changed)
    assert all(name in str(raised.value) for name in changed) and "s4lt" not in str(raised.value)


def test_the_manual_lists_the_settings_that_stand_for_options():
    rows = re.findall(r"^\| (`[A-Z_`, ]+) \| `(\w+)` \|", (ROOT / "docs/scrapy.md").read_text(), re.MULTILINE)
    listed = {name: option for names, option in rows for name in re.findall(r"\w+", names)}
    assert listed == {name: option for name, (option, _) in AS_OPTIONS.items()}


@pytest.mark.parametrize(("spider", "setting"), [("site", "HTTPCACHE_ENABLED"), ("page", "DEPTH_LIMIT")])
def test_a_refused_setting_ends_the_crawl_before_any_request(bakery, crawl, spider, setting):
    crawled = crawl(bakery, spider=spider, **{setting: 1})
    assert (crawled.status, bakery.requests, crawled.out.exists()) == (2, [], False)
    assert setting in crawled.stderr.splitlines()[-1] and "Traceback" not in crawled.stderr


def test_headers_are_for_the_own_site_and_an_argument_beats_a_setting(serve, crawl):
    other = serve({"/": ""}, "127.0.0.2")
    site = serve({"/": links(other.url, "a"), "/a": links("b"), "/b": links("c")})
    headers = {"X-Key": "s4lt", "X-Team": "web"}
    arguments = "-aheader=X-Team: docs", "-amax-depth=1"
    crawl(site, *arguments, DEFAULT_REQUEST_HEADERS=headers, USER_AGENT="oven/1", DEPTH_LIMIT=9)
    sent = {(each.headers["x-key"], each.headers["x-team"], each.headers["user-agent"]) for each in site.requests}
    assert (sent, site.hits["/b"], site.hits["/c"]) == ({("s4lt", "docs", "oven/1")}, 1, 0)
    assert [(each.headers.get("x-key"), each.headers["user-agent"]) for each in other.requests] == [(None, "oven/1")]


def test_timeout_and_retries(serve, crawl):
    other = serve({"/": lambda _: time.sleep(3)}, "127.0.0.2")
    crawled = crawl(serve({"/": links(other.url)}), DOWNLOAD_TIMEOUT=1, RETRY_TIMES=1)
    assert (crawled.findings, other.hits["/"]) == ({other.url: "unverified timeout"}, 2)


@pytest.mark.parametrize(
    ("arguments", "settings", "most"),
    [
        ((), {"CONCURRENT_REQUESTS_PER_DOMAIN": 2}, 2),
        ((), {"CONCURRENT_REQUESTS": 1}, 1),
        (("-aconcurrency=3",), {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}, 3),
    ],
)
def test_requests_at_a_time(bakery, crawl, arguments, settings, most):
    under_way, seen, together = [], [], threading.Barrier(most, timeout=20)

    def page(request):
        under_way.append(request)
        together.wait()
        time.sleep(0.05)
        seen.append(len(under_way))
        under_way.remove(request)
        return ""

    bakery.routes |= dict.fromkeys(PAGES, page)
    crawl(bakery, *arguments, **settings)
    assert (max(seen), len(seen)) == (most, len(PAGES))


@pytest.mark.parametrize(
    "settings",
    [
        {"DOWNLOAD_DELAY": 0.2},
        # The replies take 0.05 s, and AutoThrottle aims for that time divided by this concurrency.
        {"AUTOTHROTTLE_ENABLED": 1, "AUTOTHROTTLE_START_DELAY": 0.01, "AUTOTHROTTLE_TARGET_CONCURRENCY": 0.25},
    ],
)
def test_requests_are_spaced(serve, crawl, settings):
    times = []

    def page(request):
        times.append(time.monotonic())
        time.sleep(0.05)
        return links(*PAGES) if request.target == "/" else ""

    crawl(serve(dict.fromkeys(["/", *PAGES], page)), DOWNLOAD_DELAY_JITTER=0, **settings)
    gaps = [later - earlier for earlier, later in pairwise(times[1:])]
    assert len(gaps) == 5 and sum(gaps) > 0.6


def test_a_job_is_done_in_batches_and_exports_each_target_once(serve, crawl, tmp_path):
    site = serve({"/": links("0"), **{f"/{n}": links(n + 1) for n in range(12)}, "*": Reply(status=404)})
    statuses = []
    while len(statuses) < 9 and statuses[-1:] != [0]:
        crawled = crawl(site, "-oitems.jsonl", JOBDIR=tmp_path / "job", CLOSESPIDER_PAGECOUNT=7)
        statuses.append(crawled.status)
    assert (set(statuses[:-1]), statuses[-1], crawled.findings["12"]) == ({3}, 0, "broken not-found")
    assert sorted(item["url"] for item in crawled.items()) == sorted([site.url, *(f"{site.url}{n}" for n in range(13))])
    assert site.hits["/"] == 1


def test_a_time_limit_does_not_wait_for_a_slow_reply(serve, crawl):
    crawled = crawl(
        serve({"/": links("slow"), "/slow": lambda _: time.sleep(60)}), "-atimeout=60", CLOSESPIDER_TIMEOUT=3
    )
    assert (crawled.status, crawled.findings) == (3, {"slow": "skipped limit"})
    assert "closespider_timeout" in crawled.stderr and "Traceback" not in crawled.stderr
