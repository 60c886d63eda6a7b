"""Tells names that look the same to their author, although a server keeps them apart."""

from unicodedata import normalize
from urllib.parse import unquote


def folded(name: str) -> str:
    r"""The same for all letter cases and Unicode normal forms of a name.

    >>> folded("Cre\u0300me") == folded("CR\u00c8ME")
    True
    """
    return name.lower() if name.isascii() else normalize("NFC", name).lower()


def differ_in_normal_form(url: str, other: str) -> bool:
    """Whether one writes an accent as part of its letter and the other apart, and at most their case differs too.

    >>> differ_in_normal_form("/th%C3%A9", "/the%CC%81"), differ_in_normal_form("/th%C3%A9", "/TH%C3%89")
    (True, False)
    """
    url, other = unquote(url), unquote(other)
    return url.lower() != other.lower() and folded(url) == folded(other)


def differ_in_case(url: str, other: str) -> bool:
    """
    >>> differ_in_case("/th%C3%A9", "/th%C3%89"), differ_in_case("/th%C3%A9", "/the%CC%81")
    (True, False)
    """
    return unquote(url).lower() == unquote(other).lower()
