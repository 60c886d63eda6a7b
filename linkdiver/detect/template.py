"""Tells an HTML template from a page."""

import re

SHOWN_AS_CODE = re.compile(rb"<(pre|code|script|style|textarea)\b.*?(?:</\1|\Z)", re.IGNORECASE | re.DOTALL)
MARKS = (b"{{", b"{%", b"<%")


def is_template(markup: bytes) -> bool:
    """A page about templates has the same marks, but only in its code.

    >>> is_template(b'<a href="{{ url }}">'), is_template(b"<code>{{ url }}</code>")
    (True, False)
    """
    return any(mark in markup for mark in MARKS) and any(map(SHOWN_AS_CODE.sub(b"", markup).__contains__, MARKS))
