import gzip

import pytest

from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Resolver, TooLarge
from linkdiver.extract.sitemap import read_sitemap
from linkdiver.model import limits
from linkdiver.model.document import Kind

XML = """<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="http://img.test/">
<url><loc> https://a.test/café?a=1&amp;b=2 </loc><image:image><image:loc>no.png</image:loc></image:image></url>
<url><loc><![CDATA[https://a.test/two]]></loc></url></urlset>"""
LIST = "https://a.test/café?a=1&b=2\r\nhttps://a.test/two\r\n"


def entries(body):
    order = ParseOrder(Kind.SITEMAP, "https://a.test/sitemap.xml", body, None, True)
    return [link.url for link in read_sitemap(order, Resolver()).links]


@pytest.mark.parametrize(
    "body",
    [
        XML.encode(),
        gzip.compress(XML.encode()),
        ("\r\n\r\n" + XML).replace("\n", "\r\n").encode("utf-8-sig"),
        XML.replace("UTF-8", "UTF-16").encode("utf-16"),
        XML.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        XML.replace("loc>", "LOC>").encode(),
        "Our pages\r\n\r\nhttps://a.test/café?a=1&b=2\r\nhttps://a.test/two\r\n".encode("utf-8-sig"),
        *(f"\ufeff{LIST}".encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-16-be")),
    ],
)
def test_a_sitemap_reads_the_same_however_it_was_saved(body):
    assert entries(body) == ["https://a.test/caf%C3%A9?a=1&b=2", "https://a.test/two"]


@pytest.mark.parametrize(
    "body", [b"", b"<!doctype html><p>Welcome", b"Not found", b"<", XML.replace("&amp;", "&").encode()]
)
def test_something_else_is_not_taken_for_an_empty_sitemap(body):
    with pytest.raises(ValueError, match="not a sitemap"):
        entries(body)


def test_an_entity_cannot_read_a_file(tmp_path):
    (secret := tmp_path / "secret").write_text("salt")
    body = f'<!DOCTYPE urlset [<!ENTITY e SYSTEM "{secret.as_uri()}">]><urlset><url><loc>/a&e;</loc></url></urlset>'
    assert "salt" not in str(entries(body.encode()))


def test_a_compression_bomb_is_refused():
    with pytest.raises(TooLarge):
        entries(gzip.compress(b" " * (limits.BODY_BYTES + 1), 1))
