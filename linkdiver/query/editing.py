"""Changes one part of a valid query's text, as a button does, and leaves the rest as it was typed."""

from itertools import takewhile

from linkdiver.query.tokens import Token, tokenize


def split(text: str) -> tuple[list[Token], list[Token]]:
    """The words outside the grouping's braces, and those inside."""
    outside: list[Token] = []
    inside: list[Token] = []
    for token in (tokens := tokenize(text)):
        if token.source == "{":
            inside += takewhile(lambda each: each.source != "}", tokens)
        else:
            outside.append(token)
    return outside, inside


def _joined(outside: list[str], grouping: str) -> str:
    return " ".join([*outside, *[f"{{ {grouping} }}"] * bool(grouping)])


def has_filter(text: str, word: str) -> bool:
    return any(token.source == word for token in split(text)[0])


def with_filter_toggled(text: str, word: str) -> str:
    """Takes this filter out, or puts it in the place of those for the same field.

    >>> [with_filter_toggled("a verdict:ok {page}", word) for word in ("verdict:ok", "verdict:broken")]
    ['a { page }', 'a verdict:broken { page }']
    """
    (outside, inside), field = split(text), Token(word, 1).modifier
    if has_filter(text, word):
        words = [token.source for token in outside if token.source != word]
    else:
        words = [*(token.source for token in outside if token.modifier != field), word]
    return _joined(words, " ".join(token.source for token in inside))


def with_grouping(text: str, grouping: str) -> str:
    """
    >>> with_grouping('{ host } text:"{ a }"', "page"), with_grouping("a { host }", "")
    ('text:"{ a }" { page }', 'a')
    """
    return _joined([token.source for token in split(text)[0]], grouping)


def with_word_replaced(text: str, token: Token, word: str) -> str:
    start = token.position - 1
    return text[:start] + word + text[start + len(token.source) :]
