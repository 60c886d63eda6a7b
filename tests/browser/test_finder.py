import json
from importlib.resources import files

import pytest

from linkdiver.browser import finder
from linkdiver.browser.finder import PATH_VARIABLE, Browser, find_browser
from linkdiver.errors import InputError


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A machine with no browser, on which `install` puts a program."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.delenv(PATH_VARIABLE, raising=False)
    on_path = {name: [each for each in programs if "/" not in each] for name, programs in finder.PROGRAMS.items()}
    monkeypatch.setattr(finder, "PROGRAMS", on_path)

    def put(name):
        (tmp_path / name).touch(0o755)
        return str(tmp_path / name)

    return put


def test_chromium_comes_before_firefox_unless_one_is_named(install):
    assert find_browser() is None
    firefox = Browser("firefox", install("firefox-esr"))
    assert (find_browser(), find_browser("chromium")) == (firefox, None)
    chrome = Browser("chromium", install("google-chrome"))
    assert (find_browser(), find_browser("firefox")) == (chrome, firefox)


def test_a_setting_comes_before_the_variable_and_that_before_path(install, monkeypatch):
    install("chromium")
    monkeypatch.setenv(PATH_VARIABLE, nightly := install("firefox-nightly"))
    assert find_browser() == Browser("firefox", nightly)
    assert find_browser(path=(edge := install("edge"))) == Browser("chromium", edge)


def test_a_path_that_is_no_program_is_an_error(install, tmp_path):
    with pytest.raises(InputError, match="not a program"):
        find_browser(path=str(tmp_path / "missing"))


def test_playwrights_download_counts_only_if_it_is_the_build_that_this_playwright_runs(install, tmp_path):
    builds = json.loads(files("playwright").joinpath("driver/package/browsers.json").read_text())["browsers"]
    current = next(build["revision"] for build in builds if build["name"] == "chromium")
    for revision, expected in (("1", None), (current, Browser("chromium", None))):
        (tmp_path / f"chromium-{revision}").mkdir()
        install(f"chromium-{revision}/INSTALLATION_COMPLETE")
        assert find_browser() == expected
