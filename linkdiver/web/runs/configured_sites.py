"""The [[site]] tables of `serve --config`. The file is read again when it changes."""

import logging
from pathlib import Path
from typing import Any

from linkdiver.errors import InputError
from linkdiver.model.printable import printable
from linkdiver.model.schedule import Schedule
from linkdiver.options.check import Options
from linkdiver.options.config import load_options, only_options
from linkdiver.options.many_sites import ManySites
from linkdiver.store.output_dir import OutputDir

logger = logging.getLogger(__name__)


class ConfiguredSites:
    def __init__(self, file: Path, out: Path) -> None:
        """Raises InputError."""
        self._given, self._file, self._out = {"config": file, "out": out}, file, OutputDir(out)
        self._version = self._version_now()
        self.schedules = self._read()
        self.fault: str | None = None  # If the file can no longer be read, this says why.

    def _version_now(self) -> bytes | None:
        try:
            return self._file.read_bytes()
        except OSError:
            return None

    def _read(self) -> dict[str, Schedule | None]:
        names = [site.name for site in ManySites.load(self._given).sites]
        texts = {name: only_options(self.given(name), ["schedule"]).schedule for name in names}
        return {name: Schedule.read(text) if text else None for name, text in texts.items()}

    def reload(self) -> None:
        if (version := self._version_now()) != self._version:
            self._version = version
            try:
                self.schedules, self.fault = self._read(), None
            except InputError as error:
                self.fault = str(error)
                logger.error("%s", printable(f"no check begins until the configuration is mended: {error}"))

    def given(self, name: str) -> dict[str, Any]:
        return {**self._given, "site": name}

    def folder(self, name: str) -> Path:
        return self._out.of_site(name)

    def name_at(self, folder: Path) -> str | None:
        return folder.name if folder.name in self.schedules and folder == self.folder(folder.name) else None

    def options(self, name: str) -> Options:
        """They are the operator's own, so the server's address rule does not confine them. Raises InputError."""
        return load_options(self.given(name))
