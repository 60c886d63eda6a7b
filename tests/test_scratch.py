import os
import signal
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest

from linkdiver.scratch import MARK, Scratch, sweep
from tests.browser.browsers import needs_browser
from tests.command import LINKDIVER, environment, linkdiver


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def abandoned(folder):
    (folder / "profile").mkdir(parents=True)
    (folder / MARK).touch()
    return folder


def test_the_next_command_removes_what_a_killed_one_left_and_nothing_of_a_running_one(serve, temporary, tmp_path):
    reached, released = threading.Event(), threading.Event()
    site = serve({"/": lambda request: (reached.set(), released.wait(60)) and "Fine"})
    env = {"TMPDIR": str(temporary)}
    process = subprocess.Popen([*LINKDIVER, "map", "--site", site.url], cwd=tmp_path, env=environment(**env))
    assert reached.wait(60)
    folders = set(temporary.iterdir())
    linkdiver("--version", env=env)
    assert folders and set(temporary.iterdir()) == folders
    process.kill()
    process.wait()
    released.set()
    linkdiver("--version", env=env)
    assert not list(temporary.iterdir())


@needs_browser
def test_nothing_of_a_browser_stays_after_its_driver_was_killed_too(serve, tmp_path):
    reached, released = threading.Event(), threading.Event()
    site = serve({"/": "<script src=stall></script>", "/stall": lambda _: (reached.set(), released.wait(60)) and ";"})
    with tempfile.TemporaryDirectory() as temporary:  # Chromium needs a short path for its socket.
        env = {"TMPDIR": temporary}
        process = subprocess.Popen([*LINKDIVER, "dive", site.url], env=environment(**env), process_group=0)
        assert reached.wait(120)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        released.set()
        assert list(Path(temporary).glob("*/playwright_*"))
        deadline = time.monotonic() + 60  # The browser writes until it notices that it is alone.
        while list(Path(temporary).iterdir()) and time.monotonic() < deadline:
            linkdiver("--version", env=env)
        assert not list(Path(temporary).iterdir())


def test_only_our_own_abandoned_folders_are_swept(temporary, tmp_path):
    (users_own := temporary / "linkdiver-out").mkdir()
    (link := temporary / "linkdiver-link").symlink_to(elsewhere := abandoned(tmp_path / "elsewhere"))
    (abandoned(temporary / "linkdiver-dead") / "link").symlink_to(elsewhere)
    with Scratch() as in_use:
        sweep()
        assert set(temporary.iterdir()) == {users_own, link, in_use}
    assert (in_use.exists(), (elsewhere / "profile").exists()) == (False, True)


def test_another_user_s_folder_is_left(temporary, monkeypatch):
    folder = abandoned(temporary / "linkdiver-theirs")
    monkeypatch.setattr(os, "geteuid", lambda: folder.stat().st_uid + 1)
    sweep()
    assert folder.exists()
