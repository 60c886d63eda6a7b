"""The spider middleware that has a browser show the pages which --render asks for, and gives items those links."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from typing import Any, NamedTuple, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkdiver.browser.render.anchors import AnchorWishes
from linkdiver.browser.render.browsing import Browsing
from linkdiver.browser.render.doubts import Doubt, Doubts
from linkdiver.browser.render.view import Extra, NoBrowser, NotRendered, View
from linkdiver.crawl.fetch_job import FetchJob, fetch_job_of
from linkdiver.crawl.job import Job
from linkdiver.detect.login import is_login
from linkdiver.items import TargetItem
from linkdiver.model import urls
from linkdiver.model.document import Document, Kind, Need
from linkdiver.model.link_type import HTML_TYPES, media_type_of_path
from linkdiver.model.outcome import Detail
from linkdiver.model.placement import links_of, with_links
from linkdiver.model.verdict import Reason
from linkdiver.net.responses import location_of

FOR_EVER = 1e9
# Routes end like these, as /packages/chart.js does. A missing PDF or archive must not pass for a route's parameter.
NAMESAKES = ("text/javascript", "text/css", "text/markdown", "text/x-python", "application/json", "application/x-sh")


class App(NamedTuple):
    """A folder's index, if it is a shell that showed a view."""

    reply: Response
    troubles: set[str]  # which did not keep it from that


