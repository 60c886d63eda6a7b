"""How the report spells numbers, times and URLs. Each function is a filter in the templates."""

import re
from datetime import datetime
from itertools import chain, pairwise
from os.path import commonprefix

from linkdiver.detect.spelling import differ_in_case, differ_in_normal_form
from linkdiver.model import Reason, counted
from linkdiver.model.of_site import OfSite
from linkdiver.model.pdf_places import line_word
from linkdiver.model.printable import printable
from linkdiver.model.readable import readable
from linkdiver.model.source_files import REPOSITORY_URL, with_file_names
from linkdiver.model.urls import WEB_SCHEMES, is_web, parse
from linkdiver.query import LinkRecord, PageRecord
from linkdiver.query.addresses import spelled_within
from linkdiver.query.problems import Problem

from .page_notes import measures_of

SHOWN_LENGTH = 240
LINKED_LENGTH = 4096  # a longer URL is shown cut, and is not a link
PLACEHOLDER = re.compile(r"https?://[^/]*\.invalid(:\d+)?/")
SPECIAL_IN_REGEXP = re.compile(r"[.^$*+?()[\]|]")
SPECIAL_IN_QUERY = re.compile(r"[^!-~]|[\"'\\{}]")


def count(number: int, noun: str = "") -> str:
    """
    >>> count(1, "page"), count(9000, "page"), count(1200)
    ('1 page', '9,000 pages', '1,200')
    """
    return counted(number, noun) if noun else f"{number:,}"


def at_least(number: int, is_whole: bool) -> str:
    """What a run has counted. If it left pages out there may be more, and a zero says nothing.

    >>> at_least(0, True), at_least(0, False), at_least(1200, False)
    ('0', '?', '1,200+')
    """
    return count(number) if is_whole else f"{number:,}+" if number else "?"


def duration(seconds: float) -> str:
    """
    >>> duration(0.42), duration(59.97), duration(7260)
    ('0.4 s', '1 min 0 s', '2 h 1 min')
    """
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def date(moment: str, pattern: str = "%-d %b %Y, %H:%M UTC") -> str:
    """
    >>> date("2027-03-04T05:06:07Z")
    '4 Mar 2027, 05:06 UTC'
    """
    return datetime.fromisoformat(moment).strftime(pattern)


def clip(text: str) -> str:
    """A site's text, fit to show. The middle of a long one goes, since URLs differ most at their ends."""
    text = with_file_names(text)
    if len(text) > SHOWN_LENGTH:
        text = f"{text[: SHOWN_LENGTH * 2 // 3]}…{text[-SHOWN_LENGTH // 3 :]}"
    return printable(text)


def spelled(url: str, home: str) -> str:
    """A URL as people write it. `home` is the site's origin, whose host the user has named and so can trust."""
    own = parse(home) if "xn--" in home else None
    return readable(url, [own.hostname] if own else [])


def site_name(run: OfSite) -> str:
    """What a run has checked: a folder, an address, or a list with its base address."""
    first, last = run.start[0], run.start[-1]
    if name := run.folder_name:
        return clip(name)
    of_list = f"{clip(last)} at " if last != first and last.startswith(REPOSITORY_URL) else ""
    return of_list + clip(spelled(first, first))


def spelled_name(name: str, home: str) -> str:
    """The name of a row in the tree of pages, which is an origin or a part of a path.

    >>> spelled_name("caf%C3%A9/", "https://a.test"), spelled_name("a%20b.md", REPOSITORY_URL[:-1])
    ('café/', 'a b.md')
    """
    if name.startswith(WEB_SCHEMES):
        return spelled(name, home)
    return short(f"{home}/{name}", home).removeprefix("/") if "%" in name else name


def short(url: str, home: str) -> str:
    """A URL as people write it, without the site's own origin.

    >>> short("https://a.test/caf%C3%A9", "https://a.test"), short("https://a.test:81/x", "https://a.test")
    ('/café', 'https://a.test:81/x')
    """
    if url.startswith(REPOSITORY_URL):
        return with_file_names(url)
    return _without(spelled(home, home), spelled(url, home))


def _without(home: str, url: str) -> str:
    return url[len(home) :] if url.startswith(f"{home}/") else url


