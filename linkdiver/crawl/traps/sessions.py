"""A parameter whose value is new on every page, which makes the same few pages look like ever more."""

import re
import shlex
from collections import Counter
from collections.abc import Callable

from linkdiver.crawl.traps.trap import Trap
from linkdiver.document import Document

COPIES = 10
# A page number is not one: it is short, and has another kind of name.
CANDIDATE = re.compile(r"[?&;](?:([\w.-]*(?:sid|sess|token)[\w.-]*)=[^&;?]|([\w.-]+)=[^&;?]{8})", re.IGNORECASE)


def _without(name: str, url: str) -> str:
    return re.sub(rf"(?<=[?&;]){re.escape(name)}=[^&;?]*", name, url) if name in url else url


class Sessions:
    def __init__(self) -> None:
        self._looks: set[int] = set()
        self._copies: Counter[str] = Counter()
        self._crawled: dict[str, set[str]] = {}  # for each session parameter, the pages that we have had, without it

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        for name in map("".join, CANDIDATE.findall(url)) if "=" in url else ():
            leads = {lead: _without(name, lead) for lead in document.leads}
            look = hash((_without(name, url), document.title, frozenset(leads.values())))
            if look in self._looks and any(lead != bare and not is_known(lead) for lead, bare in leads.items()):
                self._copies[name] += 1
                if self._copies[name] == COPIES:
                    self._crawled[name] = set()
            self._looks.add(look)

    def catches(self, url: str) -> Trap | None:
        """Each page is still crawled under one value, so none is left out."""
        for name, crawled in self._crawled.items():
            if (bare := _without(name, url)) != url:
                if bare in crawled:
                    cure = f"--strip-param {shlex.quote(name)}"
                    return Trap(f"the parameter '{name}' changes from page to page", cure, hides_pages=False)
                crawled.add(bare)
        return None
