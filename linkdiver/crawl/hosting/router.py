"""What a host's rules make of a URL."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from linkdiver.crawl.hosting.index import RuleIndex
from linkdiver.crawl.hosting.rule import ANY, HOST, ORIGIN, Rule
from linkdiver.model import HTML_TYPES, TRANSIENT, Reason, media_type_of_path, reason_for, urls

ERROR_PAGE = re.compile(r"/404(\.html?|/|/index\.html)?$")

HasFile = Callable[[str], bool]


class Route(NamedTuple):
    status: int
    to: str | None = None  # 200: the URL whose file answers, if it has one; 3xx: where to; 404: a page shown instead
    doubt: Reason | None = None  # 404: why the link may work all the same


class Match(NamedTuple):
    number: int
    rule: Rule
    to: str


def _is_page(url: str) -> bool:
    return media_type_of_path(urls.up_to_path(url)) in (None, *HTML_TYPES)


def _with_query(to: str, query: str, rule: Rule) -> str:
    address, mark, fragment = to.partition("#")
    if query and rule.keeps_query and (rule.merges_query or "?" not in address):
        given = {pair.partition("=")[0] for pair in address.partition("?")[2].split("&")}
        if pairs := [pair for pair in query.split("&") if pair.partition("=")[0] not in given]:
            address += ("&" if "?" in address else "?") + "&".join(pairs)
    return address + mark + fragment


class Router:
    """`functions` are the beginnings of the paths that code answers. `finds_html` tells whether /p serves p.html."""

    def __init__(self, rules: list[Rule], base: str, functions: tuple[str, ...], finds_html: bool) -> None:
        self._rules, self._index, self._base, self.finds_html = rules, RuleIndex(rules), base, finds_html
        self._origin = urls.origin_of(base)
        self._base_path = unquote(base[len(self._origin) : -1])
        self._functions = tuple(base + path[1:] for path in functions)
        self._facts = {ORIGIN: self._origin, HOST: self._origin.partition("//")[2]}

    def route(self, url: str, has_file: HasFile) -> Route:
        """The first rule that matches decides, for a visitor who meets no condition."""
        asked, last = url, -1
        while match := next((each for each in self._matches(url, last) if not each.rule.is_for_some), None):
            last, rule, to = match
            if not rule.is_forced and (has_file(url) or self._is_function(url)):
                break
            if route := self._end(url, rule, to, has_file):
                return self._missing(asked, has_file, route.to) if route.status == 404 and not route.doubt else route
            url = to.partition("#")[0]
            if not rule.goes_on or has_file(url):
                break
        if has_file(url):
            return Route(200, url)
        return Route(404, doubt=Reason.HOST_PATH) if self._is_function(url) else self._missing(asked, has_file)

    def _is_function(self, url: str) -> bool:
        return (urls.up_to_path(url) + "/").startswith(self._functions)

    def _takes_any_path(self, rule: Rule) -> bool:
        return rule.takes_any_path(self._base_path if self._names_base_path(rule) else "")

    def _names_base_path(self, rule: Rule) -> bool:
        outer = self._base_path
        return bool(outer) and (rule.outline + "/").startswith((outer + "/", outer + ANY))

    def _end(self, url: str, rule: Rule, to: str, has_file: HasFile) -> Route | None:
        """None if the rule rewrites the URL to another of the folder's."""
        is_own = to.startswith(self._base)
        if rule.status < 400 and self._is_function(to) and not has_file(to):
            return Route(404, doubt=Reason.HOST_PATH)
        # A rule that gives every path the same answer says nothing about this one.
        is_for_all = rule.has_one_destination and self._takes_any_path(rule) and not has_file(url)
        if rule.status >= 400:
            # The crawl would wait for an overload to pass, and a rule's never does.
            is_overload = reason_for(rule.status) in (*TRANSIENT, Reason.RATE_LIMITED)
            return Route(404 if is_for_all or is_overload else rule.status)
        if is_own and ERROR_PAGE.search(urls.up_to_path(to)) and "/404" not in url:
            return Route(404)
        if rule.status >= 300 or not is_own:
            # A proxy is followed like a temporary redirect, so that its other end is checked as any external URL is.
            return Route(404) if is_for_all else Route(rule.status if rule.status >= 300 else 307, to)
        if rule.has_one_destination and _is_page(to) and not _is_page(url):
            return Route(404)
        return Route(404, to) if is_for_all and has_file(to) else None

    def _missing(self, url: str, has_file: HasFile, shown: str | None = None) -> Route:
        for _, rule, to in self._matches(url):
            if rule.is_for_some and rule.status < 400 and not (self._takes_any_path(rule) and rule.has_one_destination):
                is_elsewhere = not to.startswith(self._base) and not self._takes_any_path(rule)
                if is_elsewhere or has_file(to.partition("#")[0]):
                    return Route(404, doubt=Reason.SOME_VISITORS)
        return Route(404, shown)

    def _matches(self, url: str, after: int = -1) -> Iterator[Match]:
        """A rule's paths start at the folder, unless they begin with the path of the base URL."""
        address, _, query = url.partition("?")
        path, outer = unquote(address[len(self._base) - 1 :], errors="surrogateescape"), self._base_path
        facts = dict(parse_qsl(query, keep_blank_values=True)) | self._facts if query else self._facts
        numbers = self._index.candidates(path, facts)
        if outer:
            numbers |= self._index.candidates(outer + path, facts)
        for number in sorted(number for number in numbers if number > after):
            rule = self._rules[number]
            is_whole = self._names_base_path(rule)
            if (to := rule.destination(outer + path if is_whole else path, facts)) is None:
                continue
            if outer and not is_whole and re.match(rf"(?!{re.escape(outer)}/)/(?!/)", to):
                to = outer + to
            if joined := urls.join(url, _with_query(to, query, rule)):
                yield Match(number, rule, urls.split_login(joined)[0])
