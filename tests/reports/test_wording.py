from hypothesis import given
from hypothesis import strategies as st
from linkdiver.reports import wording

from linkdiver.query import parse


@given(st.text(min_size=1, max_size=60))
def test_the_filter_for_a_url_matches_that_url_whole(url):
    query = parse(wording.url_filter(url))
    assert query.marks(url) == [(0, len(url))]
    assert not query.marks(url + "x")


@given(st.text("ab/.", max_size=8), st.text("ab/.", max_size=8))
def test_a_difference_leaves_out_only_what_both_texts_share(new, old):
    before, changed, after = wording.difference(new, old)
    assert before + changed + after == new
    assert old.startswith(before)
    assert old.endswith(after)
