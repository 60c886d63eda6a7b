"""The download handler for a crawl's browser."""

from typing import TYPE_CHECKING

from linkdiver.browser.errors import BrowserFailed, BrowserUnavailable
from linkdiver.browser.handler import BrowserHandler

if TYPE_CHECKING:
    from linkdiver.browser.session import Session


class RelayedHandler(BrowserHandler):
    async def _start(self) -> "Session":
        from linkdiver.render.session import RelayedSession

        if not self._unavailable:
            await self.close()
            self._session = RelayedSession(self._crawler)
            try:
                await self._session.start()
                return self._session
            except BrowserFailed as error:
                await self.close()
                self._unavailable = str(error)
        raise BrowserUnavailable(self._unavailable)
