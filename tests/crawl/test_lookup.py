"""A check on a machine whose DNS is in trouble. The resolver is a fake, so that nothing leaves loopback."""

import pytest

from tests.server import Reply, links

RESOLVER = """
import itertools, socket

real, calls = socket.getaddrinfo, itertools.count()

def getaddrinfo(host, *arguments, **options):
    if host == b"bakery.test" and next(calls) < {failures}:
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
    return real("127.0.0.1", *arguments, **options)

socket.getaddrinfo = getaddrinfo
"""


@pytest.fixture
def check_despite(serve, check, tmp_path):
    def run(failures):
        site = serve({"/": links("a", "b"), "/a": "", "/robots.txt": Reply("User-agent: *\nDisallow: /b")})
        (tmp_path / "sitecustomize.py").write_text(RESOLVER.format(failures=failures))
        return check(site.url.replace("127.0.0.1", "bakery.test"), env={"PYTHONPATH": str(tmp_path)})

    return run


def test_a_start_host_that_cannot_be_looked_up_is_named_as_that_and_not_as_robots(check_despite):
    checked = check_despite(failures=1000)
    assert checked.status == 3 and "could not be looked up" in checked.stderr and "robots" not in checked.stderr


def test_robots_txt_still_holds_when_the_lookup_works_on_a_later_try(check_despite):
    checked = check_despite(failures=3)
    assert (checked.status, checked.findings) == (0, {"a": "ok ok", "b": "skipped robots"})
