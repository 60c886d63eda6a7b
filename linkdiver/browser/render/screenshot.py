"""Takes a dive's picture of its page."""

from typing import TYPE_CHECKING

from linkdiver.browser.render.snapshot import Snapshot, take_snapshot
from linkdiver.model import PlacedLink
from linkdiver.model.sought_link import SoughtLink

if TYPE_CHECKING:
    from playwright.async_api import Page

WIDEST, HIGHEST = 4096, 16_384
REVEAL = """async ({ elements }, number) => {
  const element = elements[number];
  for (let at = element; at; at = at.parentElement) if (at.parentElement instanceof HTMLDetailsElement
    && at.localName !== "summary") at.parentElement.open = true;
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  await new Promise((resume) => requestAnimationFrame(() => requestAnimationFrame(resume)));
}"""


async def take_screenshot(
    page: "Page", snapshot: Snapshot, sought: SoughtLink | None, seconds: float
) -> tuple[bytes, Snapshot]:
    """Of the whole page or, if that would not show the sought link, of the window once it has been scrolled to it.

    The snapshot that comes with it has its boxes in the picture's pixels.
    """
    link = sought.among(snapshot.links) if sought else None
    if not (link and link.element.visible and link.placement) or link.placement.is_within(WIDEST, HIGHEST):
        return await page.screenshot(
            full_page=True, clip={"x": 0, "y": 0, "width": WIDEST, "height": HIGHEST}, timeout=seconds * 1000
        ), snapshot
    await snapshot.handle.evaluate(REVEAL, link.placement.element)
    snapshot = await take_snapshot(page)
    left, top = await page.evaluate("[scrollX, scrollY]")
    snapshot.links = [_moved(each, -left, -top) for each in snapshot.links]
    return await page.screenshot(timeout=seconds * 1000), snapshot


def _moved(link: PlacedLink, right: float, down: float) -> PlacedLink:
    if not (link.placement and (box := link.placement.box)):
        return link
    return link._replace(placement=link.placement._replace(box=box._replace(x=box.x + right, y=box.y + down)))
