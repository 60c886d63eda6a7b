from hypothesis import given
from hypothesis import strategies as st

from linkdiver.browser.render.view import with_lines
from linkdiver.model.document import Element
from linkdiver.model.placement import PlacedLink

pairs = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("xy")))


def link(href, text, line=None):
    return PlacedLink(href, href, Element("a", "href"), line, text)


@given(pairs, pairs)
def test_each_line_goes_to_at_most_one_link_with_its_href(in_html, in_page):
    written = [link(*pair, line) for line, pair in enumerate(in_html, 1)]
    lined, left = with_lines([link(*pair) for pair in in_page], written)
    assert [(each.href, each.text) for each in lined] == in_page
    assert sorted(each.line for each in lined + left if each.line) == list(range(1, len(written) + 1))
    assert all(written[each.line - 1].href == each.href for each in lined if each.line)
    assert not {each.href for each in left} & {each.href for each in lined if not each.line}


def test_a_link_that_a_script_has_made_absolute_keeps_its_line():
    url = "https://a.test/rye.png"
    written = link("rye.png", "", 7)._replace(url=url)
    assert with_lines([link(url, "")], [written]) == ([link(url, "", 7)], [])
