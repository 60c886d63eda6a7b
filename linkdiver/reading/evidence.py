"""Downloads a page and its scripts once more, to tell which anchors they could make."""

import asyncio
from collections import defaultdict, deque
from typing import NamedTuple

from scrapy.http import Response

from linkdiver.crawl.pacer import PER_EXTERNAL_HOST
from linkdiver.crawl.request import InlineDownloader, request_for
from linkdiver.crawl.robots import LARGEST
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.script_versions import version_of
from linkdiver.detect.scripts.libraries import HARMLESS
from linkdiver.detect.scripts.names import ANY
from linkdiver.detect.scripts.script import IDLE, UNKNOWN, Script, read_script, sends_visitor_on
from linkdiver.model import HTML_TYPES, FetchError, Need, urls
from linkdiver.model.version import Version
from linkdiver.net.responses import content_type_of, location_of
from linkdiver.options.check import Options
from linkdiver.store.script_answers import Answer

MOST_SCRIPTS = 100  # of one page; a browser is the quicker way to deal with more
PAGES_AT_ONCE = 4
FAILED = Version("failed")  # No download has this version, so the next run looks again.


class Download(NamedTuple):
    version: Version | None
    script: Script | None  # None if a browser gets nothing there either


class Undecided(Exception):
    """The scripts could make any anchor."""


class Evidence:
    def __init__(self, options: Options, scope: Scope, downloader: InlineDownloader) -> None:
        self._options, self._scope, self._downloader = options, scope, downloader
        self._scripts: dict[str, asyncio.Future[Download]] = {}
        self._checks: dict[tuple[str, Version], asyncio.Future[bool]] = {}
        self._fresh: set[tuple[str, Version]] = set()  # This run has downloaded these.
        self._pages = asyncio.Semaphore(PAGES_AT_ONCE)
        self._turns: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(min(options.concurrency, PER_EXTERNAL_HOST))
        )

    async def still_holds(self, answer: Answer) -> bool:
        older = answer.inputs.items() - self._fresh
        for each in older - self._checks.keys():
            self._checks[each] = asyncio.ensure_future(self._is_unchanged(*each))
        return all(await asyncio.gather(*map(self._checks.__getitem__, older)))

    async def examine(self, page: str) -> Answer:
        inputs: dict[str, Version] = {}
        try:
            async with self._pages:
                return Answer(inputs, await self._could_make(page, inputs))
        except Undecided:
            return Answer(inputs, {ANY})
        finally:
            self._fresh.update(inputs.items())

    async def _could_make(self, page: str, inputs: dict[str, Version]) -> set[str]:
        from linkdiver.extract.page_scripts import scripts_of  # Most crawls leave all parsing to other processes.

        reply = await self._download(page)
        if isinstance(reply, FetchError) or not self._is_whole(reply):
            inputs[page] = FAILED
            raise Undecided
        base, code, sources, names = scripts_of(reply.body, content_type_of(reply)[1], page)
        scripts = {base: (inline := read_script(code))}
        # Each entry lists the places where one script may be. Only a guess must be found at one of them.
        waiting = deque([url] for url in [*sources, *_imports(inline, base)])
        guessed: set[str] = set()
        while waiting or (waiting := _added(scripts, base, guessed)):
            if UNKNOWN in scripts.values() or len(inputs) > MOST_SCRIPTS:
                raise Undecided
            places = waiting.popleft()
            for url in places:
                if script := scripts.get(url) if url in inputs else await self._script(url, inputs):
                    scripts[url] = script
                    waiting += ([each] for each in _imports(script, url) if each not in inputs)
                    break
            else:
                if len(places) > 1:
                    raise Undecided
        if sends_visitor_on(inline, scripts.values()):
            raise Undecided
        return names.union(*(script.makes for script in scripts.values()))

    async def _script(self, url: str, inputs: dict[str, Version]) -> Script | None:
        if HARMLESS.match(url):
            return IDLE
        if not urls.is_web(url):
            raise Undecided
        if url not in self._scripts:
            self._scripts[url] = asyncio.ensure_future(self._read(url))
        version, script = await self._scripts[url]
        inputs[url] = version or FAILED
        if not version:
            raise Undecided
        return script

    async def _read(self, url: str) -> Download:
        version = version_of(reply := await self._download(url))
        if isinstance(reply, FetchError) or reply.status >= 400:
            return Download(version, None)
        if location := location_of(reply):
            return Download(version, IDLE._replace(imports=(location,)))
        is_odd = content_type_of(reply)[0] in HTML_TYPES or b"\0" in reply.body[:100]  # The latter is UTF-16.
        if is_odd or not self._is_whole(reply):
            return Download(version, UNKNOWN)
        return Download(version, read_script(reply.body.decode("utf-8-sig", "replace")))

    def _is_whole(self, reply: Response) -> bool:
        is_cut = self._options.redis and len(reply.body) >= LARGEST  # A worker sends back no more than this.
        return reply.status == 200 and bool(version_of(reply)) and not is_cut

    async def _is_unchanged(self, url: str, known: Version) -> bool:
        name, value = ("If-None-Match", known.etag) if known.etag else ("If-Modified-Since", known.last_modified)
        reply = await self._download(url, {name: value.encode("latin-1")} if value else {})
        if isinstance(reply, Response) and reply.status == 304:
            return bool(value)
        return (version := version_of(reply)) is not None and version.digest == known.digest

    async def _download(self, url: str, headers: dict[str, bytes] | None = None) -> Response | FetchError:
        """Under the rules that hold for the browser, so what is refused here would not run there."""
        target = self._options.rewrites.hop(url)
        if reason := self._scope.reason_to_skip(target):
            return FetchError(reason)
        try:
            async with self._turns[urls.origin_of(target)]:
                return await self._downloader.download(request_for(target, Need.BODY).replace(headers=headers))
        except FetchError as error:
            return error


def _imports(script: Script, url: str) -> list[str]:
    if not all(each.startswith(("./", "../", "/", "http:", "https:")) for each in script.imports):
        raise Undecided  # An import map says what such a name stands for.
    return [(urls.join(url, each) or "").partition("#")[0] for each in script.imports]


def _added(scripts: dict[str, Script], base: str, guessed: set[str]) -> deque[list[str]]:
    """The files that a script may add to the page, which lie beside that script or beside the page."""
    adders = [url for url, script in scripts.items() if script.adds_scripts]
    files = {file for script in scripts.values() for file in script.files} - guessed if adders else set()
    guessed |= files
    return deque(
        [urls.join(url, file) or "" for url in ([base] if urls.is_web(file) else [*adders, base])]
        for file in sorted(files)
    )
