"""The words of the query language, as the shell and the explorer's box offer them."""

import re
from typing import NamedTuple

from linkdiver.query import conditions
from linkdiver.query.fields import LINK_ROWS, RowKind


class Vocabulary(NamedTuple):
    filters: dict[str, str]  # This and the next map each word to its meaning.
    in_grouping: dict[str, str]
    values: dict[str, tuple[str, ...]]  # what can follow each modifier


def vocabulary_of(kind: RowKind) -> Vocabulary:
    filters = {f"{field.modifier}:": field.meaning for field in kind.fields} | {
        "not:": f"the filter that follows does not keep the {kind.noun}",
        "approx:": "the URLs most like S come first",
    }
    in_grouping = {key: f"one group for each {key}" for key in kind.by_key} | {
        "sort:": "the order of the groups",
        "min:": f"only the groups with at least N {kind.noun}s",
        "regexp:": "one group for each match in the URL",
        "rewrite:": "the group's name, with $1 and $&",
    }
    values = {
        each.modifier: ("true", "false") if each.read is conditions.boolean else each.words for each in kind.fields
    }
    return Vocabulary(filters, in_grouping, values | {"sort": ("size-desc", "size-asc", "lex-asc", "lex-desc")})


def completions(typed: str, kind: RowKind = LINK_ROWS) -> list[tuple[str, str]]:
    """Each way to finish the last word of a query, with its meaning.

    >>> [query for typed in ("not:vis", "tag:a verdict:ok,w", "{ pa") for query, _ in completions(typed)]
    ['not:visible:', 'tag:a verdict:ok,warning', '{ page']
    >>> from linkdiver.query.fields import PAGE_ROWS
    >>> [query for typed in ("inl", "orphan:t", "{ title m") for query, _ in completions(typed, PAGE_ROWS)]
    ['inlinks:', 'orphan:true', '{ title min:']
    """
    filters, in_grouping, values = vocabulary_of(kind)
    word = re.sub(r"^\{?(not:)*", "", re.split(r"\s", typed)[-1])
    modifier, colon, value = word.partition(":")
    choices = in_grouping if re.search(r"(^|\s)\{[^}]*$", typed) else filters
    if colon:
        word, choices = value.rpartition(",")[2], dict.fromkeys(values.get(modifier, ()), "")
    return [(typed + choice[len(word) :], meaning) for choice, meaning in choices.items() if choice.startswith(word)]
