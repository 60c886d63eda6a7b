"""`linkdiver check --all`: the check of many sites."""

import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from linkdiver.cli._output import say
from linkdiver.errors import InputError, describe_unexpected
from linkdiver.model import ExitStatus, counted
from linkdiver.model.printable import printable
from linkdiver.options.config import STARTS, load_options, only_options
from linkdiver.options.many_sites import ManySites, refuse_missing_files
from linkdiver.options.sites import site_named
from linkdiver.project.masked_log import as_logged
from linkdiver.project.process import run_check
from linkdiver.project.side_by_side import side_by_side
from linkdiver.project.site_failure import hand_on, note_failure
from linkdiver.query.standing import Standing
from linkdiver.scratch import Scratch
from linkdiver.store.attempt import Attempt
from linkdiver.store.output_dir import InUse, Unwritable
from linkdiver.store.unfinished import Unfinished

GRAVEST_FIRST = (ExitStatus.FAILED, ExitStatus.BAD_INPUT, ExitStatus.NOT_CHECKED, ExitStatus.PASSED)
WORD_BY_STATUS = dict(zip(GRAVEST_FIRST, ("failed", "could not start", "not fully checked", "passed"), strict=True))
FOR_ONE_SITE = {
    **dict.fromkeys(STARTS, "each [[site]] says what it checks; name nothing else, or only one --site"),
    "format": "--format prints the links of one run; afterwards, use `linkdiver query OUT/sites/NAME --format`",
}
INTERRUPTED = "it was interrupted"
LONGEST_ERROR = 2000  # It must fit into a pipe that is read only when the process has ended.
MILLISECOND = timedelta(milliseconds=1)
OVERVIEW_SECONDS = 10  # While sites are being checked, the overview is written at most this often.


class Ending(NamedTuple):
    status: ExitStatus
    error: str | None = None  # why it stored no run
    is_resumable: bool = False


def _failure(status: ExitStatus, why: str) -> Ending:
    return Ending(status, as_logged(why)[:LONGEST_ERROR])


def _check_one(given: Mapping[str, Any], folder: Path, batch: Path | None, ordered: datetime) -> Ending:
    """Runs in the site's own process."""
    settings = {"OVERVIEW_BY_PARENT": True, "LOG_FORMAT": f"linkdiver: {folder.name.replace('%', '%%')}: %(message)s"}
    try:
        result = run_check(replace(load_options(given), batch=batch, ordered=ordered), settings)
        if not result.run:
            return _failure(result.exit_status, result.gaps[0])
        return Ending(result.exit_status, is_resumable=result.run.info.resumable)
    except InUse as error:
        return _failure(ExitStatus.NOT_CHECKED, str(error))
    except KeyboardInterrupt:
        Attempt(error=INTERRUPTED).save(folder)
        hand_on(given)
        return Ending(ExitStatus.NOT_CHECKED, INTERRUPTED, is_resumable=True)
    except InputError as error:
        status, why = ExitStatus.BAD_INPUT, str(error)
    except Exception as error:
        status, why = ExitStatus.NOT_CHECKED, describe_unexpected(error)
    note_failure(given, why)
    return _failure(status, why)


def _tell(line: str) -> None:
    with suppress(OSError):  # The other sites are still checked if nobody reads this.
        print(line, flush=True)


def _died(given: Mapping[str, Any], name: str, code: int) -> Ending:
    cause = f"it was ended by signal {-code}" if code < 0 else f"its process ended with status {code}"
    note_failure({**given, "site": name}, why := f"the check stored no run: {cause}")
    return Ending(ExitStatus.NOT_CHECKED, why)


def _ended_since(folder: Path, began: datetime) -> Ending | None:
    """How a site's check ended, if it came to its end after that moment."""
    site, attempt = Standing.of(folder), Attempt.load(folder)
    if not (attempt and site.info) or attempt.ended < began or attempt.error or site.info.resumable:
        return None
    return Ending(ExitStatus.FAILED if attempt.failed else ExitStatus.NOT_CHECKED if site.gaps else ExitStatus.PASSED)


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


def _check_each(sites: ManySites, names: Sequence[str], given: Mapping[str, Any]) -> Iterator[tuple[str, Ending]]:
    with ExitStack() as stack:
        batch = None
        with suppress(OSError):  # On a full disk the sites go on, so that each tells its own receivers.
            batch = stack.enter_context(Scratch())
        # The web app finds a run by its id alone, so no two sites may have the same.
        now = datetime.now(UTC)
        works = {
            name: partial(
                _check_one, {**given, "site": name}, sites.out.of_site(name), batch, now + place * MILLISECOND
            )
            for place, name in enumerate(names)
        }
        for name, ending, code in side_by_side(works, sites.jobs):
            yield name, ending or _died(given, name, code)


def _check_all(sites: ManySites, names: Sequence[str], given: Mapping[str, Any]) -> Iterator[tuple[str, Ending]]:
    """With --resume, the sites that an interrupted command has done keep their results, and so their news."""
    with ExitStack() as stack:
        with suppress(Unwritable):
            stack.enter_context(sites.out.lock_all_sites())
        unfinished, endings = Unfinished(sites.out), {}
        if sites.resume and (began := unfinished.began):
            endings = {name: ending for name in names if (ending := _ended_since(sites.out.of_site(name), began))}
            yield from endings.items()
        else:
            unfinished.begin(datetime.now(UTC))
        for name, ending in _check_each(sites, [name for name in names if name not in endings], given):
            endings[name] = ending
            yield name, ending
        if len(endings) == len(names) and not any(ending.is_resumable for ending in endings.values()):
            unfinished.end()


def check_sites(sites: ManySites, names: Sequence[str], given: Mapping[str, Any]) -> int:
    renew = partial(resolve_name("linkdiver.reports.overview:renew"), sites.out)
    statuses, width, renewed = dict[str, ExitStatus](), max(map(len, names)), time.monotonic()
    for name, ending in (_check_all if len(names) == len(sites.sites) else _check_each)(sites, names, given):
        _tell_of(sites.out.of_site(name), ending, width)
        statuses[name] = ending.status
        if time.monotonic() > renewed + OVERVIEW_SECONDS:
            with suppress(InputError):
                renew()
            renewed = time.monotonic()
    if left := len(names) - len(statuses):
        say(f"interrupted before {counted(left, 'site')} began")
        for name in set(names) - statuses.keys():
            hand_on({**given, "site": name})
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
