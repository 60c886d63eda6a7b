"""What a document's links make the crawl request."""

from collections.abc import Iterable
from functools import lru_cache

from linkdiver.model.content import FILE_TYPES
from linkdiver.model.document import Element, Need, Role
from linkdiver.model.link_type import LinkType

Outlink = tuple[str, int]  # a target, and a Need
LOADED_TYPES = (LinkType.IMAGE, *FILE_TYPES)


@lru_cache(1024)
def need_of(element: Element) -> int | None:
    """What a link asks of its target, or None if the target is not to be requested for it."""
    if element.role in (Role.NOT_A_GET, Role.IGNORED, Role.EMPTY, Role.NO_MAP, Role.UNREADABLE):
        return None
    if element.tag == "sitemap":
        return Need.SITEMAP
    if element.tag.startswith("link/") and "manifest" in element.tag.removeprefix("link/").split():
        return Need.MANIFEST
    if element.navigates:
        return Need.PAGE
    need = Need.LOADED if element.type in LOADED_TYPES else Need.STATUS
    need |= Need.HASHES * ("sha" in element.expects) | Need.IDS * (element.tag == "use")
    return need | Need.STYLESHEET if element.type is LinkType.STYLESHEET else need


def outlink_of(element: Element, url: str, target: str) -> Outlink | None:
    if (need := need_of(element)) is None:
        return None
    return target, need | Need.ANCHORS if need == Need.PAGE and "#" in url else need


def merged(outlinks: Iterable[Outlink | None]) -> dict[str, int]:
    """Each target, with all that its links ask of it.

    >>> merged([("a", Need.PAGE), None, ("b", Need.STATUS), ("a", Need.ANCHORS)])
    {'a': 5, 'b': 0}
    """
    needs: dict[str, int] = {}
    for target, need in filter(None, dict.fromkeys(outlinks)):
        needs[target] = needs.get(target, 0) | need
    return needs
