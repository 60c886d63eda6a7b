"""`linkdiver check --all`: the check of many sites."""

import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from linkdiver.cli._output import say
from linkdiver.errors import InputError
from linkdiver.model import ExitStatus, counted
from linkdiver.model.printable import printable
from linkdiver.options.config import STARTS, only_options
from linkdiver.options.many_sites import ManySites, refuse_missing_files
from linkdiver.options.sites import site_named
from linkdiver.project.site_checks import Ending, check_each
from linkdiver.query.standing import Standing
from linkdiver.store.attempt import Attempt

GRAVEST_FIRST = (ExitStatus.FAILED, ExitStatus.BAD_INPUT, ExitStatus.NOT_CHECKED, ExitStatus.PASSED)
WORD_BY_STATUS = dict(zip(GRAVEST_FIRST, ("failed", "could not start", "not fully checked", "passed"), strict=True))
FOR_ONE_SITE = {
    **dict.fromkeys(STARTS, "each [[site]] says what it checks; name nothing else, or only one --site"),
    "format": "--format prints the links of one run; afterwards, use `linkdiver query OUT/sites/NAME --format`",
}
OVERVIEW_SECONDS = 10  # While sites are being checked, the overview is written at most this often.


def _tell(line: str) -> None:
    with suppress(OSError):  # The other sites are still checked if nobody reads this.
        print(line, flush=True)


def _tell_of(folder: Path, ending: Ending, width: int) -> None:
    attempt = Attempt(error=ending.error, failed=ending.status is ExitStatus.FAILED)
    site = replace(Standing.of(folder), name=folder.name, attempt=attempt)
    _tell(resolve_name("linkdiver.reports.summary:site_line")(site, width, sys.stdout))
    for gap in [site.error] if site.error else site.gaps:
        say(f"{folder.name}: not fully checked: {gap}")


def schedule_sites(daemon: str, sites: ManySites, names: Sequence[str], given: Mapping[str, Any]) -> int:
    from linkdiver.cluster.scrapyd import ScrapydError, schedule

    left, width = len(names), max(map(len, names))
    try:
        for name, job in schedule(daemon, sites.file, names, given):
            _tell(printable(f"{name.ljust(width)}  job {job}"))
            left -= 1
    except ScrapydError as error:
        say(f"{counted(left, 'site')} could not be scheduled at {error}")
        return ExitStatus.NOT_CHECKED
    _tell(f"\nThe jobs read {printable(str(sites.file.absolute()))} on the daemon's machine.")
    return ExitStatus.PASSED


def check_sites(sites: ManySites, names: Sequence[str], given: Mapping[str, Any]) -> int:
    renew = partial(resolve_name("linkdiver.reports.overview:renew"), sites.out)
    statuses, width, renewed = dict[str, ExitStatus](), max(map(len, names)), time.monotonic()
    for name, ending in check_each(sites, names, given):
        _tell_of(sites.out.of_site(name), ending, width)
        statuses[name] = ending.status
        if time.monotonic() > renewed + OVERVIEW_SECONDS:
            with suppress(InputError):
                renew()
            renewed = time.monotonic()
    if left := len(names) - len(statuses):
        say(f"interrupted before {counted(left, 'site')} began")
    ended = [*statuses.values(), *[ExitStatus.NOT_CHECKED] * left]
    counts = (f"{ended.count(status):,} {word}" for status, word in WORD_BY_STATUS.items() if status in ended)
    _tell(f"\n{counted(len(names), 'site')}: {', '.join(counts)}")
    try:
        renew()
        _tell(f"Overview: {printable(str(sites.out.overview))}")
    except InputError as error:
        say(error)
        ended.append(ExitStatus.NOT_CHECKED)
    return min(ended, key=GRAVEST_FIRST.index)


def run_sites(chosen: Sequence[str], daemon: str | None, given: Mapping[str, Any]) -> int:
    """Takes all sites if none is chosen."""
    for name in given.keys() & FOR_ONE_SITE:
        raise InputError(FOR_ONE_SITE[name])
    if daemon and "jobs" in given:
        raise InputError("--jobs is for this machine; the setting max_proc says how many jobs scrapyd runs at a time")
    sites = ManySites.load(given, runs_here=not daemon)
    names = [site_named(sites.file, name).name for name in dict.fromkeys(chosen)] or [site.name for site in sites.sites]
    if daemon:
        return schedule_sites(daemon, sites, names, given)
    refuse_missing_files(only_options(given, given))
    return check_sites(sites, names, given)
