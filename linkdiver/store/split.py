"""Gives some links of a ref a ref of their own, since a finding is stored for each ref."""

from collections.abc import Container, Iterable, Mapping
from itertools import compress, count

from linkdiver.model.columns import pack_fragments, unpack
from linkdiver.store.batch import as_json
from linkdiver.store.links import LAST_PLACE, documents_with, first_link, fragments_in, refs_in
from linkdiver.store.writer import Writer

REFS = "SELECT refs.id, url, element FROM json_each(?) CROSS JOIN refs ON refs.id = value"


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


def split_ref(writer: Writer, ref: int, pages: Iterable[str]) -> int:
    """Gives the ref's links on these pages a ref of their own, with a copy of its finding. Returns the new ref."""
    db, moved = writer.db, 0
    del writer.refs[key := db.execute("SELECT url, element FROM refs WHERE id = ?", (ref,)).fetchone()]
    new = writer.refs[key]
    for document in (writer.documents[page].id for page in pages):
        refs, first = refs_in(db, document), first_link(document)
        moved += refs.count(ref)
        listed = as_json([new if each == ref else each for each in refs])
        db.execute("UPDATE links SET refs = ? WHERE document = ?", (listed, document))
        sql = "UPDATE flagged_links SET ref = ? WHERE ref = ? AND link BETWEEN ? AND ?"
        db.execute(sql, (new, ref, first, first + LAST_PLACE))
    writer.uses.update({ref: -moved, new: moved})
    db.execute("UPDATE findings SET uses = uses - ? WHERE ref = ?", (moved, ref))
    copy = "SELECT ?, ?, verdict, reason, suggestion, state, first_seen, gone FROM findings WHERE ref = ?"
    db.execute(f"INSERT INTO findings {copy}", (new, moved, ref))
    return new
