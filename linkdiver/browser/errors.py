"""How a request in the browser fails. A site's failure is Scrapy's own exception for it, or one derived from that."""

from scrapy.exceptions import DownloadFailedError, DownloadTimeoutError


class BrowserFailed(Exception):
    """The tab, the browser or its driver died. This says nothing about the site."""


class BrowserUnavailable(BrowserFailed):
    """There is no browser, or it does not start: every later request will fail too."""


class TabOccupied(Exception):
    """The tab's previous page may have kept this one from loading."""


class PageTimeout(DownloadTimeoutError):
    """The page was not parsed in time, or its scripts left no room to inspect it."""

    def __init__(self, url: str) -> None:
        super().__init__(f"{url} did not answer in time")
        self.url = url  # after any redirects that were followed by then


class ProxyFailed(DownloadFailedError):
    """The user's proxy cannot be reached. This says nothing about the site."""


class AddressRefused(DownloadFailedError):
    """The page, or a redirect on the way to it, is on an address that the visit does not allow."""
