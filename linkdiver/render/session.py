"""The browser of a crawl: its way out is the relay, and its pages tell when they have settled."""

from importlib.resources import files

from scrapy import Request

from linkdiver.browser.session import OpenContext, Session, Tab
from linkdiver.browser.visit import Context

ACTIVITY = files("linkdiver.render").joinpath("activity.js").read_text("utf-8")


class RelayedSession(Session):
    async def _open_context(self, context: Context) -> OpenContext:
        opened = await super()._open_context(context)
        opened.options["proxy"] = context.options["proxy"]
        return opened

    async def _open_tab(self, request: Request, context: OpenContext) -> Tab:
        tab = await super()._open_tab(request, context)
        await tab.page.add_init_script(ACTIVITY)
        return tab
