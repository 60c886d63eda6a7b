"""The links and anchors of an HTML page."""

import re
from collections.abc import Iterator
from functools import lru_cache

import turbohtml

from linkdiver import limits, urls
from linkdiver.document import Document, Element, Kind
from linkdiver.extract.css import css_references
from linkdiver.extract.elements import BACKGROUND, ONCLICK, RULES, Node, lowered
from linkdiver.extract.resolver import Reference, Resolver

LINKING_TAGS = (*RULES, "style")
ON_ANY_ELEMENT = "[style],[onclick],[background]"
HIDING_TAGS = ("head", "noscript", "dialog", "template")
DISPLAY_NONE = re.compile(r"(?:^|;)\s*display\s*:\s*none", re.IGNORECASE)
ANCHOR, HIDDEN_ANCHOR = Element("a", "href"), Element("a", "href", visible=False)
# Attributes that make an <a> more than its href.
SPECIAL_ON_ANCHOR = frozenset({"rel", "onclick", "style", *(rule.attribute for rule in RULES["a"])} - {"href"})

_element = lru_cache(1024)(Element)  # one object for equal elements, which makes them cheap to send on


def parse(markup: str | bytes, charset: str | None = None) -> turbohtml.Document:
    """The tree that a browser would build."""
    try:
        return turbohtml.parse(markup, encoding=charset, allow_declarative_shadow_roots=False)
    except LookupError:  # browsers ignore a charset that they do not know
        return parse(markup)


def _tidy(text: str) -> str:
    return " ".join(text.split())[: limits.TEXT_LENGTH]


def _text(node: Node) -> str:
    """What a visitor reads, or a screen reader says, for a link."""
    if node.tag in ("a", "button") or node.attr("onclick"):
        if text := _tidy(node.text):
            return text
        if image := node.select_one("img[alt]"):
            return _tidy(image.attr("alt") or "")
    return _tidy(node.attr("alt") or node.attr("aria-label") or node.attr("title") or "")


def _hidden(tree: turbohtml.Document, marked: list[Node]) -> set[Node]:
    """The elements that the markup itself hides."""
    roots = [node for node in tree.iter_elements(HIDING_TAGS) if node.tag in ("head", "noscript")]
    roots += [
        node for node in marked if node.attr("hidden") is not None or DISPLAY_NONE.search(node.attr("style") or "")
    ]
    hidden: set[Node] = set()
    for root in roots:
        if root not in hidden:
            hidden.update(root.iter_elements(include_self=True))
    return hidden


def references_of(node: Node, visible: bool) -> Iterator[Reference]:
    """The URLs that one element holds."""
    tag, line, rel = node.tag, node.source_line, " ".join(lowered(node, "rel").split())
    label = f"{tag}/{rel}" if rel else tag
    for rule in (*RULES.get(tag, ()), ONCLICK, BACKGROUND):
        if (value := node.attr(rule.attribute)) and (meaning := rule.meaning(node)):
            element = _element(label, rule.attribute, *meaning, visible)
            for href in rule.split(value):
                # For a resource, a bare fragment points into the page itself and loads nothing.
                if href.strip() and (element.navigates or not href.startswith("#")):
                    yield href, element, line, _text(node)
    for href, used_as, _, _ in css_references(node.attr("style") or ""):
        yield href, _element(label, "style", used_as.type, used_as.role, visible), line, ""
    if tag == "style":
        for href, element, css_line, _ in css_references(node.text):
            yield href, element, line and css_line and line + css_line - 1, ""


def _references(tree: turbohtml.Document, base: str, nesting: int = 0) -> list[Reference]:
    """Every URL in the tree, in document order."""
    if tree.find("template"):
        tree.remove("template:not([shadowrootmode])")  # inert until a script fills it in
    marked = tree.select(f"{ON_ANY_ELEMENT},[hidden]")
    hidden = _hidden(tree, marked)
    # Walking only the tags that can link is several times faster than matching attributes on every element.
    tags = {*LINKING_TAGS, *(node.tag for node in marked if any(references_of(node, True)))}
    references: list[Reference] = []
    for node in tree.iter_elements(tags):
        if node.tag == "a" and SPECIAL_ON_ANCHOR.isdisjoint(node.attrs):  # nine links in ten
            if (href := node.attr("href")) and not href.isspace():
                element = HIDDEN_ANCHOR if node in hidden else ANCHOR
                references.append((href, element, node.source_line, _tidy(node.text) or _text(node)))
            continue
        references += references_of(node, node not in hidden)
        if node.tag == "iframe" and (markup := node.attr("srcdoc")) and nesting < limits.SRCDOC_NESTING:
            inner = parse(markup)
            inner_base = base_of(inner, base)
            for href, element, _, text in _references(inner, inner_base, nesting + 1):
                spelled = href if inner_base == base else urls.join(inner_base, href) or href
                references.append((spelled, element, node.source_line, text))
    return references


def base_of(tree: turbohtml.Document, url: str) -> str:
    """What the page's references are relative to."""
    for node in tree.iter_elements("base"):
        if (href := node.attr("href")) is not None and not node.closest("template,svg"):
            base = urls.join(url, href)
            return base if base and not base.startswith(("data:", "javascript:")) else url
    return url


def _anchors(tree: turbohtml.Document) -> list[str]:
    ids = [node.attr("id") for node in tree.select("[id]")]
    return list(filter(None, ids + [node.attr("name") for node in tree.select("a[name]")]))


def read_page(markup: str | bytes, url: str, charset: str | None, resolver: Resolver, links: bool = True) -> Document:
    """A page with its anchors and, unless `links` is false, its links."""
    tree = parse(markup, charset)
    base = base_of(tree, url)
    references = _references(tree, base)
    document = Document(Kind.PAGE, anchors=_anchors(tree))
    if links:
        resolver.fill(document, references, url, base, tree.encoding or "UTF-8")
    for node in tree.iter_elements(("title", "meta", "link", "script")):
        if node.tag == "script":
            document.has_scripts = True
        elif node.tag == "title" and document.title is None and node.namespace is turbohtml.Namespace.HTML:
            document.title = _tidy(node.text)
        elif node.tag == "link" and lowered(node, "rel") == "canonical" and not document.canonical:
            document.canonical = urls.split_login(urls.join(base, node.attr("href") or "") or url)[0]
        elif node.tag == "meta" and lowered(node, "name") == "robots":
            document.noindex |= bool(re.search(r"\b(noindex|none)\b", lowered(node, "content")))
    if (refresh := tree.meta_refresh(url)) and refresh[0] == 0 and refresh[1] != url:
        document.refresh = urls.split_login(refresh[1])[0]
    return document
