"""The tree of a sitemap or a feed."""

from lxml import etree


def parse_xml(body: bytes) -> etree._Element:
    """No entity is expanded in text, and nothing is fetched. Raises XMLSyntaxError, since a guess could spoil URLs."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    # Servers often print a blank line or a warning before the declaration, which XML forbids. Its lines still count.
    before, declaration, rest = body.partition(b"<?xml")
    if not declaration or not before or b"<![CDATA[" in before:  # An article about XML may quote a declaration.
        return etree.fromstring(body, parser)
    attributes, end, content = rest.partition(b"?>")
    return etree.fromstring(declaration + attributes + end + b"\n" * before.count(b"\n") + content, parser)
