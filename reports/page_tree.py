"""The site's pages as a tree of folders, for the report's sitemap."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from linkdiver.model import Kind, Verdict
from linkdiver.query.pages import facts_of
from linkdiver.query.problems import PROBLEM, TO_FIX, gather
from linkdiver.store.run import Run

# The shallowest pages get a row each, until either runs out. The rest are counted in their folders.
MOST_PAGES = 12_000
MOST_CHARACTERS = 2_000_000  # of their URLs and titles
MOST_LEVELS = 12
MOST_ORPHANS = 200
INDEX_NAMES = ("", "index.html")
NUMBER = re.compile("[0-9]+")
EVERYTHING = "Everything"

# A problem is identified by the id of its first ref.
PROBLEMS_BY_PAGE = f"""
    CREATE TEMP TABLE IF NOT EXISTS page_problems (document INTEGER PRIMARY KEY, problems TEXT, warnings TEXT);
    INSERT OR IGNORE INTO page_problems
    SELECT document, group_concat(problem) FILTER (WHERE is_broken), group_concat(problem) FILTER (WHERE NOT is_broken)
    FROM (
        SELECT id, verdict = '{Verdict.BROKEN}' AS is_broken, min(id) OVER (PARTITION BY {PROBLEM}) AS problem
        FROM judged_refs WHERE {TO_FIX}
    ) CROSS JOIN gathered ON ref = id GROUP BY document"""
# Other documents than pages have a row if they hold a problem, so that the root counts all that the headline does.
ROWS = """SELECT documents.id, url, title, depth, target, kind, file, problems, warnings
          FROM documents CROSS JOIN targets ON targets.id = target LEFT JOIN page_problems ON document = documents.id
          WHERE NOT gone AND (kind = 'page' OR document NOT NULL) ORDER BY rank"""


class PageRow(NamedTuple):
    id: int
    url: str
    title: str | None
    depth: int | None
    inbound: int  # how many other pages link to it
    kind: str


@dataclass(slots=True)
class Branch:
    """A document, a folder, or a folder with its index page."""

    name: str
    page: PageRow | None = None
    children: dict[str, "Branch"] = field(default_factory=dict)
    problems: set[str] = field(default_factory=set)  # those that are broken, here and below
    warnings: set[str] = field(default_factory=set)
    left_out: int = 0  # pages below that have no row, and no folder nearer to them


@dataclass
class PageList:
    total: int = 0
    rows: list[PageRow] = field(default_factory=list)  # the first few

    def add(self, page: PageRow) -> None:
        self.total += 1
        if len(self.rows) < MOST_ORPHANS:
            self.rows.append(page)


@dataclass
class Tree:
    unread: list[str]  # the pages that may link to the doubtful ones
    root: Branch | None = None  # the origin, or a row above all origins if there are several
    pages: int = 0
    left_out: int = 0
    orphans: PageList = field(default_factory=PageList)
    doubtful: PageList = field(default_factory=PageList)  # These may be orphans.


def page_tree(run: Run, most: int = MOST_PAGES) -> Tree:
    inbound, unlinked = facts_of(run).inlinks, facts_of(run).unlinked
    top, tree = Branch(EVERYTHING), Tree(unlinked.unread)
    characters = 0
    gather(run, f"SELECT ref FROM findings WHERE {TO_FIX}")
    run.db.executescript(PROBLEMS_BY_PAGE)
    for index, (id, url, title, depth, target, kind, file, *found) in enumerate(run.db.execute(ROWS)):
        page = PageRow(id, url, title, depth, inbound[target], kind)
        characters += len(url) + len(title or "")
        has_row = index < most and characters <= MOST_CHARACTERS
        names = [file] if kind == Kind.LIST else _names(url)
        node = _add(top, names, has_row, *(ids.split(",") if ids else () for ids in found))
        if has_row:
            node.page = page
        if kind == Kind.PAGE:
            tree.pages += 1
            tree.left_out += not has_row
            node.left_out += not has_row
        if id in unlinked.orphans:
            tree.orphans.add(page)
        elif id in unlinked.doubtful:
            tree.doubtful.add(page)
    top.children = {name: _tidy(child) for name, child in top.children.items()}
    # An origin whose documents have no rows counts only towards the top.
    whole = top.problems, top.warnings, 0
    [first, *others] = top.children.values() or [None]
    tree.root = first and (top if others or (first.problems, first.warnings, top.left_out) != whole else first)
    return tree


def _names(url: str) -> list[str]:
    """The names of the folders above a page, and then its own.

    >>> _names("https://a.test/docs/intro?from=/home")
    ['https://a.test/', 'docs/', 'intro?from=/home']
    """
    path, mark, query = url.partition("?")
    scheme, _, host, *folders, last = path.split("/", MOST_LEVELS + 2)
    return [f"{scheme}//{host}/", *(f"{folder}/" for folder in folders), last + mark + query]


def _add(top: Branch, names: list[str], has_row: bool, problems: Collection[str], warnings: Collection[str]) -> Branch:
    """Counts a document's problems in each row down to its own. Returns that, or else its nearest folder."""
    path = [top]
    for name in names:
        if name not in path[-1].children:
            if not has_row:
                break
            path[-1].children[name] = Branch(name)
        path.append(path[-1].children[name])
    for node in path if problems or warnings else ():
        node.problems.update(problems)
        node.warnings.update(warnings)
    return path[-1]


def _tidy(node: Branch) -> Branch:
    """Gives an index page its folder's row, joins a folder with a lone subfolder, and sorts the rows."""
    for name in INDEX_NAMES:
        if name in node.children and not node.page:
            node.page = node.children.pop(name).page
    children = [_tidy(child) for child in node.children.values()]
    if len(children) == 1 and children[0].children and not node.page and not node.left_out:
        children[0].name = node.name + children[0].name
        return children[0]
    # Folders come first, and 9 before 10.
    children.sort(
        key=lambda child: (not child.children, NUMBER.sub(lambda digits: digits[0].zfill(9), child.name.casefold()))
    )
    node.children = {child.name: child for child in children}
    return node
