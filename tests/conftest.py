import compileall
import os

import pytest
import trustme
from hypothesis import settings

from tests import command
from tests.server import Server

pytest_plugins = ["tests.chromium"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# These take longest, so they start first. The first four pair busy browsers with crawls that mostly wait.
LONGEST = (
    "tests/browser/test_handler.py",
    "tests/test_throttling.py",
    "tests/survey/test_survey.py",
    "tests/cluster/",
    "tests/render/",
    "tests/crawl/",
    "tests/web/",
)


def pytest_configure(config):
    """Where PYTHONDONTWRITEBYTECODE is set, each process that a test starts would compile linkdiver again."""
    if not hasattr(config, "workerinput"):
        for folder in ("linkdiver", "spiders", "pipelines", "reports"):
            compileall.compile_dir(command.ROOT / folder, quiet=2)


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """Many tests wait for a timeout or a back-off, so one worker for each core would leave the cores idle."""
    return 2 * (yield)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(start) for start in LONGEST])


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
def authority(tmp_path):
    """A root that is trusted by a run with `env=authority.env`."""
    ca = trustme.CA()
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    ca.env = {"SSL_CERT_FILE": str(tmp_path / "ca.pem")}
    return ca


@pytest.fixture
def build(tmp_path):
    """Writes the files of a built site, and gives its folder."""

    def write(files):
        for name, content in files.items():
            file = tmp_path / "built site" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "built site"

    return write


@pytest.fixture
def check(tmp_path):
    """Runs `linkdiver check` in the test's own folder. Repeated calls share one OUT."""

    def run(*arguments, out="out", **options):
        return command.check(*arguments, out=tmp_path / out, cwd=tmp_path, **options)

    return run
