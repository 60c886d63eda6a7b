"""Which source file each page was made from, by how their paths end."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import unquote

from linkdiver.model import urls
from linkdiver.model.page_names import HTML_EXTENSIONS
from linkdiver.source.file import PROSE, SourceFile

Route = tuple[str, ...]

INDEXES = ("index", "_index", "readme")
PAGE_ENDING = re.compile(r"\.(x?html?|php)$")
FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t\r]*\n(.*?)^\1", re.DOTALL | re.MULTILINE)
SETTING = re.compile(r"""^(url|permalink|slug|id|title)[ \t]*[:=][ \t]*["']?(.*?)["']?[ \t\r]*$""", re.MULTILINE)
HEADING = re.compile(r"^# +(.+)", re.MULTILINE)
LANGUAGE = re.compile(r"(.+)\.([a-z]{2}(?:-[a-z]{2,4})?)")
NUMBERING = re.compile(r"^([0-9]+[-_. ]+)+(?=[^\W0-9])")
MOST_MOUNTS = 100
VERSIONS = "versioned_docs"


def is_index(file: SourceFile) -> bool:
    return file.name.rpartition("/")[2].lower().partition(".")[0] in INDEXES


def makes_a_page(file: SourceFile) -> bool:
    """HTML does unless it is a template. With front matter, it is a page that has expressions in it."""
    if file.suffix in HTML_EXTENSIONS:
        return bool(FRONT_MATTER.match(file.text)) or not re.search(r"\{[{%]", file.text)
    return file.suffix in PROSE


def _route(path: str) -> Route:
    route = tuple(filter(None, PAGE_ENDING.sub("", path.lower()).split("/")))
    return route[:-1] if route and route[-1] in INDEXES else route


def _settings(file: SourceFile) -> dict[str, str]:
    front = FRONT_MATTER.match(file.text)
    return dict(SETTING.findall(front[2])) if front else {}


def _route_of(file: SourceFile, path: str, has_versions: bool) -> Route:
    """`path` leads from the source folder to the file."""
    path, settings = path[: -len(file.suffix)].lower(), _settings(file)
    if has_versions:  # Docusaurus publishes the folder `docs` as the next version.
        path = re.sub(r"^docs/", "docs/next/", path).replace(f"{VERSIONS}/version-", "docs/")
    if address := settings.get("url") or settings.get("permalink"):
        return _route(address) if "//" not in address else _route(path)
    if slug := settings.get("slug") or (settings.get("id") if file.suffix == ".mdx" else None):
        return _route(slug) if slug.startswith("/") else _route(path)[:-1] + _route(slug)
    return _route(path)


def _loosened(route: Route) -> Route:
    """What is left of a route once generators have numbered, slugged or translated it.

    >>> _loosened(("02-first steps", "2027-01-04-rye.de")), _loosened(("guide", "_index.de"))
    (('de', 'firststeps', 'rye'), ('de', 'guide'))
    """
    if route and (translated := LANGUAGE.fullmatch(route[-1])):
        route = (translated[2], *route[:-1], *_route(translated[1]))
    return tuple(re.sub(r"[\W_]", "", NUMBERING.sub("", part)) for part in route)


def _by_title(file: SourceFile) -> Route:
    heading = HEADING.search(file.text)
    return _loosened((_settings(file).get("title", heading[1] if heading else file.name).lower(),))


class Pairing:
    """Pairs a page and a file if no other of either ends in the same way, longest endings first.

    What precedes those endings tells where a folder is published, and that settles the rest.
    """

    def __init__(self, pages: Iterable[Route], home: Route) -> None:
        self.files: dict[Route, SourceFile] = {}
        self._pages, self._home = set(pages), home

    def add(self, routes: Mapping[SourceFile, Route], spell: Callable[[Route], Route], mounts: bool = True) -> None:
        paired = set(self.files.values())
        pages = {page: spell(page) for page in sorted(self._pages - self.files.keys())}
        files = {file: spell(route) for file, route in routes.items() if file not in paired}
        votes: Counter[tuple[Route, Route]] = Counter()
        for length in range(max(map(len, files.values()), default=0), 0, -1):
            endings: dict[Route, tuple[list[Route], list[SourceFile]]] = defaultdict(lambda: ([], []))
            for page, route in pages.items():
                endings[route[-length:]][0].append(page)
            for file, route in files.items():
                endings[route[-length:]][1].append(file)
            for ending, (its_pages, its_files) in endings.items():
                if len(ending) == length and len(its_pages) == len(its_files) == 1:
                    self.files[its_pages[0]] = its_files[0]
                    votes[pages.pop(its_pages[0])[:-length], files.pop(its_files[0])[:-length]] += 1
        if mounts:
            self._add_by_mounts(pages, files, votes)

    def _add_by_mounts(
        self, pages: dict[Route, Route], files: dict[SourceFile, Route], votes: Counter[tuple[Route, Route]]
    ) -> None:
        folders: dict[Route, list[Route]] = defaultdict(list)
        for published, folder in (*(mount for mount, _ in votes.most_common(MOST_MOUNTS)), (self._home, ())):
            folders[published].append(folder)
        by_route: dict[Route, list[SourceFile]] = defaultdict(list)
        for file, route in files.items():
            by_route[route].append(file)
        for page, route in pages.items():
            cuts = range(len(route), -1, -1)
            meant = (folder + route[cut:] for cut in cuts for folder in folders.get(route[:cut], ()))
            found = next(filter(None, map(by_route.get, meant)), [])
            if len(found := [each for each in found if "readme" not in each.name.lower()] or found) == 1:
                self.files[page] = found[0]


def files_of_pages(pages: Iterable[str], paths: Mapping[SourceFile, str], home: str) -> dict[str, SourceFile]:
    """The file of each page that has one. `paths` leads to each file from its source folder."""

    def route_of(url: str) -> Route:
        return _route(unquote(urls.up_to_path(url)[len(urls.origin_of(url)) :]))

    routes = {page: route_of(page) for page in pages}
    pairing = Pairing(routes.values(), route_of(urls.folder_of(home)))
    has_versions = any(path.startswith(VERSIONS) for path in paths.values())
    of_files = {file: _route_of(file, path, has_versions) for file, path in paths.items() if makes_a_page(file)}
    prose = {file: route for file, route in of_files.items() if file.suffix in PROSE}
    pairing.add(prose, tuple)
    pairing.add(prose, _loosened)
    pairing.add(of_files, tuple)
    pairing.add({file: _by_title(file) for file in prose}, _loosened, mounts=False)
    return {page: pairing.files[route] for page, route in routes.items() if route in pairing.files}
