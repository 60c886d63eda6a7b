"""Whether a browser can use a successful reply for an element. A test compares these rules with Chromium."""

from typing import NamedTuple
from urllib.parse import unquote

from linkdiver.model import Element, LinkType, Outcome, Reason, Role, type_of_media
from linkdiver.model.content import ALGORITHMS, SVG_TYPE, Content, Expects, Start
from linkdiver.model.outcome import NO_CONTENT_TYPE

NO_CONTENT = (204, 205)
STYLESHEET_TYPES = ("text/css", NO_CONTENT_TYPE, "application/x-unknown-content-type")
NEVER_A_SCRIPT = ("image/", "audio/", "video/", "text/csv")
XML_TYPES = (SVG_TYPE, "text/xml", "application/xml", "application/xhtml+xml")
STAND_INS = (Start.PAGE, Start.LFS_POINTER)  # These are what hosts give in place of a file of any type.
FOUND = {
    Start.IMAGE: "it is an image",
    Start.SVG: "it is an SVG image",
    Start.BARE_SVG: "it is an <svg> without xmlns",
    Start.PAGE: "it is an HTML page",
    Start.MARKUP: "it is HTML or XML",
    Start.LFS_POINTER: "it is a Git LFS pointer",
    Start.EMPTY: "it is empty",
    Start.OTHER: "it is in no format that browsers show",
}


class Fault(NamedTuple):
    reason: Reason
    detail: str | None
    is_minor: bool = False  # A visitor may well miss nothing.


def fault_of(element: Element, url: str, outcome: Outcome, content: Content, is_lax: bool) -> Fault | None:
    """`is_lax` says that a page in quirks mode loads it from its own site."""
    expects, rels = element.expects.split(), element.tag.partition("/")[2].split()
    if Expects.NOTHING in expects or (element.role is Role.GUESS and element.type is not LinkType.IMAGE):
        return None
    media_type = outcome.content_type or NO_CONTENT_TYPE
    if element.tag == "meta" and element.type is not LinkType.IMAGE:
        return None  # Open Graph may name a player's page as the video.
    if element.tag == "use":
        fault = _of_symbol(url.partition("#")[2], media_type, content)
    elif element.type is LinkType.IMAGE:
        fault = None if outcome.status_code in NO_CONTENT else _of_image(element, media_type, content)
    else:
        fault = _of_file(element, media_type, content, is_lax) or _of_integrity(expects, content)
    is_hint = "stylesheet" not in rels and ("preload" in rels or "prefetch" in rels)
    return fault._replace(is_minor=True) if fault and (is_hint or element.tag == "meta") else fault


def _wrong_type(media_type: str, wanted: str) -> Fault:
    served = "without a type" if media_type == NO_CONTENT_TYPE else f"as {media_type}"
    return Fault(Reason.WRONG_TYPE, f"it is served {served}, not as {wanted}")


def _of_image(element: Element, media_type: str, content: Content) -> Fault | None:
    """Browsers go by the bytes, except that SVG and its media type must come together."""
    if (start := content.start) is None:
        return None
    if start in (Start.IMAGE, Start.SVG):
        is_type_unknown = content.is_file and not media_type.startswith("image/")
        if is_type_unknown or (start is Start.SVG) == (media_type == SVG_TYPE):
            return None
        return _wrong_type(media_type, SVG_TYPE if start is Start.SVG else "the kind of image that it is")
    fault = Fault(Reason.NOT_AN_IMAGE, FOUND[start])
    if Expects.HIDDEN in element.expects and start is not Start.LFS_POINTER:
        return fault._replace(is_minor=True) if start is Start.PAGE else None
    if element.tag == "css" or element.attribute == "style":
        # A url() may also name a filter, a script for Internet Explorer, or a font in a custom property.
        return None if start in (Start.OTHER, Start.MARKUP) else fault
    # Project templates come with an empty icon, to keep browsers from asking for a missing one.
    return fault._replace(is_minor=start is Start.EMPTY and "icon" in element.tag)


def _of_symbol(fragment: str, media_type: str, content: Content) -> Fault | None:
    if content.start not in (None, Start.SVG, Start.MARKUP):
        detail = "it is no SVG" if content.start in (Start.IMAGE, Start.OTHER) else FOUND[content.start]
        return Fault(Reason.NOT_AN_IMAGE, detail)
    if media_type not in XML_TYPES and not content.is_file:
        return _wrong_type(media_type, SVG_TYPE)
    if fragment and content.ids is not None and fragment not in content.ids and unquote(fragment) not in content.ids:
        return Fault(Reason.MISSING_ANCHOR, None)
    return None


def _of_file(element: Element, media_type: str, content: Content, is_lax: bool) -> Fault | None:
    start, is_script = content.start, element.type is LinkType.SCRIPT
    # No script can begin with a tag, while a stylesheet only loses its first rule to one.
    is_no_script = is_script and start in (Start.MARKUP, Start.SVG, Start.BARE_SVG)
    if start and (start in STAND_INS or is_no_script):
        # A player's script may take a video from its page, as from one of YouTube's.
        is_for_a_player = start is Start.PAGE and element.type in (LinkType.AUDIO, LinkType.VIDEO)
        return Fault(Reason.WRONG_CONTENT, FOUND[start], is_for_a_player)
    if content.is_file or start is Start.EMPTY:  # Nothing is lost if an empty file is refused.
        return None
    if is_script and type_of_media(media_type) is not LinkType.SCRIPT:
        is_refused = (
            Expects.MODULE in element.expects.split() or content.nosniff or media_type.startswith(NEVER_A_SCRIPT)
        )
        return _wrong_type(media_type, "text/javascript") if is_refused else None
    if element.type is LinkType.STYLESHEET and media_type != "text/css":
        is_refused = content.nosniff or not (is_lax or media_type in STYLESHEET_TYPES)
        return _wrong_type(media_type, "text/css") if is_refused else None
    return None


def _of_integrity(expects: list[str], content: Content) -> Fault | None:
    """Only the hashes of the strongest algorithm count, and one of them must match."""
    for algorithm, actual in reversed(list(zip(ALGORITHMS, content.hashes, strict=False))):
        if wanted := [word for word in expects if word.startswith(algorithm)]:
            return None if actual.rstrip("=") in wanted else Fault(Reason.BAD_INTEGRITY, f"its hash is {actual}")
    return None
