"""Links to the visitor's own machine: those that a preview server left behind, and those that a tutorial means."""

import re

from linkdiver.model import urls

NAME = r"(localhost|127\.[0-9]|0\.0\.0\.0|\[::1])"
NAMED = re.compile(NAME, re.IGNORECASE)
WRITTEN = re.compile(rf"//(?i:([\w.-]{{1,100}}\.)?{NAME})")  # It finds candidates among hrefs, and fast.


def is_localhost(url: str) -> bool:
    """
    >>> [is_localhost(url) for url in ("http://localhost:1313/a", "http://0.0.0.0:4000/", "http://localhost.test/")]
    [True, True, False]
    """
    address = url.partition("//")[2]
    return url.startswith(urls.WEB_SCHEMES) and (
        urls.is_this_machine(address) or address.startswith(("0.0.0.0:", "0.0.0.0/"))
    )


def is_example(href: str, text: str) -> bool:
    """Whether a hyperlink tells its readers that it leads to their own machine.

    >>> is_example("http://localhost:8000/", "localhost:8000"), is_example("http://localhost:8000/", "Menu")
    (True, False)
    """
    return bool(WRITTEN.search(href) and NAMED.search(text))
