"""Which of a page's links a dive lists, and where they are when no browser can tell."""

from collections import defaultdict, deque
from collections.abc import Iterable

from linkdiver.extract.references import references_of
from linkdiver.model import Document, PlacedLink, Placement, links_of, urls
from linkdiver.model.html_tree import parse
from linkdiver.model.placement import SOURCE_LENGTH

# Of these attributes, an element gives only the first that yields a URL. Others, such as `srcset`, come on top.
RIVALS = ("href", "onclick", "action", "src")


def listed(links: Iterable[PlacedLink]) -> list[PlacedLink]:
    """Leaves out `mailto:` and the like, but not a URL that is too broken to have a scheme."""
    kept = [link for link in links if urls.is_web(link.url) or not urls.parse(link.url)]
    rivals: dict[int, list[PlacedLink]] = defaultdict(list)
    for link in kept:
        if link.placement and link.element.attribute in RIVALS:
            rivals[link.placement.element].append(link)
    ranked = (sorted(held, key=lambda link: RIVALS.index(link.element.attribute)) for held in rivals.values())
    losers = {id(link) for held in ranked for link in held[1:]}
    return [link for link in kept if id(link) not in losers]


def placed_in_html(document: Document, body: bytes) -> list[PlacedLink]:
    """A static page's links, each with the source of its element."""
    places: dict[tuple[str, str, int | None], deque[Placement]] = defaultdict(deque)
    for number, node in enumerate(parse(body, document.encoding).iter_elements()):
        if references := list(references_of(node, visible=True)):
            source = node.html[:SOURCE_LENGTH]
            placement = Placement(number, urls.without_password(source) if document.logins else source, None)
            for href, element, line, _ in references:
                places[href, element.attribute, line].append(placement)

    def placed(link: PlacedLink) -> PlacedLink:
        waiting = places.get((link.href, link.element.attribute, link.line))
        return link._replace(placement=waiting.popleft()) if waiting else link

    return list(map(placed, links_of(document)))
