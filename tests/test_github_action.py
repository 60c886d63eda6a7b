"""Runs the steps of action.yml with bash, as a runner would, and the scripts of the GitLab example."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tests.command import ROOT, environment
from tests.server import links
from tests.sites.config import configure

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
EXPRESSION = re.compile(r"\$\{\{ (.*?) \}\}")
BASH = ["bash", "--noprofile", "--norc", "-e", "-o", "pipefail", "-c"]
INSTALLED = (
    "linkdiver",
    "spiders",
    "pipelines",
    "reports",
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "README.md",
)


@dataclass
class Job:
    status: int
    log: str
    summary: str

    @property
    def annotated(self):
        return re.findall(r"^::error file=([^,]*),line=(\d+)", self.log, re.MULTILINE)


class Runner:
    """It stands in for the two actions that ours uses: Python is the tests' own, and the cache is a folder."""

    def __init__(self, machine, folder):
        self.workspace, self._cache, self._machine, self._runs = folder / "workspace", folder / "cache", machine, 0
        self.workspace.mkdir()

    def run(self, inputs, event="push", ref="refs/heads/main"):
        self._runs += 1
        files = {name: self._machine / name for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        context = {f"inputs.{name}": inputs.get(name, each["default"]) for name, each in ACTION["inputs"].items()}
        context |= {"github.run_id": f"{self._runs:03}", "github.run_attempt": "1"}
        context |= {
            "github.event.repository.default_branch": "main",
            "steps.python.outputs.python-path": sys.executable,
        }
        env = environment(
            **{name: str(file) for name, file in files.items()},
            **{"GITHUB_EVENT_NAME": event, "GITHUB_REF": ref, "GITHUB_WORKFLOW": "Links", "GITHUB_JOB": "links"},
            **{"GITHUB_ACTION_PATH": str(self._machine / "action"), "RUNNER_TEMP": str(self._machine / "temp")},
            # pip finds the dependencies and setuptools here, and so downloads nothing.
            **{"PYTHONPATH": sysconfig.get_path("purelib"), "PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"},
        )

        def filled(values):
            return {name: EXPRESSION.sub(lambda found: context[found[1]], text) for name, text in values.items()}

        status, log = 0, ""
        for step in ACTION["runs"]["steps"]:
            condition = step.get("if", "")
            if status and "!cancelled()" not in condition:
                continue
            if any(context.get(name) != value for name, value in re.findall(r"(\S+) == '(.*?)'", condition)):
                continue
            if "uses" in step:
                self._use(step["uses"].partition("@")[0], filled({k: str(v) for k, v in step["with"].items()}))
                continue
            files["GITHUB_OUTPUT"].write_text("")
            path = os.pathsep.join([*files["GITHUB_PATH"].read_text().splitlines(), os.defpath])
            done = subprocess.run(
                [*BASH, step["run"]],
                cwd=self.workspace,
                env=env | filled(step["env"]) | {"PATH": path},
                capture_output=True,
                text=True,
            )
            status, log = done.returncode, log + done.stdout + done.stderr
            for name, _, value in (line.partition("=") for line in files["GITHUB_OUTPUT"].read_text().splitlines()):
                context[f"steps.{step['id']}.outputs.{name}"] = value
        return Job(status, log, files["GITHUB_STEP_SUMMARY"].read_text())

    def _use(self, action, inputs):
        if action == "actions/cache/save":
            shutil.copytree(inputs["path"], self._cache / inputs["key"])
        elif action == "actions/cache/restore" and (saved := sorted(self._cache.glob(inputs["restore-keys"] + "*"))):
            shutil.copytree(saved[-1], inputs["path"])

    def write(self, *hrefs):
        (self.workspace / "my site").mkdir(exist_ok=True)
        (self.workspace / "my site/index.html").write_text(links(*hrefs))


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """The action is installed once, by whichever test comes first."""
    folder = tmp_path_factory.mktemp("machine")
    for name in ("temp", "action"):
        (folder / name).mkdir()
    for name in INSTALLED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / "action" / name)
    return folder


