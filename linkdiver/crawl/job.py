"""One check under way: the state that the spider, the middlewares and the pipelines share."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from linkdiver.crawl.fetch_job import FetchJob, fetch_job_of
from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.host import Host
from linkdiver.crawl.opening import open_run
from linkdiver.crawl.pacer import Pacer
from linkdiver.detect.soft_404 import MissingPages
from linkdiver.model.document import Need
from linkdiver.model.exit_status import ExitStatus
from linkdiver.model.urls import join
from linkdiver.options.check import Options
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import Run
from linkdiver.store.writer import Writer

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class Job(FetchJob):
    """Raises InputError, before any request, if something that the user named cannot be used."""

    def __init__(self, options: Options, send: Callable[[str, Host], None]) -> None:
        self._began = time.monotonic()
        super().__init__(options)
        self.missing_pages = MissingPages()
        self.sitemaps: list[str] = []

        self.out = OutputDir(options.out)
        self.lock = self.out.lock()
        self.path, draft, self.info, self.earlier, self.previous = open_run(options, self.out)
        self.writer = Writer(draft.db, options.rewrites, draft.uses)
        self._seconds_before = self.info.seconds

        self.pacer = Pacer(options, self.scope, send)
        self.frontier = Frontier(options, self.scope, self.pacer.add)
        self.run: Run | None = None  # once its links are judged
        self.exit_status = ExitStatus.NOT_CHECKED
        self.failure: str | None = None  # why it could not be stored

    def begin(self) -> None:
        sitemap = self.options.sitemap
        if self.folder:
            self.frontier.add_unlinked(self.folder.pages(self.out.report), Need.PAGE)
            sitemap = self.options.start_urls[0] + "sitemap.xml" if sitemap == "auto" else sitemap
        if sitemap and sitemap != "auto":
            self.add_sitemaps([join(self.options.start_urls[0], sitemap) or sitemap])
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

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Stops the job if its file cannot be written, as on a full disk."""
        try:
            yield
        except sqlite3.OperationalError as error:
            self.stop(f"cannot write {self.path}: {error}; finish the run with --resume")

    def stop(self, failure: str | None = None) -> None:
        """No further request is sent."""
        self.failure = self.failure or failure
        self.pacer.stop()
        self.stopped.set()


def job_of(crawler: "Crawler") -> Job:
    return cast(Job, fetch_job_of(crawler))
