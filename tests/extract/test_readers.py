"""What each reader takes for a link in feeds, manifests, PDFs, data scripts and headers, and what it leaves."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdiver.extract.json_text import load_with_lines, strings_in
from linkdiver.extract.read import ParseOrder, kind_to_read
from linkdiver.extract.resolver import Resolver
from linkdiver.extract.worker import read
from linkdiver.model import Kind, Need, Reason, Role
from linkdiver.model.pdf_places import is_in_pdf
from tests.pdfs import LOCKED, link, pdf

SITE = "https://a.test"
ATOM = 'xmlns="http://www.w3.org/2005/Atom"'


def parsed(kind, body, charset=None, link=""):
    body = body if isinstance(body, bytes) else body.encode()
    return read(ParseOrder(kind, f"{SITE}/in/doc", body, charset, True, link=link), Resolver())


def found(*arguments, **options):
    """Each link's URL and line. A guess has a question mark before it."""
    return [
        ("?" * (element.role is Role.GUESS) + url.removeprefix(SITE), line)
        for _, url, element, line, _ in parsed(*arguments, **options).links.rows()
    ]


def test_rss_gives_what_a_subscriber_opens_and_no_identifier():
    feed = f"""\n<?xml version="1.0"?><rss xmlns:a="http://www.w3.org/2005/Atom" xmlns:x="urn:x"
        xmlns:c="http://purl.org/rss/1.0/modules/content/"><channel><link>{SITE}/</link>
        <docs>{SITE}/no</docs><a:link rel="hub" href="/no"/><a:link rel="self" href="doc"/><x:link>/no</x:link>
        <image><url>/logo.png</url></image><textInput><link>/no</link></textInput>
        <item><link> /rye/ </link><guid isPermaLink="false">{SITE}/?p=1</guid><enclosure url="rye.mp3"/>
          <description>&lt;img src="pic.png"&gt; &lt;a href="#note"&gt;</description>
          <c:encoded><![CDATA[<script src="/no.js"></script> <code>&lt;a href="/no"&gt;</code>
            <a href="/oat">oat</a>]]></c:encoded></item>
        <item><guid>{SITE}/only-guid</guid></item><item><guid>post-7</guid></item>
        <item><link>/moved</link><guid>{SITE}/old</guid></item></channel></rss>"""
    assert found(Kind.FEED, feed) == [
        *(("/", 3), ("?/in/doc", 4), ("?/logo.png", 5), ("/rye/", 6), ("/in/rye.mp3", 6), ("?/rye/pic.png", 7)),
        *(("/oat", 9), ("/only-guid", 10), ("/moved", 11), ("?/old", 11)),
    ]


def test_atom_resolves_against_each_xml_base():
    feed = f"""<feed {ATOM} xml:base="/blog/"><id>{SITE}/no</id><link rel="search" href="/no?q={{terms}}"/>
        <category scheme="{SITE}/no" term="a"/><link rel="http://a.test/rel" href="/no"/><icon>i.png</icon>
        <entry xml:base="2024/"><link href="rye"/><summary>&lt;a href="/no"&gt; is plain text</summary>
        <content type="html" xml:base="rye/">&lt;img src="a.png"&gt;</content></entry>
        <entry><content type="xhtml"><h:div xmlns:h="http://www.w3.org/1999/xhtml">
          <h:a href="oat">oat</h:a></h:div></content></entry></feed>"""
    assert found(Kind.FEED, feed) == [
        *(("?/blog/i.png", 2), ("/blog/2024/rye", 3), ("/blog/2024/rye/a.png", 4), ("/blog/oat", 6))
    ]


def test_a_feed_s_entities_are_not_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("/from-a-file")
    feed = f"""<!DOCTYPE rss [<!ENTITY in "/inner"><!ENTITY out SYSTEM "{secret.as_uri()}">]><rss><channel>
        <item><link>/a&in;</link></item><item><link>&out;</link></item><link>/a?b&amp;c</link></channel></rss>"""
    assert found(Kind.FEED, feed) == [("/a?b&c", 2)]


@pytest.mark.parametrize(
    ("start", "encoding", "served_as"),
    [
        ("", "utf-16", "utf-8"),
        ("", "utf-8-sig", "iso-8859-1"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>', "latin-1", "utf-8"),
        ("", "latin-1", "iso-8859-1"),
        ("", "utf-8", "no-such-charset"),
    ],
)
def test_a_feed_s_own_word_on_its_encoding_comes_before_the_server_s(start, encoding, served_as):
    feed = f"{start}<rss><channel><link>/é</link></channel></rss>".encode(encoding)
    assert found(Kind.FEED, feed, served_as) == [("/%C3%A9", 1)]


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (b'<?xml-stylesheet href="<rss>"?><!DOCTYPE rss [<!ENTITY a "b">]><rss version="2.0">', Kind.FEED),
        (b'<rdf:RDF xmlns="http://purl.org/rss/1.0/">', Kind.FEED),
        (b'<rdf:RDF xmlns="http://xmlns.com/foaf/0.1/">', None),
        (b"<!-- <rss> --><feedback>", None),
        (b"<OpenSearchDescription>", None),
    ],
)
def test_other_xml_is_not_read(body, kind):
    assert kind_to_read(Need.FILE_LINKS, "text/xml", body) is kind


