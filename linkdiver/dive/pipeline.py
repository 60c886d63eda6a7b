"""Stores the places of a page's links, and its screenshot, once the links themselves are stored."""

from importlib.resources import files
from typing import Any, Self

from scrapy.crawler import Crawler

from linkdiver.crawl.job import job_of
from linkdiver.dive.item import PageItem
from linkdiver.store.writer import Writer

NO_BOX = (None,) * 4


class PlacementPipeline:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        writer.db.executescript(files(__package__).joinpath("schema.sql").read_text("utf-8"))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(job_of(crawler).writer)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem) and (stored := self._writer.documents.get(item.url)):
            rows = (
                (link, placement.element, placement.source, *(placement.box or NO_BOX))
                for link, placement in enumerate(item.placements, stored.first_link)
                if placement
            )
            self._writer.db.executemany("INSERT INTO placements VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            if item.screenshot:
                self._writer.db.execute("INSERT INTO screenshots VALUES (?, ?)", (stored.id, item.screenshot))
        return item
