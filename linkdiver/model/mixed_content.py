"""What a browser does with an http link: it follows it as written, upgrades it to https, or blocks it."""

from linkdiver.model import urls
from linkdiver.model.document import Element, Need, Role
from linkdiver.model.link_type import MEDIA, LinkType, type_of_target
from linkdiver.model.policy import IP_ADDRESS, Policy

NEVER_LOADED = (Role.GUESS, Role.NOT_A_GET, Role.IGNORED)
BLOCKED = (LinkType.SCRIPT, LinkType.STYLESHEET, LinkType.FONT, LinkType.FRAME)
BLOCKED_TAGS = ("track", "link/manifest")
EMBEDS = ("object", "embed")


def as_loaded(url: str, element: Element, policy: Policy) -> tuple[str, Element]:
    """The URL that a browser requests for a link, and its element, whose role says if it is blocked.

    >>> secure = Policy(is_secure=True)
    >>> as_loaded("http://a.test/rye.png", Element("img", "src", LinkType.IMAGE), secure)[0]
    'https://a.test/rye.png'
    >>> as_loaded("http://a.test/app.js", Element("script", "src", LinkType.SCRIPT), secure)[1].role
    <Role.MIXED: 'mixed'>
    """
    if not url.startswith("http://") or not any(policy) or element.role in NEVER_LOADED or element.tag == "meta":
        return url, element
    if urls.is_this_machine(url.removeprefix("http://")) or not (parsed := urls.parse(url)):
        return url, element
    if _is_upgraded(url, parsed.hostname, element, policy):
        parsed.protocol = "https:"
        return parsed.href, element._replace(role=Role.PLAIN) if element.role is Role.MIXED else element
    return url, element._replace(role=Role.MIXED) if policy.is_secure and _is_resource(element) else element


def _is_resource(element: Element) -> bool:
    return element.type in (*BLOCKED, *MEDIA) or element.tag in (*BLOCKED_TAGS, *EMBEDS)


def _is_upgraded(url: str, hostname: str, element: Element, policy: Policy) -> bool:
    if element.tag in EMBEDS:  # Of what these embed, Chromium upgrades only images.
        return policy.upgrades and type_of_target(url) is LinkType.IMAGE
    if not _is_resource(element):
        return policy.covers(hostname) or (policy.upgrades and element.type is LinkType.FORM)
    if policy.upgrades:
        return True
    # HSTS does not help a resource, since a browser blocks it before it looks up the host.
    is_optional = element.type in MEDIA and not element.attribute.endswith("srcset")
    return policy.is_secure and is_optional and not IP_ADDRESS.fullmatch(hostname)


def passed_on(outlinks: dict[str, int], policy: Policy) -> dict[str, int]:
    """A document's outlinks. What a stylesheet loads is upgraded if the page that uses it asks for that."""
    if not policy.upgrades:
        return outlinks
    return {target: need | Need.UPGRADED if need & Need.STYLESHEET else need for target, need in outlinks.items()}
