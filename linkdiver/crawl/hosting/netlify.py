"""Reads `_redirects`, which Netlify and Cloudflare Pages share, and the redirects of `netlify.toml`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any
from urllib.parse import unquote

from linkdiver.crawl.hosting.rule import ANY, ORIGIN, Condition, Rule, field, read_each, status_of
from linkdiver.model import urls

VARIABLE = re.compile(r"(/\*$|\*|:[A-Za-z]\w*)", re.ASCII)
ADDRESS = ("/", *urls.WEB_SCHEMES)
NOT_A_CONDITION = ("sign", "signed")


def _pattern(path: str, is_slash_exact: bool) -> tuple[str, str]:
    """The regular expression and the outline for a path with splats and placeholders.

    >>> _pattern("/news/:year/*", is_slash_exact=False)[0]
    '/news/(?P<year>[^/]+)(?:/(?P<splat>.*))?/?'
    """
    pattern, outline, named = "", "", set()
    for index, part in enumerate(VARIABLE.split(path if is_slash_exact else path.removesuffix("/"))):
        if index % 2 == 0:
            pattern, outline = pattern + re.escape(unquote(part)), outline + unquote(part)
            continue
        name, matches = ("splat", ".*") if part.endswith("*") else (part[1:], "[^/]+")
        group = matches if name in named else f"(?P<{name}>{matches})"
        named.add(name)
        if part == "/*":
            pattern, outline = pattern + (f"/{group}" if is_slash_exact else f"(?:/{group})?"), f"{outline}/{ANY}"
        else:
            pattern, outline = pattern + group, outline + ANY
    return pattern if is_slash_exact else pattern + "/?", outline


def _parameter(name: str, value: str) -> Condition:
    if re.fullmatch(r":[A-Za-z]\w*", value, re.ASCII):
        return Condition(unquote(name), f"(?P<{value[1:]}>.*)")
    return Condition(unquote(name), re.escape(unquote(value)) or ".*", unquote(value))


def _rule(
    source: str, to: str, status: int, query: Mapping[str, str], asks_for: set[str], is_slash_exact: bool = False
) -> Rule:
    conditions = [_parameter(name, value) for name, value in query.items()]
    if urls.is_web(source) and (parsed := urls.parse(source)):
        conditions.append(Condition(ORIGIN, re.escape(parsed.origin)))
        source = parsed.pathname
    if not source.startswith("/"):
        raise ValueError("the old address must begin with / or https://")
    if "?" in source:
        raise ValueError("the old address cannot hold a ?; on Netlify, write its parameters apart, as in /shop id=:id")
    if "\ufffd" in source + to:
        raise ValueError("it is not UTF-8 text; save the file with that encoding")
    itself = source.removesuffix("*") + ":splat" if source.endswith("/*") else source
    if not to and not (status == 200 and source.endswith("/*")):
        raise ValueError("the new address is missing, or does not begin with / or https://")
    # A rule that only lets members in is taken as met, since their pages are to be checked too.
    is_for_some = bool(asks_for) and not (asks_for == {"role"} and to in ("", itself))
    pattern, outline = _pattern(source.partition("#")[0], is_slash_exact)
    return Rule(pattern, outline, to or itself, status, False, tuple(conditions), is_for_some, keeps_query=not query)


def _from_line(line: str, is_cloudflare: bool) -> Rule | None:
    if not (words := list(takewhile(lambda word: not word.startswith("#"), line.split()))):
        return None
    source, *rest = words
    query = list(takewhile(lambda word: "=" in word and not word.startswith(ADDRESS), rest))
    rest = rest[len(query) :]
    to = rest.pop(0) if rest and rest[0].startswith(ADDRESS) else ""
    has_status = rest and "=" not in rest[0] and (to or rest[0][0].isdigit())
    status = rest.pop(0) if has_status else "302" if is_cloudflare else "301"
    if to and not all("=" in word for word in rest):
        raise ValueError("only conditions such as Country=nz may follow the status; write a space in a path as %20")
    asks_for = {word.partition("=")[0].lower() for word in rest}.difference(NOT_A_CONDITION)
    parameters = {name: value for name, _, value in (word.partition("=") for word in query)}
    rule = _rule(source, to, status_of(status.removesuffix("!")), parameters, asks_for, is_cloudflare)
    # Cloudflare puts its rules before its files. It drops `/* /index.html 200` and `/* /404.html 404`, though.
    comes_first = is_cloudflare and rule.status < 400 and not (rule.status == 200 and rule.takes_any_path())
    return replace(rule, is_forced=True) if status.endswith("!") or comes_first else rule


def redirects_file(text: str, is_cloudflare: bool, faults: list[str]) -> Iterator[Rule]:
    lines = ((f"line {number}", line) for number, line in enumerate(text.splitlines(), 1))
    return read_each(lines, partial(_from_line, is_cloudflare=is_cloudflare), faults)


def _from_table(table: object) -> Rule:
    source = field(table, str, "from", "origin").strip()
    to = field(table, str, "to", "destination", default="").strip()
    query = field(table, dict, "query", "params", "parameters", default={})
    asks_for = {name.lower() for name in field(table, dict, "conditions", default={})}
    status = status_of(field(table, object, "status", default=301))
    # People leave out the first slash here, and nothing but a path from the root can be meant.
    source, to = (each if not each or each.startswith(ADDRESS) else f"/{each}" for each in (source, to))
    rule = _rule(source, to, status, {name: str(value) for name, value in query.items()}, asks_for)
    return replace(rule, is_forced=field(table, bool, "force", default=False))


def config_rules(config: dict[str, Any], faults: list[str]) -> Iterator[Rule]:
    tables = enumerate(field(config, list, "redirects", default=[]), 1)
    return read_each(((f"redirect {number}", table) for number, table in tables), _from_table, faults)


def outputs(config: dict[str, Any]) -> list[str]:
    """The folders that the file may mean to publish, from its own."""
    build = field(config, dict, "build", default={})
    production = field(field(config, dict, "context", default={}), dict, "production", default={})
    base = field(build, str, "base", default="")
    named = filter(None, (field(table, str, "publish", default="") for table in (build, production)))
    return [folder for publish in named for folder in (publish, f"{base}/{publish}")]
