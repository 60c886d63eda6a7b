"""The crawl behind `linkdiver map` and `GET /sitemap`: a check of one origin that requests only its pages."""

import re
from io import BytesIO
from pathlib import Path
from pkgutil import resolve_name
from typing import BinaryIO

from linkdiver.errors import InputError, prefix_errors
from linkdiver.exception import CheckError
from linkdiver.model import urls
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.store.outcomes import stored_hops
from linkdiver.store.run import Run

MOST_WORKERS = 1000


def map_options(site: str, workers: int, out: Path) -> Options:
    if workers < 1:
        raise InputError("num workers must be greater than 0")
    with prefix_errors(None):
        url = values.web_url(site)
    origin = re.compile(f"^{re.escape(urls.origin_of(urls.split_login(url)[0]))}/")
    workers = min(workers, MOST_WORKERS)
    return Options((url,), scope="origin", include=(origin,), concurrency=workers, out=out, report=False, outline=True)


def shortcomings(run: Run) -> list[str]:
    """Why the map may be smaller than the site, as sentences. Raises CheckError if there is no map at all."""
    start = run.info.start[0]
    requested = [outcome for _, outcome in stored_hops(run.db, start) if outcome]
    if not (requested and requested[-1].status_code) or run.info.resumable:
        raise CheckError("the crawl was interrupted" if run.info.resumable else " ".join(run.info.gaps))
    if urls.origin_of(final := requested[-1].url) != urls.origin_of(start):
        return [f"{start} redirects to {final}, whose pages are not in scope. Map that address instead."]
    return run.info.gaps


def write_map(run: Run, file: BinaryIO) -> None:
    """A check takes in the origin that its start URL redirects to, and a map does not."""
    resolve_name("linkdiver.reports.sitemap_json:write")(run, file, only=urls.origin_of(run.info.start[0]))


def map_json(file: Path) -> bytes:
    with Run(file) as run:
        shortcomings(run)
        write_map(run, content := BytesIO())
    return content.getvalue()
