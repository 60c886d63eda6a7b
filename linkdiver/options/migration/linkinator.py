"""Takes over linkinator.config.json. The keys are those of linkinator 7.6."""

import re
from collections.abc import Mapping
from typing import Any

from linkdiver.options import values
from linkdiver.options.migration import regexps
from linkdiver.options.migration.draft import Draft
from linkdiver.options.migration.local_links import LocalLinks
from linkdiver.options.migration.settings import NOT_NEEDED, Table, Taken, as_key, take_settings

LOCAL = LocalLinks(None, "http://localhost:5000/a")  # It serves a folder to itself.
ALL_BUT_LOCAL = re.compile(r"\^\(\?!http(s\?)?:(\\?/){2}localhost[^|)]*\)(\.[*+]\$?)?")
DEFAULT_RETRIES = 5


def _skip(draft: Draft, given: str | list[str]) -> None:
    for written in re.findall(r"[^\s,]+", given if isinstance(given, str) else " ".join(given)):
        with draft.taking("", written):
            if ALL_BUT_LOCAL.fullmatch(written):
                draft.set("no-external", True)
            else:
                draft.set("exclude", LOCAL.for_exclude(regexps.from_javascript(written)))


def _status_codes(draft: Draft, given: dict[str, str] | list[str] | str) -> None:
    if not isinstance(given, dict):
        given = dict(each.partition(":")[::2] for each in ([given] if isinstance(given, str) else given))
    accepted: set[int] = set()
    # A single status wins over a pattern such as 4xx.
    for codes, action in sorted(given.items(), key=lambda pair: pair[0].strip().isdigit()):
        with draft.taking("", codes):
            if values.OneOf("ok", "warn", "skip", "error")(action) == "error":
                accepted -= values.status_codes(codes)
                raise ValueError(f"to fail on it for every site, pass --fail-on status_code:{codes}")
            accepted |= values.status_codes(codes)
            if action.strip() != "ok":
                draft.note(f"it now counts as working, since there is no '{action}' for a status")
    draft.accept(accepted)


def _header(draft: Draft, headers: list[str]) -> None:
    for name, colon, value in (header.partition(":") for header in headers):
        with draft.taking(""):
            if not colon:
                raise ValueError("expected 'Name: value'")
            draft.header(name.strip(), value.strip())


def _rewrite(draft: Draft, pair: tuple[str, str]) -> None:
    with draft.taking("", " ".join(pair)):
        pattern = LOCAL.for_remap(regexps.from_javascript(pair[0]))
        draft.set("remap", f"{pattern} {regexps.replacement_from_javascript(pair[1])}")


def _timeout(draft: Draft, milliseconds: int) -> None:
    if not milliseconds:
        raise ValueError("every request has a time limit")
    draft.set("timeout", milliseconds / 1000 if milliseconds % 1000 else milliseconds // 1000)


def _recurse(draft: Draft, recurse: bool) -> None:
    if not recurse:
        raise ValueError("a site is always crawled; max-depth = 0 checks only the start pages' links")


def _unless_default(default: str, advice: str) -> Taken:
    def take(draft: Draft, value: bool | str) -> None:
        if value not in (default, False):
            raise ValueError(advice)

    return Taken(bool | str, take)


KEYS: Table = {
    "skip": Taken(str | list[str], _skip),
    "statusCodes": Taken(dict[str, str], _status_codes),
    "statusCode": Taken(str | list[str], _status_codes),
    "header": Taken(list[str], _header),
    "urlRewriteSearch": Taken(tuple[str, str], _rewrite),
    "timeout": Taken(int, _timeout),
    "concurrency": Taken(int, Draft.limit_concurrency),
    "retryErrorsCount": as_key("retries", int),
    "userAgent": as_key("user-agent", str),
    "recurse": Taken(bool, _recurse),
    "redirects": _unless_default("allow", "--fail-on reason:moved fails on permanent redirects"),
    "requireHttps": _unless_default("off", "`linkdiver query OUT '^http:'` lists such links"),
    "urlRewriteReplace": "it needs urlRewriteSearch",
    "serverRoot": "name that folder in `start`",
    "directoryListing": "in a built site, a folder needs an index.html",
    "allowInsecureCerts": "a bad certificate is a broken link; set SSL_CERT_FILE, or add an [[ignore]]",
    "format": "pass --format to `check` or `query`",
    **dict.fromkeys(["markdown", "checkCss", "checkFragments", "cleanUrls", "retry", "retryErrorsJitter"], NOT_NEEDED),
    **dict.fromkeys(["silent", "verbosity", "config", "$schema"], NOT_NEEDED),
}


def take_config(draft: Draft, settings: Mapping[str, Any]) -> None:
    settings = dict(settings)
    retries = settings.pop("retryErrorsCount", DEFAULT_RETRIES)
    if settings.pop("retryErrors", False):
        settings["retryErrorsCount"] = retries
    if search := settings.get("urlRewriteSearch"):
        settings["urlRewriteSearch"] = search, settings.pop("urlRewriteReplace", None)
    take_settings(draft, settings, KEYS)
