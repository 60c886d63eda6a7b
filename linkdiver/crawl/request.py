"""Builds the requests of a check."""

from collections.abc import Callable
from typing import Any

from scrapy import Request


def request_for(
    url: str,
    need: int,
    callback: Callable[..., Any] | None = None,
    errback: Callable[..., Any] | None = None,
    **meta: Any,
) -> Request:
    # The URL is already spelled as a browser would.
    meta = {"need": need, "verbatim_url": True, "download_handler": "web", **meta}
    return Request(url, callback, errback=errback, meta=meta, dont_filter=True)
