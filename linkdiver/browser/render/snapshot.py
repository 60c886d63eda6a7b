"""Reads the links of a page in a browser, as it is now. It needs a Playwright page, and nothing of a crawl."""

from dataclasses import dataclass
from importlib.resources import files
from typing import TYPE_CHECKING

from linkdiver.extract.html import read_page
from linkdiver.extract.resolver import Resolver, TooLarge
from linkdiver.model import Document, PlacedLink, Placement, limits, links_of, urls
from linkdiver.model.placement import SOURCE_LENGTH, Box
from linkdiver.model.printable import SURROGATE

if TYPE_CHECKING:
    from playwright.async_api import JSHandle, Page

SCRIPT = files("linkdiver.browser.render").joinpath("snapshot.js").read_text("utf-8")


@dataclass
class Snapshot:
    url: str  # as the address bar has it
    loaded_from: str  # differs once a script has used the history API
    document: Document  # its title, anchors and the like
    links: list[PlacedLink]  # in document order, with `visible` measured, and without lines
    texts: list[str]  # the pieces of text that are shown
    handle: "JSHandle"  # until the page is left, `handle.elements[placement.element]` is a link's element


async def take_snapshot(page: "Page", sources: bool = True) -> Snapshot:
    """Raises TooLarge past a limit. It has no deadline of its own, and an endless script keeps it from returning."""
    handle = await page.evaluate_handle(SCRIPT)
    url, loaded_from, charset, markup, texts = await handle.evaluate("snapshot => snapshot.read()")
    if len(markup) > limits.BODY_BYTES:
        raise TooLarge(f"more than {limits.BODY_BYTES // 2**20} MB of markup")
    url = urls.split_login(url)[0]
    document = read_page(SURROGATE.sub("\ufffd", markup), url.partition("#")[0], charset, Resolver())
    # Where a script has nested what HTML cannot, the parser moves elements and makes copies, which have no line.
    found = sorted((link for link in links_of(document) if link.line), key=lambda link: link.line or 0)
    numbers = [(link.line or 0) - 1 for link in found]
    boxes, outer = await handle.evaluate(
        "(snapshot, wanted) => snapshot.measure(...wanted)", [str(numbers), SOURCE_LENGTH if sources else 0]
    )
    links = []
    for link, number, measures, source in zip(found, numbers, boxes.split("\n"), outer.split("\0"), strict=False):
        visible, clipped, *box = (round(float(measure), 2) for measure in measures.split(","))
        shown_source = urls.without_password(source) if document.logins else source
        placement = Placement(number, shown_source, Box(*box), bool(clipped))
        element = link.element._replace(visible=bool(visible))
        links.append(link._replace(element=element, line=None, placement=placement))
    return Snapshot(url, loaded_from, document, links, texts.split("\n"), handle)
