"""Detects a parameter whose value is new on every page, which makes the same few pages shape like ever more."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator

from linkdiver.detect.traps.trap import SIMILAR_PAGES, Detector, Trap, content_of
from linkdiver.model import Document

COPIES = 10  # A few copies may be chance, but this many that each offer new values show a session id.
# A session id has a telling name, or a value too long for a page number, or is ASP.NET's /(S(id))/ in the path.
CANDIDATE = re.compile(
    r"[?&;](?:([\w.-]*(?:sid|sess|token)[\w.-]*)=[^&;?]|([\w.-]+)=[^&;?]{8})|/(\()[A-Z]\(", re.IGNORECASE
)
IN_PATH = "("
SEGMENT = r"/\((?:[A-Z]\([\w-]+\))+\)/"
# In the address of an image, any other parameter may be what names the image.
SURE_SESSION = re.compile(rf"{SEGMENT}|[?&;][\w.-]*(?:sess[\w.-]*=[^&;?]+|(?:sid|token)=[^&;?]{{16,}})", re.IGNORECASE)


def _names(url: str) -> Iterator[str]:
    return map("".join, CANDIDATE.findall(url) if "=" in url or IN_PATH in url else ())


def _without(name: str, url: str) -> str:
    if name not in url:
        return url
    return re.sub(SEGMENT if name == IN_PATH else rf"(?<=[?&;]){re.escape(name)}=[^&;?]*", name, url)


def _without_session(url: str) -> str:
    return SURE_SESSION.sub("", url)


def _trap(name: str, url: str, hides_pages: bool) -> Trap:
    if name == IN_PATH and (segment := re.search(SEGMENT, url)):  # Without an id, the server would redirect us.
        cure = f"--remap {shlex.quote(f'{SEGMENT} {segment[0]}')}"
        return Trap("a session id in the path changes from page to page", cure, hides_pages)
    return Trap(f"the parameter '{name}' changes from page to page", f"--strip-param {shlex.quote(name)}", hides_pages)


class Sessions(Detector):
    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._alike: Counter[str] = Counter()  # This counts, by parameter, pages with another's title and links.
        self._copies: Counter[str] = Counter()  # This counts those among them that have its text too.
        # Each session parameter has its trap, and each URL crawled since then, under that URL without the parameter.
        self._caught: dict[str, tuple[Trap, dict[str, str]]] = {}

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        for name in _names(url):
            outlinks = {outlink: _without(name, outlink) for outlink in document.outlinks}
            shape = hash((_without(name, url), document.title, frozenset(outlinks.values())))
            text = hash((shape, content_of(url, document, _without_session)))
            if shape in self._seen and any(link != bare and not is_known(link) for link, bare in outlinks.items()):
                self._alike[name] += 1
                self._copies[name] += text in self._seen
                is_proven = self._copies[name] == COPIES
                if name not in self._caught and (is_proven or self._alike[name] == SIMILAR_PAGES):
                    self._caught[name] = _trap(name, url, hides_pages=not is_proven), {}
            self._seen.update((shape, text))

    def suspects(self, url: str) -> bool:
        return bool(self._alike) and any(name in self._alike for name in _names(url))

    def catches(self, url: str) -> Trap | None:
        """Each page is still crawled under one value, so none is left out."""
        for name, (trap, crawled) in self._caught.items():
            if (bare := _without(name, url)) != url and crawled.setdefault(bare, url) != url:
                return trap
        return None
