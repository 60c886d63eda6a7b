"""Splits a ref in two, since a state is stored for each ref but depends on a link's page."""

from collections.abc import Iterable

from linkdiver.store.writer import Writer


def split_ref(writer: Writer, ref: int, pages: Iterable[str]) -> int:
    """Gives the ref's links on these pages a ref of their own, with a copy of its finding. Returns the new ref."""
    db = writer.db
    url, element_id = db.execute("SELECT url, element FROM refs WHERE id = ?", (ref,)).fetchone()
    key = url, next(element for element, id in writer.elements.items() if id == element_id)
    del writer.refs[key]
    new = writer.refs[key]
    documents = map(writer.documents.__getitem__, pages)
    spans = [(new, ref, each.first_link, each.first_link + each.link_count - 1) for each in documents]
    move = "SET ref = ? WHERE ref = ? AND id BETWEEN ? AND ?"
    db.executemany(f"UPDATE flagged_links {move}", spans)
    moved = db.executemany(f"UPDATE links {move}", spans).rowcount
    writer.uses.update({ref: -moved, new: moved})
    db.execute("UPDATE findings SET uses = uses - ? WHERE ref = ?", (moved, ref))
    copy = "SELECT ?, ?, verdict, reason, suggestion, state, first_seen, gone FROM findings WHERE ref = ?"
    db.execute(f"INSERT INTO findings {copy}", (new, moved, ref))
    return new
