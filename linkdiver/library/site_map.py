"""The crawl behind `linkdiver map` and `GET /sitemap`: a check of one origin that requests only its pages."""

import re
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, BinaryIO

from linkdiver.errors import InputError, prefix_errors
from linkdiver.exception import CheckError
from linkdiver.model import limits, urls
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.store.run import Run

MOST_WORKERS = 1000
SETTINGS = {"ITEM_PIPELINES_BASE": {"linkdiver.pipelines.outline.OutlinePipeline": 250}}
# The last request on the way from a start URL.
ARRIVAL = """
    WITH RECURSIVE hops (url, status, location, count) AS (
        SELECT NULL, NULL, ?, 0 UNION ALL
        SELECT targets.url, outcomes.status, outcomes.location, count + 1 FROM hops CROSS JOIN targets
        JOIN outcomes ON target = id WHERE targets.url = hops.location AND count <= ?
    ) SELECT status, url FROM hops ORDER BY count DESC"""


def map_options(site: str, workers: int, out: Path) -> Options:
    if workers < 1:
        raise InputError("num workers must be greater than 0")
    with prefix_errors(None):
        url = values.web_url(site)
    origin = re.compile(f"^{re.escape(urls.origin_of(urls.split_login(url)[0]))}/")
    workers = min(workers, MOST_WORKERS)
    return Options((url,), scope="origin", include=(origin,), concurrency=workers, out=out, report=False)


def shortcomings(run: Run) -> list[str]:
    """Why the map may be smaller than the site, as sentences. Raises CheckError if there is no map at all."""
    start = run.info.start[0]
    status, final = run.db.execute(ARRIVAL, (start, limits.REDIRECTS)).fetchone()
    if not status or run.info.resumable:
        raise CheckError("the crawl was interrupted" if run.info.resumable else " ".join(run.info.gaps))
    if urls.origin_of(final) != urls.origin_of(start):
        return [f"{start} redirects to {final}, whose pages are not in scope. Map that address instead."]
    return run.info.gaps


def write_map(run: Run, file: BinaryIO) -> None:
    sitemap_json = resolve_name("linkdiver.reports.sitemap_json")
    sitemap_json.write_entries(_in_scope(sitemap_json.entries(run), run.info.start[0]), file)


def _in_scope(entries: Iterator[dict[str, Any]], start: str) -> Iterator[dict[str, Any]]:
    """A check takes in the origin that its start URL redirects to, and a map does not."""
    return (entry for entry in entries if urls.origin_of(entry["url"]) == urls.origin_of(start))
