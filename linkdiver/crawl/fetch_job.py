"""The part of a job that requesting, extracting and rendering need. A worker has no more than this."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from linkdiver.crawl.folder import Folder
from linkdiver.crawl.scope import Scope
from linkdiver.net.proxy import read_proxies
from linkdiver.options.check import Options
from linkdiver.options.saved_state import SavedState
from linkdiver.store.run import RunInfo
from linkdiver.version import VERSION

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class FetchJob:
    def __init__(self, options: Options) -> None:
        self.options, self.scope = options, Scope(options)
        self.folder = Folder(options.folder, options.start_urls[0]) if options.folder else None
        self.saved = SavedState.read(options.cookies, options.storage_state)
        self.proxies = read_proxies()
        self.logins: dict[str, str] = {}  # Authorization headers, from links that hold a password
        self.info = RunInfo("", options.start_urls, "", VERSION)  # a Job has its run's instead
        self.stopped = asyncio.Event()

    @property
    def stopping(self) -> bool:
        return self.stopped.is_set()

    async def sleep(self, seconds: float) -> None:
        """Ends early if the job is stopped."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stopped.wait(), seconds)


def fetch_job_of(crawler: "Crawler") -> FetchJob:
    spider: Any = crawler.spider
    job: FetchJob = getattr(spider, "linkdiver_job", None) or spider.job  # another project's spider may have a `job`
    return job
