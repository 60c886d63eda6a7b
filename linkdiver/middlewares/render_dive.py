"""The render middleware of a dive: it takes the start page in detail, and lets no link of it be crawled."""

from collections.abc import Coroutine
from typing import Any

from scrapy.http import Response

from linkdiver.browser.render.doubts import Doubt
from linkdiver.browser.render.listing import listed, placed_in_html
from linkdiver.browser.render.view import Extra, NoBrowser, NotRendered, View
from linkdiver.dive.item import PageItem
from linkdiver.items import TargetItem
from linkdiver.middlewares.render import RenderMiddleware
from linkdiver.model import urls
from linkdiver.model.document import Document, Kind, Need
from linkdiver.model.placement import links_of, with_links
from linkdiver.net.responses import content_type_of


class DiveMiddleware(RenderMiddleware):
    def work_on(self, item: TargetItem, reply: Response) -> Coroutine[Any, Any, None] | None:
        if not (isinstance(item, PageItem) and item.need & Need.PAGE and (static := item.document)):
            return super().work_on(item, reply)
        if static.kind is not Kind.PAGE:
            item.document = None
            return None
        return self._dive(item, reply, static)

    def wants(self, item: TargetItem, static: Document) -> bool:
        """Only a browser can tell whether a link leads to a route that the app knows."""
        return static.is_shell and self.job.scope.crawls(item.url) and not self.browsing.obstacle

    async def _dive(self, item: PageItem, reply: Response, static: Document) -> None:
        view = View() if self._leads_on(static.refresh) else await self._view(item, reply, static)
        document = view.describe(static)
        if not view.snapshot and self._leads_on(document.refresh):
            # The user is asking about the page that a visitor ends up on.
            item.document = None
            item.reply = Response(item.url, 302, {"Location": document.refresh}, request=reply.request)
            return
        written = links_of(static) if view.snapshot else placed_in_html(static, reply.body, content_type_of(reply)[1])
        links = listed(view.links(written, keep_removed=False, is_shell=static.is_shell))
        item.document = with_links(document, links, self.job.options.rewrites)
        item.document.outlinks = self._to_request(item.document.outlinks)
        item.placements, item.screenshot = [link.placement for link in links], view.screenshot
        item.need |= Need.RENDERED

    def _leads_on(self, url: str | None) -> bool:
        return bool(url and urls.is_web(url) and not self.job.scope.reason_to_skip(url))

    async def _view(self, item: PageItem, reply: Response, static: Document) -> View:
        _, hash_sign, fragment = str(self.job.options.start[0]).partition("#")  # it may choose the app's view
        try:
            view = await self.browsing.show(item.url + hash_sign + fragment, reply, Extra.DETAIL)
        except NotRendered as error:
            if isinstance(error, NoBrowser) and not static.is_shell:
                self.doubts.add(Doubt.PAGE, str(error), item.url)
            else:
                self.do_without(item, static.is_shell, error)
            return View()
        self.doubt(item, view)
        return view

    def _to_request(self, outlinks: dict[str, int]) -> dict[str, int]:
        """An own page is read, as in a check, but only for its anchors."""
        if not self.job.info.is_fetched:
            return {}
        crawls = self.job.scope.crawls
        return {
            url: Need.ANCHORS if need & Need.PAGE and urls.is_web(url) and crawls(url) else need & Need.ANCHORS
            for url, need in outlinks.items()
        }
