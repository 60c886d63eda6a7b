"""One JSON object with the counts, the groups and the rows. Its long lists are never in memory."""

import json
from collections.abc import Iterator
from typing import Any, TextIO

from msgspec.json import encode

from linkdiver.model.printable import UNPRINTABLE
from linkdiver.query import Rows


def write(results: Rows[Any], stream: TextIO) -> None:
    answer = {
        "run": results.run.info.id,
        "gaps": results.gaps,
        "query": results.query.text,
        "count": results.count,
        f"{results.kind.noun}s": (row._asdict() for row in results),
        "groups": (group._asdict() for group in results.groups()) if results.query.grouping else None,
    }
    dump(answer, stream)


def line_of(item: object) -> str:
    r"""One item of a long list, which the standard library would take three times as long for.

    >>> print(line_of({"text": "café\x9b\u2028"}))
    {"text":"café\u009b\u2028"}
    """
    text = encode(item).decode()
    return text if text.isprintable() else UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def dump(value: object, stream: TextIO) -> None:
    """As `json.dump`, but an iterator among dicts and lists becomes a list, with one item on each line.

    >>> import sys
    >>> dump({"a": [1, {"b": iter([2, 3])}]}, sys.stdout)
    {"a": [1, {"b": [
    2,
    3
    ]}]}
    """
    stream.writelines(_pieces(value))
    stream.write("\n")


def _pieces(value: object) -> Iterator[str]:
    if isinstance(value, Iterator):
        yield "["
        yield from (f"{',' if index else ''}\n{line_of(item)}" for index, item in enumerate(value))
        yield "\n]"
    elif isinstance(value, dict):
        yield "{"
        for index, (key, item) in enumerate(value.items()):
            yield f"{', ' if index else ''}{json.dumps(key)}: "
            yield from _pieces(item)
        yield "}"
    elif isinstance(value, list):
        yield "["
        for index, item in enumerate(value):
            yield ", " if index else ""
            yield from _pieces(item)
        yield "]"
    else:
        yield json.dumps(value)
