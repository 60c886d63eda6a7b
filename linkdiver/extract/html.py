"""The links and anchors of an HTML page."""

import re
from collections.abc import Iterator
from functools import lru_cache

import turbohtml

from linkdiver import limits, urls
from linkdiver.document import NOINDEX, Document, Element, Kind, shared_element
from linkdiver.extract.css import css_references
from linkdiver.extract.elements import BACKGROUND, ONCLICK, RULES, Node, Rule, lowered, refresh, runs
from linkdiver.extract.resolver import Reference, Resolver
from linkdiver.missing_pages import likeness

LINKING_TAGS = (*RULES, "style")
# An element with none of these links only by the rules of its tag, and an <a> with none is just its href.
MARKED = "[style],[onclick],[background],[hidden],[rel],[ping]"
LANDMARKS = ("head", "title", "base", "meta", "link", "script", "noscript", "template")
BOILERPLATE = ("link", "meta", "script")  # the same on every page, and the same wherever they stand
DISPLAY_NONE = re.compile(r"(?:^|;)\s*display\s*:\s*none", re.IGNORECASE)
INSTANT = re.compile(r"\s*(0+|0*\.[0-9.]*)(?![0-9])")
WORDS_IN_A_SHELL = 30
ANCHOR, HIDDEN_ANCHOR = Element("a", "href"), Element("a", "href", visible=False)

HTML = turbohtml.Namespace.HTML

Landmarks = dict[str, list[Node]]

_boilerplates: dict[tuple[str, bool], list[Reference]] = {}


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


def _landmarks(tree: turbohtml.Document) -> Landmarks:
    """The few elements that say something about the whole page, in one walk. Takes inert templates out of the tree."""
    found: Landmarks = {tag: [] for tag in LANDMARKS}
    for node in tree.iter_elements(LANDMARKS):
        found[node.tag].append(node)
    inert = [node for node in found["template"] if node.namespace is HTML and node.attr("shadowrootmode") is None]
    for node in inert:
        node.extract()
    return _landmarks(tree) if inert else found


def _hidden(landmarks: Landmarks, marked: list[Node]) -> set[Node]:
    """The elements that the markup itself hides."""
    roots = [
        node for node in marked if node.attr("hidden") is not None or DISPLAY_NONE.search(node.attr("style") or "")
    ]
    hidden: set[Node] = set()
    for root in (*landmarks["head"], *landmarks["noscript"], *roots):
        if root not in hidden:
            hidden.update(root.iter_elements(include_self=True))
    return hidden


def references_of(node: Node, visible: bool) -> Iterator[Reference]:
    """The URLs that one element holds."""
    tag, line, names = node.tag, node.source_line, tuple(node.attrs)
    label = f"{tag}/{rel}" if "rel" in names and (rel := " ".join(lowered(node, "rel").split())) else tag
    for rule in _rules_for(tag, names):
        if (value := node.attr(rule.attribute)) and (meaning := rule.meaning(node)):
            element = shared_element(label, rule.attribute, *meaning, visible)
            for href in rule.split(value):
                # For a resource, a bare fragment points into the page itself and loads nothing.
                if href.strip() and (element.navigates or not href.startswith("#")):
                    yield href, element, line, _text(node)
    if "style" in names:
        for href, used_as, _, _ in css_references(node.attr("style") or ""):
            yield href, shared_element(label, "style", used_as.type, used_as.role, visible), line, ""
    if tag == "style":
        for href, element, css_line, _ in css_references(node.text):
            yield href, element, line and css_line and line + css_line - 1, ""


def _boilerplate(node: Node, visible: bool) -> list[Reference]:
    """`references_of`, remembered by the element's markup."""
    key = node.html, visible
    if (known := _boilerplates.get(key)) is None:
        if len(_boilerplates) > 1000:
            _boilerplates.clear()
        known = list(references_of(node, visible))
        if len(key[0]) < 1000:
            _boilerplates[key] = known
    return [(href, element, node.source_line, text) for href, element, _, text in known]


@lru_cache(1024)
def _rules_for(tag: str, attributes: tuple[str, ...]) -> list[Rule]:
    return [rule for rule in (*RULES.get(tag, ()), ONCLICK, BACKGROUND) if rule.attribute in attributes]


