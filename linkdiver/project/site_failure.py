"""A [[site]] whose check stored no run must not keep its last good result: the overview and its receivers are told."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pkgutil import resolve_name
from typing import Any

from linkdiver.errors import InputError
from linkdiver.options.check import FOR_ALERTS, Options
from linkdiver.options.config import only_options
from linkdiver.project.masked_log import as_logged
from linkdiver.query.standing import Standing
from linkdiver.store.attempt import Attempt
from linkdiver.store.hand_on import hand_on_alerts, hand_on_run
from linkdiver.store.output_dir import SITES, InUse, OutputDir, Unwritable, id_at
from linkdiver.store.run import RunInfo
from linkdiver.version import VERSION


def _readable_options(given: Mapping[str, Any]) -> Options:
    """The fault may lie in one of the options for alerts, and the others can still be used to tell of it."""
    names = ["out"]
    for name in (*FOR_ALERTS, "owners", "baseline"):
        with suppress(InputError):
            only_options(given, [name])
            names.append(name)
    return only_options(given, names)


def _alert(options: Options, why: str) -> None:
    if options.has_receivers:
        from linkdiver.alerts.announcer import Announcer

        now, last = datetime.now(UTC), Standing.of(options.out).info
        info = RunInfo(id_at(now), last.start if last else [], now.isoformat(timespec="seconds"), VERSION)
        Announcer(options, info, None).send_failure(why)


def hand_on(given: Mapping[str, Any]) -> None:
    """Gives a site that stored no run what its folder in the baseline has, in case this OUT is the next baseline."""
    with suppress(InputError):
        options = only_options(given, ["out", "baseline"])
        if (baseline := options.baseline) and (baseline.parent.name, baseline.name) == (SITES, options.site):
            with (out := OutputDir(options.out)).lock():
                hand_on_run(baseline, out)
                hand_on_alerts(baseline, out)


def note_failure(given: Mapping[str, Any], why: str) -> None:
    """`given` names the site. This raises nothing, since the first error is the one to tell."""
    with suppress(InputError):
        folder = only_options(given, ["out"]).out
        Attempt(error=as_logged(why)).save(folder)
        hand_on(given)
        with suppress(InputError), ExitStack() as stack:  # If another check is under way, that one will tell.
            with suppress(Unwritable):  # The alert is then sent without having been stored.
                stack.enter_context(OutputDir(folder).lock())
            _alert(_readable_options(given), as_logged(why))
        resolve_name("linkdiver.reports.overview:renew")(OutputDir.above(folder))


@contextmanager
def noting_failure(given: Mapping[str, Any]) -> Iterator[None]:
    """Does nothing unless the user's options name a site."""
    try:
        yield
    except InputError as error:
        if "site" in given and not isinstance(error, InUse):
            note_failure(given, str(error))
        raise
