"""Takes a dive's picture of its page."""

from typing import TYPE_CHECKING

from linkdiver.browser.render.snapshot import Snapshot, take_snapshot
from linkdiver.model import PlacedLink
from linkdiver.model.sought_link import SoughtLink

if TYPE_CHECKING:
    from playwright.async_api import FloatRect, Page

WIDEST, HIGHEST = 4096, 16_384
LARGEST: "FloatRect" = {"x": 0, "y": 0, "width": WIDEST, "height": HIGHEST}
REVEAL = """async ({ elements, shownFor }, number) => {
  const element = shownFor(elements[number]);
  for (let at = element; (at = at.parentElement?.closest("details")); ) at.open = true;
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
    if not (link and link.placement and link.placement.has_area) or link.placement.is_within(WIDEST, HIGHEST):
        return await page.screenshot(full_page=True, clip=LARGEST, timeout=seconds * 1000), snapshot
    await snapshot.handle.evaluate(REVEAL, link.placement.element)
    snapshot = await take_snapshot(page)
    left, top, width, height = await snapshot.handle.evaluate("({ corner }) => [...corner(), innerWidth, innerHeight]")
    snapshot.links = [_moved(each, -left, -top) for each in snapshot.links]
    # Playwright's own picture of the window shows another part of a wide page that runs from right to left.
    window: FloatRect = {"x": left, "y": top, "width": width, "height": height}
    return await page.screenshot(full_page=True, clip=window, timeout=seconds * 1000), snapshot


def _moved(link: PlacedLink, right: float, down: float) -> PlacedLink:
    if not (link.placement and (box := link.placement.box)):
        return link
    return link._replace(placement=link.placement._replace(box=box._replace(x=box.x + right, y=box.y + down)))
