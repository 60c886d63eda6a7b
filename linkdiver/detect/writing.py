"""Tells, as far as its address and body show, whether a script's POST reads or writes."""

import re
from enum import StrEnum, auto

from linkdiver.detect.action import is_action

SPACE = rb"(?:\s|\\[nrt])*"  # The document is usually a string in JSON.
MUTATION = re.compile(rb'(?:\b|\\n)mutation\b%b(?:\w+%b)?[({@]|"operationName":\s*"\w*Mutation"' % (SPACE, SPACE))
QUERY = re.compile(rb'"query":\s*"%b(?:query\b|fragment\b|\{)|"persistedQuery"' % SPACE)


class Intent(StrEnum):
    QUERY = auto()  # a GraphQL query, which is known to be a read
    WRITE = auto()
    UNKNOWN = auto()


def intent_of(url: str, body: bytes) -> Intent:
    """
    >>> [intent_of("https://a.test/", b'{"query":"%b"}' % text).name for text in (b"mutation{a}", b"{a}", b"mutation")]
    ['WRITE', 'QUERY', 'UNKNOWN']
    """
    if MUTATION.search(body) or is_action(url):
        return Intent.WRITE
    return Intent.QUERY if QUERY.search(body) else Intent.UNKNOWN
