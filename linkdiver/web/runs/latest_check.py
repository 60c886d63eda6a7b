"""Has a check in the app carry on from the site's latest one, which the command line may have stored elsewhere."""

from dataclasses import replace

from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.ignore import Ignore
from linkdiver.web.runs.archive import Archive


def after_latest_check(options: Options, archive: Archive) -> Options:
    """With that run as the baseline, and with its ignores, owners and queries, which no request can set."""
    for file, info in archive.checks():
        is_of_site = not info.folder and sorted(info.start) == sorted(options.identity)
        if is_of_site and not (options.resume and info.resumable):
            return replace(
                options,
                baseline=None if file.parent.parent == options.out else file,
                ignore=tuple(replace(Ignore.read(table), is_shared=True) for table in info.ignores),
                owners=[(values.regexp(pattern), owner) for pattern, owner in info.owners],
                queries=info.queries,
                page_queries=info.page_queries,
            )
    return options
