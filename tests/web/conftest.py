from threading import Event

import pytest

from tests.server import links
from tests.web.app import PATIENCE, serving


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("app")) as running:
        yield running


@pytest.fixture
def held(serve):
    """A site with one dead link, and one page that answers only when it is `released`."""

    def slow(request):
        site.reached.set()
        site.released.wait(PATIENCE)
        return "<p>At last"

    gone = serve({}).url + "gone"  # An own 404 would wait for the slow page, and then for its second look.
    site = serve({"/": links(gone, "/slow"), "/slow": slow})
    site.gone, site.reached, site.released = gone, Event(), Event()
    yield site
    site.released.set()


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE * 500)
    return expect
