"""The real browsers, and the processes that a program under test has started."""

import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from linkdiver.browser.finder import find_browser
from tests.command import environment

BROWSERS = [
    pytest.param(name, marks=pytest.mark.skipif(not find_browser(name), reason=f"{name} is not installed"))
    for name in ("chromium", "firefox")
]
needs_browser = pytest.mark.skipif(not find_browser(), reason="neither chromium nor firefox is installed")


class Watched:
    """Runs a program, and remembers every process that it starts."""

    def __init__(self, *arguments, env=None, **options):
        self.process = psutil.Popen(
            list(map(str, arguments)),
            env=environment(**env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )
        self.started = set()

    def look(self):
        with suppress(psutil.Error):
            self.started.update(self.process.children(recursive=True))

    def kill(self, part):
        """Kills the driver, the browser, or the processes that hold its tabs."""
        self.look()
        (driver,) = self.process.children()
        if part == "tabs":
            victims = [each for each in driver.children(recursive=True) if _holds_tabs(each)]
        else:
            victims = [driver] if part == "driver" else driver.children()
        for victim in victims:
            with suppress(psutil.NoSuchProcess):
                victim.kill()

    def wait(self, seconds=400):
        for _ in range(seconds * 2):
            self.look()
            with suppress(subprocess.TimeoutExpired):
                self.stdout, self.stderr = self.process.communicate(timeout=0.5)
                assert "Traceback" not in self.stderr, self.stderr
                return self
        self.process.kill()
        pytest.fail("the program hangs")

    def survivors(self):
        for _ in range(300):
            if not (alive := [each for each in self.started if _is_alive(each)]):
                break
            time.sleep(0.1)
        return alive


def _holds_tabs(process):
    with suppress(psutil.Error):
        return "--type=renderer" in " ".join(process.cmdline()) or process.name() == "Isolated Web Co"
    return False


def _is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
