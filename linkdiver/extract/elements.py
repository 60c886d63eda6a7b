"""Which attributes of which elements hold URLs, and what each says about its target."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from linkdiver.model import LinkType, Role, type_of_media
from linkdiver.model.html_tree import Node, lowered
from linkdiver.model.link_type import MEDIA

Meaning = tuple[LinkType | None, Role]

WRITING = ("post", "put", "patch", "delete")
ASSIGNED_LOCATION = re.compile(r"""\blocation(?:\.href)?\s*=\s*(["'])(.*?)\1""")
SPELLED_URL = re.compile(r"""https?://[^\s"'`]+""")
CONFIRM_CALL = re.compile(r"confirm\w*\s*\(", re.IGNORECASE)

# These attributes of a hyperlink show that following it changes something.
METHODS = ("data-method", "data-turbo-method")
HTMX_METHODS = tuple(f"{prefix}hx-{method}" for prefix in ("", "data-") for method in WRITING)
CONFIRMS = ("data-confirm", "data-turbo-confirm", "hx-confirm", "data-hx-confirm")
ACTION_MARKS = (*METHODS, *HTMX_METHODS, *CONFIRMS, "data-nonce")

TYPE_BY_REL = {
    "stylesheet": LinkType.STYLESHEET,
    **dict.fromkeys(("icon", "mask-icon", "apple-touch-icon", "apple-touch-icon-precomposed"), LinkType.IMAGE),
    "apple-touch-startup-image": LinkType.IMAGE,
    "modulepreload": LinkType.SCRIPT,
    "manifest": LinkType.OTHER,
}
TYPE_BY_PRELOAD = {"style": LinkType.STYLESHEET} | {kind: kind for kind in (LinkType.SCRIPT, LinkType.FONT, *MEDIA)}
# Hints about a host, and endpoints that take a POST.
RELS_NOT_FETCHED = {"preconnect", "dns-prefetch", "pingback", "webmention", "micropub", "hub", "token_endpoint"}
TYPE_BY_META = {
    "og:url": LinkType.PAGE,
    "twitter:image": LinkType.IMAGE,
    **{f"og:{medium}{suffix}": medium for medium in MEDIA for suffix in ("", ":url", ":secure_url")},
}
TYPE_BY_PARENT = {"audio": LinkType.AUDIO, "video": LinkType.VIDEO}


def srcset(value: str) -> Iterable[str]:
    """
    >>> list(srcset("w_1,h_1/a.png 1x,b.png 2x"))
    ['w_1,h_1/a.png', 'b.png']
    """
    return [link.url for link in Node("img", {"srcset": value}).links()]


def refresh(value: str) -> Iterable[str]:
    return [link.url for link in Node("meta", {"http-equiv": "refresh", "content": value}).links()]


def handler(script: str) -> Iterable[str]:
    """
    >>> handler("window.location.href = '/shop'"), handler("open('https://a.test/x')"), handler("toggle()")
    (['/shop'], ['https://a.test/x'], [])
    """
    if assigned := ASSIGNED_LOCATION.search(script):
        return [assigned[2]]
    return SPELLED_URL.findall(script)[:1]


def _hyperlink(node: Node) -> Meaning:
    """Scripts send a form in place of a link that names a method, so a plain link to the same URL is harmless."""
    if not (marks := set(node.attrs).intersection(("onclick", *ACTION_MARKS))):
        return None, Role.PLAIN
    if any(lowered(node, name) in WRITING for name in METHODS):
        return None, Role.NOT_A_GET
    if marks.intersection(HTMX_METHODS):
        return None, Role.ACTION
    if marks.intersection(CONFIRMS) or CONFIRM_CALL.search(node.attr("onclick") or ""):
        return None, Role.CONFIRMED
    return None, Role.ACTION if "data-nonce" in marks else Role.PLAIN


def _link(node: Node) -> Meaning:
    rels = lowered(node, "rel").split()
    for rel in rels:
        if rel in TYPE_BY_REL:
            return TYPE_BY_REL[rel], Role.PLAIN
    if "preload" in rels or "prefetch" in rels:
        return TYPE_BY_PRELOAD.get(lowered(node, "as")), Role.PLAIN
    if RELS_NOT_FETCHED.intersection(rels):
        return LinkType.OTHER, Role.NOT_A_GET
    return None, Role.GUESS  # No browser requests any other, such as a canonical.


def runs(script: Node) -> bool:
    """Whether a browser runs this <script>. It does not if the element only holds data."""
    declared = lowered(script, "type")
    return declared in ("", "module", "text/javascript") or type_of_media(declared) is LinkType.SCRIPT


def _script(node: Node) -> Meaning:
    return LinkType.SCRIPT, Role.PLAIN if runs(node) else Role.GUESS


def _source(node: Node) -> Meaning | None:
    medium = TYPE_BY_PARENT.get(node.parent.tag) if isinstance(node.parent, Node) else None
    return (medium, Role.PLAIN) if medium else None


def _form(node: Node) -> Meaning:
    form = node.closest("form")
    method = lowered(node, "formmethod") or (lowered(form, "method") if form else "post")
    return LinkType.FORM, Role.NOT_A_GET if method in ("post", "dialog") else Role.PLAIN


def _open_graph(node: Node) -> Meaning | None:
    medium = TYPE_BY_META.get(lowered(node, "property") or lowered(node, "name"))
    # A preview shows the media, but nothing requests og:url, which only names the page.
    return (medium, Role.PLAIN if medium in MEDIA else Role.GUESS) if medium else None


def _only_if(test: Callable[[Node], bool], link_type: LinkType) -> Callable[[Node], Meaning | None]:
    return lambda node: (link_type, Role.PLAIN) if test(node) else None


def _always(link_type: LinkType | None, role: Role = Role.PLAIN) -> Callable[[Node], Meaning]:
    return lambda _: (link_type, role)


class Rule(NamedTuple):
    attribute: str
    meaning: Callable[[Node], Meaning | None]  # None where a browser would ignore the attribute
    split: Callable[[str], Iterable[str]] = lambda value: (value,)  # It finds the URLs in the value.


_image = _always(LinkType.IMAGE)
_lazy_image = _always(LinkType.IMAGE, Role.GUESS)
_image_button = _only_if(lambda node: lowered(node, "type") == "image", LinkType.IMAGE)
_refresh = _only_if(lambda node: lowered(node, "http-equiv") == "refresh", LinkType.PAGE)
_HYPERLINK = (Rule("href", _hyperlink), Rule("ping", _always(LinkType.OTHER, Role.NOT_A_GET), str.split))
_IMAGE_SET = (Rule("srcset", _image, srcset), Rule("data-srcset", _lazy_image, srcset))

RULES: dict[str, tuple[Rule, ...]] = {
    "a": (*_HYPERLINK, Rule("xlink:href", _always(None))),
    "area": _HYPERLINK,
    "link": (Rule("href", _link), Rule("imagesrcset", _image, srcset)),
    "img": (Rule("src", _image), Rule("data-src", _lazy_image), *_IMAGE_SET),
    "source": (Rule("src", _source), *_IMAGE_SET),
    "script": (Rule("src", _script), Rule("href", _script), Rule("xlink:href", _script)),
    "iframe": (Rule("src", _only_if(lambda node: node.attr("srcdoc") is None, LinkType.FRAME)),),
    "frame": (Rule("src", _always(LinkType.FRAME)),),
    "embed": (Rule("src", _always(None)),),
    "object": (Rule("data", _always(None)),),
    "audio": (Rule("src", _always(LinkType.AUDIO)),),
    "video": (Rule("src", _always(LinkType.VIDEO)), Rule("poster", _image)),
    "track": (Rule("src", _always(LinkType.OTHER)),),
    "form": (Rule("action", _form),),
    "button": (Rule("formaction", _form),),
    "input": (Rule("src", _image_button), Rule("formaction", _form)),
    "meta": (Rule("content", _open_graph), Rule("content", _refresh, refresh)),
    **dict.fromkeys(("image", "use", "feImage"), (Rule("href", _image), Rule("xlink:href", _image))),
}
# These two apply to any element.
ONCLICK = Rule("onclick", _always(None, Role.GUESS), handler)
BACKGROUND = Rule("background", _only_if(lambda node: node.tag in ("body", "table", "tr", "td", "th"), LinkType.IMAGE))
