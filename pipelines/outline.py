"""Cuts each page down to what a site map lists, so that only its hyperlinks are requested and little is stored."""

from typing import Any

from linkdiver.document import Links, Need
from linkdiver.items import TargetItem


class OutlinePipeline:
    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem) and (document := item.document) and document.links:
            targets = [url.partition("#")[0] for url in document.links.urls]
            distinct = dict.fromkeys(zip(targets, document.links.elements, strict=True))
            urls, elements = zip(*distinct, strict=True)
            blank = [""] * len(urls)
            document.links = Links(blank, urls, elements, [None] * len(urls), blank)
            document.leads = {url: Need.PAGE for url, element in distinct if element.tag.partition("/")[0] == "a"}
        return item
