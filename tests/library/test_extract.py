import inspect
import pickle
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

import linkdiver
from linkdiver import BaseUrlNotExists, NotExistsError, TagNotExists, extract_base_url, extract_urls
from tests.library.sample import BASE, KINDS, MAIL, MAP, SAMPLE, URLS, urls_of
from tests.server import links

LISTERS = ["extract_urls", *(f"extract_{kind}_urls" for kind in KINDS)]
EXTRACTORS = [*LISTERS, "extract_base_url"]
either_strictness = pytest.mark.parametrize("strict", [False, True])


@either_strictness
@pytest.mark.parametrize("kind", KINDS)
def test_each_function_selects_its_kind(kind, strict):
    assert getattr(linkdiver, f"extract_{kind}_urls")(SAMPLE, strict=strict) == urls_of(kind, strict)


@either_strictness
def test_all_urls_and_the_base_are_found_and_nothing_is_printed(strict, capfd):
    assert extract_urls(SAMPLE, strict=strict) == URLS
    assert extract_base_url(SAMPLE, strict=strict) == BASE
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", EXTRACTORS)
def test_all_functions_share_one_signature_and_can_go_to_a_process_pool(name):
    function = getattr(linkdiver, name)
    markup, *options = inspect.signature(function).parameters.values()
    assert markup.name == "html_markup"
    assert {option.name: option.default for option in options if option.kind is option.KEYWORD_ONLY} == {
        **dict.fromkeys(["base_url", "attrs", "start_tag"]),
        **dict.fromkeys(["unique", "make_absolute", "strict"], False),
    }
    assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize("make_absolute", [False, True])
@pytest.mark.parametrize(
    "value", ["", "#", "#top", "javascript:go()", "JavaScript:0", *(f"a{c}b" for c in " \n<>^`{|}")]
)
def test_values_that_are_no_urls_are_dropped_before_resolving(value, make_absolute):
    assert extract_urls(links(value, MAP), base_url=BASE, make_absolute=make_absolute) == [MAP]


@pytest.mark.parametrize(
    "markup",
    [
        "<a href=café>".encode(),
        "<a href=café>".encode("utf-8-sig"),
        "<a href=café>".encode("utf-16"),
        "<meta charset=macintosh><a href=café>".encode("mac-roman"),
        "<A HREF='caf&eacute;'>",
    ],
)
def test_markup_is_decoded_as_in_a_browser(markup):
    assert extract_urls(markup) == ["café"]


@pytest.mark.parametrize("name", [*EXTRACTORS, "create_document"])
@pytest.mark.parametrize("markup", [None, 7, ["<a>"], bytearray(b"<a>")])
def test_markup_of_another_type_is_refused(name, markup):
    with pytest.raises(TypeError, match=f"^html_markup must be str or bytes, not {type(markup).__name__}$"):
        getattr(linkdiver, name)(markup)


@pytest.mark.parametrize(
    ("option", "value"), [("base_url", b"https://a.test"), ("attrs", 7), ("attrs", [7]), ("start_tag", ["p"])]
)
def test_an_option_of_the_wrong_type_is_named(option, value):
    with pytest.raises(TypeError, match=f"{option} must be"):
        extract_urls(SAMPLE, **{option: value})


@pytest.mark.parametrize(
    ("attrs", "expected"),
    [
        (None, ["s"]),
        (["href", "src"], ["h", "behind-empty"]),
        (iter(["DATA-SRC"]), ["d"]),
        ("data-src", ["d"]),
        (["xlink:href"], ["x"]),
        (["nope],[src", ""], []),
        ([], []),
    ],
)
def test_an_element_gives_its_first_listed_attribute(attrs, expected):
    markup = "<p href=h src=s data-src=d><p src='' href=behind-empty><svg><use xlink:href=x></svg>"
    assert extract_urls(markup, attrs=attrs) == expected


def test_start_tag_looks_inside_the_first_such_element():
    markup = f"<base href={BASE}><nav src=own><a href=in></a></nav><nav><a href=second></a></nav>"
    assert extract_urls(markup, start_tag="NAV") == ["in"]
    assert extract_urls(markup, start_tag="nav", make_absolute=True) == [f"{BASE}in"]


