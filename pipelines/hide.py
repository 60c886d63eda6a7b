"""Keeps hidden items, once they are stored, from the user's pipelines and from the feeds."""

from typing import Any

from scrapy.exceptions import DropItem

from linkdiver.items import TargetItem


class HidePipeline:
    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem):
            item.is_stored = True
            if item.is_hidden:
                item.document = None  # Scrapy would log each of its links.
                raise DropItem("stored by linkdiver", log_level="DEBUG")
        return item
