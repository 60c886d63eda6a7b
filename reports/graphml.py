"""The site as a directed graph in GraphML, for Gephi, yEd, igraph or NetworkX."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from markupsafe import escape

from linkdiver.model.printable import printable
from linkdiver.store.run import Run

# The type of each column that the two queries give after their ids.
NODE_KEYS = dict.fromkeys(("url", "title", "type"), "string")
NODE_KEYS |= {"internal": "boolean", "status_code": "int", "depth": "int"}
EDGE_KEYS = {"weight": "int", "broken": "int"}

# A redirect is not a node: links lead to where it ends. Only what is linked to has a row in `destinations`, so the
# end of a redirect that was not crawled has no `internal`.
NODES = """
    SELECT node.id, url, title, coalesce(kind, node.type),
           CASE WHEN kind NOT NULL OR internal THEN 'true' WHEN NOT internal THEN 'false' END, status, depth
    FROM (
        SELECT id, max(title) AS title, max(kind) AS kind, min(depth) AS depth, max(type) AS type FROM (
            SELECT target AS id, title, kind, depth, NULL AS type FROM documents WHERE NOT gone
            UNION ALL SELECT coalesce(final, target), NULL, NULL, NULL, type FROM judged_refs WHERE NOT gone
        ) GROUP BY id
    ) AS node CROSS JOIN targets ON targets.id = node.id
    LEFT JOIN outcomes ON outcomes.target = node.id LEFT JOIN destinations ON destinations.target = node.id"""
EDGES_OF_DOCUMENT = """
    SELECT coalesce(final, refs.target) AS node, count(*), sum(verdict = 'broken') FROM links, json_each(links.refs)
    CROSS JOIN refs ON refs.id = value CROSS JOIN findings ON findings.ref = refs.id
    LEFT JOIN destinations ON destinations.target = refs.target
    WHERE document = ? GROUP BY node"""


def write(run: Run, file: BinaryIO) -> None:
    file.writelines(line.encode() for line in _lines(run))


def _lines(run: Run) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, keys in ("node", NODE_KEYS), ("edge", EDGE_KEYS):
        for name, kind in keys.items():
            yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="directed">\n'
    for node, *values in run.db.execute(NODES):
        yield f'<node id="n{node}">{_data(NODE_KEYS, values)}</node>\n'
    documents = "SELECT target, id FROM documents WHERE NOT gone ORDER BY rank"
    for source, document in run.db.execute(documents):
        for node, *values in run.db.execute(EDGES_OF_DOCUMENT, (document,)):
            yield f'<edge source="n{source}" target="n{node}">{_data(EDGE_KEYS, values)}</edge>\n'
    yield "</graph>\n</graphml>\n"


def _data(keys: Iterable[str], values: Iterable[str | int | None]) -> str:
    return "".join(
        f'<data key="{key}">{escape(printable(value)) if isinstance(value, str) else value}</data>'
        for key, value in zip(keys, values, strict=True)
        if value is not None
    )
