"""Sorts out the fragments that are, letter for letter, among the anchors of their target. Nearly all are."""

import sqlite3
from collections import defaultdict, deque
from itertools import compress, islice

from msgspec import json

from linkdiver.model.columns import unpack
from linkdiver.model.pdf_places import PDF_TYPE
from linkdiver.store.batch import as_json
from linkdiver.store.links import decode_ids

DOCUMENTS_AT_A_TIME = 20_000  # This bounds the memory.
NEW_REFS = "SELECT id, substr(url, instr(url, '#') + 1) FROM refs WHERE id > ? AND instr(url, '#') ORDER BY id"
NEW_DOCUMENTS = "SELECT document, refs, fragments FROM links WHERE document > ? AND fragments NOT NULL"
# A PDF's anchors are not simply names.
ANCHORS = f"""SELECT listed, names FROM (
                 SELECT target, json_group_array(refs.id) AS listed
                 FROM json_each(?) CROSS JOIN refs ON refs.id = value GROUP BY target
             ) CROSS JOIN anchors USING (target) CROSS JOIN outcomes USING (target)
             WHERE content_type IS NOT '{PDF_TYPE}'"""


class Fragments:
    """Each look reads only the documents that are new since the last."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.reset()

    def reset(self) -> None:
        """Call this when links or anchors are replaced."""
        self._last_ref = self._last_document = 0
        self._by_ref: dict[int, set[str]] = defaultdict(set)

    def unmatched(self) -> dict[int, set[str]]:
        """By ref. That ref may no longer be in use."""
        for ref, fragment in self._db.execute(NEW_REFS, (self._last_ref,)):
            self._last_ref = ref
            if fragment:
                self._by_ref[ref].add(fragment)
        rows, before = self._db.execute(NEW_DOCUMENTS, (self._last_document,)), None
        while before != self._last_document:
            before = self._last_document
            for document, refs, packed in islice(rows, DOCUMENTS_AT_A_TIME):
                self._last_document, fragments = document, unpack(packed)
                sets = map(self._by_ref.__getitem__, compress(decode_ids(refs), fragments))
                deque(map(set.add, sets, filter(None, fragments)), maxlen=0)
            self._drop_matched()
        return self._by_ref

    def _drop_matched(self) -> None:
        for refs, names in self._db.execute(ANCHORS, (as_json(list(self._by_ref)),)):
            anchors = json.decode(names)
            for ref in decode_ids(refs):
                self._by_ref[ref].difference_update(anchors)
                if not self._by_ref[ref]:
                    del self._by_ref[ref]
