"""Runs the survey's scripts in a loaded page."""

import asyncio
import logging
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

from playwright.async_api import ElementHandle, FloatRect, Frame, Page
from playwright.async_api import Error as PlaywrightError

from linkdiver.model import urls
from linkdiver.survey.findings import Subdocument
from linkdiver.survey.json_shapes import read_subdocument
from linkdiver.survey.script import read_result

logger = logging.getLogger(__name__)

INVENTORY = files("linkdiver.survey").joinpath("inventory.js").read_text("utf-8")
BROWSERS_OWN = re.compile(r"chrome|resource:|about:\w*error")  # error pages and built-in viewers
# Each optional step is given up after this share of the inspection's time, so that the other results are kept.
FRAMES_SHARE, SCREENSHOTS_SHARE, SCRIPT_SHARE = 0.3, 0.6, 0.9
FRAME_TROUBLE = (PlaywrightError, TimeoutError, KeyError, TypeError)  # frames come and go, and may answer anything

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
        began = asyncio.get_running_loop().time()
        top = await page.evaluate(INVENTORY, {})
        frames = {page.main_frame: _subdocuments(top)}
        if self.frames:
            frames |= await _frames_in(page.main_frame, None, began + self.seconds * FRAMES_SHARE)
        inspection = Inspection(_links(top), list(dict.fromkeys(chain.from_iterable(frames.values()))))
        if screenshots:
            await _screenshots(page, inspection.subdocuments, screenshots, began + self.seconds * SCREENSHOTS_SHARE)
        if self.script:
            deadline = began + self.seconds * SCRIPT_SHARE
            inspection.results = await asyncio.gather(*(_run(self.script, frame, deadline) for frame in frames))
        return inspection


def _links(inventory: Any) -> list[str]:
    return [urls.split_login(url.href)[0] for url in map(urls.parse, str(inventory["links"]).split("\n")) if url]


def _subdocuments(inventory: Any) -> list[Subdocument]:
    """A page can redefine what the script calls, so nothing in its answer is trusted to be well-formed."""
    found = []
    for described in inventory["subdocs"]:
        with suppress(KeyError, TypeError, ValueError, AttributeError):
            subdocument = read_subdocument(described)
            if url := urls.parse(subdocument.url):
                found.append(replace(subdocument, url=urls.split_login(url.href)[0]))
    return found


async def _frames_in(parent: Frame, outer: Any, deadline: float) -> Frames:
    """The frames at any depth that could be looked into, each with its own subdocuments."""

    async def enter(element: ElementHandle) -> Frames:
        with suppress(*FRAME_TROUBLE):
            async with asyncio.timeout_at(deadline):
                place = await parent.evaluate(INVENTORY, {"frame": element, "outer": outer})
                frame = await element.content_frame()
                # A lazy frame has no document until it is scrolled to, and a call into it would wait for one.
                if not frame or BROWSERS_OWN.match(frame.url) or (place["isLazy"] and not urls.is_web(frame.url)):
                    return {}
                inventory = await frame.evaluate(INVENTORY, {"outer": place})
            return {frame: _subdocuments(inventory)} | await _frames_in(frame, place, deadline)
        return {}

    elements = []
    with suppress(*FRAME_TROUBLE):
        async with asyncio.timeout_at(deadline):
            elements = await parent.query_selector_all("iframe, frame, embed, object") if parent.child_frames else []
    return {frame: found for nested in await asyncio.gather(*map(enter, elements)) for frame, found in nested.items()}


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
    for place, subdocument in enumerate(subdocuments, 1):
        if subdocument.is_of_interest(page.url):
            x, y, w, h = subdocument.bounds
            clip: FloatRect = {"x": x + left, "y": y + top, "width": w, "height": h}
            try:
                async with asyncio.timeout_at(deadline):
                    await page.screenshot(path=f"{stem}-{place}.png", clip=clip, full_page=True)
            except (PlaywrightError, OSError) as error:  # TimeoutError is an OSError
                logger.warning("No screenshot %s-%d.png: %s", stem, place, str(error).partition("\n")[0] or "too slow")
