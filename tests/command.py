"""Runs linkdiver as a user does."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).parent.parent
LINKDIVER = [sys.executable, "-m", "linkdiver"]


def environment(**extra):
    """The tests' own environment, less any proxy: their traffic stays on loopback."""
    return {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")} | extra


def linkdiver(*arguments, cwd=None, env=None, timeout=120):
    result = subprocess.run(
        [*LINKDIVER, *map(str, arguments)],
        cwd=cwd,
        env=environment(**env or {}),
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result


def query(out, text=""):
    result = linkdiver("query", out, text, "--format", "jsonl")
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.split("\n") if line]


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
