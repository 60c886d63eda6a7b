"""Ends a driver and its browser, whatever state they are in."""

import os
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil

PROFILE_PREFIX = "playwright_"  # of the temporary profile folder that the driver makes for a browser


class Processes:
    """The driver puts a browser in a process group of its own, so a browser can outlive a driver that is killed."""

    def __init__(self, driver: int) -> None:
        self._driver = psutil.Process(driver)
        self._browsers: set[psutil.Process] = set()
        self._profiles: set[Path] = set()

    @property
    def knows_browser(self) -> bool:
        """The profile's name shows that the process has become the browser, and is no longer a copy of the driver."""
        return bool(self._profiles)

    def remember_browser(self) -> None:
        """Remembers the browser while the driver is still there to show which process that is."""
        with suppress(psutil.Error):
            for browser in self._driver.children():
                self._browsers.add(browser)
                paths = (Path(word.rpartition("=")[2]) for word in " ".join(browser.cmdline()).split())
                self._profiles.update(path for path in paths if path.name.startswith(PROFILE_PREFIX))

    def end(self) -> None:
        self.remember_browser()
        with suppress(psutil.Error):
            self._driver.kill()
        for browser in self._browsers:
            # A group's id is not given to another process while any member lives.
            if browser.is_running() or not psutil.pid_exists(browser.pid):
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(browser.pid, signal.SIGKILL)

    def tidy_up(self, seconds: float) -> None:
        """Waits for the end, since a browser writes to its profile until then."""
        deadline = time.monotonic() + seconds
        while any(map(_is_running, self._browsers)) and time.monotonic() < deadline:
            time.sleep(0.02)
        for profile in self._profiles:
            shutil.rmtree(profile, ignore_errors=True)


def _is_running(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
