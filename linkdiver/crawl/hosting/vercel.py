"""Reads the redirects, rewrites, routes, `cleanUrls` and `trailingSlash` of `vercel.json`."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from linkdiver.crawl.hosting.path_pattern import as_python, compile_path
from linkdiver.crawl.hosting.rule import ANY, HOST, Condition, Rule, field, read_each, status_of
from linkdiver.model import urls

# A destination repeats a part of the source as `:name`, `:name*`, `:name(.*)`, `$name` or `$1`.
REFERENCE = re.compile(r"[:$](\w+)(?:\([^()]*\))?[*+]?", re.ASCII)
PLAIN_BEGINNING = re.compile(r"\^?((?:[\w/-](?![?*{]))*)")
PATTERN_BY_OPERATOR = {"eq": "{}", "pre": "{}.*", "suf": ".*{}", "inc": "{}"}


def _tidying(config: dict[str, Any]) -> Iterator[Rule]:
    """The redirects that give each file one address."""
    slash = config.get("trailingSlash")
    end = "/" if slash is True else ""
    moves: dict[str, str] = {}
    if field(config, bool, "cleanUrls", default=False):
        moves |= {r"/(?:(.+)/)?index(?:\.html)?/?": f"/:1{end}", r"/(.*)\.html/?": f"/:1{end}"}
    if slash is True:
        moves |= {r"(?!/\.well-known/)(.*/[^/.]+)": ":1/", r"(?!/\.well-known/)(.*[^/]\.\w+)/": ":1"}
    elif slash is False:
        moves["(/.*)/"] = ":1"
    return (Rule(pattern, ANY, to, 308, is_forced=True) for pattern, to in moves.items())


def _condition(entry: object, is_wanted: bool) -> Condition:
    name = HOST if field(entry, str, "type") == "host" else field(entry, str, "key")
    value = field(entry, object, "value", default="")
    if not isinstance(value, dict):
        group = "host" if name == HOST else name
        pattern = as_python(str(value)) or (f"(?P<{group}>.*)" if group.isidentifier() else ".*")
        literal = pattern if re.fullmatch(r"[\w-]+", pattern) else None
        return Condition(name, re.compile(pattern).pattern, literal, is_wanted)
    tests = [as_python(str(value["re"]))] if "re" in value else []
    for operator in PATTERN_BY_OPERATOR.keys() & value.keys():
        choices = value[operator] if isinstance(value[operator], list) else [value[operator]]
        tests.append(PATTERN_BY_OPERATOR[operator].format(f"(?:{'|'.join(re.escape(str(each)) for each in choices)})"))
    return Condition(name, re.compile("".join(f"(?=(?:{test})$)" for test in tests) + ".*").pattern, None, is_wanted)


def _rule(entry: object, pattern: str, outline: str, to: str, status: int, is_forced: bool) -> Rule:
    conditions, is_for_some = [], False
    for key, is_wanted in ("has", True), ("missing", False):
        for each in field(entry, list, key, default=[]):
            if (kind := field(each, str, "type")) == "query" or (kind == "host" and is_wanted):
                conditions.append(_condition(each, is_wanted))
            else:  # A new visitor has no cookie and no special header, and comes to the site's main host.
                is_for_some |= is_wanted or kind == "host"
    if ANY in outline:
        re.compile(pattern)  # A fault is to be told now, with its place.
    to = REFERENCE.sub(r":\1", to)
    if status < 300 and not to.startswith(("/", ":", *urls.WEB_SCHEMES)):
        to = f"/{to}"
    return Rule(pattern, outline, to, status, is_forced, (*conditions,), is_for_some, merges_query=True, goes_on=True)


def _redirect(entry: object) -> Rule:
    status = field(entry, object, "statusCode", default=308 if field(entry, bool, "permanent", default=True) else 307)
    to = field(entry, str, "destination")
    return _rule(entry, *compile_path(field(entry, str, "source")), to, status_of(status), is_forced=True)


def _rewrite(entry: object) -> Rule:
    to, status = field(entry, str, "destination"), status_of(field(entry, object, "statusCode", default=200))
    return _rule(entry, *compile_path(field(entry, str, "source")), to, status, is_forced=False)


class _Routes:
    """Reads the entries of `routes` in their order. It is the older form, with regular expressions as sources."""

    is_before_files = True

    def __call__(self, entry: object) -> Rule | None:
        if handles := field(entry, str, "handle", default=""):
            self.is_before_files = False
        if handles or field(entry, bool, "continue", default=False):
            return None
        source = as_python(field(entry, str, "src", "source"))
        headers = {name.lower(): value for name, value in field(entry, dict, "headers", default={}).items()}
        to = field(headers, str, "location", default="") or field(entry, str, "dest", "destination", default="$0")
        status = status_of(field(entry, object, "status", "statusCode", default=200))
        beginning = found[1] if "|" not in source and (found := PLAIN_BEGINNING.match(source)) else ""
        # With `builds`, a destination is a path in the project and not in its output. So no rewrite hides a file.
        is_forced = self.is_before_files and 300 <= status < 400
        return _rule(entry, source, beginning + ANY, to, status, is_forced)


def config_rules(config: dict[str, Any], faults: list[str]) -> Iterator[Rule]:
    yield from _tidying(config)
    readers: dict[str, Callable[[object], Rule | None]]
    readers = {"redirects": _redirect, "routes": _Routes(), "rewrites": _rewrite}
    for key, read in readers.items():
        entries = enumerate(field(config, list, key, default=[]), 1)
        yield from read_each(((f"{key[:-1]} {number}", entry) for number, entry in entries), read, faults)


def outputs(config: dict[str, Any]) -> list[str]:
    """The folder that the file publishes, from its own, if it names one."""
    return list(filter(None, [field(config, str, "outputDirectory", default="")]))
