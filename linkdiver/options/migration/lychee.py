"""Takes over lychee.toml and .lycheeignore. The keys are those of lychee 0.24."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from linkdiver.options import values
from linkdiver.options.migration import regexps
from linkdiver.options.migration.draft import Draft
from linkdiver.options.migration.local_links import LocalLinks
from linkdiver.options.migration.settings import NOT_NEEDED, Table, Taken, as_key, take_settings

STATUS_RANGE = re.compile(r"([0-9]{3})?(?:(\.\.)(=)?([0-9]{3,4})?)?")
SECONDS_BY_UNIT = {
    **{"ms|msec|millis": 0.001, "s|secs?|seconds?": 1, "m|mins?|minutes?": 60, "h|hrs?|hours?": 3600},
    **{"d|days?": 86400, "w|weeks?": 604800, "M|months?": 2630016, "y|years?": 31557600},
}


def seconds_in(duration: str) -> float:
    """
    >>> seconds_in("1h 30min"), seconds_in("50ms")
    (5400, 0.05)
    """
    units = "|".join(f"({unit})" for unit in SECONDS_BY_UNIT)
    part = re.compile(rf"\s*([0-9]{{1,9}})\s*(?:{units})(?![A-Za-z])\s*")
    if part.sub("", duration):
        raise ValueError("expected a time such as 50ms or 2d")
    factors = list(SECONDS_BY_UNIT.values())
    return sum(int(found[1]) * factors[(found.lastindex or 0) - 2] for found in part.finditer(duration))


def _accept(draft: Draft, given: int | str | list[int | str]) -> None:
    for word in ",".join(map(str, given if isinstance(given, list) else [given])).split(","):
        with draft.taking("", word := word.strip()):
            if not (word and (found := STATUS_RANGE.fullmatch(word))):
                raise ValueError("expected a status or a range such as 500..=504")
            first, dots, inclusive, last = found.groups()
            stop = int(first) + 1 if not dots else int(last or 1000) + bool(inclusive)
            draft.accept(range(int(first or 100), stop))


def _local(draft: Draft) -> LocalLinks:
    return LocalLinks(draft.values.get("base-url"), "file:///a")


def _exclude(draft: Draft, patterns: list[str]) -> None:
    for written in patterns:
        with draft.taking("", written):
            draft.set("exclude", _local(draft).for_exclude(regexps.from_rust(written)))


def _include(draft: Draft, patterns: list[str]) -> None:
    """In lychee these are the exceptions to the excludes, and the only links to check just if there are none."""
    for written in patterns:
        with draft.taking("", written):
            draft.set("include", _local(draft).from_file_urls(regexps.from_rust(written)))
    if (included := draft.values.get("include")) and (excluded := draft.values.pop("exclude", None)):
        del draft.values["include"]
        for pattern in excluded:
            with draft.taking("with the exclude", pattern):
                draft.set("exclude", regexps.unless(pattern, "|".join(included)))
    elif included:
        draft.set("include", f"^{_local(draft).top}/")
        draft.note("local files were added, since only included ones are read. For a live site, add its address")


def _exclude_path(draft: Draft, patterns: list[str]) -> None:
    for written in patterns:
        with draft.taking("", written):
            # lychee's paths may begin with "./", or with this folder.
            from_top, rest = re.findall(r"^(\^?(?:\\?\./)?)(.*)", written, re.DOTALL)[0]
            if not from_top and rest.startswith(f"{Path.cwd()}/"):
                from_top, rest = "^", rest.removeprefix(f"{Path.cwd()}/")
            pattern = values.regexp(regexps.from_rust(rest)).pattern
            start = f"^{_local(draft).top}{'/' if from_top else '.*'}"
            draft.set("exclude", start + (f"(?:{pattern})" if "|" in pattern else pattern))
    draft.note("links to these files are now skipped too")


def _remap(draft: Draft, rules: list[str]) -> None:
    for rule in rules:
        with draft.taking("", rule):
            if len(parts := rule.split()) != 2:
                raise ValueError("expected a regexp, a space and its replacement")
            if "file:" in rule:
                raise ValueError("check the built folder with base-url, which leads absolute links into it")
            pattern = _local(draft).for_remap(regexps.from_rust(parts[0]))
            draft.set("remap", f"{pattern} {regexps.replacement_from_rust(parts[1])}")


def _base_url(draft: Draft, url: str) -> None:
    if "://" not in url or not any(Path(start, "index.html").is_file() for start in draft.values["start"]):
        raise ValueError("base-url is for a built folder; pass --base-url when you check one")
    draft.set("base-url", url)


def _header(draft: Draft, headers: dict[str, str] | list[str], origin: str = "") -> None:
    """Earlier versions have a list of `name=value`."""
    pairs = headers.items() if isinstance(headers, dict) else (re.split("[=:]", each, maxsplit=1) for each in headers)
    for name, *value in pairs:
        with draft.taking(""):
            if not value:
                raise ValueError("expected a name and a value")
            draft.header(name.strip(), value[0].strip(), origin)


def _hosts(draft: Draft, hosts: dict[str, dict[str, Any]]) -> None:
    for host, settings in hosts.items():
        with draft.taking("", host):
            headers = Taken(dict[str, str], partial(_header, origin=host))
            pace = "linkdiver slows down for a host that answers 429"
            take_settings(draft, settings, {"headers": headers, "concurrency": pace, "request_interval": pace})


def _scheme(draft: Draft, schemes: list[str]) -> None:
    if not {"http", "https"} & set(schemes):
        draft.set("no-external", True)
    elif not {"http", "https", "file"} <= set(schemes):
        raise ValueError("local, http and https links are all checked, and no others")


def _include_fragments(draft: Draft, mode: bool | str) -> None:
    if mode not in (True, "anchor-only"):
        raise ValueError("anchors are always checked, and text fragments never")


def _delay(draft: Draft, interval: str) -> None:
    if seconds := seconds_in(interval):
        draft.set("delay", round(seconds, 3))
        draft.note("it now holds for the checked site alone")


def _trust_ok(draft: Draft, age: str) -> None:
    seconds = round(seconds_in(age))
    unit, size = next(pair for pair in reversed(values.SECONDS_BY_UNIT.items()) if seconds % pair[1] == 0)
    draft.set("trust-ok", f"{seconds // size}{unit}")


def _concurrency(draft: Draft, limit: int) -> None:
    draft.set("concurrency", limit)
    draft.note("it now holds for the checked site alone")


NAME_THE_FILES = "name the files or folders to check in `start`"
FOLDER_RULES = "a folder's links are resolved as its host would"
KEYS: Table = {
    "accept": Taken(int | str | list[int | str], _accept),
    "exclude": Taken(list[str], _exclude),
    "exclude_path": Taken(list[str], _exclude_path),
    "include": Taken(list[str], _include),
    "remap": Taken(list[str], _remap),
    "base_url": Taken(str, _base_url),
    "base": Taken(str, _base_url),
    "header": Taken(dict[str, str] | list[str], _header),
    "hosts": Taken(dict[str, dict[str, Any]], _hosts),
    "scheme": Taken(list[str], _scheme),
    "offline": Taken(bool, lambda draft, offline: draft.set("no-external", True) if offline else None),
    "include_fragments": Taken(bool | str, _include_fragments),
    "timeout": as_key("timeout", int),
    "max_retries": as_key("retries", int),
    "user_agent": as_key("user-agent", str),
    "max_cache_age": Taken(str, _trust_ok),
    "max_concurrency": Taken(int, Draft.limit_concurrency),
    "host_concurrency": Taken(int, _concurrency),
    "host_request_interval": Taken(str, _delay),
    "basic_auth": "send a login as an Authorization header under [headers.'ORIGIN'], from a ${VARIABLE}",
    "github_token": "links to GitHub are checked as a visitor sees them, with no token",
    "cookie_jar": "`cookies` reads a cookies.txt or a browser's JSON export, not lychee's file",
    "insecure": "a bad certificate is a broken link; set SSL_CERT_FILE, or add an [[ignore]]",
    "min_tls": "a server is held to what browsers accept",
    "require_https": "`linkdiver query OUT '^http:'` lists such links",
    "accept_timeouts": "another site's timeout fails nothing, and the own site's is a broken link",
    "max_redirects": "redirects are followed as far as a browser would",
    "include_mail": "mail addresses are not checked",
    "include_verbatim": "code is not searched for links",
    "include_wikilinks": "wiki links are not read",
    "preprocess": "convert the files first, and check the result",
    "root_dir": "`/` is the top of the built folder, or of the repository",
    "exclude_file": "pass that file to `linkdiver init --from`",
    "skip_missing": "a missing file is an error",
    **dict.fromkeys(["format", "output"], "pass --format to `check` or `query`, and redirect the output"),
    **dict.fromkeys(["suggest", "archive"], "no web archive is consulted"),
    **dict.fromkeys(["fallback_extensions", "index_files"], FOLDER_RULES),
    **dict.fromkeys(["files_from", "extensions", "default_extension", "hidden", "no_ignore"], NAME_THE_FILES),
    **dict.fromkeys(["exclude_all_private", "exclude_private", "exclude_link_local", "exclude_loopback"], NOT_NEEDED),
    **dict.fromkeys(["verbose", "no_progress", "host_stats", "mode", "dump", "dump_inputs", "generate"], NOT_NEEDED),
    **dict.fromkeys(["threads", "method", "retry_wait_time", "cache_exclude_status", "glob_ignore_case"], NOT_NEEDED),
}
# A base URL changes the patterns. `include` makes exceptions to `exclude`, but not to `exclude_path`.
ORDER = {"base": -1, "base_url": -1, "include": 1, "exclude_path": 2, "max_concurrency": 2}


def take_config(draft: Draft, settings: Mapping[str, Any]) -> None:
    """Ignore files must have been taken before."""
    settings = dict(settings)
    age = settings.pop("max_cache_age", "1d")
    if settings.pop("cache", False):
        settings["max_cache_age"] = age
    take_settings(draft, dict(sorted(settings.items(), key=lambda pair: ORDER.get(pair[0], 0))), KEYS)


def take_ignore_file(draft: Draft, text: str) -> None:
    _exclude(draft, [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")])
