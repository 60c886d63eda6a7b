import pytest

from tests.cluster.processes import Cluster
from tests.command import Checked


@pytest.fixture
def cluster(tmp_path):
    started = Cluster(tmp_path)
    yield started
    started.close()


@pytest.fixture
def finish(tmp_path):
    """Waits for a coordinator, and gives what it left behind."""
    return lambda coordinator: Checked(coordinator.wait(), coordinator.said, coordinator.said, tmp_path / "shared")