class RenderMiddleware:
    def __init__(self, job: FetchJob, browsing: Browsing) -> None:
        self.job, self.browsing, self.doubts = job, browsing, Doubts(job.info)
        self.starts = set(job.options.start_urls)  # and where they lead on to
        self._app: App | None = None
        if isinstance(job, Job) and job.options.render != "never":
            job.frontier.last_calls.append(AnchorWishes(job, browsing, self.doubts))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        browsing = Browsing(crawler, fetch_job_of(crawler))
        crawler.signals.connect(browsing.close, signals.spider_closed)
        return cls(fetch_job_of(crawler), browsing)

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for item in result:
            if isinstance(item, TargetItem) and isinstance(reply := item.reply, Response):
                if (work := self.work_on(item, reply)) and not await self._ends_in_time(work):
                    continue  # left without an outcome, for --resume
                if item.url in self.starts and (
                    onward := location_of(reply) or (item.document and item.document.refresh)
                ):
                    self.starts.add(self.job.options.rewrites.hop(onward))
            yield item

    def work_on(self, item: TargetItem, reply: Response) -> Coroutine[Any, Any, None] | None:
        if (static := item.document) and static.kind is Kind.PAGE and not static.refresh:
            is_wanted = item.need & (Need.RENDERED | Need.LOOKALIKE) or self.wants(item, static)
            return self._render(item, reply, static) if is_wanted else None
        return self._try_route(item, reply, self._app) if self._app and self._may_be_route(item, reply) else None

    def wants(self, item: TargetItem, static: Document) -> bool:
        return bool(item.need & Need.PAGE) and (static.is_shell or self.job.options.render == "always")

    async def _ends_in_time(self, work: Coroutine[Any, Any, None]) -> bool:
        """False if the job is stopped first."""
        working, stopping = asyncio.create_task(work), asyncio.create_task(self.job.sleep(FOR_EVER))
        try:
            await asyncio.wait([working, stopping], return_when=asyncio.FIRST_COMPLETED)
            if not self.job.stopping:
                working.result()
            return not self.job.stopping
        finally:
            working.cancel()
            stopping.cancel()

    async def _show(self, item: TargetItem, reply: Response, is_shell: bool) -> View:
        extra = Extra.HASH_ROUTES if is_shell and item.need & Need.PAGE else None
        return await self.browsing.show(item.url, reply, extra)

    async def _render(self, item: TargetItem, reply: Response, static: Document) -> None:
        try:
            view = await self._show(item, reply, static.is_shell)
            is_missing = (static.is_shell or item.need & Need.LOOKALIKE) and await self._is_soft_404(item, view)
        except NotRendered as error:
            self.do_without(item, static.is_shell, error)
            return
        if is_missing:
            item.document, item.reason = None, Reason.SOFT_404
            item.need |= Need.RENDERED
            return
        self._adopt(item, static, view)
        is_index = self.job.folder and item.url == self.job.options.start_urls[0]
        if is_index and static.is_shell and view.snapshot and not view.is_empty:
            self._app = App(reply, view.troubles)

    async def _is_soft_404(self, item: TargetItem, view: View) -> bool:
        if self.job.folder or (url := item.url) in self.starts:
            return False
        folders = [folder for folder in map(urls.folder_of, self.starts) if url.startswith(folder)]
        base = min(folders, key=len, default=urls.origin_of(url) + "/")
        return await self.browsing.routes.is_unknown(url, view, base, as_deep=bool(item.need & Need.LOOKALIKE))

    def _may_be_route(self, item: TargetItem, reply: Response) -> bool:
        """A folder has no files for its app's routes: whoever hosts it will serve the index there."""
        is_missing = reply.status == 404 and not reply.meta.get("location") and self.job.scope.is_own(item.url)
        media_type = media_type_of_path(item.url.partition("?")[0])
        is_hyperlinked = item.need & (Need.PAGE | Need.ANCHORS)
        return is_missing and (media_type in (None, *HTML_TYPES) or bool(is_hyperlinked and media_type in NAMESAKES))

    async def _try_route(self, item: TargetItem, reply: Response, app: App) -> None:
        try:
            view = await self._show(item, app.reply, is_shell=True)
            if view.is_empty and view.is_settled and (view.is_blank or view.troubles - app.troubles):
                self.browsing.routes.insist_on_data(view)
                return
            if await self.browsing.routes.is_unknown(item.url, view, app.reply.url, app.reply):
                return
            self._adopt(item, Document(Kind.PAGE, has_scripts=True, is_shell=True), view)
        except NotRendered as error:
            self.do_without(item, True, error)
        item.reply = app.reply.replace(url=item.url, request=reply.request)

    def _adopt(self, item: TargetItem, static: Document, view: View) -> None:
        item.need |= Need.RENDERED | Need.ANCHORS
        is_crawled = item.need & Need.PAGE
        links = view.links(links_of(static), keep_removed=True, is_shell=static.is_shell) if is_crawled else []
        item.document = with_links(view.describe(static), links, self.job.options.rewrites)
        is_start = item.url in self.starts and not (static.is_login or is_login(item.url))
        if is_start and view.is_login(self.job.scope.has_login):
            item.detail = Detail.SEEN_IN_PART
            self.doubts.add(Doubt.LOGIN, "pass a fresh login with --storage-state", item.url, is_gap=True)
        elif is_crawled:
            self.doubt(item, view)

    def doubt(self, item: TargetItem, view: View) -> None:
        url, is_start, routes = item.url, item.url in self.starts, view.routes
        if routes and (left := routes.unopened):
            cause = f"the browser stopped at {left[0]}, with {len(left):,} to go. Raise --timeout, or --exclude routes"
            self.doubts.add(Doubt.ROUTES, cause, url, is_gap=True)
        elif view.is_empty:
            cause = "it stayed empty after a script error" if view.errors else "it stayed empty"
            cause = f"it stayed empty without {view.lacks[0]}" if view.lacks and is_start else cause
            self.doubts.add(Doubt.SHELL, cause, url, is_gap=is_start)
        elif not view.is_settled or (routes and not routes.is_settled):
            self.doubts.add(Doubt.PART, "a request was still unanswered at the deadline", url)
        else:
            return
        item.detail = Detail.SEEN_IN_PART

    def do_without(self, item: TargetItem, is_shell: bool, error: NotRendered) -> None:
        cause, has_browser = str(error), not isinstance(error, NoBrowser)
        for_anchors, is_crawled = item.need & Need.RENDERED, bool(item.need & Need.PAGE)
        item.need |= Need.RENDERED  # or the next run would take the page as unchanged, and not render it either
        if has_browser:
            item.reason, item.detail = Reason.UNREADABLE, cause  # which also keeps its anchors from being judged
        elif is_shell or not for_anchors:
            item.detail = Detail.SEEN_IN_PART
        if is_shell and item.url in self.starts:
            self.doubts.add(Doubt.START, cause, item.url, is_gap=True)
        elif is_shell and is_crawled:
            self.doubts.add(Doubt.SHELL, cause, item.url, is_gap=has_browser or self.job.options.render == "always")
        elif item.need & Need.LOOKALIKE:
            self.doubts.add(Doubt.LOOKALIKE, cause, item.url, is_gap=has_browser and is_crawled)
        elif for_anchors:
            self.doubts.add(Doubt.ANCHORS, cause, item.url)
        else:
            self.doubts.add(Doubt.PAGE, cause, item.url, is_gap=is_crawled)
