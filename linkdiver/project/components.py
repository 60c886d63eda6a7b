"""Which Scrapy components each kind of crawl has, and in what order. The user's own join them."""

import logging
from collections.abc import Mapping, Sequence

from scrapy.settings import BaseSettings

from linkdiver.browser import visit

Orders = Mapping[str, int]

HTTP_HANDLER = "linkdiver.handlers.http.HttpHandler"
BATCH_HANDLER = "linkdiver.handlers.batch.BatchHandler"
REMOTE_HANDLER = "linkdiver.handlers.remote.RemoteHandler"

PACE = "linkdiver.middlewares.pace.PaceMiddleware"
DELAY = "linkdiver.middlewares.delay.DelayMiddleware"
POLITENESS = {"linkdiver.middlewares.robots.RobotsMiddleware": 300, DELAY: 450}
# These belong with the frontier and the run's file. One whose part the crawl lacks, such as a folder, is left out.
CHECKING = POLITENESS | {
    PACE: 100,
    "linkdiver.middlewares.capture.CaptureMiddleware": 150,
    "linkdiver.middlewares.folder.FolderMiddleware": 200,
    "linkdiver.middlewares.revalidation.RevalidationMiddleware": 400,
    "linkdiver.middlewares.video.VideoMiddleware": 420,
}
# These belong on the machine that connects to the site.
FETCHING = POLITENESS | {
    "linkdiver.middlewares.headers.HeadersMiddleware": 500,
    "linkdiver.middlewares.decompress.DecompressMiddleware": 600,
    "linkdiver.middlewares.cookies.CookiesMiddleware": 700,
}

LINK_EXTRACTOR = "linkdiver.middlewares.link_extractor.LinkExtractorMiddleware"
FRONTIER = "linkdiver.middlewares.frontier.FrontierMiddleware"
COMPLETION = "linkdiver.middlewares.frontier.CompletionMiddleware"

PIPELINES = (
    "linkdiver.pipelines.outcome.OutcomePipeline",
    "linkdiver.pipelines.verdict.VerdictPipeline",
    "linkdiver.pipelines.store.StorePipeline",
    "linkdiver.pipelines.judge.JudgePipeline",
)
PUBLISH = "linkdiver.extensions.publish.PublishExtension"
EXTENSIONS = (
    "linkdiver.extensions.stop.StopExtension",
    "linkdiver.extensions.progress.ProgressExtension",
    PUBLISH,
    "linkdiver.extensions.overview.OverviewExtension",
)


def _user_orders(settings: BaseSettings, name: str) -> list[int]:
    return [0, *(order for order in settings.getdict(name).values() if order is not None)]


def before_the_users(settings: BaseSettings, name: str, *paths: str) -> Orders:
    return {path: min(_user_orders(settings, name)) + place for place, path in enumerate(paths, -len(paths))}


def after_the_users(settings: BaseSettings, name: str, *paths: str) -> Orders:
    return {path: max(_user_orders(settings, name)) + place for place, path in enumerate(paths, 1)}


def install(
    settings: BaseSettings,
    handler: str | None = None,
    downloader: Orders | None = None,
    spider: Orders | None = None,
    pipelines: Sequence[str] = (),
) -> None:
    """Puts ours in the place of Scrapy's, which drop links without a verdict, or let a page name a local file.

    Our pipelines come first, so that the user's see each item complete, and cannot keep it from being stored.
    """
    if settings["LOG_LEVEL"] not in ("DEBUG", logging.DEBUG):  # Scrapy would build two unseen records for each request.
        quiet = dict.fromkeys(("scrapy.core.engine", "scrapy.core.scraper"), "INFO")
        settings.set("LOG_LEVELS", quiet | settings.getdict("LOG_LEVELS"), "cmdline")
    if settings.getbool("DOWNLOADER_STATS"):
        downloader = {**(downloader or {}), "scrapy.downloadermiddlewares.stats.DownloaderStats": 850}
    bases = {
        "DOWNLOAD_HANDLERS_BASE": dict.fromkeys(("http", "https"), handler),
        "DOWNLOADER_MIDDLEWARES_BASE": downloader or {},
        "SPIDER_MIDDLEWARES_BASE": spider or {},
        "ITEM_PIPELINES_BASE": before_the_users(settings, "ITEM_PIPELINES", *pipelines),
    }
    settings.setdict(bases, "cmdline")


def install_check(settings: BaseSettings, handler: str) -> None:
    # A reply's outputs pass the spider middlewares from the highest number to the lowest.
    spider = {
        **after_the_users(settings, "SPIDER_MIDDLEWARES", FRONTIER, LINK_EXTRACTOR),
        **before_the_users(settings, "SPIDER_MIDDLEWARES", COMPLETION),
    }
    install(settings, handler, CHECKING if handler == REMOTE_HANDLER else CHECKING | FETCHING, spider, PIPELINES)
    settings.set("EXTENSIONS_BASE", settings.getdict("EXTENSIONS_BASE") | dict.fromkeys(EXTENSIONS, 0), "cmdline")


def install_browser(settings: BaseSettings, name: str | None) -> None:
    """Unless the user names a browser, either will do."""
    for setting, value in visit.SETTINGS.items():
        if isinstance(value, dict):
            settings[setting].update(value, "command")
        else:
            settings.set(setting, value, "command")
    if name:
        settings.set("PLAYWRIGHT_BROWSER_TYPE", name, "cmdline")
