"""Runs the survey's scripts in a loaded page."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import FloatRect, Frame, JSHandle, Page

from linkdiver.model import urls
from linkdiver.survey.findings import LEAST_SIDE, Subdocument, listed
from linkdiver.survey.frames import BROWSERS_OWN, FRAME_TROUBLE, children_of, cleaned, let_frames_arrive, with_final_url
from linkdiver.survey.json_shapes import read_subdocument
from linkdiver.survey.script import read_result

logger = logging.getLogger(__name__)

INVENTORY, SIGHT = (files(__package__).joinpath(name).read_text("utf-8") for name in ("inventory.js", "sight.js"))
# Each optional step is given up after this share of the inspection's time, so that the other results are kept.
FRAMES_SHARE, SCREENSHOTS_SHARE, SCRIPT_SHARE = 0.5, 0.7, 0.9
ARRIVAL_SECONDS = 3  # how long frames that are on their way somewhere are waited for

Frames = dict[Frame, list[Subdocument]]


@dataclass
class Inspection:
    links: list[str]
    subdocuments: list[Subdocument]
    results: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Inspector:
    seconds: float
    script: str | None
    frames: bool

    async def inspect(self, page: Page, screenshots: Path | None) -> Inspection:
        """`screenshots` is the stem of this page's picture files."""
        began = _now()
        links, frames = await self._look_into(page.main_frame, None, began + self.seconds * FRAMES_SHARE)
        found = dict.fromkeys(chain.from_iterable(frames.values()))
        inspection = Inspection(links, [each for each in found if each.url or not each.is_same_origin(page.url)])
        if screenshots:
            await _screenshots(page, inspection.subdocuments, screenshots, began + self.seconds * SCREENSHOTS_SHARE)
        if self.script:
            deadline = began + self.seconds * SCRIPT_SHARE
            inspection.results = await asyncio.gather(*(_run(self.script, frame, deadline) for frame in frames))
        return inspection

    async def _look_into(self, frame: Frame, outer: Any, deadline: float) -> tuple[list[str], Frames]:
        """A document's links; and it and the frames that could be entered, each with its own subdocuments."""
        handle = await frame.evaluate_handle(INVENTORY, {"outer": outer})
        inventory = await handle.evaluate("({ links, subdocs }) => ({ links, subdocs })")
        described, sights, children = inventory["subdocs"], {}, {}
        if described:
            sights = await _sights(handle, outer, deadline)
            if not outer:
                await let_frames_arrive(frame.page, min(_now() + ARRIVAL_SECONDS, (_now() + deadline) / 2))
            children = await children_of(frame, handle, deadline)
        found = []
        for index, each in enumerate(described):
            # A page can redefine what the scripts call, so nothing in their answers is trusted to be well-formed.
            with suppress(KeyError, TypeError, ValueError, AttributeError):
                subdocument = read_subdocument(each | ({"sight": sights[index]["sight"]} if index in sights else {}))
                found.append(with_final_url(subdocument, children[index][0].url if index in children else ""))

        async def enter(index: int) -> Frames:
            child, element = children[index]
            with suppress(*FRAME_TROUBLE):
                async with asyncio.timeout_at(deadline):
                    place = await frame.evaluate(INVENTORY, {"frame": element, "outer": outer})
                    # A lazy frame has no document until it is scrolled to, and a call into it would wait for one.
                    is_unloaded = place["isLazy"] and not urls.is_web(child.url)
                    if is_unloaded or "wasUnloaded" in sights.get(index, ()) or BROWSERS_OWN.match(child.url):
                        return {}
                    # The frames inside get less time, so that one which hangs does not cost this one's results.
                    sooner = deadline - (deadline - _now()) / 5
                    return (await self._look_into(child, place | {"seen": sights.get(index)}, sooner))[1]
            return {}

        frames = {frame: found}
        for nested in await asyncio.gather(*map(enter, sorted(children) if self.frames else ())):
            frames |= nested
        return _links(inventory), frames


def _now() -> float:
    return asyncio.get_running_loop().time()


def _links(inventory: Any) -> list[str]:
    return list(filter(None, map(cleaned, str(inventory["links"]).split("\n"))))


async def _sights(inventory: JSHandle, outer: Any, deadline: float) -> dict[int, Any]:
    """By the place of each element in the inventory."""
    given = {"outer": outer and outer["seen"], "least": LEAST_SIDE, "patience": (deadline - _now()) * 1000 / 3}
    with suppress(*FRAME_TROUBLE):
        async with asyncio.timeout_at(deadline):
            return dict(enumerate(await inventory.evaluate(SIGHT, given)))
    return {}


async def _run(script: str, frame: Frame, deadline: float) -> dict[str, Any]:
    where = {"frame": urls.split_login(frame.url)[0] or "about:blank"} if frame.parent_frame else {}
    try:
        async with asyncio.timeout_at(deadline):
            return where | read_result(await frame.evaluate(script))
    except TimeoutError:
        return where | {"error": "the script did not return in time"}
    except PlaywrightError as error:
        return where | {"error": error.message.partition("\n")[0]}


async def _screenshots(page: Page, subdocuments: list[Subdocument], stem: Path, deadline: float) -> None:
    left, top = await page.evaluate("[scrollX, scrollY]")
    wanted = {subdocument.as_listed for subdocument in subdocuments if subdocument.is_of_interest(page.url)}
    # Pictures are numbered as the results' lines are, and those of frames that have no line come after.
    numbered = dict.fromkeys(listed(subdocuments) + [subdocument.as_listed for subdocument in subdocuments])
    for place, subdocument in enumerate(numbered, 1):
        if subdocument in wanted:
            x, y, w, h = subdocument.bounds
            clip: FloatRect = {"x": x + left, "y": y + top, "width": w, "height": h}
            try:
                async with asyncio.timeout_at(deadline):
                    await page.screenshot(path=f"{stem}-{place}.png", clip=clip, full_page=True)
            except (PlaywrightError, OSError) as error:  # TimeoutError is an OSError
                logger.warning("No screenshot %s-%d.png: %s", stem, place, str(error).partition("\n")[0] or "too slow")
