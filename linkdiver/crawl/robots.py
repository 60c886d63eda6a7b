"""robots.txt, for the own site."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from protego import Protego
from scrapy.http import Response

from linkdiver.crawl.request import InlineDownloader
from linkdiver.crawl.robots_groups import US, with_agents_named
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.model import TRANSIENT, Cause, Coverage, Detail, FetchError, Need, Reason, limits, reason_for, urls
from linkdiver.net.responses import location_of, retry_after, trouble_of
from linkdiver.options.check import Options

LARGEST = 500 * 2**10  # RFC 9309 lets a crawler stop reading here.


@dataclass
class Rules:
    parsed: Protego | None = None
    unreachable: str | None = None  # If the file could not be read, this says why. The standard then forbids all.
    lookup_failed: bool = False
    tried: Counter[str] = field(default_factory=Counter)  # These were let through while the whole origin seemed down.
    delay: float = 0.0
    next_turn: float = 0.0


class Robots:
    def __init__(
        self, options: Options, scope: Scope, downloader: InlineDownloader, coverage: Coverage, stop: StopSignal
    ) -> None:
        self._options, self._scope, self._downloader = options, scope, downloader
        self._coverage, self._stop = coverage, stop
        self._agent = options.user_agent or "linkdiver"
        self._rules: dict[str, asyncio.Task[Rules]] = {}
        self._in_doubt: dict[str, Rules] = {}  # These origins have answered nothing, not even for robots.txt.
        self.on_sitemaps: Callable[[list[str]], None] | None = None

    async def wait_for_permission(self, url: str) -> float:
        """Raises FetchError if the URL is forbidden. Returns the Crawl-delay that it has kept."""
        if not self._scope.is_own(url) or (self._options.ignore_robots and not self.on_sitemaps):
            return 0
        origin = urls.origin_of(url)
        if origin not in self._rules:
            self._rules[origin] = asyncio.create_task(self._load(origin))
        loading = self._rules[origin]
        rules = loading.result() if loading.done() else await asyncio.shield(loading)  # A browser may give up.
        if rules.lookup_failed:  # The request would fail the same way, and its next try asks for the rules again.
            self._rules.pop(origin, None)
            raise FetchError(Reason.CONNECTION_FAILED, Detail.LOOKUP_FAILED)
        if self._options.ignore_robots:
            return 0
        if origin in self._in_doubt:  # The request itself will tell whether the site is down, or only the file.
            rules.tried[url] += 1
        elif rules.unreachable or (rules.parsed and not rules.parsed.can_fetch(url, US)):
            raise FetchError(Reason.ROBOTS, rules.unreachable and f"robots.txt could not be read: {rules.unreachable}")
        if rules.delay:
            now = asyncio.get_running_loop().time()
            turn = max(now, rules.next_turn)
            rules.next_turn = turn + rules.delay
            await self._stop.sleep(turn - now)
        return rules.delay

    def note_reply(self, url: str, status: int) -> None:
        """Once an origin has answered something else, a robots.txt that cannot be read forbids the rest."""
        if self._in_doubt and status < 500 and (rules := self._in_doubt.pop(origin := urls.origin_of(url), None)):
            if rules.tried[url] > 1:  # The whole site was down for a moment, so the file may be back as well.
                del self._rules[origin]
            else:
                self._coverage.add(Cause.ROBOTS_UNREADABLE, origin=origin, why=rules.unreachable)

    async def _load(self, origin: str) -> Rules:
        rules = await self._read(origin)
        if self.on_sitemaps and not (rules.lookup_failed or self._scope.is_twin(origin + "/")):
            named = [urls.join(origin, url) for url in rules.parsed.sitemaps] if rules.parsed else []
            self.on_sitemaps(list(filter(None, named)) or [f"{origin}/sitemap.xml"])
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
        parsed = Protego.parse(with_agents_named(answer.body[:LARGEST].decode("utf-8-sig", "replace"), self._agent))
        return Rules(parsed, delay=min(parsed.crawl_delay(US) or 0, limits.PATIENCE_SECONDS))

    def _unreachable(self, origin: str, why: str) -> Rules:
        rules = Rules(unreachable=why)
        if not self._options.ignore_robots:
            self._in_doubt[origin] = rules
        return rules

    async def _fetch(self, url: str) -> Response | FetchError:
        tries = 0
        while True:
            answer: Response | FetchError
            try:
                *_, answer = await self._downloader.follow(url, Need.BODY, self._may_follow, dont_obey_robotstxt=True)
                reason = reason_for(answer.status, trouble_of(answer), bool(location_of(answer)))
                wait = retry_after(answer)
            except FetchError as error:
                answer, reason, wait = error, error.reason, None
            tries += 1
            may_pass = reason in TRANSIENT or reason is Reason.RATE_LIMITED
            if not may_pass or tries > self._options.retries or (wait or 0) * tries > limits.PATIENCE_SECONDS:
                return answer
            await self._stop.sleep(wait or 0.25 * tries)

    def _may_follow(self, url: str) -> bool:
        return urls.is_web(url) and (not self._options.no_external or self._scope.is_own(url))
