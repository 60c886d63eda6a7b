"""Cuts each page down to what a site map lists, so that only its hyperlinks are requested and little is stored."""

from typing import Any

from linkdiver.items import TargetItem
from linkdiver.model.document import Element, Links, Need


def _is_hyperlink(element: Element) -> bool:
    return element.attribute == "href" and element.tag.partition("/")[0] == "a"


class OutlinePipeline:
    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem) and (document := item.document) and document.links:
            urls, elements = document.links.lexicon.urls, document.links.lexicon.elements
            entries = dict.fromkeys(document.links.entries)
            distinct = dict.fromkeys((urls[entry].partition("#")[0], elements[entry]) for entry in entries)
            document.links = Links.of(("", url, element, None, "") for url, element in distinct)
            document.outlinks = {url: Need.PAGE for url, element in distinct if _is_hyperlink(element)}
        return item