def _references(tree: turbohtml.Document, landmarks: Landmarks, base: str, nesting: int = 0) -> list[Reference]:
    """Every URL in the tree, in document order."""
    marked = tree.select(MARKED)
    hidden, special = _hidden(landmarks, marked), set(marked)
    # Walking only the tags that can link is several times faster than matching attributes on every element.
    others = {node.tag for node in marked if node.tag not in RULES and any(references_of(node, True))}
    references: list[Reference] = []
    for node in tree.iter_elements((*LINKING_TAGS, *others)):
        if (tag := node.tag) == "a" and node not in special and (href := node.attr("href")) and not href.isspace():
            text = " ".join(node.text.split())[: limits.TEXT_LENGTH] or _text(node)  # nine links in ten come this way
            references.append((href, HIDDEN_ANCHOR if node in hidden else ANCHOR, node.source_line, text))
            continue
        if tag in BOILERPLATE and (tag != "script" or node.attr("src")):
            references += _boilerplate(node, node not in hidden)
        else:
            references += references_of(node, node not in hidden)
        if tag == "iframe" and (markup := node.attr("srcdoc")) and nesting < limits.SRCDOC_NESTING:
            references += _in_srcdoc(markup, node.source_line, base, nesting + 1)
    return references


def _in_srcdoc(markup: str, line: int | None, outer_base: str, nesting: int) -> Iterator[Reference]:
    tree = parse(markup)
    base = base_of(tree, outer_base)
    for href, element, _, text in _references(tree, _landmarks(tree), base, nesting):
        yield href if base == outer_base else urls.join(base, href) or href, element, line, text


def base_of(tree: turbohtml.Document, url: str) -> str:
    """What the page's references are relative to."""
    for node in tree.iter_elements("base"):
        if (href := node.attr("href")) is not None and not node.closest("template,svg"):
            base = urls.join(url, href)
            return base if base and not base.startswith(("data:", "javascript:")) else url
    return url


def _is_empty(tree: turbohtml.Document) -> bool:
    """Whether a visitor without scripts would find no way on, and hardly a word."""
    for node in tree.iter_elements(("a", "frame", "iframe")):
        if not (node.attr("href") or node.attr("src") or "#").startswith("#") and not node.closest("noscript"):
            return False
    body = tree.find("body") or tree
    unseen = sum(
        len(node.text.split()) for node in body.select("script,style,noscript") if not node.closest("noscript *")
    )
    return len(body.text.split()) - unseen < WORDS_IN_A_SHELL


def _absolute(base: str, href: str | None) -> str | None:
    url = urls.join(base, href) if href else None
    return url and urls.split_login(url)[0]


def _describe(document: Document, landmarks: Landmarks, url: str, base: str) -> None:
    titles = (node for node in landmarks["title"] if node.namespace is HTML)
    document.title = next((_tidy(node.text) for node in titles), None)
    canonicals = (node for node in landmarks["link"] if lowered(node, "rel") == "canonical")
    document.canonical = next((_absolute(base, node.attr("href")) for node in canonicals), None)
    for node in landmarks["meta"]:
        content = node.attr("content") or ""
        if NOINDEX.search(content) and lowered(node, "name") == "robots":
            document.noindex = True
        elif INSTANT.match(content) and lowered(node, "http-equiv") == "refresh" and not node.closest("noscript"):
            leads_to = _absolute(base, next(iter(refresh(content)), None))
            document.refresh = document.refresh or (leads_to if leads_to != url else None)


def read_page(
    markup: str | bytes,
    url: str,
    charset: str | None,
    resolver: Resolver,
    links: bool = True,
    compare: bool = False,
    refresh_header: str | None = None,
) -> Document:
    """A page with its anchors and, unless `links` is false, its links. With `compare`, its likeness too."""
    tree = parse(markup, charset)
    if refresh_header and (head := tree.find("head")):
        head.append(Node("meta", {"http-equiv": "refresh", "content": refresh_header}))
    landmarks = _landmarks(tree)
    base = base_of(tree, url) if landmarks["base"] else url
    named = tree.select("[id],a[name]")
    names = [node.attr("id") for node in named] + [node.attr("name") for node in named if node.tag == "a"]
    document = Document(Kind.PAGE, anchors=list(filter(None, names)))
    document.has_scripts = any(map(runs, landmarks["script"]))
    document.is_shell = document.has_scripts and _is_empty(tree)
    _describe(document, landmarks, url, base)
    if links:
        resolver.fill(document, _references(tree, landmarks, base), url, base, tree.encoding or "UTF-8")
    if compare:
        shown = [node.attr("src") or "" for node in tree.select("img,video,iframe")]
        document.likeness = likeness(" ".join([*tree.remove("script,style,noscript").strings, *shown]), url)
    return document
