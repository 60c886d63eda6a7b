"""Whether a redirect leads to a page's new address, or only to something that stands in for a page that has gone."""

import re

from linkdiver.detect.login import leads_to_login
from linkdiver.model import urls

INDEX = re.compile(r"/(index|default|home)(\.\w+)?/?$", re.IGNORECASE)
LANGUAGE = re.compile(r"/[a-z]{2}([-_][a-z]{2,4})?", re.IGNORECASE)
APOLOGY = re.compile(r"(?<![a-z0-9])(40[34]|410|not[-_]?found|(page)?notfound|error(?=[./?]|page|$))(?![0-9])", re.I)


def _path(url: str) -> str:
    return INDEX.sub("", urls.up_to_path(url)[len(urls.origin_of(url)) :]).rstrip("/").lower()


def _is_home(url: str) -> bool:
    return not (path := _path(url)) or bool(LANGUAGE.fullmatch(path))


def is_stand_in(old: str, new: str, home: str) -> bool:
    """A home page, a section above the old page, a login or an error page is one.

    >>> news = ("/", "/en-us/", "/docs/", "/sign-in", "/404.html", "/docs/rye/", "/bread/rye")
    >>> [is_stand_in("https://a.test/docs/rye", f"https://a.test{new}", "https://b.test/") for new in news]
    [True, True, True, True, True, False, False]
    >>> is_stand_in("http://a.test/", "https://www.a.test/en/", "https://b.test/")
    False
    """
    if _path(old) == _path(new):
        return "?" in old and "?" not in new and _is_home(new)  # `/?p=12` named a page.
    is_home = _is_home(new) or urls.up_to_path(new).rstrip("/") == home.rstrip("/")
    is_above = _path(old).startswith(f"{_path(new)}/")
    is_apology = APOLOGY.search(_path(new)) and not APOLOGY.search(_path(old))
    was_home = not _path(old) and "?" not in old
    return bool(((is_home or is_above) and not was_home) or is_apology or leads_to_login(old, new))
