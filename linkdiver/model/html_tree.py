"""A page's tree, and the few elements in it that describe the whole page."""

import re

import turbohtml
import webencodings

from linkdiver.model import limits, urls

APP_TAGS = ("app-root", "redoc", "rapi-doc", "elements-api")
LANDMARKS = ("head", "title", "base", "meta", "link", "script", "noscript", "template", "input", *APP_TAGS)
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]{2}")  # about a word of Thai, Japanese or Chinese
XML_ENCODING = re.compile(rb"""<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)["']""")  # Browsers heed it in HTML too.
HTML = turbohtml.Namespace.HTML

Node = turbohtml.Element
Landmarks = dict[str, list[Node]]


def parse(markup: str | bytes, charset: str | None = None, is_served_html: bool = False) -> turbohtml.Document:
    """The tree that a browser would build. As in a browser, a charset that is not in the standard is ignored.

    If nothing declares the encoding, it is guessed. But Chromium never guesses UTF-8 for HTML that a server has sent.

    >>> [parse("<p>café".encode(), None, is_served_html).encoding for is_served_html in (False, True)]
    ['UTF-8', 'windows-1252']
    """
    encoding = charset if charset and webencodings.lookup(charset) else None
    tree = turbohtml.parse(markup, encoding=encoding, detect_encoding=True, allow_declarative_shadow_roots=False)
    if isinstance(markup, str) or tree.encoding_confidence == "certain":
        return tree
    if (declared := XML_ENCODING.match(markup)) and webencodings.lookup(label := declared[1].decode()):
        return parse(markup, "utf-8" if label.lower().startswith("utf") else label)  # UTF-16 would not have matched.
    return parse(markup, "windows-1252") if is_served_html and tree.encoding == "UTF-8" else tree


def lowered(node: Node, attribute: str) -> str:
    return (node.attr(attribute) or "").strip().lower()


def tidy(text: str) -> str:
    return " ".join(text.split())[: limits.TEXT_LENGTH]


def words_in(root: turbohtml.Document | Node, besides: str = "") -> int:
    """Counts the words that a visitor can read, apart from those in the elements that a selector names."""

    def words(node: turbohtml.Document | Node) -> int:
        return len(UNSPACED.sub(" w ", node.text).split())

    body, left_out = root.find("body") or root, f":is(script,style,noscript{',' * bool(besides)}{besides})"
    return words(body) - sum(words(node) for node in body.select(left_out) if not node.closest(f"{left_out} *"))


def landmarks_of(tree: turbohtml.Document) -> Landmarks:
    """The few elements that say something about the whole page, in one walk. Takes inert templates out of the tree."""
    found: Landmarks = {tag: [] for tag in LANDMARKS}
    for node in tree.iter_elements(LANDMARKS):
        found[node.tag].append(node)
    inert = [node for node in found["template"] if node.namespace is HTML and node.attr("shadowrootmode") is None]
    for node in inert:
        node.extract()
    return landmarks_of(tree) | {"template": found["template"]} if inert else found


def base_of(tree: turbohtml.Document, url: str) -> str:
    """What the page's references are relative to."""
    for node in tree.iter_elements("base"):
        if (href := node.attr("href")) is not None and not node.closest("template,svg"):
            base = urls.join(url, href)
            return base if base and not base.startswith(("data:", "javascript:")) else url
    return url
