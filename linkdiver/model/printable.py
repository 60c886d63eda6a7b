"""Keeps a site's text from steering a terminal or breaking a file format."""

import re

# Control characters, line separators, marks that reorder the text around them, and what XML forbids.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
ERASE_LINE = "\r\x1b[K"
SURROGATE = re.compile("[\ud800-\udfff]")  # no encoding can hold one


def printable(text: str) -> str:
    r"""The text on one line, with each such character spelled out.

    >>> print(printable("\x1b[2Jcafé\n"))
    \x1b[2Jcafé\n
    """
    return text if text.isprintable() else UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
