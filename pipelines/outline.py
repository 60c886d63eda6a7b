"""Cuts each page down to what a site map lists, so that only its hyperlinks are requested and little is stored."""

from typing import Any

from linkdiver.document import Element, Links, Need
from linkdiver.items import TargetItem


def _is_hyperlink(element: Element) -> bool:
    return element.attribute == "href" and element.tag.partition("/")[0] == "a"


class OutlinePipeline:
    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem) and (document := item.document) and document.links:
            targets = [url.partition("#")[0] for url in document.links.urls]
            distinct = dict.fromkeys(zip(targets, document.links.elements, strict=True))
            urls, elements = zip(*distinct, strict=True)
            blank = [""] * len(urls)
            document.links = Links(blank, urls, elements, [None] * len(urls), blank)
            document.leads = {url: Need.PAGE for url, element in distinct if _is_hyperlink(element)}
        return item
