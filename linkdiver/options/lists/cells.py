"""What one cell of a list is: an address, a heading, a status or just words."""

import re

# Nothing but an address begins like this, so these cells decide which columns hold addresses.
PLAIN_ADDRESS = re.compile(r"https?://|/(?![\s/])|//\w|www\.[\w-]+\.\w", re.IGNORECASE)
# These may be addresses too: bakery.test/menu, shop/rye, menu.html and htp://bakery.test.
LIKELY_ADDRESS = re.compile(
    r"(?!n/a$|[^/]*@|(text|image|application|font)/[\w+-]+$)"
    r"((?i:[a-z]+:/|https?[:/]|(mailto|tel):|[\w.-]+:[0-9]+/).*|\S*\.[a-z]{2,}[0-9]?([/?#:]\S*)?"
    r"|(?=.*[a-z])[a-z0-9.][^\s/]*/\S*)"
)
SLUG = re.compile(r"[a-z][\w-]*")
# A host's rule for many addresses: /blog/*, /blog/:slug, /$1, ^/blog/(.*)$
PATTERN = re.compile(r"^\^|[/.]\*|\*\)?\$?$|/:[a-z]|\$[0-9]+(/|$)|\(\.[*+]\)|\$$")
STATUS = re.compile(r"([234][01][0-9])(\.0|!)?")
HEADING = re.compile(r"ur[li]|add?ress|page|path|link|seite|pfad|^loc$|^(old|new|from|to|source|target)$", re.I)


def is_address(cell: str) -> bool:
    """
    >>> [is_address(cell) for cell in ("/a b", "bakery.test", "shop/rye", "n/a", "1.5", "4/3/27", "Old/New", "a@b.de")]
    [True, True, True, False, False, False, False, False]
    """
    return bool(PLAIN_ADDRESS.match(cell) or LIKELY_ADDRESS.fullmatch(cell))


def tidy(cell: str) -> str:
    r"""Takes off what copying adds.

    >>> tidy("\ufeff <https://a.test/>\xa0"), tidy("'/a'"), tidy("/a'")
    ('https://a.test/', '/a', "/a'")
    """
    cell = cell.strip().strip("\ufeff\u200b\u200e\u200f\x1a").strip()
    return cell[1:-1].strip() if cell[:1] + cell[-1:] in ("<>", "''", '""', "“”", "``") else cell
