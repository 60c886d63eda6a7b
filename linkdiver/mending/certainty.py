"""How sure it is that a link's suggestion is what its author would write."""

import re
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import unquote

from linkdiver.detect.spelling import folded
from linkdiver.detect.stand_in import is_stand_in
from linkdiver.model import HTML_TYPES, LinkType, Reason, Verdict, urls
from linkdiver.model.secrets import MASK_BEGINS
from linkdiver.query import LinkRecord

ARCHIVE = "https://web.archive.org/"
SCHEME = re.compile(r"\s*([a-z-]*:)*/*", re.IGNORECASE)
INDEX = re.compile(r"(/index\.html?|\.html|/)(?=$|[?#])")
NO_PAGES = (LinkType.IMAGE, LinkType.SCRIPT, LinkType.STYLESHEET, LinkType.FONT, LinkType.AUDIO, LinkType.VIDEO)


class Certainty(Enum):
    SURE = auto()
    GUESS = auto()


class Cure(NamedTuple):
    url: str
    certainty: Certainty


def differs_in_scheme(href: str, url: str) -> bool:
    """
    >>> [differs_in_scheme(href, "https://a.test/") for href in ("htps://a.test", "A.test/", "https://b.test/")]
    [True, True, False]
    """
    written, meant = (unquote(SCHEME.sub("", each, count=1)).rstrip() for each in (href, url))
    return folded(written).rstrip("/") == folded(meant).rstrip("/") and not href.startswith("/")


def differs_in_case(old: str, new: str) -> bool:
    """The suggestion names a file by its main address, which may be shorter or longer than the link's."""
    return old != new and INDEX.sub("", folded(unquote(old))) == INDEX.sub("", folded(unquote(new)))


def _has_moved(link: LinkRecord, new: str, home: str) -> bool:
    """Whether it ends at a working page of its own, that any visitor can reach as safely as the old address."""
    if link.type in NO_PAGES and link.content_type in HTML_TYPES:
        return False
    is_downgrade = link.url.startswith("https:") and not new.startswith("https:")
    was_local, is_local = (urls.is_this_machine(each.partition("//")[2]) for each in (link.url, new))
    if is_downgrade or (is_local and not was_local) or not urls.is_web(new):
        return False
    return not any(is_stand_in(link.url, each, home) for each in (new, link.final_url or new))


def cure_for(link: LinkRecord, home: str) -> Cure | None:
    """`home` is the address that the check started at."""
    new = link.suggestion
    if not new or MASK_BEGINS in new + link.href or urls.split_login(new)[1]:
        return None
    if "#" in link.url and "#" not in new:
        new += link.url[link.url.index("#") :]
    if link.reason == Reason.MOVED:
        return Cure(new, Certainty.SURE) if _has_moved(link, new, home) else None
    if link.verdict == Verdict.OK or new.startswith(ARCHIVE):
        return None
    with_base = urls.folder_of(home) + link.url.removeprefix(f"{urls.origin_of(home)}/")
    is_sure = link.reason == Reason.NO_BASE or new == with_base
    is_sure = is_sure or differs_in_scheme(link.href, new) or differs_in_case(link.url, new)
    return Cure(new, Certainty.SURE if is_sure else Certainty.GUESS)
