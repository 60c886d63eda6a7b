from hypothesis import given
from hypothesis import strategies as st
from scrapy import Request

from linkdiver.cluster.cookie_log import PER_DOMAIN, CookieLog, SetCookie, SharedJar
from linkdiver.crawl.cookie_jar import Jar
from linkdiver.options.saved_state import SavedState

URLS = ["https://bakery.test/", "https://bakery.test/shop/a", "https://www.bakery.test/", "https://mill.test/"]
ATTRIBUTES = ["", "; Path=/", "; path=/shop", "; Domain=bakery.test", "; Max-Age=0", "; Path=/; Max-Age=0"]
VISITS = st.tuples(st.integers(0, 2), *map(st.sampled_from, (URLS, ["a=1", "a=2", "b=1"], ATTRIBUTES)))


def visit(jar, url, line):
    """The cookies that were sent."""
    jar.add_to(request := Request(url))
    jar.set(url, [line.encode()])
    return sorted((request.headers.get("Cookie") or b"").split(b"; "))


@given(st.lists(VISITS, max_size=25))
def test_workers_send_the_cookies_that_one_machine_would(visits):
    alone, workers, log = Jar(SavedState([], [])), [SharedJar(SavedState([], [])) for _ in range(3)], CookieLog()
    for number, url, pair, attributes in visits:
        workers[number].learn(log.bearing_on(url))
        assert visit(workers[number], url, pair + attributes) == visit(alone, url, pair + attributes)
        log.add(workers[number].take_new())


def test_a_site_that_sets_ever_new_cookies_cannot_swell_the_tasks():
    log = CookieLog()
    log.add(SetCookie(URLS[0], b"name%d=1" % number) for number in range(1000))
    kept = log.bearing_on(URLS[2])
    assert (len(kept), kept[-1].line, log.bearing_on(URLS[3])) == (PER_DOMAIN, b"name999=1", [])
