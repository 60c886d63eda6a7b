import pytest
import tinycss2
from hypothesis import given, settings
from hypothesis import strategies as st

from linkdiver.extract.css import IMAGE, _urls, css_references, read_stylesheet
from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Resolver
from linkdiver.model.document import Kind


def read(css):
    order = ParseOrder(Kind.STYLESHEET, "https://a.test/css/s.css", css.encode(), None, True)
    return list(read_stylesheet(order, Resolver()).links)


@pytest.mark.parametrize(
    ("css", "found"),
    [
        ('@import "a"; @import url(b) screen; @IMPORT url("c") layer(x);', dict.fromkeys("abc", "stylesheet")),
        ("@media print { @supports (a: b) { p { background: url( a ) } } }", {"a": "image"}),
        ('@font-face { src: local("X"), url(a) format("woff2") } p { cursor: url(b) }', {"a": "font", "b": "image"}),
        ('p { background: image-set("a" 1x, url(b) 2x type("image/png")) }', {"a": "image", "b": "image"}),
        (r"p { background: u\72l(a\)b) }", {"a)b": "image"}),
        (r"p { background: url(a\d800 b) }", {"a\ufffdb": "image"}),
        ("/* url(no) */ p { content: 'url(no)'; fill: url(#no); background: url() }", {}),
        ("@namespace svg url(http://www.w3.org/2000/svg); @supports (background: url(no)) {}", {}),
    ],
)
def test_the_urls_that_a_browser_would_load(css, found):
    assert {link.href: link.type for link in read(css)} == found


def test_a_url_is_relative_to_the_stylesheet_and_has_its_line():
    [link] = read("\ufeffp {\r\n  background: url(../i.png)\r\n}")
    assert (link.url, link.line) == ("https://a.test/i.png", 2)


PIECES = [
    *("p{a:b}", "p{a:f(1/2)}", r".a\:b{}", "@media x{", "@font-face{", "{", "}", ";", " ", "\n", "\r\n", "\f"),
    *("url(a)", "URL( 'b}c{}' )", "url(d}e{})", r"\75rl(f)", 'image-set("g")', '@import "h"', "@namespace url(i)"),
    *("/*", "*/", '"', "'", r"\}", r"\""),
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_passing_over_plain_rules_changes_no_url_and_no_line(css):
    assert css_references(css) == tuple(_urls(tinycss2.parse_component_value_list(css, skip_comments=True), IMAGE))


def test_a_font_for_internet_explorer_is_at_worst_a_warning():
    css = """@font-face { src: url(a.eot); src: url("a.EOT?#iefix"), url(a.eot.woff2) } p { cursor: url(b.eot) }"""
    assert [element.role for _, element, _, _ in css_references(css)] == ["guess", "guess", "plain", "plain"]
