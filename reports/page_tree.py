"""The site's pages as a tree of folders, for the report's sitemap."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from linkdiver.query.pages import PAGES, facts_of
from linkdiver.query.problems import PROBLEM, TO_FIX, gather
from linkdiver.store.run import Run

# The shallowest pages get a row each, until either runs out. The rest are counted in their folders.
MOST_PAGES = 12_000
MOST_CHARACTERS = 2_000_000  # of their URLs and titles
MOST_LEVELS = 12
MOST_ORPHANS = 200
INDEX_NAMES = ("", "index.html")
NUMBER = re.compile("[0-9]+")

# A problem is identified by the id of its first ref.
PROBLEMS_BY_PAGE = f"""
    CREATE TEMP TABLE IF NOT EXISTS page_problems (document INTEGER PRIMARY KEY, problems TEXT);
    INSERT OR IGNORE INTO page_problems SELECT document, group_concat(problem) FROM (
        SELECT id, min(id) OVER (PARTITION BY {PROBLEM}) AS problem FROM judged_refs WHERE {TO_FIX}
    ) CROSS JOIN gathered ON ref = id GROUP BY document"""
ROWS = f"""SELECT id, url, title, depth, target, problems
           FROM {PAGES} LEFT JOIN page_problems ON document = id ORDER BY rank"""


class PageRow(NamedTuple):
    id: int
    url: str
    title: str | None
    depth: int | None
    inbound: int  # how many other pages link to it


@dataclass(slots=True)
class Branch:
    """A page, a folder, or a folder with its index page."""

    name: str
    page: PageRow | None = None
    children: dict[str, "Branch"] = field(default_factory=dict)
    problems: set[str] = field(default_factory=set)  # here and below
    left_out: int = 0  # pages below that have no row, and no folder nearer to them


@dataclass
class Tree:
    roots: list[Branch]  # one for each origin
    left_out: int
    orphans: list[PageRow]  # the first few
    orphan_count: int


def page_tree(run: Run, most: int = MOST_PAGES) -> Tree:
    top, tree = Branch(""), Tree([], 0, [], 0)
    characters = 0
    inbound = facts_of(run).inlinks
    gather(run, f"SELECT ref FROM findings WHERE {TO_FIX}")
    run.db.executescript(PROBLEMS_BY_PAGE)
    for index, (id, url, title, depth, target, problems) in enumerate(run.db.execute(ROWS)):
        page = PageRow(id, url, title, depth, inbound[target])
        characters += len(url) + len(title or "")
        has_row = index < most and characters <= MOST_CHARACTERS
        _add(top, page, has_row, problems.split(",") if problems else ())
        tree.left_out += not has_row
        if depth is None:
            tree.orphan_count += 1
            if len(tree.orphans) < MOST_ORPHANS:
                tree.orphans.append(page)
    tree.roots = [_tidy(root) for root in top.children.values()]
    return tree


def _names(url: str) -> list[str]:
    """The names of the folders above a page, and then its own.

    >>> _names("https://a.test/docs/intro?from=/home")
    ['https://a.test/', 'docs/', 'intro?from=/home']
    """
    path, mark, query = url.partition("?")
    scheme, _, host, *folders, last = path.split("/", MOST_LEVELS + 2)
    return [f"{scheme}//{host}/", *(f"{folder}/" for folder in folders), last + mark + query]


def _add(top: Branch, page: PageRow, has_row: bool, problems: Collection[str]) -> None:
    node = top
    for name in _names(page.url):
        if name not in node.children:
            if not has_row:
                node.left_out += 1
                return
            node.children[name] = Branch(name)
        node = node.children[name]
        node.problems.update(problems)
    node.page = page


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
