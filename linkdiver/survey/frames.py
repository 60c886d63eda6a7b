"""Finds the frame of each embedded document, and where it has ended up."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import ElementHandle, Frame, JSHandle, Page, Request
from playwright.async_api import Error as PlaywrightError

from linkdiver.model import urls
from linkdiver.survey.findings import Subdocument

BROWSERS_OWN = re.compile(r"chrome|resource:|about:\w*error")  # error pages and built-in viewers
FRAME_TROUBLE = (PlaywrightError, TimeoutError, KeyError, TypeError)  # frames come and go, and may answer anything


def cleaned(address: str) -> str:
    return urls.split_login(url.href)[0] if (url := urls.parse(address)) else ""


def with_final_url(subdocument: Subdocument, frames_url: str) -> Subdocument:
    named, final = replace(subdocument, url=cleaned(subdocument.url)), cleaned(frames_url)
    # A frame that is blank, or shows the browser's error page, has not got anywhere.
    if final == "about:srcdoc" or (urls.is_web(final) and not named.url.startswith(urls.origin_of(final) + "/")):
        return replace(named, final_url=final)
    return named


async def let_frames_arrive(page: Page, deadline: float) -> None:
    """Waits for the frames that are blank or of the page's origin, and have been sent somewhere since it loaded."""

    def is_under_way(frame: Frame, request: Request) -> bool:
        if request.failure or (urls.is_web(frame.url) and urls.host_of(frame.url) != urls.host_of(page.url)):
            return False
        has_arrived = request.existing_response and urls.host_of(request.url) == urls.host_of(frame.url)
        return not has_arrived and not BROWSERS_OWN.match(frame.url)

    with suppress(*FRAME_TROUBLE):
        async with asyncio.timeout_at(deadline):
            while True:
                requests = [each for each in await page.requests() if each.resource_type == "document"]
                latest = {request.frame: request for request in requests if urls.is_web(request.url)}
                if not any(is_under_way(frame, latest[frame]) for frame in page.frames[1:] if frame in latest):
                    return
                await asyncio.sleep(0.1)


async def children_of(parent: Frame, inventory: JSHandle, deadline: float) -> dict[int, tuple[Frame, ElementHandle]]:
    """The frames in a document, by the place of their elements in its inventory."""
    children = {}

    async def find(child: Frame) -> None:
        with suppress(*FRAME_TROUBLE):
            async with asyncio.timeout_at(deadline):
                element = await child.frame_element()
                index = await inventory.evaluate("({ elements }, element) => elements.indexOf(element)", element)
                if index >= 0:
                    children[index] = child, element

    await asyncio.gather(*map(find, parent.child_frames))
    return children
