"""Reads the values of options. Each reader takes a string or a TOML value, and raises ValueError for a bad one."""

import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from linkdiver.errors import InputError, did_you_mean, prefix_errors
from linkdiver.model import State, Verdict, urls
from linkdiver.model.typed_password import PASSWORD_ADVICE, has_bare_password

HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
VARIABLE = re.compile(r"\$\{(\w+)\}")
LOGIN = re.compile(r"^\s*https?://[^/?#]*@", re.IGNORECASE)
SECONDS_BY_UNIT = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
FAIL_ON_WORDS = {"verdict": "|".join(Verdict), "state": "|".join(State), "status_code": "[345]([0-9]{2}|xx)"}
REDIS_URL = re.compile(
    r"rediss?://([^/?#]*@)?([\w.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?(/[0-9]*)?(\?[^@]*)?|unix://([^/?#]*@)?/[^@]+", re.I
)
SWITCHES = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"expected text, not {type(value).__name__}")
    return value


def path(value: Any) -> Path:
    if not isinstance(value, os.PathLike) and not text(value):
        raise ValueError("expected a path")
    return Path(os.path.expanduser(value))  # noqa: PTH111 (pathlib raises an error if there is no such user)


def switch(value: Any) -> bool:
    if (word := str(value).strip().lower()) not in SWITCHES:
        raise ValueError(f"expected true or false, not {value!r}")
    return SWITCHES[word]


def number(least: int, most: int = 10**9) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        if not re.fullmatch(r"\s*[0-9]{1,12}\s*", str(value)) or not least <= int(value) <= most:
            raise ValueError(f"expected a whole number from {least:,} to {most:,}, not {value!r}")
        return int(value)

    return read


def duration(value: Any) -> float:
    """
    >>> duration("7d"), duration(2.5)
    (604800.0, 2.5)
    """
    found = re.fullmatch(r"([0-9]*\.?[0-9]+)\s*([smhdw]?)", str(value).strip().lower())
    if not found or not 0 < float(found[1]) < math.inf:
        raise ValueError(f"expected a time above zero, such as 20, 90s, 12h or 7d, not {value!r}")
    return float(found[1]) * SECONDS_BY_UNIT[found[2] or "s"]


def schedule(value: Any) -> str:
    from linkdiver.model.schedule import Schedule

    Schedule.read(text(value))
    return str(value)


class OneOf:
    def __init__(self, *choices: str) -> None:
        self.choices = choices

    def __call__(self, value: Any) -> str:
        if (word := text(value).strip().lower()) not in self.choices:
            hint = did_you_mean(word, self.choices)
            raise ValueError(f"expected one of {', '.join(self.choices)}, not {value!r}{hint}")
        return word


def regexp(value: Any) -> re.Pattern[str]:
    try:
        return value if isinstance(value, re.Pattern) else re.compile(text(value))
    except (re.error, RecursionError, OverflowError) as error:
        hint = "; it is not a wildcard, so write [.]pdf$ for *.pdf" if value.startswith("*") else ""
        raise ValueError(f"bad regexp '{value}': {error}{hint}") from None


def remap(value: Any) -> tuple[re.Pattern[str], str]:
    r"""
    >>> remap("^https://a.test/(.*) https://b.test/$1")
    (re.compile('^https://a.test/(.*)'), 'https://b.test/\\g<1>')
    """
    parts = text(value).split()
    if len(parts) != 2:
        raise ValueError(f"expected a regexp, a space and its replacement, not {value!r}")
    if urls.without_password(parts[1]) != parts[1] or has_bare_password(parts[1]):
        raise ValueError("a replacement cannot hold a password; send it with [headers] in the configuration file")
    pattern, replacement = regexp(parts[0]), re.sub(r"\$([0-9]+)", r"\\g<\1>", parts[1])
    try:
        pattern.sub(replacement, "")
    except (re.error, IndexError) as error:
        raise ValueError(f"bad replacement '{parts[1]}': {error}") from None
    return pattern, replacement


def status_codes(value: Any) -> frozenset[int]:
    """
    >>> sorted(status_codes("403, 500-502")), len(status_codes("4xx"))
    ([403, 500, 501, 502], 100)
    """
    codes: set[int] = set()
    for word in map(str, value) if isinstance(value, list | tuple) else re.split(r"[,;\s]+", str(value).strip()):
        found = re.fullmatch(
            r"([1-9][0-9]{2})(?:-([1-9][0-9]{2}))?", re.sub(r"^(.)xx$", r"\g<1>00-\g<1>99", word.lower())
        )
        if not found or (found[2] or found[1]) < found[1]:
            raise ValueError(f"expected status codes such as 403,429, 4xx or 500-504, not '{word}'")
        codes.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return frozenset(codes)


