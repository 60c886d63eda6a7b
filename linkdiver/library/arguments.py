"""Checks of argument types, so that a mistake is named where it is made."""

from collections.abc import Iterable
from types import NoneType
from typing import TypeVar

T = TypeVar("T")


def require(name: str, value: object, *types: type) -> None:
    """
    >>> require("base_url", 7, str, NoneType)
    Traceback (most recent call last):
    TypeError: base_url must be str or None, not int
    """
    if not isinstance(value, types):
        wanted = " or ".join("None" if kind is NoneType else kind.__name__ for kind in types)
        raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def list_of(name: str, values: Iterable[T], kind: type[T]) -> list[T]:
    # A string is iterable too, and would be taken apart into letters.
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be an iterable of {kind.__name__}, not {type(values).__name__}")
    items = list(values)
    for item in items:
        if not isinstance(item, kind):
            require(f"each of {name}", item, kind)
    return items
