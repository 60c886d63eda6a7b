import os

import pytest

from linkdiver.browser.finder import Browser
from linkdiver.browser.launch import launch_options


@pytest.mark.parametrize(("user", "is_sandboxed"), [(1000, True), (0, False)])
def test_the_sandbox_is_off_for_root_alone(user, is_sandboxed, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    assert launch_options(Browser("chromium", "chromium"), "", "")["chromium_sandbox"] is is_sandboxed
