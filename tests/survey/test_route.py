from hypothesis import given
from hypothesis import strategies as st

from linkdiver.survey.route import Route


def visited(links, home="https://www.a.test/", max_pages=100, max_depth=1):
    route = Route("http://a.test/", max_pages, max_depth)
    route.arrived(home, links[home])
    urls = []
    while url := route.next_url():
        urls.append(url)
        route.arrived(url, links.get(url, []))
    return urls


def test_links_to_the_final_host_and_its_subdomains_are_followed_once():
    links = [
        *("https://www.a.test/#top", "https://www.a.test/b#1", "https://www.a.test/b#2", "http://shop.a.test:81/"),
        *("https://a.test/bare", "https://nota.test/", "https://www.a.test.evil.test/", "ftp://www.a.test/"),
    ]
    assert visited({"https://www.a.test/": links}) == ["https://www.a.test/b", "http://shop.a.test:81/"]


def test_depth_bounds_the_levels():
    home, one, two, three = (f"https://www.a.test/{path}" for path in ("", 1, 2, 3))
    links = {home: [one], one: [home, one, two], two: [three]}
    assert [visited(links, max_depth=depth) for depth in range(3)] == [[], [one], [one, two]]


@given(st.integers(0, 300), st.integers(1, 120))
def test_too_many_links_are_sampled_in_document_order(count, max_pages):
    links = [f"https://www.a.test/{place:03}" for place in range(count)]
    chosen = visited({"https://www.a.test/": links}, max_pages=max_pages)
    assert chosen == sorted(set(chosen))
    assert len(chosen) == min(count, max_pages - 1)
    assert chosen != links[: len(chosen)] or not 10 < max_pages < count - 10
