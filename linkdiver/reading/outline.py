"""The step that cuts a page down to what a site map lists, so that only its hyperlinks are requested."""

import dataclasses

from msgspec.structs import replace
from scrapy.http import Response

from linkdiver.model import Element, Links, Need, Reading


def _is_hyperlink(element: Element) -> bool:
    return element.attribute == "href" and element.tag.partition("/")[0] == "a"


async def outline(reading: Reading, response: Response) -> Reading:
    if not ((document := reading.document) and document.links):
        return reading
    distinct = dict.fromkeys((url.partition("#")[0], element) for url, element in document.links.different_refs())
    links = Links.of(("", url, element, None, "") for url, element in distinct)
    outlinks = {url: Need.PAGE for url, element in distinct if _is_hyperlink(element)}
    return replace(reading, document=dataclasses.replace(document, links=links, outlinks=outlinks))
