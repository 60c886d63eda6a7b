"""How the components of a check are split between a coordinator and its workers."""

from typing import Any

from scrapy.settings import BaseSettings

from linkdiver.cluster.address import check_access

OURS = "linkdiver.middlewares."
HEADERS, DECOMPRESS = OURS + "headers.HeadersMiddleware", OURS + "decompress.DecompressMiddleware"
EXTRACTOR = OURS + "link_extractor.LinkExtractorMiddleware"

# What the coordinator has in the place of each.
STAND_INS = {
    HEADERS: None,
    DECOMPRESS: None,
    OURS + "cookies.CookiesMiddleware": None,
    EXTRACTOR: OURS + "remote.RemoteExtractorMiddleware",
    OURS + "render.RenderMiddleware": OURS + "remote.RemoteRenderMiddleware",
}

WORKER_SETTINGS: dict[str, Any] = {
    "DOWNLOADER_MIDDLEWARES": {
        OURS + "robots.RobotsMiddleware": 300,  # for what a page loads in the browser, which the coordinator never sees
        HEADERS: 500,
        DECOMPRESS: 600,
        OURS + "remote_worker.SharedCookiesMiddleware": 700,
    },
    "SPIDER_MIDDLEWARES": {OURS + "remote_worker.WorkerRenderMiddleware": 400, EXTRACTOR: 500},
    "ITEM_PIPELINES": {},
    "EXTENSIONS": {},
    "FEEDS": {},
    "STATS_DUMP": False,
}


def coordinate(settings: BaseSettings, redis: str) -> None:
    """Raises InputError."""
    check_access(redis)
    settings["DOWNLOAD_HANDLERS_BY_NAME"].set("web", "linkdiver.cluster.handler.RemoteHandler", "cmdline")
    for name in ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES"):
        components = {STAND_INS.get(path, path): order for path, order in settings.getdict(name).items()}
        settings.set(name, {path: order for path, order in components.items() if path}, "cmdline")
