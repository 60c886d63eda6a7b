"""The links and anchors of an HTML page."""

import re

from linkdiver.detect.login import is_login_form
from linkdiver.detect.shell import is_shell
from linkdiver.detect.soft_404 import likeness
from linkdiver.extract.elements import refresh, runs
from linkdiver.extract.expectations import with_mode
from linkdiver.extract.link_header import header_references
from linkdiver.extract.read import ParseOrder
from linkdiver.extract.references import references_in, with_examples
from linkdiver.extract.referrer_policies import referrer_policies_in
from linkdiver.extract.resolver import Resolver
from linkdiver.extract.upgrades import apply_meta
from linkdiver.model import Document, Kind, urls
from linkdiver.model.html_tree import HTML, Landmarks, Node, base_of, landmarks_of, lowered, parse, tidy, words_in
from linkdiver.model.mixed_content import passed_on
from linkdiver.model.policy import policy_of
from linkdiver.model.robots_directives import says_noindex

INSTANT = re.compile(r"\s*(0+|0*\.[0-9.]*)(?![0-9])")


def _absolute(base: str, href: str | None) -> str | None:
    url = urls.join(base, href) if href else None
    return url and urls.split_login(url)[0]


def _describe(document: Document, landmarks: Landmarks, url: str, base: str) -> None:
    titles = (node for node in landmarks["title"] if node.namespace is HTML)
    document.title = next((tidy(node.text) for node in titles), None)
    canonicals = (node for node in landmarks["link"] if lowered(node, "rel") == "canonical")
    document.canonical = next((_absolute(base, node.attr("href")) for node in canonicals), None)
    for node in landmarks["meta"]:
        content = node.attr("content") or ""
        if lowered(node, "name") == "robots" and says_noindex(content):
            document.noindex = True
        elif INSTANT.match(content) and lowered(node, "http-equiv") == "refresh" and not node.closest("noscript"):
            leads_to = _absolute(base, next(iter(refresh(content)), None))
            document.refresh = document.refresh or (leads_to if leads_to != url else None)


def read_html(order: ParseOrder, resolver: Resolver, markup: str | bytes | None = None) -> Document:
    """Reads a page's anchors, and its links and likeness if the order asks for them. `markup` replaces its body."""
    tree, url = parse(order.body if markup is None else markup, order.charset, order.is_served_html), order.url
    if order.refresh and (head := tree.find("head")):
        head.append(Node("meta", {"http-equiv": "refresh", "content": order.refresh}))
    landmarks = landmarks_of(tree)
    base = base_of(tree, url) if landmarks["base"] else url
    named = tree.select("[id],a[name]")
    names = [node.attr("id") for node in named] + [node.attr("name") for node in named if node.tag == "a"]
    encoding = tree.encoding or order.charset or "UTF-8"
    document = Document(Kind.PAGE, encoding=encoding, anchors=list(filter(None, names)))
    document.has_scripts = any(map(runs, landmarks["script"]))
    document.is_shell = document.has_scripts and is_shell(tree, landmarks, document.anchors)
    _describe(document, landmarks, url, base)
    passwords = sum(lowered(node, "type") == "password" for node in landmarks["input"])
    document.is_login = is_login_form(passwords, document.title, lambda: words_in(tree))
    if order.links:
        references = with_mode(with_examples(references_in(tree, landmarks, base)), tree)
        document.policy = apply_meta(order.policy or policy_of(url), references, landmarks, url, base)
        references += header_references(order.link, url, base) if order.link else ()
        resolver.fill(document, references, url, base, encoding)
        document.outlinks = passed_on(document.outlinks, document.policy)
        document.referrer_policies = referrer_policies_in(tree, landmarks, markup or order.body, base)
    if order.likeness:
        shown = [node.attr("src") or "" for node in tree.select("img,video,iframe")]
        document.likeness = likeness(" ".join([*tree.remove("script,style,noscript").strings, *shown]), url)
    return document


def read_page(markup: str | bytes, url: str, charset: str | None, resolver: Resolver) -> Document:
    """If the markup is text already, `charset` still says how the queries of its links are spelled."""
    return read_html(ParseOrder(Kind.PAGE, url, b"", charset, links=True), resolver, markup)
