"""The entries of a sitemap or a sitemap index: XML or plain text, gzipped or not."""

import gzip
import io

import webencodings
from lxml import etree

from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Reference, Resolver, TooLarge
from linkdiver.extract.xml_tree import parse_xml
from linkdiver.model import Document, Element, Kind, LinkType, limits

ELEMENT_BY_PARENT = {"url": Element("url", "loc"), "sitemap": Element("sitemap", "loc", LinkType.OTHER)}


def _from_xml(body: bytes) -> list[Reference]:
    try:
        root = parse_xml(body)
    except etree.XMLSyntaxError as error:  # search engines refuse it too
        raise ValueError(f"it is not a sitemap: {error.msg}") from None

    def name(node: etree._Element | None) -> str:
        return "" if node is None else str(node.tag).rpartition("}")[2].lower()

    if name(root) not in ("urlset", "sitemapindex"):
        raise ValueError("it is not a sitemap")
    return [
        (node.text.strip(), ELEMENT_BY_PARENT[name(node.getparent())], node.sourceline, "")
        for node in root.iter()
        if name(node) == "loc" and name(node.getparent()) in ELEMENT_BY_PARENT and node.text and node.text.strip()
    ]


def _from_lines(text: str) -> list[Reference]:
    lines = enumerate(map(str.strip, text.splitlines()), 1)
    entries = [(line, ELEMENT_BY_PARENT["url"], number, "") for number, line in lines if line[:4].lower() == "http"]
    if not entries:
        raise ValueError("it is not a sitemap")
    return list(entries)


def read_sitemap(order: ParseOrder, resolver: Resolver) -> Document:
    if (body := order.body).startswith(b"\x1f\x8b"):
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(limits.BODY_BYTES + 1)
        if len(body) > limits.BODY_BYTES:
            raise TooLarge(f"more than {limits.BODY_BYTES >> 20} MB")
    text, _ = webencodings.decode(body, "utf-8")  # XML may declare another encoding, so its parser gets the bytes
    document = Document(Kind.SITEMAP)
    resolver.fill(document, _from_xml(body) if "<" in text else _from_lines(text), order.url, order.url, "UTF-8")
    return document
