"""What an element expects of its target's reply, beyond its type. See `Element.expects`."""

import re

import turbohtml

from linkdiver.extract.resolver import Reference
from linkdiver.model import LinkType
from linkdiver.model.content import Expects
from linkdiver.model.html_tree import Node, lowered

HASH = re.compile(r"(?<!\S)sha-?(256|384|512)-([\w+/=-]+)(?![^\s?])", re.ASCII)
ONE_PIXEL = re.compile(r"\s*[01](px)?\s*", re.IGNORECASE)
ONE_PIXEL_IN_STYLE = re.compile(r"(?:^|;)\s*(width|height)\s*:\s*[01](px)?\s*(;|!|$)", re.IGNORECASE)
INVISIBLE = re.compile(r"visibility\s*:\s*hidden", re.IGNORECASE)
LOADING_RELS = {"stylesheet", "preload", "modulepreload"}  # Other links ignore their `integrity`.


def expectations(node: Node, visible: bool) -> str:
    """
    >>> expectations(Node("script", {"type": "module", "integrity": "md5-AA sha256-a_b=?x"}), True)
    'module sha256-a/b'
    """
    if (tag := node.tag) == "img":
        return _of_image(node, visible)
    if tag == "script":
        is_module = lowered(node, "type") == "module"
    elif tag == "link" and (rels := LOADING_RELS.intersection(lowered(node, "rel").split())):
        if "stylesheet" in rels and lowered(node, "type").partition(";")[0].strip() not in ("", "text/css"):
            return Expects.NOTHING.value  # Browsers leave it to a script, such as that of Less.
        is_module = "modulepreload" in rels and lowered(node, "as") in ("", "script")
    elif tag == "link" and lowered(node, "hreflang") not in ("", "x-default") and lowered(node, "rel") == "alternate":
        return Expects.TRANSLATION.value
    else:
        return ""
    hashes = [
        f"sha{bits}-{digest.rstrip('=').replace('-', '+').replace('_', '/')}"
        for bits, digest in HASH.findall(node.attr("integrity") or "")
    ]
    return " ".join([Expects.MODULE] * is_module + hashes)


def _of_image(node: Node, visible: bool) -> str:
    style, width, height = node.attr("style"), node.attr("width"), node.attr("height")
    is_tiny = (width and ONE_PIXEL.fullmatch(width)) or (height and ONE_PIXEL.fullmatch(height))
    if is_tiny or (style and ONE_PIXEL_IN_STYLE.search(style)):
        return Expects.NOTHING.value
    return Expects.HIDDEN.value if not visible or (style and INVISIBLE.search(style)) else ""


def may_be_in_quirks_mode(tree: turbohtml.Document) -> bool:
    """It is not with the doctype of today's HTML, of XHTML, or of HTML 4.01 in full.

    >>> [may_be_in_quirks_mode(turbohtml.parse(markup)) for markup in ("<p>", "<!-- a --><!DOCTYPE html>")]
    [True, False]
    """
    doctype = next((node for node in tree.children if isinstance(node, turbohtml.Doctype)), None)
    if doctype is None or doctype.name != "html":
        return True
    version = (doctype.public_id or "").upper()
    return bool(version) and "XHTML" not in version and not ("HTML 4.01" in version and doctype.system_id)


def with_mode(references: list[Reference], tree: turbohtml.Document) -> list[Reference]:
    """Marks the stylesheets of a page in quirks mode, which takes them with any media type."""
    if may_be_in_quirks_mode(tree) and next(tree.iter_elements(("link", "style")), None) is not None:
        stylesheet = LinkType.STYLESHEET
        for index, (href, element, line, text) in enumerate(references):
            if element.type is stylesheet:
                marked = element._replace(expects=f"{element.expects} {Expects.QUIRKS}".lstrip())
                references[index] = href, marked, line, text
    return references
