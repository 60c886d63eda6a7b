"""Spells a URL for people. What is shown leads where the URL does, and cannot pass for another address."""

import re
import unicodedata
from collections.abc import Container
from urllib.parse import unquote

from linkdiver.model.urls import parse

WEB_URL = re.compile(r"(https?://(?:[^/?#]*@)?)([^/?#:]*)(.*)", re.DOTALL)
# An escaped ASCII character may mean something else than the plain one, so only the others are decoded.
ESCAPED_TEXT = re.compile("(?:%[89a-f][0-9a-f])+", re.IGNORECASE)
# Unicode calls these letters or marks, but they show nothing.
BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
# The marks of these letters are hard to overlook. An acute on an i, or a dot below, is not.
PLAINLY_LATIN = re.compile("[-a-z0-9àáâãäåæçèéêëñòóôõöøùúûüýÿßăąćčđęěğłńňőœřśşšůűźżž]+")


def readable(url: str, own_hosts: Container[str] = ()) -> str:
    """
    >>> readable("https://xn--bcher-kva.test/caf%C3%A9%2Fa%20b?q=%E2%80%AE")
    'https://bücher.test/café%2Fa%20b?q=%E2%80%AE'
    """
    if ("%" not in url and "xn--" not in url) or not (parts := WEB_URL.fullmatch(url)):
        return url
    start, host, rest = parts.groups()
    decoded = ESCAPED_TEXT.sub(_letters, rest)
    # An accent that is written apart from its letter looks the same as the joined one, and names another file.
    return start + _host(host, host in own_hosts) + (decoded if unicodedata.is_normalized("NFC", decoded) else rest)


def _letters(escaped: re.Match[str]) -> str:
    text = unquote(escaped[0])  # Bytes that are not UTF-8 become a symbol.
    is_visible = all(unicodedata.category(char)[0] in "LMN" for char in text) and not BLANK.search(text)
    return text if is_visible else escaped[0]


def _host(host: str, is_own: bool) -> str:
    """In Unicode if the user named it, if it is plainly Latin, or if all of it is in one other script.

    >>> [_host(host, False) for host in ("xn--e1afmkfd.xn--p1ai", "xn--80ak6aa92e.com")]
    ['пример.рф', 'xn--80ak6aa92e.com']
    """
    try:
        labels = [each[4:].encode().decode("punycode") if each[:4] == "xn--" else each for each in host.split(".")]
    except UnicodeError:
        return host
    name = ".".join(labels)
    if name == host or not (parsed := parse(f"http://{name}/")) or parsed.hostname != host:
        return host
    letters = re.sub("[-.0-9]", "", name.removeprefix("www."))
    scripts = {unicodedata.name(char, "").partition(" ")[0] for char in letters}
    is_plain = all(map(PLAINLY_LATIN.fullmatch, labels)) or (len(scripts) == 1 and scripts != {"LATIN"})
    return name if is_own or is_plain else host
