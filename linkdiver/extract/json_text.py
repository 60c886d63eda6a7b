"""Reads JSON so that each string in it still knows its line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from linkdiver.model.printable import SURROGATE

STRING = re.compile(r'"((?:[^"\\]++|\\.)*+")(\s*:)?', re.DOTALL)


def load_with_lines(text: str, first_line: int = 1, strict: bool = True) -> Any:
    r"""Each string but a key begins with its line, for `strings_in` to take off again. Raises ValueError.

    >>> load_with_lines('{"icons":\n["a.png", 2]}')
    {'icons': ['2 a.png', 2]}
    """
    line, counted = first_line, 0

    def numbered(found: re.Match[str]) -> str:
        nonlocal line, counted
        line += text.count("\n", counted, found.start())
        counted = found.start()
        return found[0] if found[2] else f'"{line} {found[1]}'

    try:
        json.loads(text, strict=strict)  # An error must name its place in the text as it was written.
        return json.loads(STRING.sub(numbered, text), strict=strict)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON: {error.msg}, line {first_line + error.lineno - 1}") from None
    except RecursionError:
        raise ValueError("its JSON is nested too deeply") from None


def strings_in(value: Any) -> Iterator[tuple[str, int]]:
    """A string of `load_with_lines`, or each of a list's, with its line. Blank ones and other values are left out."""
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, str):
            line, _, written = each.partition(" ")
            if written.strip():
                yield SURROGATE.sub("\ufffd", written.strip()), int(line)
