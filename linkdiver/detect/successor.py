"""Which page of a new site has taken the place of a lost one. A wrong answer is worse than none."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import unquote

from linkdiver.detect.numbered import differ_only_in_numbers, numbers_in
from linkdiver.detect.spelling import folded
from linkdiver.model import urls

Titles = Mapping[str, str]  # by URL; a file's is empty
TITLE_PARTS = re.compile(r"\s+(?:[-|–—·•»«/]|::)\s+")  # noqa: RUF001
PAGE_ENDING = re.compile(r"(/(index|default))?(\.(s?html?|php|aspx?|jsp|cfm))?/?$", re.IGNORECASE)
SAYS_NOTHING = re.compile(r"untitled( document| page)?|document|home|index|page|.*\bnot found\b.*|redirecting.*")


def plain_path(url: str) -> str:
    """What the spellings of a page's path have in common.

    >>> {plain_path(f"https://a.test/{path}") for path in ("rye", "rye/", "rye.php?a", "r%79e/index.html")}
    {'/rye'}
    """
    return PAGE_ENDING.sub("", unquote(urls.up_to_path(url).removeprefix(urls.origin_of(url))), count=1)


def name_of(url: str) -> str:
    """The last segment of a path, or nothing if it is a number or a query that tells the page.

    >>> [name_of(f"https://a.test/{path}") for path in ("shop/Rye_Bread.html", "a/rye.pdf", "node/7", "item?id=7")]
    ['rye-bread', 'rye-pdf', '', '']
    """
    name = "-".join(re.findall(r"[^\W_]+", folded(plain_path(url).rpartition("/")[2])))
    return name if re.search(r"[^\W\d]", name) and "?" not in url else ""


def _subjects(titles: Titles) -> dict[str, str]:
    """Each title without the parts that most of its site's have, such as the site's name."""
    parts = {url: TITLE_PARTS.split(" ".join(folded(title).split())) for url, title in titles.items() if title}
    counts = Counter(part for each in parts.values() for part in set(each))
    common = {part for part, count in counts.items() if count > max(1, len(parts) / 2)}
    subjects = {url: " ".join(part for part in each if part not in common) for url, each in parts.items()}
    return {url: subject for url, subject in subjects.items() if not SAYS_NOTHING.fullmatch(subject)}


def _only_by(key: Callable[[str], str | None], addresses: Iterable[str]) -> dict[str | None, str]:
    """For each key that only one page has, the shortest spelling of its address."""
    groups = defaultdict(list)
    for url in addresses:
        if value := key(url):
            groups[value].append(url)
    return {
        value: min(group, key=lambda url: (len(url), url))
        for value, group in groups.items()
        if len({(plain_path(url), url.partition("?")[2]) for url in group}) == 1
    }


def successors(lost: Iterable[str], old: Titles, new: Titles) -> dict[str, str]:
    """A successor has a title, or else a name, that only it has on the new site and only the lost page had before."""
    before, now = _subjects(old), _subjects(new)
    fresh = [url for url in new if url not in old]  # A page that was there before is another page, whatever its name.
    found = {}
    old_titles, new_titles = _only_by(before.get, old), _only_by(now.get, new)
    old_names, new_names, new_paths = _only_by(name_of, old), _only_by(name_of, fresh), _only_by(plain_path, fresh)
    for url in lost:
        title, name = before.get(url), name_of(url)
        titled = new_titles.get(title) if title in old_titles else None
        named = name and (new_paths.get(plain_path(url)) or (new_names.get(name) if name in old_names else None))
        if named and not _may_be_one(title, now.get(named)):
            named = None
        meant = None if titled and named and titled != named else titled or named
        if meant and plain_path(meant) and not _is_another_edition(plain_path(url), plain_path(meant), bool(titled)):
            found[url] = meant
    return found


def _may_be_one(title: str | None, another: str | None) -> bool:
    """
    >>> _may_be_one("rye", "our rye bread"), _may_be_one("shop overview", "team overview"), _may_be_one("rye", None)
    (True, False, True)
    """
    fewer, more = sorted((set(re.findall(r"\w+", each or "")) for each in (title, another)), key=len)
    return not fewer or 2 * len(fewer & more) > len(fewer)


def _is_another_edition(path: str, another: str, has_its_title: bool) -> bool:
    """A page of another year or version is another page. With the same title, it may just have got a new id."""
    has_other_numbers = numbers_in(path) and numbers_in(another) and numbers_in(path) != numbers_in(another)
    return path != another and bool(differ_only_in_numbers(path, another) or (has_other_numbers and not has_its_title))
