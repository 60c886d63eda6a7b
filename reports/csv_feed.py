"""Scrapy's exporter for the format "csv". A cell cannot hold a document's links, so a row has their number."""

from dataclasses import fields
from typing import Any

from scrapy.exporters import CsvItemExporter

from linkdiver.items import TargetItem

from .csv import cell

COLUMNS = [field.name for field in fields(TargetItem) if field.name != "document"]


class CsvFeedExporter(CsvItemExporter):
    def export_item(self, item: Any) -> None:
        if isinstance(item, TargetItem):
            row = {name: getattr(item, name) for name in COLUMNS} | dict.fromkeys(("kind", "title", "links"))
            if document := item.reading.document:
                row.update(kind=document.kind.value, title=document.title, links=len(document.links))
            item = {name: cell(value) for name, value in row.items()}
        super().export_item(item)
