"""Every URL that a page's markup holds, as written."""

import re
from collections.abc import Iterator
from functools import lru_cache

import turbohtml

from linkdiver.detect.localhost import WRITTEN, is_example
from linkdiver.detect.placeholder import is_placeholder
from linkdiver.extract.css import css_references
from linkdiver.extract.data_scripts import data_references
from linkdiver.extract.elements import ACTION_MARKS, BACKGROUND, ONCLICK, RULES, Rule
from linkdiver.extract.expectations import expectations
from linkdiver.extract.resolver import Reference
from linkdiver.model import Element, LinkType, Role, limits, urls
from linkdiver.model.document import shared_element
from linkdiver.model.html_tree import Landmarks, Node, base_of, landmarks_of, lowered, parse, tidy

LINKING_TAGS = (*RULES, "style")
IGNORES = ("data-linkdiver-ignore", "data-proofer-ignore")
# An element with none of these links only by the rules of its tag, and an <a> with none is just its href.
MARKED = (
    f"[style],[onclick],[background],[hidden],[{'],['.join(IGNORES)}],a:is([rel],[ping],[{'],['.join(ACTION_MARKS)}])"
)
BOILERPLATE = ("link", "meta", "script")  # the same on every page, and the same wherever they stand
DISPLAY_NONE = re.compile(r"(?:^|;)\s*display\s*:\s*none", re.IGNORECASE)
ANCHOR, HIDDEN_ANCHOR = Element("a", "href"), Element("a", "href", visible=False)
NOT_EMPTY = ("href", "src")  # An empty `action` and the like mean something.

_boilerplates: dict[tuple[str, bool], list[Reference]] = {}


def _text(node: Node) -> str:
    """What a visitor reads, or a screen reader says, for a link."""
    if node.tag in ("a", "button") or node.attr("onclick"):
        if text := tidy(node.text):
            return text
        if image := node.select_one("img[alt]"):
            return tidy(image.attr("alt") or "")
    return tidy(node.attr("alt") or node.attr("aria-label") or node.attr("title") or "")


def _hidden(landmarks: Landmarks, marked: list[Node]) -> set[Node]:
    """The elements that the markup itself hides."""
    roots = [
        node for node in marked if node.attr("hidden") is not None or DISPLAY_NONE.search(node.attr("style") or "")
    ]
    return _within([*landmarks["head"], *landmarks["noscript"], *roots])


def _within(roots: list[Node]) -> set[Node]:
    nodes: set[Node] = set()
    for root in roots:
        if root not in nodes:
            nodes.update(root.iter_elements(include_self=True))
    return nodes


def _map_names(tree: turbohtml.Document) -> set[str]:
    maps = list(tree.iter_elements("map"))
    return {(node.attr("name") or "").removeprefix("#") for node in maps} | {node.attr("id") or "" for node in maps}


def references_of(node: Node, visible: bool) -> Iterator[Reference]:
    """The URLs that one element holds."""
    tag, line, names = node.tag, node.source_line, tuple(node.attrs)
    label = f"{tag}/{rel}" if "rel" in names and (rel := " ".join(lowered(node, "rel").split())) else tag
    for rule in _rules_for(tag, names):
        if not (meaning := rule.meaning(node)):
            continue
        if (value := node.attr(rule.attribute) or "").strip():
            element = shared_element(label, rule.attribute, *meaning, visible, expectations(node, visible))
            for href in rule.split(value):
                # For a resource, a bare fragment points into the page itself and loads nothing.
                if href.strip() and (element.navigates or not href.startswith("#")):
                    yield href, element, line, _text(node)
        elif rule.attribute in NOT_EMPTY and meaning[1] is Role.PLAIN and not is_placeholder(node):
            yield value, shared_element(label, rule.attribute, meaning[0], Role.EMPTY, visible), line, _text(node)
    if "style" in names:
        for href, used_as, _, _ in css_references(node.attr("style") or ""):
            yield href, shared_element(label, "style", used_as.type, used_as.role, visible), line, ""
    if tag == "script" and "type" in names and "src" not in names:
        yield from data_references(node)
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


def references_in(tree: turbohtml.Document, landmarks: Landmarks, base: str, nesting: int = 0) -> list[Reference]:
    """Every URL in the tree, in document order."""
    marked = tree.select(MARKED)
    ignored = _within([node for node in marked if any(node.attr(name) is not None for name in IGNORES)])
    hidden, special = _hidden(landmarks, marked), ignored.union(marked)
    maps: set[str] | None = None
    # Walking only the tags that can link is several times faster than matching attributes on every element.
    others = {node.tag for node in marked if node.tag not in RULES and any(references_of(node, True))}
    references: list[Reference] = []
    for node in tree.iter_elements((*LINKING_TAGS, *others)):
        if (tag := node.tag) == "a" and node not in special and (href := node.attr("href")) and not href.isspace():
            text = " ".join(node.text.split())[: limits.TEXT_LENGTH] or _text(node)  # nine links in ten come this way
            references.append((href, HIDDEN_ANCHOR if node in hidden else ANCHOR, node.source_line, text))
            continue
        first = len(references)
        if tag in BOILERPLATE and (tag != "script" or node.attr("src")):
            references += _boilerplate(node, node not in hidden)
        else:
            references += references_of(node, node not in hidden)
        if tag == "iframe" and (markup := node.attr("srcdoc")) and nesting < limits.SRCDOC_NESTING:
            references += _in_srcdoc(markup, node.source_line, base, nesting + 1)
        elif tag == "img" and (usemap := node.attr("usemap")):
            maps = _map_names(tree) if maps is None else maps
            if not (name := usemap.partition("#")[2]) or name not in maps:
                element = shared_element(tag, "usemap", LinkType.OTHER, Role.NO_MAP, node not in hidden)
                references.append((usemap, element, node.source_line, _text(node)))
        if node in ignored:
            references[first:] = [_with_role(reference, Role.IGNORED) for reference in references[first:]]
    return references


def _with_role(reference: Reference, role: Role) -> Reference:
    href, element, line, text = reference
    return href, element._replace(role=role), line, text


def with_examples(references: list[Reference]) -> list[Reference]:
    """Marks the hyperlinks to localhost whose text says where they lead."""
    if not WRITTEN.search(" ".join([href for href, _, _, _ in references if "//" in href])):
        return references
    return [
        _with_role(each, Role.EXAMPLE)
        if each[1].type is None and each[1].role is Role.PLAIN and is_example(each[0], each[3])
        else each
        for each in references
    ]


def _in_srcdoc(markup: str, line: int | None, outer_base: str, nesting: int) -> Iterator[Reference]:
    tree = parse(markup)
    base = base_of(tree, outer_base)
    for href, element, _, text in references_in(tree, landmarks_of(tree), base, nesting):
        yield href if base == outer_base else urls.join(base, href) or href, element, line, text
