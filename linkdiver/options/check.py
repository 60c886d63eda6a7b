"""The options of a check."""

import builtins
import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from linkdiver.model import urls
from linkdiver.model.page_names import HTML_EXTENSIONS
from linkdiver.model.source_files import REPOSITORY_URL, source_type_of
from linkdiver.options import addresses, values
from linkdiver.options.declaration import option
from linkdiver.options.ignore import Ignore
from linkdiver.options.lists.url_list import UrlList
from linkdiver.options.sources import Sources, find_sources, matches_of
from linkdiver.query import formats
from linkdiver.store.output_dir import OutputDir

DEFAULT_MAX_DEPTH = 1_000
DEFAULT_MAX_PAGES = 1_000_000
DEFAULT_BASE_URL = "https://site.invalid/"
FOR_ALERTS = ("notify", "notify_always", "notify_owners", "report_url", "webhook")


def _is_file_name(name: str) -> bool:
    return bool(name.lower().endswith((*HTML_EXTENSIONS, ".txt")) or source_type_of(name) or "*" in name)


def looks_like_host(start: str) -> bool:
    """
    >>> [looks_like_host(start) for start in ("a.test/README.md", "localhost", "README.md", ".github/a", "*.txt")]
    [True, True, False, False, False]
    """
    first = start.strip().partition("/")[0]
    return first == "localhost" or bool(re.match(r"[^.].*[.:]|:", first) and not _is_file_name(first))


def read_start(value: Any) -> str | Path:
    """A URL, a folder, a file or a pattern for files. Without a scheme it is a host name only if it looks like one."""
    if isinstance(value, str) and ("://" in value or not values.path(value).exists()) and looks_like_host(value):
        return values.web_url(value)
    if not matches_of(path := values.path(value)):
        raise ValueError(f"there is no {'file' if _is_file_name(path.name) else 'folder'} {path}")
    return path


def _sitemap(value: Any) -> str:
    """`auto`, a URL, or a path from the first start URL."""
    if values.text(value).lower() == "auto":
        return "auto"
    return str(value) if re.match(r"/|[^/:]+\.(xml|gz|txt)$", value) else urls.split_login(values.web_url(value))[0]


