"""One check under way: the state that the spider, the middlewares and the pipelines share."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from linkdiver.cookie_file import read_cookies
from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.host import Host
from linkdiver.crawl.opening import open_run
from linkdiver.crawl.pacer import Pacer
from linkdiver.document import Need
from linkdiver.exit_status import ExitStatus
from linkdiver.folder import Folder
from linkdiver.missing_pages import MissingPages
from linkdiver.net.proxy import read_proxies
from linkdiver.options import Options
from linkdiver.scope import Scope
from linkdiver.store.out import Out
from linkdiver.store.run import Run
from linkdiver.store.writer import Writer

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class Job:
    """Raises InputError, before any request, if something that the user named cannot be used."""

    def __init__(self, options: Options, send: Callable[[str, Host], None]) -> None:
        self._began = time.monotonic()
        self.options, self.scope = options, Scope(options)
        self.folder = Folder(options.folder, options.start_urls[0]) if options.folder else None
        self.cookies = [
            each for file in (options.storage_state, options.cookies) if file for each in read_cookies(file)
        ]
        self.proxies = read_proxies()
        self.logins: dict[str, str] = {}  # Authorization headers, from links that hold a password
        self.missing_pages = MissingPages()
        self.sitemaps: list[str] = []

        self.out = Out(options.out)
        self.lock = self.out.lock()
        self.path, draft, self.info, self.earlier, self.previous = open_run(options, self.out)
        self.writer = Writer(draft.db, options.rewrites, draft.uses)
        self._seconds_before = self.info.seconds

        self.pacer = Pacer(options, self.scope, send)
        self.frontier = Frontier(options, self.scope, self.pacer.add)
        self._stopping = asyncio.Event()
        self.run: Run | None = None  # once its links are judged
        self.exit_status = ExitStatus.NOT_CHECKED
        self.failure: str | None = None  # why it could not be stored

    def begin(self) -> None:
        sitemap = self.options.sitemap
        if self.folder:
            self.frontier.add_unlinked(self.folder.pages(self.out.report), Need.PAGE)
            sitemap = self.options.start_urls[0] + "sitemap.xml" if sitemap == "auto" else sitemap
        if sitemap and sitemap != "auto":
            self.add_sitemaps([sitemap])
        self.frontier.begin()

    def add_sitemaps(self, urls: list[str]) -> None:
        targets = list(map(self.options.rewrites.target, urls))
        self.sitemaps += targets
        self.frontier.add_unlinked(targets, Need.SITEMAP)

    @property
    def seconds(self) -> float:
        return round(self._seconds_before + time.monotonic() - self._began, 3)

    @property
    def gaps(self) -> list[str]:
        """Why the site was not fully checked."""
        return [self.failure] if self.failure else self.info.gaps

    @property
    def stopping(self) -> bool:
        return self._stopping.is_set()

    def stop(self, failure: str | None = None) -> None:
        """No further request is sent."""
        self.failure = self.failure or failure
        self.pacer.stop()
        self._stopping.set()

    async def sleep(self, seconds: float) -> None:
        """Ends early if the job is stopped."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)


def job_of(crawler: "Crawler") -> Job:
    spider: Any = crawler.spider
    job: Job = getattr(spider, "linkdiver_job", None) or spider.job  # another project's spider may have a `job` too
    return job
