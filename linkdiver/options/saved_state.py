"""What a run starts with: the cookies of --cookies and --storage-state, and the local storage of the latter."""

import json
from pathlib import Path
from typing import Any, NamedTuple, Self

from linkdiver.errors import InputError
from linkdiver.model import urls
from linkdiver.options.cookie_file import SavedCookie, read_cookies
from linkdiver.options.text_file import read_credentials

LATEST_EXPIRY = 253_402_300_799  # that Playwright takes
LONGEST_COOKIE = 4096


def _origin(saved: Any) -> dict[str, Any]:
    items = [{"name": item["name"], "value": item["value"]} for item in saved.get("localStorage", ())]
    if not urls.is_web(saved["origin"]) or not all(isinstance(text, str) for item in items for text in item.values()):
        raise ValueError
    return {"origin": saved["origin"], "localStorage": items}


def _read_local_storage(file: Path | None) -> list[dict[str, Any]]:
    """The `origins` of a storage state. A file that holds only cookies has none."""
    if not file or not (text := read_credentials(file).lstrip()).startswith("{"):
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


def _for_playwright(cookie: SavedCookie) -> dict[str, Any]:
    same = {name: getattr(cookie, name) for name in ("name", "value", "domain", "path", "secure")}
    return same | {"httpOnly": cookie.http_only, "sameSite": "Lax", "expires": min(cookie.expires or -1, LATEST_EXPIRY)}


class SavedState(NamedTuple):
    cookies: list[SavedCookie]
    local_storage: list[dict[str, Any]]

    @classmethod
    def read(cls, cookies: Path | None, storage_state: Path | None) -> Self:
        """Raises InputError."""
        saved = [cookie for file in (storage_state, cookies) if file for cookie in read_cookies(file)]
        return cls(saved, _read_local_storage(storage_state))

    def for_browser(self) -> Any:
        """Playwright's `storage_state`, for a page's scripts to read."""
        cookies = map(_for_playwright, filter(_is_acceptable, self.cookies))
        return {"cookies": list(cookies), "origins": self.local_storage}
