"""Starts a browser that the user can see."""

from contextlib import AsyncExitStack, closing

from playwright.async_api import Browser as RunningBrowser
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Playwright

from linkdiver.browser.launch import Launch, browsers_to_try, why_none_started
from linkdiver.errors import InputError


async def start_visible(playwright: Playwright, name: str | None, stack: AsyncExitStack) -> RunningBrowser:
    """The first browser that starts. `stack` must be closed only after Playwright has stopped."""
    failures = {}
    for browser in browsers_to_try(name):
        launch = stack.enter_context(closing(Launch(browser)))
        try:
            return await playwright[browser.name].launch(headless=False, **launch.options)
        except PlaywrightError as error:
            failures[browser] = error
    raise InputError(f"--live needs a display and a browser, and none opened a window: {why_none_started(failures)}")
