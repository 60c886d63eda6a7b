from hypothesis import given
from hypothesis import strategies as st
from linkdiver.reports.page_tree import page_tree

from tests.query.stored import BROKEN, SITE, link, store

PATHS = st.lists(st.sampled_from(["a/", "b/", "/", "x", "index.html", "?q=/"]), max_size=4).map("".join)


def walk(nodes, path=""):
    for node in nodes:
        yield path + node.name, node
        yield from walk(node.children.values(), path + node.name)


@given(st.dictionaries(PATHS, st.sets(st.integers(0, 5)), min_size=1), st.integers(1, 12))
def test_every_page_is_listed_or_counted_and_problems_roll_up(tmp_path_factory, dead_links, most):
    dead_links = {SITE + path: dead for path, dead in dead_links.items()}
    records = [
        link(url, page=page, **fields)
        for page, dead in dead_links.items()
        for url, fields in [("/fine", {}), *((f"/dead/{number}", BROKEN) for number in dead)]
    ]
    with store(tmp_path_factory.mktemp("run"), records) as run:
        tree = page_tree(run, most)
    nodes = list(walk([tree.root]))
    assert sorted(node.page.url for _, node in nodes if node.page) == sorted(list(dead_links)[:most])
    assert tree.left_out == sum(node.left_out for _, node in nodes) == max(len(dead_links) - most, 0)
    for path, node in nodes:
        is_folder = path.endswith("/") and "?" not in path
        below = [dead for page, dead in dead_links.items() if page == path or (is_folder and page.startswith(path))]
        assert len(node.problems) == len(set().union(*below))
        assert not node.page or node.page.url in (path, path + "index.html")
