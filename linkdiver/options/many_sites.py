"""What the sites of a configuration file have in common: their OUT, and how many are checked at a time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from linkdiver.errors import InputError
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.config import STARTS, gather_options, only_options
from linkdiver.options.config_file import find_file, our_table
from linkdiver.options.declaration import as_key, field_name
from linkdiver.options.sites import Site, sites_in
from linkdiver.store.output_dir import OutputDir

MUST_EXIST = ("baseline", "cookies", "storage_state", "template")


def refuse_missing_files(options: Options) -> None:
    """Each site would find out by itself, and announce that it could not be checked."""
    for name in MUST_EXIST:
        if (path := getattr(options, name)) and not path.exists():
            raise InputError(f"{as_key(name)}: there is no {'folder' if name == 'baseline' else 'file'} {path}")


class ManySites(NamedTuple):
    file: Path
    sites: list[Site]
    out: OutputDir
    jobs: int
    resume: bool

    @classmethod
    def load(cls, given: Mapping[str, Any], runs_here: bool = True) -> "ManySites":
        """Raises InputError for a fault in what all sites would inherit. A ${NAME} is read only where they run."""
        sites = sites_in(file := find_file(only_options(given, []).config))
        assert file
        written = () if runs_here else (*our_table(file).items(), *given.items())
        unread = {field_name(key) for key, value in written if values.VARIABLE.search(str(value))}
        top = gather_options({name: given[name] for name in given if name not in unread}, unwanted=STARTS | unread)
        return cls(file, sites, OutputDir(top.out), top.jobs, top.resume)