@pytest.fixture
def runner(machine, tmp_path):
    return Runner(machine, tmp_path)


def test_a_branch_fails_on_what_it_broke_however_often_it_is_pushed(runner):
    inputs = {"check": "my*", "args": "--no-external --exclude 'left out|skipped'", "fail-on": "state:new"}
    runner.write("old", "skipped")
    first = runner.run(inputs)
    assert (first.status, first.annotated) == (1, [("my site/index.html", "1")]), first.log
    assert "no baseline yet" in first.log

    runner.write("old", "skipped", "fresh")
    for event, ref in (
        ("pull_request", "refs/pull/7/merge"),
        ("push", "refs/heads/topic"),
        ("push", "refs/heads/main"),
    ):
        job = runner.run(inputs, event, ref)
        assert (job.status, job.annotated) == (1, [("my site/index.html", "3")]), job.log
        assert re.findall(r"not-found, (\w+) \|.*?invalid/(\w+)", job.summary) == [("still", "old"), ("new", "fresh")]

    runner.write("fresh")
    last = runner.run(inputs, "pull_request", "refs/pull/8/merge")
    assert (last.status, last.annotated, "/old" in last.summary) == (0, [], False)

    # The baseline must not be shown as this run's result.
    refused = runner.run(inputs | {"args": "--no-such-flag"})
    assert (refused.status, refused.summary) == (2, "## ⚠️ The links were not checked\n")


def test_each_site_of_a_matrix_has_its_own_baseline(runner):
    for name in "docs", "the shop":
        (runner.workspace / name).mkdir()
        (runner.workspace / name / "index.html").write_text(links("gone.html"))
    configure(runner.workspace, 'fail-on = "state:new"', **{name: {"start": name} for name in ("docs", "the shop")})
    jobs = [runner.run({"site": name}) for name in ("docs", "the shop", "the shop")]
    assert [(job.status, "gone.html" in job.summary) for job in jobs] == [(1, True), (1, True), (0, True)]
    assert jobs[0].annotated == [("docs/index.html", "1")]
    for inputs in {"args": "--all"}, {"site": "../docs"}:
        assert (job := runner.run(inputs)).status == 2 and "::error" in job.log


def test_an_input_is_text_and_never_a_command(runner):
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    runner.write("/")
    text = "$(touch ran) `touch ran` ; touch ran"
    job = runner.run({"check": "'my site'", "args": f'--user-agent "{text}"', "name": text + "\nsave=x"})
    assert job.status == 0, job.log
    assert [file.name for file in runner.workspace.iterdir()] == ["my site"]
    for inputs in ({"args": "it's"}, {"save-baseline": "yes"}):
        job = runner.run(inputs)
        assert job.status == 2 and job.log.startswith("::error ")


def test_a_gitlab_merge_request_fails_on_what_it_broke(tmp_path):
    def shell(script, **extra):
        env = environment(PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", **extra)
        return subprocess.run([*BASH, script], cwd=tmp_path, env=env, capture_output=True, text=True)

    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/index.html").write_text(links("old"))
    (tmp_path / "Makefile").write_text("site:\n\tcp -R docs public\n")
    commit = "git -c user.name=Ann -c user.email=ann@a.test -c commit.gpgsign=false commit -qm First"
    base = shell(f"git init -q && git add . && {commit} && git rev-parse HEAD").stdout.strip()
    (tmp_path / "docs/index.html").write_text(links("old", "fresh"))
    script = "\n".join(yaml.safe_load((ROOT / "examples/gitlab-ci.yml").read_text())["links"]["script"])
    done = shell(script, CI_MERGE_REQUEST_DIFF_BASE_SHA=base, TMPDIR=str(tmp_path))
    assert done.returncode == 1, done.stderr
    assert [case.get("line") for case in ElementTree.parse(tmp_path / "links.xml").iterfind(".//testcase")] == ["2"]
