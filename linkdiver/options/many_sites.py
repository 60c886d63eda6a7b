"""What the sites of a configuration file have in common: their OUT, and how many are checked at a time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from linkdiver.options.config import STARTS, gather_options
from linkdiver.options.config_file import find_file
from linkdiver.options.sites import Site, sites_in
from linkdiver.store.output_dir import OutputDir


class ManySites(NamedTuple):
    file: Path
    sites: list[Site]
    out: OutputDir
    jobs: int

    @classmethod
    def load(cls, given: Mapping[str, Any]) -> "ManySites":
        """Raises InputError for a fault in what all sites would inherit."""
        top = gather_options(given, unwanted=STARTS)
        sites = sites_in(file := find_file(top.config))
        assert file
        return cls(file, sites, OutputDir(top.out), top.jobs)
