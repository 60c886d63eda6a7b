"""A list of addresses, made absolute, and which site they belong to."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from linkdiver.model import urls
from linkdiver.model.source_files import REPOSITORY_URL

STANDARD_INPUT = "-"


class Listed(NamedTuple):
    line: int
    href: str
    url: str
    expected: str = ""  # where a redirect map says that it leads
    may_be_temporary: bool = False
    title: str = ""  # what an earlier run found there


def document_url(name: str) -> str:
    """A list is a file that people write, so it has the made-up address of one, which reports show as its name."""
    return REPOSITORY_URL + quote(name, safe="", errors="replace")


def site_of(origin: str) -> str:
    """
    >>> site_of("http://www.a.test") == site_of("https://a.test") != site_of("https://a.test:81")
    True
    """
    return origin.partition("//")[2].removeprefix("www.")


@dataclass(eq=False, repr=False)
class UrlList:
    name: str
    base: str | None  # It ends with a slash, and has no password.
    home: str = ""  # the folder that `name` starts from, as seen from the working folder
    is_run: bool = False
    files: dict[str, list[Listed]] = field(default_factory=dict)  # A workbook has one for each sheet.
    logins: dict[str, str] = field(default_factory=dict)  # Authorization headers, by the address that held a password
    left_out: list[str] = field(default_factory=list)  # where the rows are that name no single address
    is_partial: bool = False  # The earlier run did not see its whole site.
    origins: Counter[str] = field(default_factory=Counter)  # of the addresses as they are requested
    expected_origins: Counter[str] = field(default_factory=Counter)

    def __iter__(self) -> Iterator[Listed]:
        return (row for rows in self.files.values() for row in rows)

    def path_of(self, file: str) -> str:
        """As an editor or a CI annotation takes it."""
        return os.path.normpath(Path(self.home, file)) if self.home else file

    def count_origins(self, rewrites: urls.Rewrites) -> None:
        def origins(addresses: Iterable[str]) -> Counter[str]:
            found = Counter(urls.origin_of(url) for url in map(rewrites.hop, addresses) if url)
            return Counter({origin: count for origin, count in found.items() if urls.is_web(origin + "/")})

        self.origins, self.expected_origins = origins(row.url for row in self), origins(row.expected for row in self)

    @property
    def own_roots(self) -> list[str]:
        """The own site is the base, and any site that has most of the addresses or of their destinations."""
        roots = [self.base] if self.base else []
        for origins in (self.origins, self.expected_origins):
            sites = Counter[str]()
            for origin, count in origins.items():
                sites[site_of(origin)] += count
            for site, count in sites.most_common(1):
                if 2 * count > sites.total():
                    roots += [origin + "/" for origin, _ in origins.most_common() if site_of(origin) == site]
        return roots[:1] + [root for root in dict.fromkeys(roots[1:]) if not roots[0].startswith(root)]

    @property
    def identity(self) -> list[str]:
        """Runs are compared if they are of the same file and base, whatever rows it has that night."""
        return [*filter(None, [self.base]), document_url(self.name)]

    def accounts_for(self, document: str) -> bool:
        """Whether a row that this document no longer has was taken out. Any list may come through a pipe."""
        return self.name != STANDARD_INPUT and document.startswith(document_url(self.name))
