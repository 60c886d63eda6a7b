"""The options that a request may set. None of them names a file, reads the environment or posts anywhere."""

from collections.abc import Mapping
from typing import Any

from linkdiver.errors import InputError, did_you_mean, prefix_errors
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.declaration import field_name, read_options
from linkdiver.store.run import RunInfo

# These map each option to its type in JSON.
FOR_A_PAGE = {
    **dict.fromkeys(("no_external", "ignore_robots"), "boolean"),
    **dict.fromkeys(("include", "exclude", "strip_param", "header"), "array"),
    **dict.fromkeys(("concurrency", "retries"), "integer"),
    "timeout": "number",
    **dict.fromkeys(("accept", "user_agent", "render", "browser"), "string"),
}
FOR_A_SITE = FOR_A_PAGE | {
    **dict.fromkeys(("scope", "sitemap"), "string"),
    **dict.fromkeys(("max_depth", "max_pages"), "integer"),
    "fresh": "boolean",
}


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
    shape = {field_name(key): value for key, value in info.crawl.items() if value and key != "header"}
    url = info.start if allowed is FOR_A_SITE else info.start[0]
    return options_of({name: shape[name] for name in shape.keys() & allowed.keys()} | {"url": url}, allowed)
