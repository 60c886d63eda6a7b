"""The step that keeps a page from being crawled twice when a twin of its origin serves it too."""

from contextlib import suppress

from msgspec.structs import replace
from scrapy.http import Response

from linkdiver.crawl.request import InlineDownloader, request_for
from linkdiver.crawl.scope import Scope
from linkdiver.model import Document, FetchError, Need, Reading, links_of
from linkdiver.reading.reader import Reader


def _content(document: Document) -> object:
    return document.title, document.anchors, [link.href for link in links_of(document)]


class TwinStep:
    def __init__(self, scope: Scope, downloader: InlineDownloader, html_reader: Reader) -> None:
        self._scope, self._downloader, self._reader = scope, downloader, html_reader

    async def __call__(self, reading: Reading, response: Response) -> Reading:
        if reading.unchanged or not (reading.document and reading.need & Need.PAGE):
            return reading
        if (url := self._scope.original_of(reading.url)) and not self._scope.reason_to_skip(url):
            with suppress(FetchError):
                reply = await self._downloader.download(request_for(url, Need.PAGE))
                original = (await self._reader.read(url, Need.PAGE, reply)).document
                if original and _content(original) == _content(reading.document):
                    # Without validators the next run compares again, since only the original may have changed.
                    return replace(reading, document=None, location=url, etag=None, last_modified=None)
        return reading
