"""A page's links as the crawler sees them."""

from linkdiver.errors import InputError
from linkdiver.extract.html import read_page
from linkdiver.extract.resolver import Resolver, TooLarge
from linkdiver.library.arguments import require
from linkdiver.library.extract import extract_base_url
from linkdiver.library.url_lists import absolute_base
from linkdiver.model.document import PageLink as PageLink
from linkdiver.model.printable import SURROGATE
from linkdiver.model.urls import split_login


def extract_links(html: str | bytes, base_url: str | None = None) -> list[PageLink]:
    """Every link that a crawl would find in the page at `base_url`, in document order. Nothing is fetched.

    The page's own `<base href>` applies, as in a browser. If that is absolute, `base_url` may be left out.
    """
    require("html", html, str, bytes)
    url = split_login(absolute_base(extract_base_url(html) if base_url in (None, "") else base_url))[0]
    if isinstance(html, str):
        html = SURROGATE.sub("\N{REPLACEMENT CHARACTER}", html)  # as a browser does before it parses a URL
    try:
        document = read_page(html, url, None, Resolver())
    except TooLarge as error:
        raise InputError(f"the page has {error}") from None
    return list(document.links)
