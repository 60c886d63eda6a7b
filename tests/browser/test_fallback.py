"""A browser that is installed but does not start."""

import os
import sys

import pytest

from linkdiver.browser.finder import PATH_VARIABLE, find_browser
from tests.command import linkdiver

SHELL = """<div id=root></div><script>root.innerHTML = "<a href=gone>Our bread</a>"</script>"""
NO_SANDBOX = "echo '[1:1:FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox!' >&2; exit 133"
NO_LIBRARY = "echo 'error while loading shared libraries: libnss3.so' >&2; exit 127"


@pytest.fixture
def machine(tmp_path):
    """Gives the environment of a machine whose only browsers are these shell scripts."""

    def with_programs(scripts):
        (folder := tmp_path / "bin").mkdir()
        for name, script in scripts.items():
            (folder / name).write_text(f"#!/bin/sh\nPATH='{os.environ['PATH']}'\n{script}\n")
            (folder / name).chmod(0o755)
        return {"PATH": folder, "PLAYWRIGHT_BROWSERS_PATH": folder, PATH_VARIABLE: ""}

    return with_programs


def test_the_next_browser_stands_in(serve, check, machine):
    if not (real := find_browser("chromium")) or not real.path:
        pytest.skip("chromium is not installed")
    env = machine({"chromium": NO_SANDBOX, "google-chrome": f'exec "{real.path}" "$@"'})
    assert check(serve({"/": SHELL}).url, env=env).findings == {"gone": "broken not-found"}


@pytest.mark.skipif(sys.platform == "darwin", reason="the browsers in /Applications cannot be hidden")
@pytest.mark.parametrize("command", ["check", "dive", "survey"])
def test_each_cause_is_named_if_none_starts(serve, machine, tmp_path, command):
    env, target = machine({"chromium": NO_SANDBOX, "google-chrome": NO_LIBRARY}), serve({"/": SHELL}).url
    if command == "survey":
        (tmp_path / "sites.txt").write_text(target)
        target = "sites.txt"
    result = linkdiver(command, target, cwd=tmp_path, env=env)
    assert result.returncode == 3, result.stderr
    assert "chromium: it has no usable sandbox" in result.stderr
    assert "google-chrome: error while loading shared libraries: libnss3.so" in result.stderr
