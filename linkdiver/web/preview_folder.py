"""A downloader middleware that answers a dive from the folder and base URL in the setting FOLDER, as a check would."""

from typing import Self

from scrapy.crawler import Crawler

from linkdiver.crawl.folder import Folder
from linkdiver.crawl.scope import Scope
from linkdiver.middlewares.folder import FolderMiddleware
from linkdiver.options.check import Options


class PreviewFolderMiddleware(FolderMiddleware):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        folder, base_url = crawler.settings["FOLDER"]
        return cls(Folder(folder, base_url), Scope(Options((folder,), base_url=base_url)))
