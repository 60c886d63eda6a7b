"""The URL that a link stands for, where that is not the one which its href resolves to."""

from linkdiver.model import Element, Role
from linkdiver.model.mixed_content import as_loaded
from linkdiver.model.policy import Policy

NO_ADDRESS = "about:empty"  # All empty attributes share it, so that one in a template is one problem.


def as_requested(url: str, element: Element, policy: Policy) -> tuple[str, Element]:
    if element.role is Role.EMPTY:
        return NO_ADDRESS, element
    # A link that is blocked already came before the <meta> that would have upgraded it.
    return (url, element) if element.role is Role.MIXED else as_loaded(url, element, policy)
