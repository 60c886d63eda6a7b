"""Exit status 1 means that links are broken, so no other failure may give it."""

import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from linkdiver.store.output_dir import OutputDir
from tests.command import LINKDIVER, ROOT, environment, linkdiver, scrapy
from tests.server import links

FAULTY = "class Extension:\n    def __init__(self):\n        raise RuntimeError('a fault')"


@pytest.fixture
def out(serve, check):
    return check(serve({"/": links("gone")}).url).out


def test_an_error_that_nothing_expects_is_one_line_and_exit_3(out):
    with closing(sqlite3.connect(OutputDir(out).files()[0])) as db, db:
        db.execute("UPDATE findings SET reason = 'unheard-of'")
    said = linkdiver("report", out)
    assert (said.returncode, "internal error" in said.stderr, said.stderr.count("\n")) == (3, True, 1), said.stderr


def test_so_is_an_output_that_cannot_be_written(out):
    with OutputDir(out).report.open() as read_only:
        command = [*LINKDIVER, "query", out]
        said = subprocess.run(command, stdout=read_only, stderr=subprocess.PIPE, env=environment(), text=True)
        silent = subprocess.run(command, stdout=read_only, stderr=read_only, env=environment())
    assert (said.returncode, said.stderr.count("\n"), silent.returncode) == (3, 1, 3), said.stderr


def test_help_that_nobody_reads_is_no_failure():
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([*LINKDIVER, "--help"], stdout=writer, env=environment()).returncode == 0
    os.close(writer)


@pytest.mark.parametrize(("spider", "status"), [("site", 3), ("sight", 2)])
def test_scrapy_crawl_does_not_exit_1_either(serve, tmp_path, spider, status):
    (tmp_path / "faulty.py").write_text(FAULTY)
    arguments = "-a", f"url={serve({}).url}", "-s", 'EXTENSIONS={"faulty.Extension": 1}'
    env = {"SCRAPY_SETTINGS_MODULE": "linkdiver.settings", "PYTHONPATH": ROOT}
    said = scrapy("crawl", spider, *arguments, cwd=tmp_path, env=env)
    assert (said.returncode, ("a fault" if status == 3 else "no spider") in said.stderr) == (status, True), said.stderr
