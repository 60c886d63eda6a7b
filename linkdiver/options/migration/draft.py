"""The linkdiver.toml that is being made. It accepts only values that will load, and none with a secret."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from linkdiver.model import urls
from linkdiver.model.printable import printable
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.declaration import declarations, field_name
from linkdiver.options.secret_values import TELLING_NAME

HARMLESS_HEADERS = {"accept", "accept-language", "cache-control", "pragma", "dnt"}
LOGIN = re.compile(r"(?<![\w%.~?-])(?!\w*mailto:)[\w%.~-]+:[^/@\s]+@|/[\w%-]{16,}@")
PARAMETER = re.compile(r"([\w.-]+)=[\w%.~+-]{8}")
SECRET = "it seems to hold a password or token"
TOP = "# Each flag in `linkdiver check --help` can be a key here. A flag wins over its key.\n"
# The keys, in their order in the file, each with its comment.
COMMENTS = {
    "start": "What to check: URLs, a built folder, or source files and their folders.",
    "base-url": "Where the built folder will be deployed.",
    "no-external": "Request nothing outside the own site.",
    "include": "Request only URLs that match one of these regexps.",
    "exclude": "Do not request URLs that match one of these regexps.",
    "remap": "Check matching URLs at another address.",
    "accept": "These statuses count as working, besides 2xx.",
    "timeout": "Seconds for one request.",
    "retries": "Further tries after a timeout, a dropped connection or 5xx.",
    "concurrency": "Requests at a time to each host of the own site.",
    "delay": "Seconds between requests to the own site.",
    "trust-ok": "Do not request external links that worked this recently.",
    "user-agent": "Sent instead of linkdiver's own.",
    "header": "Sent to the checked site alone.",
    "fail-on": "Exit 1 only for links that were not broken in the previous run.",
}
SUGGESTIONS = {"no-external": True, "exclude": ["^https://social[.]test/"], "fail-on": "state:new"}
IGNORE = """
# A known problem. It is still checked and listed, but fails nothing until that day.
# [[ignore]]
# url = '^https://partner[.]test/'
# reason = 'The partner is moving house'
# until = 2030-01-31
"""


def has_secret(text: str) -> bool:
    """
    >>> [has_secret(url) for url in ("https://ann:salt@a.test/", "/a?api_key=Zk3pQ9vT", "/a?token=.*", "mailto:a@b")]
    [True, True, False, False]
    """
    return bool(LOGIN.search(text)) or any(map(TELLING_NAME.search, PARAMETER.findall(text)))


def as_toml(value: Any) -> str:
    if isinstance(value, list):
        items = list(map(as_toml, value))
        line = f"[{', '.join(items)}]"
        return line if len(line) <= 80 else "".join(["[\n", *(f"    {item},\n" for item in items), "]"])
    if isinstance(value, str) and "'" not in value:
        return f"'{value}'"  # In single quotes, a regexp's backslashes stay as they are.
    return json.dumps(value, ensure_ascii=False)


def _status_ranges(codes: Iterable[int]) -> Iterator[str]:
    for _, run in groupby(enumerate(sorted(codes)), lambda pair: pair[1] - pair[0]):
        first, *rest = (code for _, code in run)
        yield f"{first}-{rest[-1]}" if rest else str(first)


class Draft:
    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.notes: list[str] = []  # These say what was left out or works differently, and why.
        self._headers: dict[str, list[str]] = {}  # Each origin has its lines; those for the checked site are under "".
        self._subject = ""

    @contextmanager
    def taking(self, subject: str, value: str = "") -> Iterator[None]:
        """A ValueError inside becomes a note that this setting was left out. `value` is shown unless it is secret."""
        outer = self._subject
        shown = "" if not value or has_secret(value) else f"'{value}'"
        self._subject = " ".join(filter(None, (outer, subject, shown)))
        try:
            with warnings.catch_warnings(action="error", category=FutureWarning):  # `re` would warn on each run.
                yield
        except (ValueError, re.error, FutureWarning, RecursionError, OverflowError) as error:
            self.note(f"left out: {SECRET if has_secret(value) else error}")
        finally:
            self._subject = outer

    def note(self, text: str) -> None:
        self.notes.append(f"{self._subject}: {text}")

    def set(self, key: str, value: Any) -> None:
        """Adds to a list. Raises ValueError for what would not load, or has been set to something else."""
        if has_secret(str(value)):
            raise ValueError(SECRET)
        if printable(str(value)) != str(value) or (key != "remap" and values.VARIABLE.search(str(value))):
            raise ValueError("it holds a control character or a ${variable}")
        declared = declarations(Options)[field_name(key)]
        declared.value_of(value)
        if declared.repeats:
            self.values[key] = list(dict.fromkeys([*self.values.get(key, ()), value]))
        elif self.values.setdefault(key, value) != value:
            raise ValueError(f"{key} is already {as_toml(self.values[key])}")

    def accept(self, codes: Iterable[int]) -> None:
        """2xx always works, and a redirect is always followed."""
        if failures := {code for code in codes if 400 <= code <= 999}:
            known = values.status_codes(self.values.get("accept", []))
            self.values["accept"] = list(_status_ranges(known | failures))

    def limit_concurrency(self, limit: int) -> None:
        """A limit on all requests may lower ours for one host, but is no reason to raise it."""
        if not 0 < limit < self.values.get("concurrency", Options.concurrency):
            raise ValueError("linkdiver limits the requests to each host, not their total")
        self.values["concurrency"] = limit

    def header(self, name: str, value: str, origin: str = "") -> None:
        """Any header but a few may be a secret, so it is written as a comment that reads a variable."""
        if not values.HEADER_NAME.fullmatch(name):
            raise ValueError("expected a header's name")
        origin = origin and urls.origin_of(urls.split_login(values.web_url(origin))[0])
        if name.lower() == "user-agent" and not origin:
            self.set("user-agent", value)
            return
        is_harmless = name.lower() in HARMLESS_HEADERS and value.isprintable() and "${" not in value
        if not is_harmless:
            words = f"{origin.partition('//')[2] or 'SITE'} {name}"
            value = "${" + re.sub(r"[^A-Z0-9]+", "_", f"LINKS {words.upper()}") + "}"
            self.note(f"the value of {name} may be a secret. Set {value[2:-1]}, and uncomment its line")
        elif not origin:
            self.note(f"{name} now goes to the checked site alone; [headers.'ORIGIN'] sends it to another")
        line = f"{as_toml(name)} = {as_toml(value)}" if origin else f"    {as_toml(f'{name}: {value}')},"
        # TOML allows a name only once in a table.
        lines = self._headers.setdefault(origin, [])
        if not (origin and any(each.removeprefix("# ").startswith(as_toml(name)) for each in lines)):
            lines.append(line if is_harmless else f"# {line}")

    def text(self) -> str:
        parts = [TOP]
        for key, comment in COMMENTS.items():
            if key in self.values:
                parts.append(f"\n# {comment}\n{key} = {as_toml(self.values[key])}\n")
            elif key in SUGGESTIONS:
                parts.append(f"\n# {comment}\n# {key} = {as_toml(SUGGESTIONS[key])}\n")
            elif key == "header" and "" in self._headers:
                parts.append("\n".join([f"\n# {comment}\nheader = [", *self._headers[""], "]\n"]))
        for origin, lines in self._headers.items():
            if origin:
                # Even an empty table would tell the check that it has credentials.
                off = "# " * all(line.startswith("#") for line in lines)
                parts.append("\n".join([f"\n{off}[headers.{as_toml(origin)}]", *lines, ""]))
        return "".join([*parts, IGNORE])
