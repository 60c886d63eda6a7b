"""Stores a run with exactly the links that a test names, including states that take a crawl several nights to reach."""

import json
import sqlite3
from itertools import groupby

from linkdiver.model import Need
from linkdiver.model.columns import Columns
from linkdiver.model.urls import host_of
from linkdiver.query import LinkRecord
from linkdiver.store.flagged import flag_links
from linkdiver.store.fragments import Fragments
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
    record = LinkRecord(**DEFAULTS | derived | fields)
    return record._replace(redirects=len(record.chain) if record.chain else None if record.status_code is None else 0)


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
        reply = some(record, "host internal type status_code content_type final_url")
        insert("destinations", target=target, chain=record.chain and json.dumps(record.chain), **reply)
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
    Fragments(db).count_anew()
    flag_links(db, "SELECT ref FROM findings WHERE verdict = 'broken'")
    db.executemany("UPDATE flagged_links SET source_file = ?, source_line = ? WHERE ref = ? AND link = ?", sources)
    RunInfo(start=[SITE], started="2026-01-01T00:00:00Z", version="0", **info).save(db)
    db.commit()
    db.close()
    return Run(path)


def store_pages(out, pages, links):
    """A run with these pages in this order, each with links to the URLs that `links` has for it.

    A URL with `dead` in it is broken, and one below `/old/` redirects to the same path without that.
    """
    with store(out, [], sitemap=any(page.in_sitemap is not None for page in pages)) as empty:
        db = sqlite3.connect(empty.path)
    listed = [page.url for page in pages if page.in_sitemap]
    urls = sorted({page.url for page in pages}.union(*links.values()))
    ids = {url: id for id, url in enumerate(urls, 1)}
    db.executemany("INSERT INTO targets VALUES (?, ?)", enumerate(urls, 1))
    elements = (1, "a", "href"), (2, "url", "loc")
    db.executemany("INSERT INTO elements (id, tag, attribute, role, visible) VALUES (?, ?, ?, 'plain', 1)", elements)
    for url, id in ids.items():
        sql = "INSERT INTO destinations (target, internal, type, final) VALUES (?, 1, 'page', ?)"
        db.execute(sql, (id, ids[url.replace("/old/", "/")]))
        for ref, element in [(id, 1), *[(-id, 2)] * (url in listed)]:
            db.execute("INSERT INTO refs VALUES (?, ?, ?, ?)", (ref, url, id, element))
            verdict = "broken" if "dead" in url else "ok"
            db.execute("INSERT INTO findings (ref, uses, verdict, reason) VALUES (?, 1, ?, 'ok')", (ref, verdict))
    for rank, page in enumerate(pages):
        id, refs = 100 - rank, [ids[url] for url in links[page.url]]
        db.execute(
            """INSERT INTO documents (id, target, kind, link_count, rank, file, title, depth, noindex, canonical, owner)
               VALUES (?, ?, 'page', ?, ?, ?, ?, ?, ?, ?, ?)""",
            (id, ids[page.url], len(refs), rank, *page[1:4], page.noindex, page.canonical, page.owner),
        )
        db.execute(
            """INSERT INTO outcomes (target, verdict, reason, need, fetched, size, seconds)
               VALUES (?, 'ok', 'ok', 0, 0, ?, ?)""",
            (ids[page.url], page.size, page.time and page.time + 0.0001),
        )
        targets = [*dict.fromkeys(refs), 999]  # The last stands for an image.
        needs = [Need.PAGE] * (len(targets) - 1) + [Need.LOADED]
        db.execute("INSERT INTO leads VALUES (?, ?, ?)", (id, json.dumps(targets), json.dumps(needs)))
        db.execute("INSERT INTO links VALUES (?, ?, NULL, '', '', '')", (id, json.dumps(refs)))
    flag_links(db, "SELECT ref FROM findings WHERE verdict = 'broken'")
    db.commit()
    db.close()
    return Run(empty.path)
