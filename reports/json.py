"""One JSON object with the counts, the groups and the links."""

from typing import TextIO

from linkdiver.query import Results

from .json_stream import dump


def write(results: Results, stream: TextIO) -> None:
    answer = {
        "run": results.run.info.id,
        "gaps": results.run.info.gaps,
        "query": results.query.text,
        "count": results.count,
        "links": (link._asdict() for link in results),
        "groups": (group._asdict() for group in results.groups()) if results.query.grouping else None,
    }
    dump(answer, stream)
