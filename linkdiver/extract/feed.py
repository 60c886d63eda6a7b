"""The links of an RSS or Atom feed, and those in the HTML of its entries."""

import re
from collections.abc import Iterator

import webencodings
from lxml import etree

from linkdiver.detect.feed import is_feed
from linkdiver.extract.read import ParseOrder
from linkdiver.extract.references import references_in
from linkdiver.extract.resolver import Reference, Resolver
from linkdiver.extract.xml_tree import parse_xml
from linkdiver.model import Document, Element, Kind, LinkType, Role, urls
from linkdiver.model.html_tree import landmarks_of, parse, tidy

Node = etree._Element

PREFIX_BY_NAMESPACE = {
    "": "",
    "http://purl.org/rss/1.0/": "",
    "http://www.w3.org/2005/Atom": "atom:",
    "http://purl.org/rss/1.0/modules/content/": "content:",
    "http://search.yahoo.com/mrss/": "media:",
    "http://www.itunes.com/dtds/podcast-1.0.dtd": "itunes:",
}
TEXT = "text"  # This stands for the attribute where the URL is the element's text.
# Each element's attribute with a URL, and what that leads to. A subscriber never meets the guesses.
PLACES: dict[str, tuple[str, LinkType | None, Role]] = {
    "link": (TEXT, None, Role.PLAIN),
    "guid": (TEXT, None, Role.PLAIN),
    "comments": (TEXT, LinkType.OTHER, Role.GUESS),
    "url": (TEXT, LinkType.IMAGE, Role.GUESS),
    "enclosure": ("url", None, Role.PLAIN),
    "source": ("url", LinkType.OTHER, Role.GUESS),
    "atom:link": ("href", None, Role.PLAIN),
    "atom:content": ("src", None, Role.PLAIN),
    "atom:icon": (TEXT, LinkType.IMAGE, Role.GUESS),
    "atom:logo": (TEXT, LinkType.IMAGE, Role.GUESS),
    "atom:uri": (TEXT, LinkType.OTHER, Role.GUESS),
    "media:content": ("url", None, Role.GUESS),
    "media:thumbnail": ("url", LinkType.IMAGE, Role.GUESS),
    "itunes:image": ("href", LinkType.IMAGE, Role.GUESS),
}
RELS_SHOWN = ("alternate", "enclosure")
# These name endpoints that take a POST, templates and identifiers. So does any rel that is itself a URL.
RELS_LEFT_OUT = ("hub", "edit", "edit-media", "salmon", "pingback", "webmention", "search", "profile", "type")
NOT_IN_READERS = (LinkType.SCRIPT, LinkType.STYLESHEET, LinkType.FONT, LinkType.FORM)  # They strip these from HTML.
FROM_THE_ROOT = re.compile(r"\s*(/|[a-z][a-z0-9+.-]*:)", re.IGNORECASE)
XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
NAMES_ITS_ENCODING = re.compile(rb"\xef\xbb\xbf|\xff\xfe|\xfe\xff|[^<]*<\?xml[^>]*encoding")


def _name(node: Node) -> str | None:
    """The name with its usual prefix. None for an entity, an instruction or an element of an unknown namespace."""
    namespace, _, name = str(node.tag).lstrip("{").rpartition("}")
    prefix = PREFIX_BY_NAMESPACE.get(namespace) if isinstance(node.tag, str) else None
    return None if prefix is None else prefix + name


def _text(node: Node) -> str:
    """Empty if an entity is a part of it, since the rest would be a wrong URL."""
    return "" if len(node) else (node.text or "").strip()


def _child_text(parent: Node, *names: str) -> str:
    return next((_text(child) for child in parent if _name(child) in names), "")


