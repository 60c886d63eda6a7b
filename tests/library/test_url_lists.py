import pytest

import linkdiver
from linkdiver import filter_raw_valid_urls, filter_urls_by_hostname, filter_urls_by_scheme, filter_valid_urls
from tests.library.sample import BASE, MAIL, MAP, URLS

RESOLVED = {
    "/theme": "https://bakery.test/theme",
    "//cdn.test/a": "https://cdn.test/a",
    "../a/./b?c#d": "https://bakery.test/a/b?c#d",
    "": BASE,
    MAIL: MAIL,
    "http://[oops": "http://[oops",
}


@pytest.mark.parametrize("spelling", ["absolute", "absoulute"])
def test_urls_are_resolved_under_both_spellings(spelling):
    one, many = (getattr(linkdiver, f"make_{noun}_{spelling}") for noun in ("url", "urls"))
    assert {url: one(base_url=BASE, url=url) for url in RESOLVED} == RESOLVED
    assert many(base_url=BASE, urls=RESOLVED) == list(RESOLVED.values())


@pytest.mark.parametrize("base", [None, "", "/shop/", "bakery.test", "localhost:8000", MAIL])
def test_a_base_must_be_absolute(base):
    with pytest.raises(linkdiver.BaseUrlNotExists):
        linkdiver.make_url_absolute(base, "a")


def test_urls_are_filtered_by_scheme():
    assert filter_urls_by_scheme(URLS, "https") == [BASE, MAP]
    assert filter_urls_by_scheme(["HTTP://a.test", "https://a.test", "http", "/http:"], "http") == ["HTTP://a.test"]


@pytest.mark.parametrize(
    ("hostname", "kept", "dropped"),
    [
        ("maps.test", [MAP], [url for url in URLS if url != MAP]),
        ("a.test", ["http://A.test:81/", "//a.test", "ftp://me@a.test"], ["http://www.a.test", "a.test", "//[a.test"]),
        ("a.test", [r"http://a.test\@b.test"], [r"http://b.test\@a.test", "mailto:me@a.test"]),
        ("Bäckerei.test", ["http://bäckerei.test", "http://xn--bckerei-5wa.test"], ["http://backerei.test"]),
        ("::1", ["http://[::1]:81/"], ["http://[::2]/"]),
    ],
)
def test_urls_are_filtered_by_the_host_that_a_browser_would_go_to(hostname, kept, dropped):
    assert filter_urls_by_hostname(dropped + kept, hostname) == kept


def test_valid_urls_have_a_scheme_and_a_host_or_path():
    assert filter_valid_urls([*URLS, "", "https://", "mailto:", "//cdn.test/a", "http://[oops"]) == [BASE, MAP, MAIL]


def test_raw_valid_urls_may_be_relative():
    assert filter_raw_valid_urls(["", "#top", "JAVASCRIPT:go()", "a b", "a\n", "a\r", "{{url}}", *URLS]) == URLS


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("make_url_absolute", (7, "a"), "base_url must be str or None, not int"),
        ("make_url_absolute", (BASE, None), "url must be str, not NoneType"),
        ("make_urls_absolute", (BASE, "a"), "urls must be an iterable of str, not str"),
        ("filter_urls_by_scheme", (URLS, 7), "scheme must be str, not int"),
        ("filter_urls_by_hostname", (URLS, 7), "hostname must be str, not int"),
        ("filter_valid_urls", (None,), "urls must be an iterable of str, not NoneType"),
        ("filter_raw_valid_urls", ([b"a"],), "each of raw_urls must be str, not bytes"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(name, arguments, message):
    with pytest.raises(TypeError, match=f"^{message}$"):
        getattr(linkdiver, name)(*arguments)