def pieces(url: str, marks: list[tuple[int, int]], home: str) -> list[tuple[str, bool]]:
    """A URL as shown, cut at the marks; each piece says whether it is marked.

    >>> pieces("https://a.test/%C3%A9.png", [(21, 25)], "https://a.test")
    [('/é', False), ('.png', True), ('', False)]
    """
    cuts = list(chain.from_iterable(marks))
    if url.startswith(REPOSITORY_URL):
        text = with_file_names(url)
        if not url.endswith(text) or (cuts and cuts[0] < len(url) - len(text)):
            return [(clip(text), False)]
    elif len(shown := short(url, home)) > SHOWN_LENGTH:
        return [(clip(shown), False)]
    else:
        whole, heads = spelled(url, home), [spelled(url[:cut], home) for cut in cuts]
        if all(map(whole.startswith, heads)):  # Else the query asks for a part of an escape, which must then show.
            url, cuts, home = whole, list(map(len, heads)), spelled(home, home)
        text = _without(home, url)
    start = len(url) - len(text)
    if cuts and cuts[0] < start:
        text, start = url, 0
    if len(text) > SHOWN_LENGTH:
        return [(clip(text), False)]
    ends = pairwise([start, *cuts, len(url)])
    return [(printable(url[left:right]), index % 2 == 1) for index, (left, right) in enumerate(ends)]


def spot(at: LinkRecord, home: str) -> str:
    """Where a link is written. A file's line is spelled as editors take it."""
    if at.source_file:
        return clip(at.place)
    line = "" if not at.line else f":{at.line}" if at.file else f" ({line_word(at.page)} {at.line})"
    return clip(at.file or short(at.page, home)) + line


def status_of(judged: LinkRecord | Problem) -> str:
    """The status of a page that lacks an anchor says nothing about the link."""
    has_code = judged.status_code and judged.reason != Reason.MISSING_ANCHOR
    return f"{judged.status_code} {judged.reason}" if has_code else str(judged.reason)


def meaning(reason: str) -> str:
    return Reason(reason).message


def advised(message: str, set_in: str | None = None) -> str:
    """One of linkdiver's own messages. The web app replaces this filter, and names its controls in place of options."""
    return spelled_within(message)


def is_placeholder(url: str) -> bool:
    """Whether this is a made-up URL, which a folder's pages get when it is checked without --base-url."""
    return PLACEHOLDER.match(url) is not None


def is_linkable(url: str) -> bool:
    """
    >>> is_linkable("https://a.test/"), is_linkable("javascript:go()"), is_linkable("https://site.invalid/")
    (True, False, False)
    """
    return len(url) <= LINKED_LENGTH and is_web(url) and not is_placeholder(url)


def difference(new: str, old: str) -> tuple[str, str, str]:
    """Cuts a text around the words in which it differs from another.

    >>> difference("/recipes/sourdough.html", "/recipes/sourdogh.html")
    ('/recipes/', 'sourdough', '.html')
    """
    start = len(commonprefix([new, old]))  # noqa: RUF071
    end = len(new) - len(commonprefix([new[start:][::-1], old[start:][::-1]]))  # noqa: RUF071
    while start and new[start - 1].isalnum():
        start -= 1
    while end < len(new) and (new[end].isalnum() or new.endswith(":/", 0, end)):
        end += 1
    return new[:start], new[start:end], new[end:]


def advice(suggestion: str, url: str) -> str:
    """What kind of fix a suggestion is.

    >>> advice("https://a.test/rye.svg", "https://a.test/Rye.svg"), advice("https://b.test/", "https://a.test/b.test")
    ('Letter case differs. Use', 'The https:// is missing. Use')
    """
    bare = suggestion.removeprefix("https://").rstrip("/")
    kinds = {
        "An archived copy may be at": suggestion.startswith("https://web.archive.org/"),
        "Letter case differs. Use": differ_in_case(suggestion, url),
        "The Unicode normal form of an accent differs. Use": differ_in_normal_form(suggestion, url),
        "The scheme differs. Use": suggestion.partition(":")[2] == url.partition(":")[2],
        "The nearest anchor is": suggestion.partition("#")[0] == url.partition("#")[0],
        "The https:// is missing. Use": url.rstrip("/").endswith(f"/{bare}") and f"//{bare}" not in url,
    }
    return next((kind for kind, fits in kinds.items() if fits), "Try")


def url_filter(url: str) -> str:
    r"""The query for one URL with any fragment, or for the start of a long one.

    >>> print(url_filter("https://a.test/a b?c"))
    regexp:^https://a\.test/a\x20b\?c(#|$)
    """
    pieces = (
        _by_number(char) if SPECIAL_IN_QUERY.match(char) else SPECIAL_IN_REGEXP.sub(r"\\\g<0>", char)
        for char in url[:SHOWN_LENGTH]
    )
    return f"regexp:^{''.join(pieces)}{'(#|$)' if len(url) <= SHOWN_LENGTH else ''}"


def _by_number(char: str) -> str:
    return rf"\x{ord(char):02x}" if ord(char) < 256 else rf"\U{ord(char):08x}"


def download(page: PageRecord) -> str:
    return " in ".join(filter(None, measures_of(page)))
