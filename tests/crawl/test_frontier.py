"""The frontier against a plain breadth-first search, on random sites whose replies come in random order."""

from collections import Counter, deque

from hypothesis import given, settings
from hypothesis import strategies as st

from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.scope import Scope
from linkdiver.model.document import Document, Kind, Need
from linkdiver.model.outcome import Outcome
from linkdiver.model.verdict import Verdict
from linkdiver.options.check import Options

SIZE = 14
URLS = [f"https://a.test/{number}" for number in range(SIZE)]
targets = st.sampled_from(URLS)
pages = st.lists(targets, max_size=4)  # a list is a page's links, a string is a redirect, and None is a 404
sites = st.tuples(pages, *[st.one_of(pages, pages, pages, targets, st.none())] * (SIZE - 1)).map(
    lambda replies: dict(zip(URLS, replies, strict=True))
)


def crawl(site, random, **limits):
    options, in_flight, requests = Options(start=(URLS[0],), **limits), [], Counter()
    frontier = Frontier(options, Scope(options), lambda url: in_flight.append((url, frontier.need_of(url))))
    frontier.begin()
    while in_flight:
        url, need = in_flight.pop(random.randrange(len(in_flight)))
        requests[url] += 1
        reply = site[url]
        if isinstance(reply, list):
            document = Document(Kind.PAGE, outlinks=dict.fromkeys(reply if need & Need.PAGE else (), Need.PAGE))
            frontier.record(Outcome(url, 200, "text/html", verdict=Verdict.OK, need=need), document)
        else:
            verdict = Verdict.OK if reply else Verdict.BROKEN
            frontier.record(Outcome(url, 301 if reply else 404, location=reply, verdict=verdict, need=need), None)
    reach = frontier.close()
    assert reach.finished
    return reach.depths, requests


def true_depths(site):
    depths, queue = {}, deque([(URLS[0], 0)])
    while queue:
        url, depth = queue.popleft()
        if url not in depths:
            depths[url] = depth
            if isinstance(site[url], str):
                queue.appendleft((site[url], depth))
            else:
                queue.extend((link, depth + 1) for link in site[url] or ())
    return {url: depth for url, depth in depths.items() if isinstance(site[url], list)}


@settings(max_examples=300)
@given(sites, st.randoms(), st.none() | st.integers(0, 4))
def test_depth_is_the_fewest_links_whatever_order_replies_come_in(site, random, max_depth):
    depths, requests = crawl(site, random, max_depth=max_depth)
    assert depths == {url: depth for url, depth in true_depths(site).items() if max_depth is None or depth <= max_depth}
    assert all(requests[link] for page in depths for link in site[page])
    assert all(count == 1 for url, count in requests.items() if not isinstance(site[url], str))


@settings(max_examples=300)
@given(sites, st.randoms(), st.randoms(), st.integers(1, 8))
def test_max_pages_takes_the_same_shallowest_pages_in_any_order(site, one, another, max_pages):
    (depths, requests), truth = crawl(site, one, max_pages=max_pages), true_depths(site)
    assert depths == crawl(site, another, max_pages=max_pages)[0]
    assert depths.items() <= truth.items()
    assert sorted(depths.values()) == sorted(truth.values())[:max_pages]
    assert all(requests[link] for page in depths for link in site[page])
