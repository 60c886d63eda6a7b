"""The options of a dive: those of a check that are about single requests."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from linkdiver.errors import InputError
from linkdiver.options.check import Options
from linkdiver.options.config import load_options
from linkdiver.options.declaration import as_flag, declarations, field_name, refuse_unknown
from linkdiver.scratch import Scratch
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run_history import RunHistory

SHARED = (
    *("include", "exclude", "no_external", "ignore_robots", "strip_param", "remap"),
    *("timeout", "concurrency", "retries", "header", "cookies", "user_agent", "accept", "allow_private"),
    *("browser", "storage_state", "config"),
)
# What a configuration file says of other things is meant for the check of a whole site.
KEPT = (*SHARED, "start", "out", "render", "scope", "headers", "ignore", "owners")


def load_dive_options(given: Mapping[str, Any], spell: Callable[[str], str] = as_flag) -> Options:
    """Unless `out` is given, the run goes to a folder that lasts as long as this process."""
    given = {field_name(key): value for key, value in given.items()}
    refuse_unknown(given, (*SHARED, "start", "render", "out"), spell)
    if "out" not in given:
        given["out"] = str(Scratch().path)
    options = load_options(given, spell, declarations(Options).keys() - KEPT) if given.get("start") else None
    if not options or options.folder or len(options.start) != 1:
        raise InputError("a dive takes the http or https URL of one page")
    if latest := RunHistory(OutputDir(options.out), options.start_urls).latest():
        with latest:
            if not latest.info.is_dive:  # The dive would become the run that the next check is compared with.
                raise InputError(f"{options.out} holds the checks of this site; store the dive in another folder")
    return replace(options, fresh=True)
