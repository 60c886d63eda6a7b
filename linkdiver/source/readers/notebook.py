"""The URLs in the Markdown cells of a Jupyter notebook, with their offsets in its JSON."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

from linkdiver.source.readers.markdown import in_markdown
from linkdiver.source.readers.spelling import Spelling

TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[{}]')
CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
CELL_DEPTH = 2


def _markdown_cells(text: str) -> Iterator[list[re.Match[str]]]:
    """The strings of each such cell's source."""
    depth, key = 0, ""
    strings: dict[str, list[re.Match[str]]] = defaultdict(list)
    for token in TOKEN.finditer(text):
        if token[0] == "{":
            depth += 1
        elif token[0] == "}":
            depth -= 1
            if depth < CELL_DEPTH:
                if [each[0] for each in strings['"cell_type"']] == ['"markdown"']:
                    yield strings['"source"']
                strings = defaultdict(list)
        elif depth == CELL_DEPTH and token[2]:
            key = token[1]
        elif depth == CELL_DEPTH:
            strings[key].append(token)


def in_notebook(text: str) -> Iterator[Spelling]:
    r"""
    >>> text = r'{"cells": [{"source": ["\u00e9\n", "[a](b\/c)"], "cell_type": "markdown"}]}'
    >>> [(each.href, text[each.start : each.end]) for each in in_notebook(text)]
    [('b/c', 'b\\/c')]
    """
    for strings in _markdown_cells(text):
        try:
            cell = "".join(json.loads(string[0]) for string in strings)
        except ValueError:
            continue
        spans = [
            each.span() for found in strings for each in CHARACTER.finditer(text, found.start() + 1, found.end() - 1)
        ]
        for each in in_markdown(cell):
            start, end = spans[each.start][0], spans[each.end - 1][1]
            yield each._replace(start=start, end=end, label="", is_link=True)
