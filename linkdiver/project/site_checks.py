"""Checks several [[site]] tables together, and tells how each check has ended."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from linkdiver.errors import InputError, describe_unexpected
from linkdiver.model import ExitStatus
from linkdiver.options.config import load_options
from linkdiver.options.many_sites import ManySites
from linkdiver.project.masked_log import as_logged
from linkdiver.project.process import run_check
from linkdiver.project.side_by_side import side_by_side
from linkdiver.project.site_failure import hand_on, note_failure
from linkdiver.query.standing import Standing
from linkdiver.scratch import Scratch
from linkdiver.store.attempt import Attempt
from linkdiver.store.output_dir import InUse, Unwritable
from linkdiver.store.unfinished import Unfinished

INTERRUPTED = "it was interrupted"
LONGEST_ERROR = 2000  # It must fit into a pipe that is read only when the process has ended.
MILLISECOND = timedelta(milliseconds=1)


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


def _side_by_side(sites: ManySites, names: Sequence[str], given: Mapping[str, Any]) -> Iterator[tuple[str, Ending]]:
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


def _all_of_them(sites: ManySites, names: Sequence[str], given: Mapping[str, Any]) -> Iterator[tuple[str, Ending]]:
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
        for name, ending in _side_by_side(sites, [name for name in names if name not in endings], given):
            endings[name] = ending
            yield name, ending
        if len(endings) == len(names) and not any(ending.is_resumable for ending in endings.values()):
            unfinished.end()


def check_each(sites: ManySites, names: Sequence[str], given: Mapping[str, Any]) -> Iterator[tuple[str, Ending]]:
    """Gives each site as its check ends. After Ctrl-C, those that had not begun are left out. Raises InputError."""
    left = set(names)
    for name, ending in (_all_of_them if len(names) == len(sites.sites) else _side_by_side)(sites, names, given):
        left.remove(name)
        yield name, ending
    for name in left:
        hand_on({**given, "site": name})
