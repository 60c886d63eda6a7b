"""The tree of a sitemap or a feed."""

from lxml import etree


def parse_xml(body: bytes, encoding: str | None = None) -> etree._Element:
    """No entity is expanded in text, and nothing is fetched. Raises XMLSyntaxError, since a guess could spoil URLs."""
    parser = etree.XMLParser(encoding=encoding, resolve_entities=False, no_network=True, remove_comments=True)
    # Servers often print a blank line or a warning before the declaration, which XML forbids.
    before, declaration, rest = body.partition(b"<?xml")
    is_quoted = b"<![CDATA[" in before  # An article about XML may hold a declaration of its own.
    return etree.fromstring(declaration + rest if declaration and not is_quoted else body, parser)
