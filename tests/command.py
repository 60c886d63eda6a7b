"""Runs linkdiver as a user does."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from io import StringIO
from pathlib import Path

from linkdiver.query import Results, formats, parse
from linkdiver.store.output_dir import OutputDir
from tests import forking

ROOT = Path(__file__).parent.parent
LINKDIVER = [sys.executable, "-m", "linkdiver"]
READ_AT_START = ("PYTHON", "LC_", "LANG")  # Only a new Python heeds the variables that begin like this.


def environment(**extra):
    """The tests' own environment, less any proxy: their traffic stays on loopback."""
    return {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")} | extra


def _run(module, arguments, cwd, env, timeout):
    command, extra = [module, *map(str, arguments)], {name: str(value) for name, value in (env or {}).items()}
    # macOS's system libraries are not safe to use after a fork.
    if sys.platform == "linux" and not any(name.startswith(READ_AT_START) for name in extra):
        return forking.run(command, cwd, environment(**extra), timeout)
    return subprocess.run(
        [sys.executable, "-m", *command],
        cwd=cwd,
        env=environment(**extra),
        capture_output=True,
        text=True,
        timeout=timeout,
    )


def linkdiver(*arguments, cwd=None, env=None, timeout=120):
    result = _run("linkdiver", arguments, cwd, env, timeout)
    assert "Traceback" not in result.stderr, result.stderr
    return result


def scrapy(*arguments, cwd=None, env=None, timeout=120):
    return _run("scrapy", arguments, cwd, env, timeout)


def query(out, text=""):
    """The links that `linkdiver query OUT TEXT --format jsonl` prints, read without starting a process."""
    lines = StringIO()
    with OutputDir(out).open() as run:
        formats.write("jsonl", Results(run, parse(text)), lines)
    return [json.loads(line) for line in lines.getvalue().split("\n") if line]


@dataclass
class Checked:
    """What one `linkdiver check` left behind."""

    status: int
    stdout: str
    stderr: str
    out: Path

    @cached_property
    def links(self):
        return query(self.out)

    @property
    def findings(self):
        """Each href's verdict and reason, such as {"/gone": "broken not-found"}."""
        return {link["href"]: f"{link['verdict']} {link['reason']}" for link in self.links}

    @property
    def pages(self):
        """The depth of each document that holds links."""
        return {link["page"]: link["depth"] for link in self.links}

    def link(self, href):
        return next(link for link in self.links if link["href"] == href)


def check(*arguments, out, **options):
    result = linkdiver("check", *arguments, "--out", out, **options)
    return Checked(result.returncode, result.stdout, result.stderr, Path(out))
