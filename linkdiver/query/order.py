"""The orders that links can come in."""

from enum import StrEnum
from typing import Self


class Order(StrEnum):
    label: str  # in a menu

    def __new__(cls, name: str, label: str = "") -> Self:
        order = str.__new__(cls, name)
        order._value_, order.label = name, label
        return order

    DOM = "dom", "DOM"
    DOM_REVERSE = "dom-reverse", "DOM (Reverse)"
    A_Z = "a-z", "A-Z"
    Z_A = "z-a", "Z-A"

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        """
        >>> Order("DOM (Reverse)"), Order("A-z")
        (<Order.DOM_REVERSE: 'dom-reverse'>, <Order.A_Z: 'a-z'>)
        """
        return next((order for order in cls if str(value).lower() in (order, order.label.lower())), None)

    @property
    def by_url(self) -> bool:
        """Whether links have to be sorted. They are stored in document order."""
        return self in (Order.A_Z, Order.Z_A)
