"""One owner's part of a run, as a run of its own, so that no report needs code to leave the rest out."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from linkdiver.errors import InputError
from linkdiver.model.columns import unpack
from linkdiver.scratch import Scratch
from linkdiver.store.batch import as_json
from linkdiver.store.links import decode_ids
from linkdiver.store.run import Run

DROP_THE_REST = """
    DELETE FROM links WHERE document NOT IN (SELECT id FROM documents);
    DELETE FROM leads WHERE document NOT IN (SELECT id FROM documents);
    DELETE FROM flagged_links WHERE document NOT IN (SELECT id FROM documents);
    DELETE FROM findings WHERE NOT uses;
    WITH RECURSIVE asked (id) AS (
        SELECT target FROM documents UNION SELECT target FROM findings JOIN refs ON refs.id = ref
        UNION SELECT hop FROM asked JOIN hops ON target = id
    ) DELETE FROM outcomes WHERE target NOT IN asked"""
HOPS = """CREATE TEMP TABLE hops AS SELECT target, id AS hop FROM outcomes
          JOIN targets ON url = substr(location, 1, instr(location || '#', '#') - 1) WHERE location NOT NULL"""


@contextmanager
def owners_part(run: Run, name: str) -> Iterator[Run]:
    """It has the owner's documents and their links. Raises InputError if no document has this owner."""
    known = [owner for (owner,) in run.db.execute("SELECT DISTINCT owner FROM documents WHERE owner NOT NULL")]
    if not (spellings := sorted(owner for owner in known if owner.casefold() == name.casefold())):
        others = f"its owners are {', '.join(sorted(known))}" if known else "name owners under [owners] and check again"
        raise InputError(f"no page of this run has the owner '{name}'; {others}")
    with Scratch() as folder:
        with closing(sqlite3.connect(folder / run.path.name)) as db:
            db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF")
            run.db.backup(db)
            theirs = "owner IN (SELECT value FROM json_each(?))"
            db.execute(f"DELETE FROM documents WHERE owner IS NULL OR NOT {theirs}", (as_json(spellings),))
            _count_links(db)
            db.executescript(f"{HOPS}; {DROP_THE_REST}")
            _save_info(db, run)
            db.commit()
        with Run(folder / run.path.name) as part:
            part.owner, part.whole = spellings[0], run
            yield part


def _count_links(db: sqlite3.Connection) -> None:
    uses, fragments = Counter[int](), Counter[tuple[int, str]]()
    for listed, packed in db.execute("SELECT refs, fragments FROM documents CROSS JOIN links ON document = id"):
        uses.update(refs := decode_ids(listed))
        fragments.update(zip(refs, unpack(packed), strict=True) if packed else ())
    db.executescript("UPDATE findings SET uses = 0; DELETE FROM fragments")
    db.executemany("UPDATE findings SET uses = ?2 WHERE ref = ?1", uses.items())
    rows = ((ref, fragment, count) for (ref, fragment), count in fragments.items() if fragment)
    db.executemany("INSERT INTO fragments VALUES (?, ?, ?)", rows)


def _save_info(db: sqlite3.Connection, run: Run) -> None:
    """The trend and the stale ignores are the whole site's, and cannot be shared out."""
    verdicts = dict.fromkeys(run.info.verdicts, 0)
    verdicts.update(db.execute("SELECT verdict, sum(uses) FROM findings WHERE NOT gone GROUP BY verdict"))
    (pages,) = db.execute("SELECT count(*) FROM documents WHERE kind = 'page' AND NOT gone").fetchone()
    replace(run.info, pages=pages, links=sum(verdicts.values()), verdicts=verdicts, trend=[], stale_ignores=[]).save(db)
