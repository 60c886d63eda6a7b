"""In another project's crawl, keeps our items out of its pipelines and feeds."""

from typing import Any

from scrapy.exceptions import DropItem

from linkdiver.items import TargetItem


class DropPipeline:
    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem):
            item.document = None  # or Scrapy would log each of its links
            raise DropItem("stored by linkdiver", log_level="DEBUG")
        return item