def test_a_manifest_s_urls_are_relative_to_itself():
    manifest = """\ufeff{"id": "/no", "scope": "/no/", "name": "a \\"b\\":", "start_url": ".",
        "icons": [{"src": "i.png"}, {"src": ""}, {"src": 7}, "no"], "share_target": {"action": "/no"},
        "protocol_handlers": [{"url": "/no?%s"}], "screenshots": [{"src": "..\\/s.png"}],
        "shortcuts": [{"url": "/cart", "icons": [{"src": "c.png"}]}]}"""
    assert found(Kind.MANIFEST, manifest) == [
        *(("/in/", 1), ("/in/i.png", 2), ("?/s.png", 3), ("/cart", 4), ("?/in/c.png", 4))
    ]


def test_an_import_map_gives_its_modules_and_no_prefix_or_name():
    page = """<base href="/app/">
        <script type="importmap">{"imports": {"a": "./a.js", "lib/": "/no/", "/no.js": "/b.js", "c": "no", "d": null},
        "scopes": {"/no/": {"a": "../c.js"}}, "integrity": {"/no.js": "sha384-a"}}</script>"""
    assert found(Kind.PAGE, page) == [("?/app/a.js", 2), ("?/b.js", 2), ("?/c.js", 3)]


def test_json_ld_gives_its_addresses_and_no_identifier():
    page = """<script type="application/ld+json">//<![CDATA[
        {"@context": ["https://schema.org", {"logo": "https://a.test/no"}], "@graph": [{"@id": "https://a.test/no",
        "logo": {"url": "logo.png"}, "license": "CC-BY-4.0", "availability": "https://schema.org/InStock", "name": "a
        b", "schema:sameAs": ["/one", "/two"], "item": {"@id": "/no"}, "image": "", "menu": "Soups",
        "potentialAction": {"target": "/no?q={q}", "url": "/no?q={q}"}}]}
        //]]></script><script type="application/ld+json"> </script>
        <script type="application/json">{"url": "/no"}</script>"""
    assert found(Kind.PAGE, page) == [("?/in/logo.png", 3), ("?/one", 4), ("?/two", 4)]


def test_link_headers_are_relative_to_the_page_and_not_to_its_base():
    header = (
        '<a,b.css>; title="x, <no>; rel=no"; REL=preload; as=style, <https://cdn.test>; rel=preconnect,'
        '</no>; rel="https://api.w.org/", </no>, </?p=1>; rel="shortlink"; rel=preload, </no>; rel=type'
    )
    assert found(Kind.PAGE, '<base href="/else/">', link=header) == [("/in/a,b.css", None), ("?/?p=1", None)]


def test_a_pdf_gives_each_link_with_its_page_and_text():
    second = [link("www.mill.test/a"), link("b.html"), "/Dest(rye)", "/A<</S/GoToR/F(c.pdf)/D[0/Fit]>>"]
    body = pdf([link("/a")], second, catalog=f"/Outlines<</First<</Title(Shop){link('/shop')}>>>>")
    assert found(Kind.PDF, body) == [
        *(("/a", 1), ("http://www.mill.test/a", 2), ("?/in/b.html", 2), ("?/in/c.pdf", 2), ("/shop", None))
    ]
    assert [each.text for each in parsed(Kind.PDF, body).links] == ["Rye"] * 4 + ["Shop"]


def test_the_places_in_a_pdf():
    catalog = "/Dests<</old[4 0 R/Fit]>>/Outlines<</First<</Title(Our Oven)/Dest[4 0 R/Fit]>>>>"
    anchors = parsed(Kind.PDF, pdf([], [], names=["rye", "a b", "c++"], catalog=catalog)).anchors
    there = ["page=2", "zoom=50&page=02", "page=1&nameddest=no", "page=iv", "search=no", "toolbar=0", "", "old"]
    there += ["rye", "nameddest=rye&view=Fit", "a%20b", "nameddest=a+b", "c++", "nameddest=c++", "our%20oven"]
    missing = ["page=3", "view=Fit&page=3#zoom=50", "page=" + "9" * 5000, "RYE", "nameddest=oat", "2"]
    assert [each for each in there + missing if not is_in_pdf(each, anchors)] == missing


@pytest.mark.parametrize(
    ("kind", "body", "why"),
    [
        (Kind.PDF, LOCKED, "password"),
        (Kind.PDF, b"<html>", "not a PDF"),
        (Kind.PDF, b"", "not a PDF"),
        (Kind.FEED, "<rss>\n<link>a&b</link></rss>", "line 2"),
        (Kind.FEED, "<html>", "not a feed"),
        (Kind.MANIFEST, '{\n"icons": [],\n}', "line 3"),
        (Kind.MANIFEST, "[]", "not a manifest"),
    ],
)
def test_an_unreadable_one_says_why(kind, body, why):
    error = parsed(kind, body)
    assert error.reason is Reason.UNREADABLE
    assert why in error.detail


@given(st.dictionaries(st.text(), st.text().map(str.strip).filter(bool)), st.booleans())
def test_json_strings_keep_their_text_and_know_their_line(members, only_ascii):
    loaded = load_with_lines(json.dumps(members, indent=1, ensure_ascii=only_ascii))
    assert list(loaded) == list(members)
    assert list(strings_in([*loaded.values()])) == [(text, line) for line, text in enumerate(members.values(), 2)]
