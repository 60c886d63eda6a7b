import os
import threading
from types import SimpleNamespace

import pytest

from tests.server import links


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """A check reads linkdiver.toml and writes linkdiver-out where it is called, and honours the proxy variables."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def stalled(serve):
    """A site whose second page does not answer until it is `released`. `reached` is set when it is asked for."""
    reached, released = threading.Event(), threading.Event()

    def stall(_):
        reached.set()
        released.wait()
        return "late"

    yield SimpleNamespace(url=serve({"/": links("/slow"), "/slow": stall}).url, reached=reached, released=released)
    released.set()
