import compileall
import os

import pytest
from hypothesis import settings

from tests import command
from tests.server import Server

pytest_plugins = ["tests.chromium"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure(config):
    """Where PYTHONDONTWRITEBYTECODE is set, each process that a test starts would compile linkdiver again."""
    if not hasattr(config, "workerinput"):
        for folder in ("linkdiver", "spiders", "pipelines", "reports"):
            compileall.compile_dir(command.ROOT / folder, quiet=2)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Under CI a skip is a failure, since it means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"skipped under CI=true: {report.longrepr}"
    return report


@pytest.fixture
def serve():
    """Starts loopback servers: `serve({"/": "<a href=x>"})`."""
    servers = []

    def start(routes, host="127.0.0.1", tls=None):
        servers.append(Server(routes, host, tls))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def check(tmp_path):
    """Runs `linkdiver check` in the test's own folder. Repeated calls share one OUT."""

    def run(*arguments, out="out", **options):
        return command.check(*arguments, out=tmp_path / out, cwd=tmp_path, **options)

    return run
