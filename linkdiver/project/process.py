"""Runs one spider in this process, as `scrapy crawl` would, but quietly and from any folder."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from linkdiver.model.printable import ERASE_LINE
from linkdiver.project.hang_up import stop_on_hang_up
from linkdiver.scratch import Scratch, children_use, sweep

if TYPE_CHECKING:
    from scrapy import Spider

    from linkdiver.crawl.result import CheckResult
    from linkdiver.options.check import Options

# A command shows none of Scrapy's stats, so it does not pay for them.
QUIET = {
    "LOG_LEVEL": "ERROR",
    "LOG_VERSIONS": [],
    "SPIDER_MODULES": [],
    "EXTENSIONS_BASE": {},
    "DOWNLOADER_STATS": False,
}


def command_settings() -> dict[str, Any]:
    """The settings of a crawl that a command runs. On a terminal it shows a progress line, which a message replaces."""
    on_terminal = sys.stderr.isatty()
    return {"PROGRESS_LINE": on_terminal, "LOG_FORMAT": ERASE_LINE * on_terminal + "linkdiver: %(message)s"}


def tune_gc() -> None:
    # The crawl keeps millions of objects that are not garbage, and the collector would walk them over and over.
    gc.set_threshold(20_000, 50, 1000)


def prepare_process() -> None:
    """Call this first in a process that is ours. SIGTERM and SIGHUP then end it as tidily as Ctrl-C does."""
    if signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    stop_on_hang_up()
    sweep()


@contextmanager
def crawl_scratch() -> Iterator[None]:
    """Keeps what a crawl's other programs write in a folder that can be swept."""
    with ExitStack() as stack:
        with suppress(OSError):  # A crawl without a browser needs no temporary folder.
            stack.enter_context(children_use(stack.enter_context(Scratch())))
        yield


def run_spider(name: str, settings: dict[str, Any] | None = None, **arguments: Any) -> "Spider":
    """`name` is "module:Class". Returns the spider once it has closed; an error at its start is raised here."""
    gc.disable()  # The imports make many objects and no garbage.
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    project = Settings()
    project.setmodule("linkdiver.settings", "project")
    project.setdict(QUIET | (settings or {}), "cmdline")
    process = AsyncCrawlerProcess(project)
    crawler = process.create_crawler(resolve_name(name))
    gc.freeze()
    gc.enable()
    with crawl_scratch():
        crawl = process.crawl(crawler, **arguments)
        process.start()
    gc.freeze()  # Otherwise the exit would take a tenth as long as the crawl, to free memory piece by piece.
    if crawl.done():
        crawl.result()
    assert crawler.spider
    return crawler.spider


def run_check(options: "Options", settings: dict[str, Any]) -> "CheckResult":
    from linkdiver.extract.pool import warm_up

    if not options.redis:
        warm_up()
    spider: Any = run_spider("linkdiver.spiders.site:SiteSpider", settings, options=options)
    result: CheckResult = spider.result
    return result
