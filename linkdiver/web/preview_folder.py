"""A downloader middleware that answers a dive from the folder and base URL in the setting FOLDER, as a check would."""

from typing import Self

from scrapy.crawler import Crawler

from linkdiver.folder import Folder
from linkdiver.middlewares.folder import FolderMiddleware
from linkdiver.options import Options
from linkdiver.scope import Scope


class PreviewFolderMiddleware(FolderMiddleware):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        folder, base_url = crawler.settings["FOLDER"]
        return cls(Folder(folder, base_url), Scope(Options((folder,), base_url=base_url)))
