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


def has_filter(text: str, words: str) -> bool:
    return {token.source for token in split(text)[0]}.issuperset(words.split())


def with_filter_toggled(text: str, words: str) -> str:
    """Takes this filter out, or puts it in the place of those for the field of its first word.

    >>> [with_filter_toggled("a verdict:ok {page}", words) for words in ("verdict:ok", "verdict:broken not:b")]
    ['a { page }', 'a verdict:broken not:b { page }']
    """
    (outside, inside), own = split(text), words.split()
    others = [token for token in outside if token.source not in own]
    if has_filter(text, words):
        kept = [token.source for token in others]
    else:
        kept = [*(token.source for token in others if token.modifier != Token(own[0], 1).modifier), *own]
    return _joined(kept, " ".join(token.source for token in inside))


def with_grouping(text: str, grouping: str) -> str:
    """
    >>> with_grouping('{ host } text:"{ a }"', "page"), with_grouping("a { host }", "")
    ('text:"{ a }" { page }', 'a')
    """
    return _joined([token.source for token in split(text)[0]], grouping)


def with_word_replaced(text: str, token: Token, word: str) -> str:
    start = token.position - 1
    return text[:start] + word + text[start + len(token.source) :]
