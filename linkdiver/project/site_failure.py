"""A [[site]] that cannot be checked must not keep its last good result in the overview."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from linkdiver.errors import InputError
from linkdiver.options.check import Options
from linkdiver.options.config import gather_options
from linkdiver.options.config_file import find_file
from linkdiver.options.declaration import declarations
from linkdiver.options.sites import site_named
from linkdiver.project.masked_log import as_logged
from linkdiver.store.attempt import Attempt
from linkdiver.store.output_dir import OutputDir


def note_failure(folder: Path, error: object) -> None:
    Attempt(error=as_logged(str(error))).save(folder)
    with suppress(InputError):  # The first error is the one to tell.
        resolve_name("linkdiver.reports.overview:renew")(OutputDir.above(folder))


@contextmanager
def noting_failure(given: Mapping[str, Any]) -> Iterator[None]:
    """Does nothing unless the user's options name a site."""
    try:
        yield
    except InputError as error:
        if "site" in given:
            with suppress(InputError):
                where = {name: given[name] for name in ("config", "out") if name in given}
                top = gather_options(where, unwanted=declarations(Options).keys() - {"out"})
                note_failure(OutputDir(top.out).of_site(site_named(find_file(top.config), given["site"]).name), error)
        raise