def web_url(value: Any) -> str:
    """
    >>> web_url("Example.com:8443/docs"), web_url("http://a.test"), web_url("localhost:8000")
    ('https://example.com:8443/docs', 'http://a.test/', 'http://localhost:8000/')
    """
    written = text(value).strip()
    has_scheme = re.match(r"[a-z][a-z0-9+.-]*:(?![0-9]+(/|$))|https?//", written, re.IGNORECASE)
    scheme = "http" if urls.is_this_machine(written) else "https"
    whole = written if has_scheme else f"{scheme}://{written}"
    if has_bare_password(whole):
        raise ValueError(f"it is unclear which host '{urls.as_shown(written)}' names; {PASSWORD_ADVICE}")
    parsed = urls.parse(whole)
    if not parsed or not urls.is_web(parsed.href):
        hint = "; give the scheme, and percent-encode any / ? or # in a password" if "@" in written else ""
        raise ValueError(f"'{urls.as_shown(written)}' is not an http or https URL{hint}")
    return urls.spelled(parsed)


def from_environment(name: str) -> str:
    if not os.environ.get(name, "").strip():
        raise ValueError(f"the environment variable {name} is not set")
    return os.environ[name]


def with_login(url: str) -> str:
    """With each ${NAME} in its user and password read from the environment. Such a value may hold any character."""

    def filled(login: re.Match[str]) -> str:
        return VARIABLE.sub(lambda variable: quote(from_environment(variable[1]), safe=""), login[0])

    return LOGIN.sub(filled, url, count=1)


class Filled(str):
    """A value from the environment. Its template is no secret, so a worker can be told it."""

    template: str


def header_value(value: Any) -> str:
    """With each ${NAME} read from the environment. Messages never quote a value, which may be a secret."""
    filled = VARIABLE.sub(lambda variable: from_environment(variable[1]), text(value)).strip()
    if not filled.replace("\t", " ").isprintable():
        raise ValueError("a header's value cannot hold a line break or other control character")
    if VARIABLE.search(value):
        filled = Filled(filled)
        filled.template = value
    return filled


def redis_url(value: Any) -> str:
    """With each ${NAME} read from the environment."""
    url = header_value(value)
    if not REDIS_URL.fullmatch(url):
        raise ValueError("expected redis://[:PASSWORD@]HOST[:PORT][/DB], rediss://… or unix://…, with / ? # escaped")
    return str(url)


def header(value: Any) -> tuple[str, str]:
    """
    >>> header("X-Team: docs")
    ('X-Team', 'docs')
    """
    name, colon, content = text(value).partition(":")
    if not colon or not HEADER_NAME.fullmatch(name.strip()):
        raise ValueError("expected 'Name: value'")
    return name.strip(), header_value(content)


def table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"expected a table of names and values, not {type(value).__name__}")
    return value


def headers_by_origin(value: Any) -> dict[str, dict[str, str]]:
    return {
        urls.origin_of(urls.split_login(web_url(origin))[0]): dict(
            header(f"{name}: {text(content)}") for name, content in table(headers).items()
        )
        for origin, headers in table(value).items()
    }


def owners(value: Any) -> list[tuple[re.Pattern[str], str]]:
    return [(regexp(pattern), text(owner)) for pattern, owner in table(value).items()]


def query(value: Any, of_pages: bool = False) -> str:
    from linkdiver.query import PageResults, Results, parse

    # `verdict:borken` would match nothing, and so pass every run.
    if doubts := parse(text(value), (PageResults if of_pages else Results).kind).doubts:
        raise doubts[0]
    return str(value)


def fail_on(value: Any) -> str:
    """A bare word is a regexp for URLs, so `--fail-on broken` would pass every run."""
    words = re.sub(r"^(verdict|state|status\w*)=", "", query(value).strip().lower())
    for field, pattern in FAIL_ON_WORDS.items():
        if re.fullmatch(f"({pattern})(,({pattern}))*", words):
            raise InputError(f"'{value}' would be looked for in URLs; write {field}:{words}, or regexp:{value}")
    return str(value)


def saved_queries(value: Any, of_pages: bool = False) -> dict[str, str]:
    for title, saved in table(value).items():
        with prefix_errors(f"'{title}'"):
            query(saved, of_pages)
    return dict(value)


def saved_page_queries(value: Any) -> dict[str, str]:
    return saved_queries(value, of_pages=True)
