import os
import re
from importlib.resources import files

import pytest

from linkdiver.browser.finder import Browser
from linkdiver.browser.launch import PLAYWRIGHTS_DISABLED, launch_options


@pytest.mark.parametrize(("user", "is_sandboxed"), [(1000, True), (0, False)])
def test_the_sandbox_is_off_for_root_alone(user, is_sandboxed, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    assert launch_options(Browser("chromium", "chromium"), "", "")["chromium_sandbox"] is is_sandboxed


def test_every_feature_that_playwright_disables_stays_disabled():
    driver = files("playwright").joinpath("driver/package/lib/coreBundle.js").read_text("utf-8")
    listed = re.search(r"disabledFeatures = \[(.*?)\]", driver, re.DOTALL)[1]
    assert set(re.findall(r'^ *"(\w+)"', listed, re.MULTILINE)) == set(PLAYWRIGHTS_DISABLED)
