"""Reads the text of a query."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import cast

from linkdiver.errors import did_you_mean
from linkdiver.query.addresses import Address
from linkdiver.query.conditions import Condition, Test, joined, pattern_of, unknown
from linkdiver.query.fields import LINK_ROWS, PAGE_ROWS, STATE, URL, Field, RowKind
from linkdiver.query.groups import SORTS, Grouping
from linkdiver.query.tokens import QueryError, Token, tokenize

MAX_VALUES = 500  # in all filters together; SQLite refuses an expression twice as long

SCHEMES = frozenset({"http", "https", "ftp", "mailto", "tel", "data", "javascript", "localhost"})
IN_GROUPING = ("regexp", "rewrite", "sort", "min")
# People guess these names, and the right ones are spelled too differently for `did_you_mean` to find.
MEANT = {"href": "regexp", "status": "status_code"}


@dataclass
class Query:
    text: str
    kind: RowKind = LINK_ROWS
    filters: list[tuple[Field, Condition]] = field(default_factory=list)
    tests: list[tuple[Field, Test]] = field(default_factory=list)  # These filters are on a link's own URL or text.
    addresses: list[tuple[Address, bool]] = field(default_factory=list)  # Each is wanted (true) or not.
    grouping: Grouping | None = None
    approx: str | None = None
    marked: list[re.Pattern[str]] = field(default_factory=list)
    # These parts are valid but surely mistaken: they name a type, verdict or reason that no link can have.
    doubts: list[QueryError] = field(default_factory=list)

    def names(self, *keys: str) -> bool:
        """Whether it filters or groups by one of these fields."""
        fields = [named for named, _ in self.filters] + ([self.grouping.field] if self.grouping else [])
        return any(named.key in keys for named in fields)

    def keeps_address(self, url: str, internal: bool) -> bool:
        return all(address.matches(url, internal) == wanted for address, wanted in self.addresses)

    def marks(self, url: str) -> list[tuple[int, int]]:
        """The start and end of each stretch of a URL that the URL filters match, in order and apart.

        >>> parse("a. b not:c").marks("abc-ab")
        [(0, 2), (4, 6)]
        """
        spans: list[tuple[int, int]] = []
        for start, end in sorted(match.span() for pattern in self.marked for match in pattern.finditer(url)):
            if spans and start <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            elif start < end:
                spans.append((start, end))
        return spans


def parse(text: str, kind: RowKind = LINK_ROWS) -> Query:
    """
    >>> parse("stauts_code:404")
    Traceback (most recent call last):
    linkdiver.query.tokens.QueryError: query, position 1: unknown modifier 'stauts_code:'; did you mean 'status_code:'?
    """
    query, tokens = Query(text, kind), tokenize(text)
    has_grouping, values = False, 0
    for token in tokens:
        if token.source == "{":
            if has_grouping:
                raise token.error("a query can have only one grouping")
            query.grouping, has_grouping = _grouping(token, tokens, kind), True
        elif token.source == "}":
            raise token.error("this brace closes nothing; a grouping starts with '{' after a space")
        elif token.modifier == "approx":
            if query.approx is not None:
                raise token.error("a query can have only one 'approx:'")
            query.approx = token.after_modifier().value
        else:
            values += _add_filter(token, query)
            if values > MAX_VALUES:
                raise token.error(f"a query's filters can have at most {MAX_VALUES} values")
    return query


def _add_filter(token: Token, query: Query) -> int:
    """Returns how many values it has."""
    negated = False
    while token.modifier == "not":
        negated, token = not negated, token.after_modifier()
    named, value = _field_and_value(token, query.kind)
    parts = list(_alternatives(value)) if named.any_of else [value]
    for part in parts:
        if named.words and part.value.lower() not in named.words:
            doubt = part.error(unknown(named.key, part.value, named.words))
            if named is STATE:
                raise doubt
            query.doubts.append(doubt)
    if named is URL and not negated:
        query.marked.append(pattern_of(value))
    alternatives = [named.read(named.column, part) for part in parts]
    if isinstance(test := alternatives[0], Address):
        query.addresses.append((test, not negated))
    elif callable(test):
        query.tests.append((named, (lambda text: not test(text)) if negated else test))
    else:
        condition = joined("OR", cast(list[Condition], alternatives))
        # NOT would also drop the links that have no value.
        query.filters.append(
            (named, condition._replace(sql=f"({condition.sql}) IS NOT TRUE") if negated else condition)
        )
    return len(parts)


def _field_and_value(token: Token, kind: RowKind) -> tuple[Field, Token]:
    word = token.modifier
    if word in kind.by_modifier:
        return kind.by_modifier[word], token.after_modifier()
    if word is None or word.lower() in SCHEMES or token.source.startswith(f"{word}://"):
        return URL, token
    if word == "approx":
        raise token.error("'approx:' is not a filter, so 'not:' cannot apply to it")
    if word in IN_GROUPING:
        example = "{ url min:2 }" if word == "min" else "{ regexp:(.*)/ rewrite:$1 sort:size }"
        raise token.error(f"'{word}:' belongs inside a grouping, as in {example}")
    _refuse_other_kind(token, word, kind)
    hint = did_you_mean(f"{MEANT.get(word, word)}:", (f"{known}:" for known in (*kind.by_modifier, "not", "approx")))
    raise token.error(f"unknown modifier '{word}:'" + (hint or f"; to find it in URLs, write regexp:{token.source}"))


def _refuse_other_kind(token: Token, word: str, kind: RowKind) -> None:
    other = PAGE_ROWS if kind is LINK_ROWS else LINK_ROWS
    if word in other.by_key:
        askers = f"`linkdiver {other.command}` and the explorer's {other.noun.title()}s"
        raise token.error(f"'{word}' is a field of {other.noun}s, which {askers} ask about")


def _alternatives(token: Token) -> Iterator[Token]:
    position = token.position + token.source.startswith('"')
    for value in token.value.split(","):
        if not value:
            raise token.error(f"a value is missing in '{token.value}'")
        yield Token('"' + value.replace('"', '\\"') + '"' if '"' in value else value, position)
        position += len(value) + 1


def _grouping(brace: Token, tokens: Iterator[Token], kind: RowKind) -> Grouping | None:
    """Reads up to the closing brace."""
    parts: dict[str, Token] = {}
    for token in tokens:
        if token.source == "}":
            return _grouping_of(parts, kind)
        if token.source == "{":
            raise token.error("a query can have only one grouping")
        if token.modifier and token.modifier not in IN_GROUPING:
            if all(later.source != "}" for later in tokens):
                break
            hint = did_you_mean(f"{token.modifier}:", (f"{known}:" for known in IN_GROUPING))
            raise token.error(f"unknown modifier '{token.modifier}:' in a grouping{hint or '; filters go outside it'}")
        if (part := token.modifier or "key") in parts:
            raise token.error("a grouping can have only one " + (f"'{part}:'" if token.modifier else part))
        parts[part] = token
    raise brace.error("this brace is never closed")


def _grouping_of(parts: dict[str, Token], kind: RowKind) -> Grouping | None:
    key, sort = parts.get("key"), None
    if key and key.value not in (*kind.by_key, "none"):
        _refuse_other_kind(key, key.value, kind)
        raise key.error(unknown("group key", key.value, (*kind.by_key, "none")))
    if "sort" in parts:
        name = parts["sort"].after_modifier()
        if (sort := SORTS.get(name.value)) is None:
            raise name.error(unknown("sort", name.value, SORTS))
    least = _least(parts["min"].after_modifier()) if "min" in parts else 0
    if "regexp" in parts:
        rewrite = parts["rewrite"].after_modifier().value if "rewrite" in parts else None
        return Grouping(URL, sort, pattern_of(parts["regexp"].after_modifier()), rewrite, least)
    if "rewrite" in parts:
        raise parts["rewrite"].error("'rewrite:' needs a 'regexp:' in the same grouping")
    if key and key.value != "none":
        return Grouping(kind.by_key[key.value], sort, least=least)
    if "min" in parts:
        raise parts["min"].error("'min:' needs a key to group by, as in { url min:2 }")
    return None


def _least(token: Token) -> int:
    if not re.fullmatch("[0-9]{1,9}", token.value):
        raise token.error(f"bad number '{token.value}'; write the least size of a group, as in min:2")
    return int(token.value)
