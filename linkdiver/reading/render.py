"""The step that has a browser show the pages which --render asks for, and takes their links from it."""

from collections.abc import Coroutine
from typing import Any, NamedTuple

from msgspec.structs import replace
from scrapy.http import Response

from linkdiver.browser.render.browsing import Browsing
from linkdiver.browser.render.view import Extra, NoBrowser, NotRendered, View
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.detect.login import is_login
from linkdiver.model import (
    HTML_TYPES,
    Cause,
    Detail,
    Document,
    Kind,
    Need,
    Reading,
    Reason,
    links_of,
    media_type_of_path,
    urls,
    with_links,
)
from linkdiver.options.check import Options

# Routes end like these, as /packages/chart.js does. A missing PDF or archive must not pass for a route's parameter.
ROUTE_LIKE = ("text/javascript", "text/css", "text/markdown", "text/x-python", "application/json", "application/x-sh")

Work = Coroutine[Any, Any, Reading]


class App(NamedTuple):
    """A folder's index, if it is a shell that showed a view. `troubles` are those that did not keep it from that."""

    reply: Response
    troubles: set[str]


class RenderStep:
    def __init__(self, options: Options, scope: Scope, browsing: Browsing, stop: StopSignal) -> None:
        self._options, self._scope, self._browsing, self._stop = options, scope, browsing, stop
        self._led_to: set[str] = set()  # These are the pages that a start page sends its visitors on to.
        self._app: App | None = None

    @property
    def _starts(self) -> set[str]:
        return self._scope.requested_starts | self._led_to

    async def __call__(self, reading: Reading, response: Response) -> Reading:
        if not reading.unchanged and (work := self._work_for(reading, response)):
            reading = await self._stop.unless_set(work)
        onward = reading.leads_on or (reading.document and reading.document.refresh)
        if onward and reading.url in self._starts:
            self._led_to.add(self._options.rewrites.hop(onward))
        return reading

    def _work_for(self, reading: Reading, reply: Response) -> Work | None:
        if (static := reading.document) and static.kind is Kind.PAGE and not static.refresh:
            is_wanted = reading.need & (Need.RENDERED | Need.LOOKALIKE) or self._wants(reading, static)
            return self._render(reading, self._for_browser(reading, reply, static), static) if is_wanted else None
        return self._try_route(reading, self._app) if self._app and self._may_be_route(reading) else None

    def _wants(self, reading: Reading, static: Document) -> bool:
        return bool(reading.need & Need.PAGE) and (static.is_shell or self._options.render == "always")

    def _for_browser(self, reading: Reading, reply: Response, static: Document) -> Response:
        """A file names no charset, and the browser would guess otherwise than our parser has."""
        headers = {"Content-Type": f"{reading.content_type}; charset={static.encoding}"}
        return Response(reply.url, headers=headers, body=reply.body) if reading.file else reply

    async def _show(self, reading: Reading, reply: Response, is_shell: bool) -> View:
        extra = Extra.HASH_ROUTES if is_shell and reading.need & Need.PAGE else None
        return await self._browsing.show(reading.url, reply, extra)

    async def _render(self, reading: Reading, reply: Response, static: Document) -> Reading:
        try:
            view = await self._show(reading, reply, static.is_shell)
            if (static.is_shell or reading.need & Need.LOOKALIKE) and await self._is_soft_404(reading, view):
                return replace(reading, document=None, reason=Reason.SOFT_404, need=reading.need | Need.RENDERED)
        except NotRendered as error:
            return self._without_view(reading, static.is_shell, error)
        is_index = self._options.folder and reading.url == self._options.start_urls[0]
        if is_index and static.is_shell and view.snapshot and not view.is_empty:
            self._app = App(reply, view.troubles)
        shown = self._with_view(reading, static, view)
        is_for_anchors = not (static.is_shell or reading.need & Need.LOOKALIKE or self._options.render == "always")
        is_whole = view.is_settled and not (shown.shortfall or view.refused_posts)
        return replace(shown, inputs=view.inputs) if is_for_anchors and is_whole else shown

    async def _is_soft_404(self, reading: Reading, view: View) -> bool:
        if self._options.folder or (url := reading.url) in self._starts:
            return False
        folders = [folder for folder in map(urls.folder_of, self._starts) if url.startswith(folder)]
        base = min(folders, key=len, default=urls.origin_of(url) + "/")
        return await self._browsing.routes.is_unknown(url, view, base, as_deep=bool(reading.need & Need.LOOKALIKE))

    def _may_be_route(self, reading: Reading) -> bool:
        """A folder has no files for its app's routes: whoever hosts it will serve the index there."""
        is_missing = reading.status_code == 404 and not reading.location and self._scope.is_own(reading.url)
        media_type = media_type_of_path(reading.url.partition("?")[0])
        is_hyperlinked = reading.need & (Need.PAGE | Need.ANCHORS)
        return is_missing and (media_type in (None, *HTML_TYPES) or bool(is_hyperlinked and media_type in ROUTE_LIKE))

    async def _try_route(self, missing: Reading, app: App) -> Reading:
        served = replace(missing, status_code=200, content_type="text/html")
        try:
            view = await self._show(missing, app.reply, is_shell=True)
            if view.is_empty and view.is_settled and (view.is_blank or view.troubles - app.troubles):
                self._browsing.routes.insist_on_data(view)
                return missing
            if await self._browsing.routes.is_unknown(missing.url, view, app.reply.url, app.reply):
                return missing
        except NotRendered as error:
            return self._without_view(served, True, error)
        return self._with_view(served, Document(Kind.PAGE, has_scripts=True, is_shell=True), view)

    def _with_view(self, reading: Reading, static: Document, view: View) -> Reading:
        is_crawled = reading.need & Need.PAGE
        links = view.links(links_of(static), keep_removed=True, is_shell=static.is_shell) if is_crawled else []
        document = with_links(view.describe(static), links, self._options.rewrites)
        reading = replace(reading, document=document, need=reading.need | Need.RENDERED | Need.ANCHORS)
        is_start = reading.url in self._starts and not (static.is_login or is_login(reading.url))
        if is_start and view.is_login(self._scope.has_login):
            shortfall = Cause.START_SCRIPT_LOGIN, "pass a fresh login with --storage-state"
            return replace(reading, detail=Detail.SEEN_IN_PART, shortfall=shortfall)
        return self._with_shortfall(reading, view) if is_crawled else reading

    def _with_shortfall(self, reading: Reading, view: View) -> Reading:
        is_start, routes = reading.url in self._starts, view.routes
        if routes and (left := routes.unopened):
            why = f"the browser stopped at {left[0]}, with {len(left):,} to go. Use --exclude to leave routes out"
            cause = Cause.ROUTES_LEFT
        elif view.is_empty:
            why = "it stayed empty after a script error" if view.errors else "it stayed empty"
            why = f"it stayed empty without {view.lacks[0]}" if view.lacks and is_start else why
            cause = Cause.SHELL_FAILED if is_start else Cause.SHELL
        elif not view.is_settled or (routes and not routes.is_settled):
            cause, why = Cause.UNSETTLED, "a request was still unanswered at the deadline"
        else:
            return reading
        return replace(reading, detail=Detail.SEEN_IN_PART, shortfall=(cause, why))

    def _without_view(self, reading: Reading, is_shell: bool, error: NotRendered) -> Reading:
        why, has_browser = str(error), not isinstance(error, NoBrowser)
        for_anchors, is_crawled = reading.need & Need.RENDERED, reading.need & Need.PAGE
        if has_browser:  # This reason also keeps the page's anchors from being judged.
            reading = replace(reading, reason=Reason.UNREADABLE, detail=why)
        elif is_shell or not for_anchors:
            reading = replace(reading, detail=Detail.SEEN_IN_PART)
        if is_shell and reading.url in self._starts:
            cause = Cause.START_IS_SHELL
        elif is_shell and is_crawled:
            cause = Cause.SHELL_FAILED if has_browser or self._options.render == "always" else Cause.SHELL
        elif reading.need & Need.LOOKALIKE:
            cause = Cause.LOOKALIKE_FAILED if has_browser and is_crawled else Cause.LOOKALIKE
        elif for_anchors:
            cause = Cause.ANCHORS
        else:
            cause = Cause.RENDERING_FAILED if is_crawled else Cause.HTML_ONLY
        # Without RENDERED, the next run would take the page as unchanged, and not render it either.
        return replace(reading, need=reading.need | Need.RENDERED, shortfall=(cause, why))
