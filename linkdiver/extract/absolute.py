"""Makes one href absolute, as a browser would."""

import re
from urllib.parse import quote

import can_ada

from linkdiver.model import limits, urls

SHOWN_OF_LONG_URL = 100
NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def encode_query(href: str, encoding: str) -> str:
    """Browsers spell a query in the page's own encoding, and the rest of a URL in UTF-8.

    >>> encode_query("café?q=é#é", "windows-1252")
    'café?q=%E9#é'
    """
    from w3lib.encoding import resolve_encoding

    codec = resolve_encoding(encoding) or "utf-8"
    rest, hash_sign, fragment = href.partition("#")
    path, question_mark, query = rest.partition("?")
    query = NOT_ASCII.sub(lambda run: quote(run[0], encoding=codec, errors="xmlcharrefreplace"), query)
    return path + question_mark + query + hash_sign + fragment


def absolute(href: str, base: can_ada.URL, encoding: str) -> tuple[str, str, str | None]:
    """The URL, the href to show, and the Authorization header that a password in it stands for.

    Neither of the first two keeps a password, the payload of a data: URL or an absurd length.
    """
    legacy = not href.isascii() and not encoding.upper().startswith("UTF")
    try:
        url, login = urls.split_login(urls.spelled(base + (encode_query(href, encoding) if legacy else href)))
    except (ValueError, TypeError):  # TypeError: a lone surrogate
        url = urls.without_password(href)
        return url, url, None
    if len(url) > SHOWN_OF_LONG_URL and url.startswith("data:"):
        url = href = url[:SHOWN_OF_LONG_URL] + "…"
    elif len(url) > limits.URL_LENGTH:  # browsers refuse it, and the leading mark keeps it unparsable once cut
        url = href = f"…{url[:SHOWN_OF_LONG_URL]}…"
        login = None
    return url, url if login else href, login
