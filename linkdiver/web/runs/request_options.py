"""The options that a request may set. None of them names a file, reads the environment or posts anywhere."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linkdiver.errors import InputError, did_you_mean, prefix_errors
from linkdiver.model.typed_password import PASSWORD_ADVICE
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.declaration import field_name, read_options
from linkdiver.query.pages import PAGES
from linkdiver.store.run import Run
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
FOR_A_CHECK = FOR_A_PAGE | {"fresh": "boolean", "min_pages": "integer", "max_time": "number"}
FOR_A_SITE = FOR_A_CHECK | EXTENT
FOR_A_LIST = FOR_A_CHECK | {"base_url": "string"}
LOGIN_ADVICE = "take the password out and pass -H, or else percent-encode the @ after the host (%40)"
# Any request that starts a run may hold these.
LOGIN = {"user": str, "password": str, "header": list[str]}


def _start(value: Any) -> str:
    with prefix_errors("url"):
        # Without its scheme, /srv/site would pass for a page on the host "srv".
        if not values.text(value).strip()[:1].strip("/\\.~"):
            raise ValueError("name the http or https address to start at; a request cannot name a folder")
        try:
            return values.web_url(value)
        except ValueError as error:
            raise ValueError(str(error).replace(PASSWORD_ADVICE, LOGIN_ADVICE)) from None


def _basic_login(user: Any, password: Any) -> list[str]:
    if not (user or password):
        return []
    with prefix_errors("user"):
        if ":" in values.text(user):
            raise ValueError("a user's name cannot hold a colon")
    with prefix_errors("password"):
        return ["Authorization: Basic " + b64encode(f"{user}:{values.text(password)}".encode()).decode()]


def options_of(body: Mapping[str, Any], allowed: Mapping[str, str]) -> Options:
    """No configuration file is read, since its headers and its webhook are meant for one site only."""
    given = {field_name(key): value for key, value in body.items() if value is not None}
    known = (*["url"] * (allowed is not FOR_A_LIST), *LOGIN, *allowed)
    for name, value in given.items():
        if name not in known:
            raise InputError(f"a request cannot set '{name}'{did_you_mean(name, known)}")
        if name in ("header", "user_agent") and "${" in str(value):
            raise InputError(f"{name}: a request cannot read the server's environment with ${{NAME}}")
    if login := _basic_login(given.pop("user", ""), given.pop("password", "")):
        headers = given.get("header", [])
        given["header"] = [*(headers if isinstance(headers, list) else [headers]), *login]
    urls = given.pop("url", None) or ""
    starts = [] if allowed is FOR_A_LIST else urls if isinstance(urls, list) and allowed is FOR_A_SITE else [urls]
    start, read = tuple(map(_start, starts)), read_options(Options, given, str)
    return Options(start, **read, given=frozenset(read))


def preview_of(run: Run, url: str) -> tuple[Options, tuple[Path, str] | None]:
    """A check stores no screenshots, so the explorer dives into one of its pages to highlight a link there.

    Returns the dive's options, and the checked folder with its base URL if the page is to come from there.
    Only the run names the folder, and only its own pages can be asked for.
    """
    info = run.info
    if not run.db.execute(f"SELECT 1 FROM {PAGES} WHERE url = ?", (url,)).fetchone():
        raise InputError("this run has no such page")
    options = Options((url,), no_external=info.crawl["no-external"], ignore_robots=info.crawl["ignore-robots"])
    if info.is_of_sources:
        raise InputError("a source file has no preview; open it at the line that is shown")
    if info.folder and Path(info.folder).is_dir():
        return options, (Path(info.folder), info.start[0])
    if reports("wording").is_placeholder(url):
        raise InputError(f"there is no folder {info.folder} here; start linkdiver serve where the check was made")
    return options, None
