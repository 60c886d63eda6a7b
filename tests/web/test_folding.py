from hypothesis import given
from hypothesis import strategies as st

from linkdiver.web.graph.folding import fold, fold_by_health, folders_of

names = st.sampled_from(["a", "b", "c", "", "?q=/x"])
url = st.builds(
    lambda host, path: f"http://{host}.test/{'/'.join(path)}", st.sampled_from("abcdef"), st.lists(names, max_size=4)
)


@given(st.lists(url, min_size=1, max_size=80, unique=True), st.integers(1, 30), st.data())
def test_every_url_is_in_exactly_one_node_however_few_there_are(urls, most, data):
    focus = data.draw(st.sampled_from(["", "nowhere", *folders_of(urls[-1])]))
    nodes = fold(urls, most, focus, data.draw(st.lists(st.integers(0, len(urls) - 1))))
    assert len(nodes) <= most
    assert sorted(index for _, members in nodes for index in members) == list(range(len(urls)))
    for folder, members in nodes:
        assert len(members) == 1 if folder is None else all(urls[index].startswith(folder) for index in members)


@given(st.lists(url | st.text("h:/[", max_size=4), min_size=1, max_size=80, unique=True), st.integers(2, 30), st.data())
def test_broken_urls_share_no_node_with_others_and_have_one_each_while_they_are_few(urls, most, data):
    broken = data.draw(st.sets(st.integers(0, len(urls) - 1)))
    nodes = [set(members) for _, members in fold_by_health(urls, broken, most)]
    assert len(nodes) <= most
    assert sorted(index for members in nodes for index in members) == list(range(len(urls)))
    assert all(members <= broken or members.isdisjoint(broken) for members in nodes)
    assert len(broken) > most // 2 or all({index} in nodes for index in broken)


def test_a_site_with_one_folder_shows_its_first_pages_and_folds_the_rest():
    nodes = fold([f"http://a.test/docs/{number}" for number in range(1500)], 1000)
    assert nodes[-2:] == [(None, [998]), ("http://a.test/docs/", list(range(999, 1500)))]


def test_thousands_of_other_hosts_leave_room_for_the_site():
    urls = [f"http://a.test/{number}" for number in range(500)] + [f"http://{n}.test/" for n in range(3000)]
    singles = {members[0] for folder, members in fold(urls, 1000) if folder is None}
    assert singles >= set(range(500))