@dataclass(frozen=True)
class Options:
    """Build one with `linkdiver.options.config.load_options`."""

    start: tuple[str | Path, ...] = option((), read_start)

    scope: str = option(
        "path",
        values.OneOf("path", "origin", "host", "domain"),
        "path|origin|host|domain",
        "The start URL's folder, its origin, its host on any port, or its domain with subdomains.",
    )
    max_depth: int | None = option(
        None,
        values.number(0, 10**5),
        "N",
        f"Crawl pages up to N links from a start page.  [default: {DEFAULT_MAX_DEPTH}]",
    )
    max_pages: int | None = option(
        None, values.number(1), "N", f"Crawl at most N pages, shallowest first.  [default: {DEFAULT_MAX_PAGES}]"
    )
    min_pages: int | None = option(
        None, values.number(0), "N", "Exit 3 below N pages, instead of when the site has no link or has halved."
    )
    max_time: float | None = option(None, values.duration, "DURATION", "End the crawl after this long, as partial.")
    include: tuple[re.Pattern[str], ...] = option((), values.regexp, "RE", "Request only URLs that match. Repeatable.")
    exclude: tuple[re.Pattern[str], ...] = option((), values.regexp, "RE", "Skip URLs that match. Repeatable.")
    no_external: bool = option(False, values.switch, help="Request nothing outside the own site.")
    ignore_robots: bool = option(False, values.switch, help="Do not consult the own site's robots.txt.")
    sitemap: str | None = option(None, _sitemap, "URL|auto", "Also check a sitemap's entries, and find orphan pages.")
    strip_param: tuple[str, ...] = option((), values.text, "NAME", "Drop this query parameter from URLs. Repeatable.")

    list: Path | None = option(
        None, values.path, "FILE", "Check the addresses or the redirect map in this text, CSV, workbook, OUT or -."
    )
    base_url: str | None = option(
        None,
        values.web_url,
        "URL",
        f"Where a list's paths lie, or where the folder will be deployed.  [default: {DEFAULT_BASE_URL}]",
    )
    source: tuple[Path, ...] = option(
        (), values.path, "DIR", "Find the line in these sources where each problem is written. Repeatable."
    )
    remap: tuple[tuple[re.Pattern[str], str], ...] = option(
        (), values.remap, "'RE REPLACEMENT'", "Check matching URLs at another address; $1 is a group. Repeatable."
    )

    timeout: float = option(20, values.duration, "S", "Seconds for one request, body included.")
    concurrency: int = option(16, values.number(1, 1000), "N", "Requests at a time to each host of the own site.")
    delay: float | None = option(None, values.duration, "S", "Seconds between requests to the own site.")
    external_wait: float = option(
        120, values.duration, "DURATION", "How long to wait for external rate limits once the own site is done."
    )
    retries: int = option(2, values.number(0, 100), "N", "Further tries after a timeout, a dropped connection or 5xx.")
    header: tuple[tuple[str, str], ...] = option(
        (), values.header, "'Name: value'", "Send a header to the start URLs' origins alone. Repeatable.", short="-H"
    )
    cookies: Path | None = option(None, values.path, "FILE", "Start with these cookies: cookies.txt or a JSON export.")
    user_agent: str | None = option(None, values.header_value, "TEXT", "Send this User-Agent instead of linkdiver's.")
    accept: frozenset[int] | None = option(
        None, values.status_codes, "CODES", "Count these statuses as working too, such as 403,500-504."
    )
    allow_private: bool = option(False, values.switch, help="Request loopback and private addresses too.")

    render: str = option(
        "auto",
        values.OneOf("never", "auto", "always"),
        "never|auto|always",
        "When to load own pages in a browser. auto: only where the HTML cannot settle the matter.",
    )
    browser: str = option(
        "chromium",
        values.OneOf("chromium", "firefox"),
        "chromium|firefox",
        "Insist on this browser. Otherwise Firefox stands in where there is no Chromium.",
    )
    storage_state: Path | None = option(
        None, values.path, "FILE", "Start with the cookies and local storage that Playwright saved."
    )

    redis: str | None = option(
        None, values.redis_url, "URL", "Have each `linkdiver worker` of this Redis make the requests."
    )
    redis_timeout: float = option(30, values.duration, "S", "Exit 3 after this many seconds without Redis.")

    out: Path = option(Path("linkdiver-out"), values.path, "OUT", "The folder for runs and report.html.")
    fail_on: str = option(
        "verdict:broken", values.fail_on, "QUERY", "Exit 1 if a link matches. See `linkdiver query --help`."
    )
    format: str | None = option(
        None, values.OneOf(*formats.NAMES), "FORMAT", f"Print what --fail-on matches as {', '.join(formats.NAMES)}."
    )
    template: Path | None = option(None, values.path, "FILE", "Write report.html from this Jinja template.")
    baseline: Path | None = option(None, values.path, "OUT", "Compare with the latest run there, not the one in --out.")
    fresh: bool = option(False, values.switch, help="Download everything, even if it has not changed.")
    trust_ok: float | None = option(
        None, values.duration, "DURATION", "Do not request external links that worked this recently, such as 7d."
    )
    resume: bool = option(False, values.switch, help="Finish the interrupted run in --out, if there is one.")
    keep: int = option(3, values.number(1), "N", "How many runs of this site to keep in --out.")
    notify: tuple[addresses.Address, ...] = option(
        (), addresses.notify, "URL", "Send news by mail or to a chat tool, at this Apprise address. Repeatable."
    )
    notify_always: bool = option(False, values.switch, help="Write to --notify after every run, even without news.")
    webhook: tuple[addresses.Address, ...] = option(
        (), addresses.webhook, "URL", "Post news to a chat tool's webhook, or as JSON to any other. Repeatable."
    )
    report_url: str | None = option(None, addresses.report_url, "URL", "Where report.html is, for alerts to link to.")
    config: Path | None = option(
        None, values.path, "FILE", "Read this file instead of linkdiver.toml or pyproject.toml."
    )

    jobs: int = option(4, values.number(1, 256), "N", "How many sites to check at a time.")
    site: str | None = option(None, values.text)  # the name of the [[site]] whose options these are
    schedule: str | None = option(None, values.schedule)

    # Tables of the configuration file
    queries: dict[str, str] | None = option(None, values.saved_queries)
    page_queries: dict[str, str] | None = option(None, values.saved_page_queries)
    owners: builtins.list[tuple[re.Pattern[str], str]] | None = option(None, values.owners)
    notify_owners: dict[str, tuple[addresses.Address, ...]] | None = option(None, addresses.by_owner)
    ignore: tuple[Ignore, ...] = option((), Ignore.read)
    headers: dict[str, dict[str, str]] | None = option(None, values.headers_by_origin)

    given: frozenset[str] = field(default=frozenset(), compare=False)  # the names of those that the user set
    # If the configuration file says what to check, this is its folder, which then stands in for the working folder.
    home: Path | None = None
    listed: UrlList | None = None  # What `list` names is read only once, since it may be a pipe.

    # Set by the commands that are built on a check
    trust_start: bool = True  # if false, the address rule holds for the start URLs too, and they do not widen it
    ordered: datetime | None = None  # the moment that the run is named after, if not its start
    report: bool = True
    batch: Path | None = None  # the folder through which the checks of several sites share replies and limits
    outline: bool = False  # if true, only hyperlinks are requested, and each URL is stored once for a page

    @cached_property
    def sources(self) -> Sources | None:
        """The files to check, unless a live or built site is. Raises InputError."""
        paths = [start for start in self.start if isinstance(start, Path)]
        return find_sources(paths, bool(self.base_url), OutputDir(self.out).report, self.home) if paths else None

    @cached_property
    def folder(self) -> Path | None:
        """The folder that a row's `file` is relative to, if the check is of files."""
        if self.sources:
            return self.sources.shown_from
        return next((start for start in self.start if isinstance(start, Path)), None)

    @cached_property
    def start_urls(self) -> builtins.list[str]:
        """A list starts nowhere, so for it these only say which site is the own one."""
        if self.listed:
            return self.listed.own_roots or [REPOSITORY_URL]
        if self.sources:
            return [REPOSITORY_URL]
        if self.folder:
            base = urls.split_login(self.base_url or DEFAULT_BASE_URL)[0]
            return [re.split(r"[?#]", base)[0].removesuffix("/") + "/"]
        return list(dict.fromkeys(urls.split_login(str(url))[0].partition("#")[0] for url in self.start))

    @property
    def identity(self) -> builtins.list[str]:
        """Runs that have the same are compared with each other."""
        return self.listed.identity if self.listed else self.start_urls

    @cached_property
    def rewrites(self) -> urls.Rewrites:
        return urls.Rewrites(self.strip_param, self.remap)

    @cached_property
    def origin_headers(self) -> dict[str, dict[str, str]]:
        """Every header that the user gave, under the one origin that may see it."""
        by_origin = {origin: dict(headers) for origin, headers in (self.headers or {}).items()}
        named = self.start if not self.folder else self.start_urls
        if self.listed:  # Without a base, a header is accepted only for a list of one origin.
            named = [self.base_url] if self.base_url else [origin + "/" for origin in self.listed.origins]
        for start in named:
            url, login = urls.split_login(str(start))
            if headers := dict(self.header) | ({"Authorization": login} if login else {}):
                by_origin.setdefault(urls.origin_of(url), {}).update(headers)
        return by_origin

    @property
    def chosen_browser(self) -> str | None:
        return self.browser if "browser" in self.given else None

    @property
    def has_receivers(self) -> bool:
        return bool(self.notify or self.webhook or self.notify_owners)

    @property
    def has_credentials(self) -> bool:
        return bool(self.origin_headers or self.cookies or self.storage_state)
