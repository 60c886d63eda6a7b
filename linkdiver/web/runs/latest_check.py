"""Has a check in the app carry on from the site's latest one, which the command line may have stored elsewhere."""

from dataclasses import replace

from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.ignore import Ignore
from linkdiver.web.runs.archive import Archive


def after_latest_check(options: Options, archive: Archive) -> Options:
    """With that run as the baseline, and with its ignores, owners, queries and delay, which no request can set."""
    start = sorted(options.identity)
    checks = [(file, info) for file, info in archive.checks() if not info.folder and sorted(info.start) == start]
    if not checks:
        return options
    _, latest = checks[0]
    # A run that is resumed is not compared with itself.
    previous = next((file for file, info in checks if not (options.resume and info.resumable)), None)
    return replace(
        options,
        baseline=previous if previous and previous.parent.parent != options.out else None,
        ignore=tuple(replace(Ignore.read(table), is_shared=True) for table in latest.ignores),
        owners=[(values.regexp(pattern), owner) for pattern, owner in latest.owners],
        queries=latest.queries,
        page_queries=latest.page_queries,
        delay=latest.settings.get("delay"),
    )
