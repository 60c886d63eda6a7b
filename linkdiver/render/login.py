"""What a browser starts with: the cookies of --cookies and --storage-state, and the local storage of the latter."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from linkdiver import urls
from linkdiver.cookie_file import SavedCookie
from linkdiver.errors import InputError
from linkdiver.text_file import read_text

LATEST_EXPIRY = 253_402_300_799  # that Playwright takes
LONGEST_COOKIE = 4096


def _origin(saved: Any) -> dict[str, Any]:
    items = [{"name": item["name"], "value": item["value"]} for item in saved.get("localStorage", ())]
    if not urls.is_web(saved["origin"]) or not all(isinstance(text, str) for item in items for text in item.values()):
        raise ValueError
    return {"origin": saved["origin"], "localStorage": items}


def read_local_storage(file: Path | None) -> list[dict[str, Any]]:
    """The `origins` of a storage state. A file that holds only cookies has none."""
    if not file or not (text := read_text(file).lstrip()).startswith("{"):
        return []
    try:
        return list(map(_origin, json.loads(text).get("origins") or ()))
    except (ValueError, KeyError, TypeError, AttributeError):
        expected = "a list of objects, each with an origin and its localStorage as names and values"
        raise InputError(f"{file}: expected `origins` to be {expected}") from None


def _is_acceptable(cookie: SavedCookie) -> bool:
    """One cookie that a browser refuses would keep it from starting."""
    pair = cookie.name + cookie.value
    if cookie.name.startswith("__Host-") and (cookie.domain.startswith(".") or cookie.path != "/"):
        return False
    if cookie.name.startswith(("__Host-", "__Secure-")) and not cookie.secure:
        return False
    well_formed = cookie.path.startswith("/") and urls.host_of(f"http://{cookie.domain.lstrip('.')}") and cookie.name
    return bool(well_formed) and ";" not in pair and "=" not in cookie.name and len(pair.encode()) <= LONGEST_COOKIE


def browser_cookies(cookies: Iterable[SavedCookie]) -> list[dict[str, Any]]:
    """For a page's scripts to read. The crawl adds its cookies to each request in any case."""
    return [
        {
            "name": cookie.name,
            "value": cookie.value,
            "domain": cookie.domain,
            "path": cookie.path,
            "secure": cookie.secure,
            "httpOnly": cookie.http_only,
            "sameSite": "Lax",
            "expires": min(cookie.expires or -1, LATEST_EXPIRY),
        }
        for cookie in cookies
        if _is_acceptable(cookie)
    ]
