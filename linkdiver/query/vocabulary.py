"""The words of the query language, as the shell and the explorer's box offer them."""

import re

from linkdiver.query import conditions
from linkdiver.query.fields import FIELDS

# These two map each word to its meaning.
FILTERS = {f"{field.modifier}:": field.meaning for field in FIELDS} | {
    "not:": "the filter that follows does not keep the link",
    "approx:": "the URLs most like S come first",
}
IN_GROUPING = {field.key: f"one group for each {field.key}" for field in FIELDS} | {
    "sort:": "the order of the groups",
    "regexp:": "one group for each match in the URL",
    "rewrite:": "the group's name, with $1 and $&",
}
# These are the values that can follow each modifier.
VALUES = {field.modifier: ("true", "false") if field.read is conditions.boolean else field.words for field in FIELDS}
VALUES["sort"] = ("size-desc", "size-asc", "lex-asc", "lex-desc")


def completions(typed: str) -> list[tuple[str, str]]:
    """Each way to finish the last word of a query, with its meaning.

    >>> [query for typed in ("not:vis", "tag:a verdict:ok,w", "{ pa") for query, _ in completions(typed)]
    ['not:visible:', 'tag:a verdict:ok,warning', '{ page']
    """
    word = re.sub(r"^\{?(not:)*", "", re.split(r"\s", typed)[-1])
    modifier, colon, value = word.partition(":")
    choices = IN_GROUPING if re.search(r"(^|\s)\{[^}]*$", typed) else FILTERS
    if colon:
        word, choices = value.rpartition(",")[2], dict.fromkeys(VALUES.get(modifier, ()), "")
    return [(typed + choice[len(word) :], meaning) for choice, meaning in choices.items() if choice.startswith(word)]
