"""Which browser this machine has. Asking costs a few file look-ups and imports no Playwright."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from linkdiver.errors import InputError

PATH_VARIABLE = "LINKDIVER_BROWSER_PATH"
PROGRAMS = {
    "chromium": (
        *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
    ),
    "firefox": ("firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"),
}


@dataclass(frozen=True)
class Browser:
    name: str  # a key of PROGRAMS
    path: str | None  # None for Playwright's own download, which Playwright finds by itself


def find_browser(name: str | None = None, path: str | None = None) -> Browser | None:
    return next(find_browsers(name, path), None)


def find_browsers(name: str | None = None, path: str | None = None) -> Iterator[Browser]:
    """The program at `path` or $LINKDIVER_BROWSER_PATH alone, else those on PATH and then Playwright's downloads.

    With no `name` either kind will do, and Chromium comes first.
    """
    if path := path or os.environ.get(PATH_VARIABLE):
        if not (program := shutil.which(path)):
            raise InputError(f"the browser {path!r} is not a program that can be run")
        yield Browser(name or ("firefox" if "firefox" in Path(program).name.lower() else "chromium"), program)
        return
    names = [name] if name else list(PROGRAMS)
    for kind in names:
        programs: dict[Path, str] = {}  # One program often has several names.
        for program in filter(None, map(shutil.which, PROGRAMS[kind])):
            programs.setdefault(Path(program).resolve(), program)
        yield from (Browser(kind, program) for program in programs.values())
    yield from (Browser(kind, None) for kind in names if _is_downloaded(kind))


def how_to_install(name: str | None = None) -> str:
    download = f"playwright install {name or 'chromium'}"
    return f"no {name or 'browser'} was found: install it, set {PATH_VARIABLE} to it, or run `{download}`"


def _is_downloaded(name: str) -> bool:
    spec = find_spec("playwright")
    if not spec or not spec.origin:
        return False
    package = Path(spec.origin).parent / "driver" / "package"
    builds = json.loads((package / "browsers.json").read_bytes())["browsers"]
    revision = next(build["revision"] for build in builds if build["name"] == name)
    return (_downloads(package) / f"{name}-{revision}" / "INSTALLATION_COMPLETE").exists()


def _downloads(package: Path) -> Path:
    """Where `playwright install` puts browsers."""
    if chosen := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        return package / ".local-browsers" if chosen == "0" else Path(chosen)
    cache = "~/Library/Caches" if sys.platform == "darwin" else os.environ.get("XDG_CACHE_HOME", "~/.cache")
    return Path(cache).expanduser() / "ms-playwright"
