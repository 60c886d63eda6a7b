"""The options that a request may set. None of them names a file, reads the environment or posts anywhere."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linkdiver.errors import InputError, did_you_mean, prefix_errors
from linkdiver.model.source_files import REPOSITORY_URL
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.declaration import field_name, read_options
from linkdiver.query.pages import PAGES
from linkdiver.store.run import Run, RunInfo
from linkdiver.web.templating import reports

# These map each option to its type in JSON.
FOR_A_PAGE = {
    **dict.fromkeys(("no_external", "ignore_robots"), "boolean"),
    **dict.fromkeys(("include", "exclude", "strip_param", "header"), "array"),
    **dict.fromkeys(("concurrency", "retries"), "integer"),
    "timeout": "number",
    **dict.fromkeys(("accept", "user_agent", "render", "browser"), "string"),
}
EXTENT = {"scope": "string", "sitemap": "string", "max_depth": "integer", "max_pages": "integer"}
FOR_A_SITE = FOR_A_PAGE | EXTENT | {"fresh": "boolean", "min_pages": "integer"}


def _start(value: Any) -> str:
    with prefix_errors("url"):
        # Without its scheme, /srv/site would pass for a page on the host "srv".
        if not values.text(value).strip()[:1].strip("/\\.~"):
            raise ValueError("name the http or https address to start at; a request cannot name a folder")
        return values.web_url(value)


def options_of(body: Mapping[str, Any], allowed: Mapping[str, str]) -> Options:
    """No configuration file is read, since its headers and its webhook are meant for one site only."""
    given = {field_name(key): value for key, value in body.items() if value is not None}
    for name, value in given.items():
        if name not in ("url", *allowed):
            raise InputError(f"a request cannot set '{name}'{did_you_mean(name, ('url', *allowed))}")
        if name in ("header", "user_agent") and "${" in str(value):
            raise InputError(f"{name}: a request cannot read the server's environment with ${{NAME}}")
    urls = given.pop("url", None) or ""
    start = tuple(map(_start, urls if isinstance(urls, list) and allowed is FOR_A_SITE else [urls]))
    read = read_options(Options, given, str)
    return Options(start, **read, given=frozenset(read))


def options_like(info: RunInfo, allowed: Mapping[str, str]) -> Options:
    """The options that repeat a stored run. Its credentials and limits were not stored, and are left out."""
    if info.folder:
        raise InputError("a request cannot check a folder; run `linkdiver check` again")
    if "list" in info.crawl:
        raise InputError("a request cannot check a list; run `linkdiver check` again")
    shape = {field_name(key): value for key, value in info.crawl.items() if value and key != "header"}
    url = info.start if allowed is FOR_A_SITE else info.start[0]
    return options_of({name: shape[name] for name in shape.keys() & allowed.keys()} | {"url": url}, allowed)


def preview_of(run: Run, url: str) -> tuple[Options, tuple[Path, str] | None]:
    """A check stores no screenshots, so the explorer dives into one of its pages to highlight a link there.

    Returns the dive's options, and the checked folder with its base URL if the page is to come from there.
    Only the run names the folder, and only its own pages can be asked for.
    """
    info = run.info
    if not run.db.execute(f"SELECT 1 FROM {PAGES} WHERE url = ?", (url,)).fetchone():
        raise InputError("this run has no such page")
    options = Options((url,), no_external=info.crawl["no-external"], ignore_robots=info.crawl["ignore-robots"])
    if info.start == [REPOSITORY_URL]:
        raise InputError("a source file has no preview; open it at the line that is shown")
    if info.folder and Path(info.folder).is_dir():
        return options, (Path(info.folder), info.start[0])
    if reports("wording").is_placeholder(url):
        raise InputError(f"there is no folder {info.folder} here; start linkdiver serve where the check was made")
    return options, None
