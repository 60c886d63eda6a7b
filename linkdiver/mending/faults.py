"""The links of a run that may be mended, by the file that each is written in."""

from collections import defaultdict
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from linkdiver.mending.certainty import Cure, cure_for
from linkdiver.model import Detail, Reason, urls
from linkdiver.query import LinkRecord
from linkdiver.query.record import records
from linkdiver.source.tree import name_of
from linkdiver.store.run import Run

CANDIDATES = """
    SELECT link, source_column, source_shared, targets.url, destinations.detail, coalesce(digest, etag)
    FROM flagged_links JOIN findings USING (ref) JOIN refs ON refs.id = ref JOIN targets ON targets.id = refs.target
    JOIN documents ON documents.id = document LEFT JOIN outcomes ON outcomes.target = documents.target
    LEFT JOIN destinations ON destinations.target = refs.target
    LEFT JOIN source_files ON source_files.file = source_file
    WHERE NOT findings.gone AND state IS NOT 'ignored'
          AND (suggestion IS NOT NULL OR (source_file IS NOT NULL AND findings.reason = 'not-found'))
    ORDER BY link"""


class Fault(NamedTuple):
    id: int
    link: LinkRecord
    cure: Cure | None  # Without one, the sources may still show what was meant.
    column: int | None
    is_shared: bool
    digest: str | None  # of its file, as the check saw it

    @property
    def may_be_mended(self) -> bool:
        return bool(self.cure or (self.link.source_file and self.link.reason == Reason.NOT_FOUND))


def faults_by_file(run: Run, wanted: Container[int] | None) -> dict[str | None, list[Fault]]:
    """Those whose source is not known come under None."""
    info, faults = run.info, defaultdict[str | None, list[Fault]](list)
    rows = [row for row in run.db.execute(CANDIDATES) if wanted is None or row[0] in wanted]
    names: dict[str, str] = {}
    for link, (id, column, is_shared, target, detail, digest) in zip(
        records(run.db, ((row[0], None) for row in rows)), rows, strict=True
    ):
        # After --remap or --strip-param another address was checked, and its suggestion does not fit this link.
        is_rewritten = urls.is_web(link.url) and target != link.url.partition("#")[0]
        cure = None if is_rewritten or detail == Detail.LOGIN_FORM else cure_for(link, info.start[0])
        name = link.source_file
        if link.file and not info.source_folders:
            name = names[link.file] = names.get(link.file) or name_of(Path(info.folder or "", link.file))
        faults[name].append(Fault(id, link, cure, column, bool(is_shared), digest))
    return faults
