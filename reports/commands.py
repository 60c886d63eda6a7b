"""How the report offers a whole list: as a command or, in the web app, as a link. Each function is a filter."""

import re
import shlex
from typing import NamedTuple, Self
from urllib.parse import quote, urlencode

from linkdiver.model import State, counted, urls
from linkdiver.query.addresses import address_filter
from linkdiver.query.problems import Problem

from .wording import LINKED_LENGTH, SHOWN_LENGTH, url_filter

NEEDS_NO_QUOTES = re.compile(r"https?://[!#-\[\]-~]+")


class OwnersOut(str):
    """The name of a run in one owner's report. Each command with it asks only about that owner's pages."""

    filter: str

    def __new__(cls, out: str, owner: str) -> Self:
        named = super().__new__(cls, out)
        named.filter = owner_filter(owner)
        return named


class ServedRun(NamedTuple):
    """It stands for the run's name where the web app serves the report, whose readers may have no shell."""

    explorer: str


def served(run_id: str) -> ServedRun:
    return ServedRun(f"/runs/{quote(run_id)}/explorer")


def command(query: str | tuple[str, ...], out: str, name: str = "query") -> str:
    """Takes a query, or all the arguments that follow OUT.

    >>> print(command("verdict:broken { page }", "my out"))
    linkdiver query 'my out' 'verdict:broken { page }'
    """
    words = filter(None, [query] if isinstance(query, str) else query)
    return shlex.join(["linkdiver", name, out, *([out.filter] if isinstance(out, OwnersOut) else ()), *words])


def explorer_link(query: str, out: ServedRun, name: str = "query", sort: str = "") -> str:
    """
    >>> explorer_link("https://a.test/?a=1&b", served("7"))
    '/runs/7/explorer?q=https%3A%2F%2Fa.test%2F%3Fa%3D1%26b'
    """
    values = {"rows": "pages" if name == "pages" else "", "q": query, "sort": sort}
    return f"{out.explorer}?{urlencode({key: value for key, value in values.items() if value})}".removesuffix("?")


def all_of(number: int, noun: str) -> str:
    """
    >>> all_of(1, "link"), all_of(1200, "page")
    ('the 1 link', 'all 1,200 pages')
    """
    return f"{'the' if number == 1 else 'all'} {counted(number, noun)}"


def owner_filter(owner: str) -> str:
    return 'owner:"' + owner.replace('"', r"\"") + '"'


def is_plain(url: str) -> bool:
    """Whether an address can be typed as it is, and then stands for itself."""
    return len(url) <= LINKED_LENGTH and bool(NEEDS_NO_QUOTES.fullmatch(url)) and urls.join(url, url) == url


def is_told_apart(url: str) -> bool:
    """Whether `links_to` keeps only this address. Of a very long one, it has only the start."""
    return len(url) <= SHOWN_LENGTH or is_plain(url)


def links_to(url: str) -> str:
    r"""The filter for the links to an address. Without a fragment, it stands for itself with any.

    >>> print(links_to("https://a.test/caf%C3%A9?a=1"), links_to("htp://a b"))
    url:https://a.test/café?a=1 regexp:^htp://a\x20b(#|$)
    """
    return address_filter(url) if is_plain(url) else url_filter(url)


def links_of(problem: Problem) -> str:
    """The filters for one problem's links, where others to its address have another spelling, reason or state."""
    state = f"state:{problem.state}" if problem.state else f"not:state:{','.join(State)}"
    exactly = url_filter if len(problem.address) <= SHOWN_LENGTH else links_to
    return f"{exactly(problem.address)} verdict:{problem.verdict} reason:{problem.reason} {state}"