def _meaning(node: Node, name: str, href: str, page: str) -> Element | None:
    """`page` is the text of the <link> beside the node."""
    attribute, link_type, role = PLACES[name]
    if name == "guid":
        if node.get("isPermaLink", "").strip().lower() == "false" or not urls.is_web(href) or href == page:
            return None
        if page:  # Readers open the link, and the guid of a post that has moved must stay as it was.
            link_type, role = LinkType.OTHER, Role.GUESS
    elif name == "atom:link" and (rel := node.get("rel", "alternate").strip().lower()) not in RELS_SHOWN:
        if rel in RELS_LEFT_OUT or ":" in rel:
            return None
        link_type, role = None if rel == "next" else LinkType.OTHER, Role.GUESS
    return Element(f"feed/{name.removeprefix('atom:')}", attribute, link_type, role)


def _markup(node: Node, name: str) -> str:
    """The HTML that an element holds, if it does."""
    declared = node.get("type") if name in ("atom:content", "atom:summary") else None
    if declared == "xhtml":
        for inner in node.iter(etree.Element):  # An HTML parser knows no prefixes.
            inner.tag = etree.QName(inner).localname
        return etree.tostring(node, method="html", encoding="unicode", with_tail=False)
    return node.text or "" if declared in ("html", "text/html") or name in ("description", "content:encoded") else ""


def _in_markup(markup: str, line: int | None, base: str, is_base_stated: bool) -> Iterator[Reference]:
    tree = parse(markup)
    for href, element, inner_line, text in references_in(tree, landmarks_of(tree), base):
        if element.type not in NOT_IN_READERS and href.strip() and not href.startswith("#"):
            if element.role is Role.PLAIN and not (is_base_stated or FROM_THE_ROOT.match(href)):
                element = element._replace(role=Role.GUESS)  # Readers differ on what it is relative to.
            element = element._replace(tag=f"feed/{element.tag.partition('/')[0]}")
            yield href, element, line and inner_line and line + inner_line - 1, text


def _references(parent: Node, url: str, outer_base: str | None) -> Iterator[Reference]:
    """The links below an element, in document order. `outer_base` is the xml:base in force there, if one is."""
    title, page = tidy(_child_text(parent, "title", "atom:title")), _child_text(parent, "link")
    for node in parent:
        if not (name := _name(node)) or name.lower() == "textinput":  # That is a form, which takes a POST.
            continue
        stated = _base_of(node, url, outer_base)
        base, found = stated or url, list[Reference]()
        if name in PLACES:
            attribute = PLACES[name][0]
            href = _text(node) if attribute == TEXT else node.get(attribute, "").strip()
            if href and (element := _meaning(node, name, href, page)):
                found.append((href, element, node.sourceline, title))
        if "<" in (markup := _markup(node, name)):
            # RSS names no base. Its HTML is copied from the entry's page, and most readers resolve it there.
            base = stated or urls.join(url, page) or url
            found += _in_markup(markup, node.sourceline, base, is_base_stated=bool(stated))
        elif len(node):
            yield from _references(node, url, stated)
        for href, element, line, text in found:
            meant = urls.join(base, href) if base != url else None
            yield meant if meant and meant != urls.join(url, href) else href, element, line, text


def _base_of(node: Node, url: str, outer_base: str | None) -> str | None:
    written = node.get(XML_BASE)
    return (written is not None and urls.join(outer_base or url, written)) or outer_base


def read_feed(order: ParseOrder, resolver: Resolver) -> Document:
    if not is_feed(order.body):
        raise ValueError("it is not a feed")
    body = order.body
    if order.charset and not NAMES_ITS_ENCODING.match(body):
        body = webencodings.decode(body, webencodings.lookup(order.charset) or "utf-8")[0].encode()
    try:
        root = parse_xml(body)
    except etree.XMLSyntaxError as error:
        raise ValueError(f"the feed is not well-formed XML: {error.msg}") from None
    channel = next((child for child in root if _name(child) == "channel"), root)
    document = Document(Kind.FEED, title=tidy(_child_text(channel, "title", "atom:title")) or None)
    references = list(_references(root, order.url, _base_of(root, order.url, None)))
    resolver.fill(document, references, order.url, order.url, "UTF-8")
    return document
