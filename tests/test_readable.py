"""Addresses as people are shown them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdiver.model.readable import readable
from linkdiver.model.urls import host_of, join

BASE = "https://a.test/"


@pytest.mark.parametrize(
    "url",
    ["https://bücher.test/café?q=größe#ü", "https://www.пример.рф:81/хлеб", BASE + "パン/हिन्दी", BASE + "a%2Fb%25"],
)
def test_letters_are_shown(url):
    assert readable(join(BASE, url)) == url


@pytest.mark.parametrize(
    "url",
    [
        "https://\u0430pple.com/",  # One letter is Cyrillic.
        "https://\u0430\u0440\u0440\u04cf\u0435.com/",  # All of them are.
        "https://w\u0131ki.org/",
        "https://bank.test\u30ce.evil.test/",  # This letter passes for a slash.
        *(f"{BASE}a{char}b" for char in "\u202e\u200b\u00a0\u2215\u3164\ufe0f\U0001f512 "),
        BASE + "cafe\u0301",
        BASE + "caf%E9",
    ],
)
def test_what_could_deceive_stays_escaped(url):
    assert readable(stored := join(BASE, url)) == stored


def test_the_host_that_the_user_named_is_shown():
    url = join(BASE, "https://例え.jp/")
    assert (readable(url), readable(url, {host_of(url)})) == (url, "https://例え.jp/")


@given(st.text())
def test_what_is_shown_leads_to_the_same_address(text):
    if url := join(BASE, f"/x{text}".replace("%", "")):
        assert join(BASE, readable(url)) == url
