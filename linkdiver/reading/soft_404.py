"""The step that finds the pages which say 200 but are what the host gives for any made-up address."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace
from scrapy.http import Response

from linkdiver.crawl.probe import Probe
from linkdiver.crawl.request import InlineDownloader, request_for
from linkdiver.detect.soft_404 import MADE_UP, MissingPages
from linkdiver.model import HTML_TYPES, Document, FetchError, Kind, Need, Reading, Reason, media_type_of_path, urls
from linkdiver.reading.reader import Reader

TO_COMPARE = Need.ANCHORS | Need.LIKENESS


def _is_meant_to_be_a_file(reading: Reading) -> bool:
    """No app can stand in for an image or the like. A route may end as a script's name does."""
    media_type = media_type_of_path(reading.url.partition("?")[0])
    is_file = reading.need & Need.LOADED or media_type not in (None, "text/javascript", *HTML_TYPES)
    return bool(is_file) and not reading.need & Need.PAGE


class Soft404Step:
    """Probes each own origin once, when its first page arrives and before that page's links are followed."""

    def __init__(self, missing: MissingPages, probe: Probe, downloader: InlineDownloader, html_reader: Reader) -> None:
        self._missing, self._probe, self._downloader, self._reader = missing, probe, downloader, html_reader
        self._learning: dict[str, asyncio.Task[None]] = {}

    async def __call__(self, reading: Reading, response: Response) -> Reading:
        if reading.status_code != 200:
            return reading
        origin, document = urls.origin_of(reading.url), reading.document
        if origin not in self._learning and reading.need & Need.PAGE:
            self._learning[origin] = asyncio.create_task(self._learn(self._missing.homes.get(origin, reading.url)))
        if (learning := self._learning.get(origin)) and not learning.done():
            await learning
        if not (document and self._missing.is_one(reading.url, document.likeness)):
            return reading
        if origin not in self._missing.scripted or _is_meant_to_be_a_file(reading):
            return replace(reading, document=None, reason=Reason.SOFT_404)
        if document.is_shell:  # A shell is rendered and compared in any case.
            return reading
        reading = replace(reading, need=reading.need | Need.LOOKALIKE)
        # In a shared crawl it is the workers that render, and the one that read this was not asked to.
        return ("reading" in response.meta and await self._read_again(reading.url, reading.need)) or reading

    async def _learn(self, page: str) -> None:
        replies = await self._probe.replies(urls.folder_of(page) + MADE_UP)
        if not replies or (last := replies[-1]).status != 200:
            return
        if MADE_UP not in last.url:
            self._missing.redirects.add((replies[0].status, last.url))
        elif (missing := _page(await self._reader.read(last.url, TO_COMPARE, last))) and missing.likeness:
            home = missing if missing.is_shell else _page(await self._read_again(page, TO_COMPARE))
            # If the first page is that same page, its scripts may well make something else of each address.
            if home and home.likeness and home.likeness[0] == missing.likeness[0] and home.has_scripts:
                self._missing.scripted.add(urls.origin_of(page))
            self._missing.likenesses[urls.origin_of(page)] = missing.likeness, page

    async def _read_again(self, url: str, need: int) -> Reading | None:
        with suppress(FetchError):
            return await self._reader.read(url, need, await self._downloader.download(request_for(url, need)))
        return None


def _page(reading: Reading | None) -> Document | None:
    return reading.document if reading and reading.document and reading.document.kind is Kind.PAGE else None
