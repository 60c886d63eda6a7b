"""Stores a run with exactly the links that a test names, including states that take a crawl several nights to reach."""

import json
import sqlite3
from itertools import groupby

from linkdiver.model.columns import Columns
from linkdiver.model.urls import host_of
from linkdiver.query import LinkRecord
from linkdiver.store.flagged import flag_links
from linkdiver.store.links import first_link
from linkdiver.store.run import Run, RunInfo
from linkdiver.store.schema import create_tables

SITE = "https://bakery.test/"
DEFAULTS = dict.fromkeys(LinkRecord._fields) | {
    **{"page": SITE, "line": 1, "tag": "a", "attribute": "href", "text": "", "type": "page", "depth": 0},
    **{"visible": True, "status_code": 200, "content_type": "text/html", "verdict": "ok", "reason": "ok"},
}
SOURCE = "source_file source_line"
BROKEN = {"status_code": 404, "verdict": "broken", "reason": "not-found"}
UNCHECKED = {"status_code": None, "content_type": None, "verdict": "skipped", "reason": "external"}


def link(url, **fields):
    url = SITE + url[1:] if url.startswith("/") else url
    derived = {"url": url, "href": url, "host": host_of(url), "internal": url.startswith(SITE)}
    return LinkRecord(**DEFAULTS | derived | fields)


def store(out, links, gone=(), **info):
    """A run whose links are in this document order, followed by those that were fixed by removal."""
    path = out / "runs" / f"{info.setdefault('id', '20260101-000000-000')}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path)
    db.execute("PRAGMA synchronous = OFF")
    create_tables(db)

    def insert(table, **values):
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        return db.execute(sql, tuple(values.values())).lastrowid

    def some(record, names):
        return {name: getattr(record, name) for name in names.split()}

    def new_ref(record, is_gone):
        target = insert("targets", url=record.url)
        element = insert("elements", role="plain", **some(record, "tag attribute visible"))
        ref = insert("refs", url=record.url, target=target, element=element)
        insert("destinations", target=target, **some(record, "host internal type status_code content_type final_url"))
        insert("findings", ref=ref, uses=0, gone=is_gone, **some(record, "verdict reason suggestion state first_seen"))
        return ref

    documents = [
        (is_gone, list(held))
        for is_gone, records in enumerate((links, gone))
        for _, held in groupby(records, lambda record: some(record, "page file depth owner"))
    ]
    refs, sources = {}, []
    # Replies come in any order, so ids must say nothing about document order.
    for rank, (is_gone, held) in sorted(enumerate(documents), key=lambda pair: (pair[0] % 2, -pair[0])):
        document = insert(
            "documents",
            target=insert("targets", url=held[0].page),
            **{"kind": "page", "link_count": len(held), "rank": rank, "gone": is_gone},
            **some(held[0], "file depth owner"),
        )
        ids, fragments = (
            [],
            [record.url.partition("#")[2] * (record.reason == "ok" and not record.state) for record in held],
        )
        for record, fragment in zip(held, fragments, strict=True):
            own = dict.fromkeys(["page", "file", "depth", "owner", "line", "text", "href", *SOURCE.split()])
            shared = record._replace(url=record.url.removesuffix(fragment), **own)
            ref = refs[is_gone, shared] = refs.get((is_gone, shared)) or new_ref(shared, is_gone)
            db.execute("UPDATE findings SET uses = uses + 1 WHERE ref = ?", (ref,))
            ids.append(ref)
            if record.source_file:
                sources.append((record.source_file, record.source_line, ref, first_link(document) + len(ids) - 1))
        columns = Columns.of(fragments, *zip(*((each.line, each.text, each.href) for each in held), strict=True))
        insert("links", document=document, refs=json.dumps(ids), **columns._asdict())
    flag_links(db, "SELECT ref FROM findings WHERE verdict = 'broken'")
    db.executemany("UPDATE flagged_links SET source_file = ?, source_line = ? WHERE ref = ? AND link = ?", sources)
    RunInfo(start=[SITE], started="2026-01-01T00:00:00Z", version="0", **info).save(db)
    db.commit()
    db.close()
    return Run(path)
