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
            document = item.reading.document
            about = (document.kind.value, document.title, len(document.links)) if document else (None,) * 3
            row = {name: getattr(item, name) for name in COLUMNS} | dict(
                zip(("kind", "title", "links"), about, strict=True)
            )
            item = {name: cell(value) for name, value in row.items()}
        super().export_item(item)
