"""robots.txt, for the own site."""

import asyncio
from dataclasses import dataclass
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkdiver.crawl.fetch_job import FetchJob, fetch_job_of
from linkdiver.crawl.job import Job
from linkdiver.crawl.request import request_for
from linkdiver.model import limits, urls
from linkdiver.model.document import Need
from linkdiver.model.outcome import TRANSIENT, Detail, FetchError, reason_for
from linkdiver.model.verdict import Reason
from linkdiver.net.responses import location_of, retry_after, trouble_of

LARGEST = 500 * 2**10  # RFC 9309 lets a crawler stop reading here
REDIRECTS = 5


@dataclass
class Rules:
    parsed: Protego | None = None
    unreachable: str | None = None  # why; the standard then forbids everything
    lookup_failed: bool = False
    delay: float = 0.0
    next_turn: float = 0.0


class RobotsMiddleware:
    def __init__(self, crawler: Crawler, job: FetchJob) -> None:
        self._crawler, self._job = crawler, job
        self._agent = job.options.user_agent or "linkdiver"
        self._rules: dict[str, asyncio.Task[Rules]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, fetch_job_of(crawler))

    async def process_request(self, request: Request) -> None:
        job = self._job
        if request.meta.get("dont_obey_robotstxt") or not job.scope.is_own(request.url):
            return
        if job.options.ignore_robots and job.options.sitemap != "auto":
            return
        origin = urls.origin_of(request.url)
        if origin not in self._rules:
            self._rules[origin] = asyncio.create_task(self._load(origin))
        loading = self._rules[origin]
        rules = loading.result() if loading.done() else await asyncio.shield(loading)  # a browser may give up
        if rules.lookup_failed:  # the request would fail the same way, and its next try asks for the rules again
            self._rules.pop(origin, None)
            raise FetchError(Reason.CONNECTION_FAILED, Detail.LOOKUP_FAILED)
        if job.options.ignore_robots:
            return
        if rules.unreachable or (rules.parsed and not rules.parsed.can_fetch(request.url, self._agent)):
            raise FetchError(Reason.ROBOTS, rules.unreachable)
        if rules.delay:
            request.meta["crawl_delay"] = rules.delay
            now = asyncio.get_running_loop().time()
            turn = max(now, rules.next_turn)
            rules.next_turn = turn + rules.delay
            await job.sleep(turn - now)

    async def _load(self, origin: str) -> Rules:
        rules = await self._read(origin)
        if isinstance(self._job, Job) and self._job.options.sitemap == "auto" and not rules.lookup_failed:
            named = [urls.join(origin, url) for url in rules.parsed.sitemaps] if rules.parsed else []
            self._job.add_sitemaps(list(filter(None, named)) or [f"{origin}/sitemap.xml"])
        return rules

    async def _read(self, origin: str) -> Rules:
        answer = await self._fetch(origin + "/robots.txt")
        if isinstance(answer, FetchError) and answer.detail == Detail.LOOKUP_FAILED:
            return Rules(lookup_failed=True)
        if isinstance(answer, FetchError):
            # Other failures are the origin's, and the request itself will name them.
            return self._unreachable(origin, answer.detail or answer.reason) if answer.reason in TRANSIENT else Rules()
        if 500 <= answer.status < 600 and trouble_of(answer) is not Reason.BOT_WALL:
            return self._unreachable(origin, f"status {answer.status}")
        if not 200 <= answer.status < 300:
            return Rules()
        parsed = Protego.parse(answer.body[:LARGEST].decode("utf-8-sig", "replace"))
        return Rules(parsed, delay=min(parsed.crawl_delay(self._agent) or 0, limits.PATIENCE_SECONDS))

    def _unreachable(self, origin: str, cause: str) -> Rules:
        if not self._job.options.ignore_robots:
            self._job.info.gaps.append(
                f"{origin}/robots.txt could not be read ({cause}), which forbids all requests there. "
                "Mend it, or pass --ignore-robots."
            )
        return Rules(unreachable=f"robots.txt could not be read: {cause}")

    async def _fetch(self, url: str) -> Response | FetchError:
        tries, hops = 0, 0
        while True:
            answer = await self._get(url)
            if isinstance(answer, FetchError):
                reason, wait = answer.reason, None
            elif (location := location_of(answer)) and hops < REDIRECTS and self._may_follow(location):
                url, hops = location.partition("#")[0], hops + 1
                continue
            else:
                reason, wait = reason_for(answer.status, trouble_of(answer), bool(location)), retry_after(answer)
            tries += 1
            passing = reason in TRANSIENT or reason is Reason.RATE_LIMITED
            if not passing or tries > self._job.options.retries or (wait or 0) * tries > limits.PATIENCE_SECONDS:
                return answer
            await self._job.sleep(wait or 0.25 * tries)

    def _may_follow(self, url: str) -> bool:
        return urls.is_web(url) and (not self._job.options.no_external or self._job.scope.is_own(url))

    async def _get(self, url: str) -> Response | FetchError:
        request = request_for(url, Need.BODY, dont_obey_robotstxt=True)
        try:
            return await self._crawler.engine.download_async(request)
        except FetchError as error:
            return error
