"""Tab completion, in a real bash."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.command import LINKDIVER, ROOT, environment

SET_UP = re.search(r"^(.*bash_source.*?) +#", (ROOT / "docs/options.md").read_text(), re.MULTILINE)[1]
# What is typed before Tab, and the words that the line has after it.
CASES = {
    "che": ["check"],
    "check --no-ex": ["check", "--no-external"],
    "check pub": ["check", "public/"],
    "check https://a.test:81/ --scope do": ["check", "https://a.test:81/", "--scope", "domain"],
    "check --cookies public/c": ["check", "--cookies", "public/cookies.txt"],
    "check --fail-on state:n": ["check", "--fail-on", "state:new"],
    "query public --format ma": ["query", "public", "--format", "markdown"],
    "query public tag:a not:verdict:br": ["query", "public", "tag:a", "not:verdict:broken"],
    "survey public/c": ["survey", "public/cookies.txt"],
    "check --format=sa": ["check", "--format=sarif"],
    "query public verd\tbroken,w": ["query", "public", "verdict:broken,warning"],
    "query public 'verdict:ok { pa": ["query", "public", "verdict:ok { page"],
    "query public 'verd\tbr": ["query", "public", "verdict:broken"],
    "dive https://a.test/ vis\tt": ["dive", "https://a.test/", "visible:true"],
}


@pytest.fixture
def place(tmp_path):
    """How to start a shell that has linkdiver on its PATH."""
    (tmp_path / "public").mkdir()
    (tmp_path / "public/cookies.txt").touch()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {"cwd": tmp_path, "env": environment(PATH=path, HOME=str(tmp_path), TERM="dumb")}


def test_tab_finishes_the_word_in_bash(place, tmp_path):
    # Ctrl-A goes to the start of the finished line, to have its words written down instead of run.
    keys = [SET_UP, 'words() { printf "%s|" "${@:2}" >> lines; echo >> lines; }']
    keys += [f"linkdiver {typed}\t\x01words " for typed in CASES]
    script = "\n".join([*keys, "exit\n"])
    subprocess.run(
        ["bash", "--norc", "-i"],
        input=script,
        text=True,
        timeout=300,
        capture_output=True,
        start_new_session=True,
        **place,
    )
    assert [line.split("|")[:-1] for line in (tmp_path / "lines").read_text().splitlines()] == list(CASES.values())


def test_completion_imports_nothing_heavy(place):
    place["env"] |= {"_LINKDIVER_COMPLETE": "bash_complete", "TYPED_LINE": "linkdiver s", "TYPED_WORD": "s"}
    place["env"]["PYTHONPROFILEIMPORTTIME"] = "1"
    result = subprocess.run(LINKDIVER, capture_output=True, text=True, **place)
    assert result.stdout.split() == ["plain,serve", "plain,survey", "plain,survey-report"]
    loaded = {line.rpartition(" ")[2] for line in result.stderr.splitlines()}
    assert loaded & {"click", "scrapy", "twisted", "playwright", "jinja2", "starlette"} == {"click"}
