"""Keeps the table `fragments` in step with the links, and sorts out those that plainly name an anchor."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from urllib.parse import unquote

from msgspec import json

from linkdiver.model.columns import unpack
from linkdiver.model.pdf_places import PDF_TYPE
from linkdiver.store.links import decode_ids

MOST_CHANGES = 200_000  # So many are kept in memory.
CHANGE = "INSERT INTO fragments VALUES (?, ?, ?) ON CONFLICT (ref, fragment) DO UPDATE SET uses = uses + excluded.uses"
# The fragments of shared refs, and then those that other refs have in their URLs. A PDF's anchors are not simply names.
ASKED_FOR = f"""
    SELECT refs, fragments, iif(content_type = '{PDF_TYPE}', NULL, names) FROM (
        SELECT (SELECT target FROM refs WHERE id = ref) AS target,
               json_group_array(ref) AS refs, json_group_array(fragment) AS fragments
        FROM fragments WHERE uses GROUP BY ref
        UNION ALL
        SELECT target, json_group_array(id), json_group_array(substr(url, instr(url, '#') + 1))
        FROM refs WHERE instr(url, '#') BETWEEN 1 AND length(url) - 1 GROUP BY target
    ) LEFT JOIN anchors USING (target) LEFT JOIN outcomes USING (target)"""


def _pairs(refs: Sequence[int], packed: bytes | None) -> Iterator[tuple[int, str]]:
    fragments = unpack(packed) if packed else []
    return compress(zip(refs, fragments, strict=False), fragments)


class Fragments:
    """`add` and `remove` take a document's refs and its column of fragments."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._changes = db, Counter[tuple[int, str]]()

    def add(self, refs: Sequence[int], packed: bytes | None) -> None:
        self._changes.update(_pairs(refs, packed))
        if len(self._changes) > MOST_CHANGES:
            self.flush()

    def remove(self, refs: Sequence[int], packed: bytes | None) -> None:
        self._changes.subtract(_pairs(refs, packed))

    def count_anew(self) -> None:
        """For a run that was killed, since its last changes were still in memory."""
        self._db.execute("DELETE FROM fragments")
        for refs, packed in self._db.execute("SELECT refs, fragments FROM links WHERE fragments NOT NULL"):
            self.add(decode_ids(refs), packed)
        self.flush()

    def flush(self) -> None:
        self._db.executemany(CHANGE, sorted((*pair, uses) for pair, uses in self._changes.items() if uses))
        self._changes.clear()

    def unmatched(self) -> dict[int, set[str]]:
        """By ref, those that are not among the anchors of its target. The ref may no longer be in use."""
        self.flush()
        by_ref = defaultdict(set)
        for refs, listed, names in self._db.execute(ASKED_FOR):
            fragments, anchors = json.decode(listed), set(json.decode(names or "[]"))
            if missing := {each for each in set(fragments) - anchors if unquote(each) not in anchors}:
                for ref, fragment in zip(decode_ids(refs), fragments, strict=True):
                    if fragment in missing:
                        by_ref[ref].add(fragment)
        return by_ref