@pytest.mark.parametrize("tag", ["footer", "body", "head", "html", "tbody", "", "*", "table a"])
def test_a_start_tag_that_the_markup_lacks_is_an_error(tag):
    with pytest.raises(TagNotExists, match="the markup has no <"):
        extract_urls("<table><tr><td><a href=x></table>", start_tag=tag)


@pytest.mark.parametrize("encode", [str, str.encode])
def test_a_body_that_stray_content_opened_early_still_exists(encode):
    assert extract_urls(encode("<head>stray</head><BODY><a href=x>"), start_tag="body") == ["x"]


def test_unique_keeps_the_first_of_equal_urls_of_the_kind():
    assert extract_urls(links("b", "a", "b"), unique=True) == ["b", "a"]
    assert extract_urls(links("a", "./a"), base_url=BASE, make_absolute=True, unique=True) == [f"{BASE}a"]
    assert linkdiver.extract_image_urls("<a href=p><img src=p><img src=p></a>", unique=True) == ["p"]


def test_base_url_outranks_the_base_element():
    markup = f"<base target=_top><base href={BASE}><base href=/later/><a href=a></a><a href=http://[oops>"
    assert extract_urls(markup, make_absolute=True)[2:] == [f"{BASE}a", "http://[oops"]
    assert extract_urls(markup, make_absolute=True, base_url=MAP)[2] == "https://maps.test/a"
    assert extract_base_url(markup, base_url=MAP) == MAP


@pytest.mark.parametrize("markup", ["", "<base target=_top>", "<base href>", f"<template><base href={BASE}>"])
def test_a_page_may_have_no_base(markup):
    assert extract_base_url(markup, make_absolute=True) is None


@pytest.mark.parametrize("name", [*LISTERS, "create_document"])
@pytest.mark.parametrize("markup", ["", "<a href=x>", "<base href=/shop/><a href=x>"])
def test_making_absolute_needs_an_absolute_base(name, markup):
    with pytest.raises(BaseUrlNotExists, match="pass base_url"):
        getattr(linkdiver, name)(markup, make_absolute=True)


def test_both_errors_derive_from_one():
    assert issubclass(TagNotExists, NotExistsError)
    assert issubclass(BaseUrlNotExists, NotExistsError)


def test_weblinks_are_judged_after_resolving():
    markup = links("a", "//cdn.test/a", "FTP://files.test/a", MAIL, "file:///a")
    assert linkdiver.extract_weblink_urls(markup) == ["FTP://files.test/a"]
    assert linkdiver.extract_weblink_urls(markup, base_url=BASE) == ["a", "//cdn.test/a", "FTP://files.test/a"]


@pytest.mark.parametrize(
    "markup",
    [
        "<p><a href=1>unclosed<p>so<p>repeated<img src=2>",
        "<table><tr><td><a href=1></a></td></tr><a href=2>moved ahead</a></table>",
        "<!-- <a href=no> --><a href=1></a><script>'<a href=no>'</script><noscript><img src=2></noscript>",
    ],
)
def test_urls_come_once_each_in_the_order_written(markup):
    assert extract_urls(markup) == ["1", "2"]


@given(st.lists(st.text(st.characters(exclude_characters="\0\r"), max_size=12)))
def test_the_values_kept_are_those_that_the_raw_filter_keeps(values):
    assert extract_urls(links(*map(escape, values))) == linkdiver.filter_raw_valid_urls(values)


@given(st.lists(st.sampled_from([*SAMPLE.split(), "<table>", "<svg>", "\ud800", "[", "//", "%", '"'])).map(" ".join))
def test_any_markup_gives_each_kind_a_part_of_all_urls(markup):
    everything = extract_urls(markup, base_url=BASE, make_absolute=True)
    for name in LISTERS:
        rest = iter(everything)
        assert all(url in rest for url in getattr(linkdiver, name)(markup, base_url=BASE, make_absolute=True))
