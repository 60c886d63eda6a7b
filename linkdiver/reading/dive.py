"""The rendering step of a dive: it takes the start page in detail, and lets no link of it be crawled."""

from msgspec.structs import replace
from scrapy.http import Response

from linkdiver.browser.render.listing import listed, placed_in_html
from linkdiver.browser.render.view import Extra, NoBrowser, NotRendered, View
from linkdiver.model import Capture, Cause, Document, Kind, Need, Reading, links_of, urls, with_links
from linkdiver.model.sought_link import SoughtLink
from linkdiver.reading.render import RenderStep, Work


class DiveStep(RenderStep):
    fetches = False  # If true, the page's links are requested.
    capture: Capture | None = None  # If there is one, it stands in for the browser.
    sought: SoughtLink | None = None  # If there is one, the screenshot shows it.

    def _work_for(self, reading: Reading, reply: Response) -> Work | None:
        if reading.need & Need.PAGE and (static := reading.document):
            return self._dive(reading, self._for_browser(reading, reply, static), static)
        return super()._work_for(reading, reply)

    def _wants(self, reading: Reading, static: Document) -> bool:
        """Only a browser can tell whether a link leads to a route that the app knows."""
        return static.is_shell and self._scope.crawls(reading.url) and not self._browsing.obstacle

    async def _dive(self, reading: Reading, reply: Response, static: Document) -> Reading:
        if static.kind is not Kind.PAGE:
            return replace(reading, document=None)
        reading, view = (
            (reading, View()) if self._leads_on(static.refresh) else await self._view(reading, reply, static)
        )
        document = view.describe(static)
        if not view.snapshot and self._leads_on(document.refresh):
            # The user is asking about the page that a visitor ends up on.
            return replace(reading, status_code=302, content_type="none", location=document.refresh, document=None)
        written = links_of(static) if view.snapshot else placed_in_html(static, reply.body)
        links = listed(view.links(written, keep_removed=False, is_shell=static.is_shell))
        document = with_links(document, links, self._options.rewrites)
        document.outlinks = self._to_request(document.outlinks) if self.fetches else {}
        placements, need = [link.placement for link in links], reading.need | Need.RENDERED
        return replace(reading, document=document, placements=placements, screenshot=view.screenshot, need=need)

    def _leads_on(self, url: str | None) -> bool:
        return bool(url and urls.is_web(url) and not self._scope.reason_to_skip(url))

    async def _view(self, reading: Reading, reply: Response, static: Document) -> tuple[Reading, View]:
        if self.capture:
            return reading, View.of(self.capture)
        _, hash_sign, fragment = str(self._options.start[0]).partition("#")  # It may choose the app's view.
        try:
            view = await self._browsing.show(reading.url + hash_sign + fragment, reply, self.sought or Extra.DETAIL)
        except NotRendered as error:
            if isinstance(error, NoBrowser) and not static.is_shell:
                return replace(reading, shortfall=(Cause.HTML_ONLY, str(error))), View()
            return self._without_view(reading, static.is_shell, error), View()
        return self._with_shortfall(reading, view), view

    def _to_request(self, outlinks: dict[str, int]) -> dict[str, int]:
        """An own page is read, as in a check, but only for its anchors."""
        crawls = self._scope.crawls
        return {
            url: need & (Need.ANCHORS | Need.USABILITY)
            | (Need.ANCHORS if need & Need.PAGE and urls.is_web(url) and crawls(url) else Need.STATUS)
            for url, need in outlinks.items()
        }
