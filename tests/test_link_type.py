import pytest

from linkdiver.model.link_type import type_of_target


@pytest.mark.parametrize(
    ("url", "media_type", "expected"),
    [
        ("https://a.test/a.png", "text/html", "page"),
        ("https://a.test/a", "application/ecmascript", "script"),
        ("https://a.test/a", "application/vnd.ms-fontobject", "font"),
        ("https://a.test/a.woff2", "application/octet-stream", "font"),
        ("https://a.test/a", "application/json", "other"),
        ("https://a.test/A.PDF?as=b.png", None, "document"),
        ("https://a.test/a.png;jsessionid=7.node1", None, "image"),
        ("https://a.test/cgi-bin/search.pl", None, "page"),
        ("https://a.test/shop.php", None, "page"),
        ("https://a.zip/", None, "page"),
        ("tel:1", None, "contact"),
        ("app:open", None, "other"),
    ],
)
def test_the_reply_decides_and_then_the_extension(url, media_type, expected):
    assert type_of_target(url, media_type) == expected
