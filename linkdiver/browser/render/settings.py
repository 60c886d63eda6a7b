"""What a spider adds to its settings to have pages rendered. No browser code is imported until one is."""

from typing import Any

from linkdiver.browser import visit
from linkdiver.options.check import Options

MIDDLEWARE = "linkdiver.middlewares.render.RenderMiddleware"
RENDER_SETTINGS: dict[str, Any] = visit.SETTINGS | {"SPIDER_MIDDLEWARES": {MIDDLEWARE: 400}}


def browser_settings(options: Options) -> dict[str, Any]:
    """Unless the user names a browser, either will do."""
    return {"PLAYWRIGHT_BROWSER_TYPE": options.browser} if "browser" in options.given else {}
