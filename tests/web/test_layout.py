import cmath
from itertools import combinations
from statistics import mean

import pytest

from linkdiver.web.graph.layout import places

URLS = [f"https://a.test/{folder}/{number}" for number in range(20) for folder in ("bread", "cakes", "tea")]
MENU = [(page, 0) for page in range(1, len(URLS))]


@pytest.mark.parametrize("urls", [["https://a.test/"], ["https://a.test/", ""], URLS])
def test_each_node_has_a_place_of_its_own_that_is_the_same_every_time(urls):
    edges = MENU[: len(urls) - 1]
    found = places(urls, edges)
    assert len(set(found)) == len(urls) and all(map(cmath.isfinite, found))
    assert places(urls, edges) == pytest.approx(found)


def test_the_pages_of_a_folder_lie_together():
    found, gaps = places(URLS, MENU), {True: [], False: []}
    for one, other in combinations(range(len(URLS)), 2):
        gaps[one % 3 == other % 3].append(abs(found[one] - found[other]))
    assert mean(gaps[True]) < 0.7 * mean(gaps[False])
