"""Gives some links of a ref a ref of their own, since a finding is stored for each ref."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from itertools import compress, count

from linkdiver.model.columns import pack_fragments, unpack
from linkdiver.store.batch import as_json
from linkdiver.store.links import LAST_PLACE, documents_with, first_link, fragments_in, refs_in
from linkdiver.store.writer import Writer

REFS = "SELECT refs.id, url, element FROM json_each(?) CROSS JOIN refs ON refs.id = value"
COPY_OF_FINDING = """INSERT INTO findings SELECT ?, ?, verdict, reason, suggestion, state, first_seen, gone
                     FROM findings WHERE ref = ?"""


def split_fragments(writer: Writer, wanted: Mapping[int, Container[str] | None]) -> None:
    """Gives the links of these refs that have these fragments, or any for None, refs with their whole URLs."""
    db = writer.db
    shared = {ref: (url, element) for ref, url, element in db.execute(REFS, (as_json(list(wanted)),))}
    for document, refs in documents_with(db, shared.keys()):
        if not (packed := fragments_in(db, document)):
            continue
        before, fragments = list(refs), unpack(packed)
        for place in compress(count(), map(shared.__contains__, before)):
            ref, fragment = refs[place], fragments[place]
            if fragment and ((only := wanted[ref]) is None or fragment in only):
                url, element = shared[ref]
                refs[place], fragments[place] = writer.refs[url + fragment, element], ""
                writer.uses[ref] -= 1
                writer.uses[refs[place]] += 1
        if refs != before:
            writer.fragments.remove(before, packed)
            writer.fragments.add(refs, packed := pack_fragments(fragments))
            db.execute("UPDATE links SET refs = ?, fragments = ? WHERE document = ?", (as_json(refs), packed, document))
    writer.flush()
    writer.fragments.flush()


def split_by_page(writer: Writer, pages_of: Mapping[int, Iterable[str]]) -> dict[int, int]:
    """Gives each ref's links on its pages a ref of their own, with a copy of its finding. Returns the new refs."""
    db, new, moved = writer.db, {}, Counter[int]()
    by_document: dict[int, dict[int, int]] = defaultdict(dict)
    for ref, url, element in db.execute(REFS, (as_json(list(pages_of)),)).fetchall():
        del writer.refs[url, element]
        new[ref] = writer.refs[url, element]
        for page in pages_of[ref]:
            by_document[writer.documents[page].id][ref] = new[ref]
    for document, changes in by_document.items():
        refs, first = refs_in(db, document), first_link(document)
        moved.update(filter(changes.__contains__, refs))
        db.execute("UPDATE links SET refs = ? WHERE document = ?", (as_json([*map(changes.get, refs, refs)]), document))
        rows = ((changed, ref, first, first + LAST_PLACE) for ref, changed in changes.items())
        db.executemany("UPDATE flagged_links SET ref = ? WHERE ref = ? AND link BETWEEN ? AND ?", rows)
    for ref, uses in moved.items():
        writer.uses.update({ref: -uses, new[ref]: uses})
        db.execute("UPDATE findings SET uses = uses - ? WHERE ref = ?", (uses, ref))
        db.execute(COPY_OF_FINDING, (new[ref], uses, ref))
    writer.flush()
    return new
