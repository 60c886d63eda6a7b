"""The site's pages as a tree of folders, for the report's sitemap."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from linkdiver.problems import with_verdict
from linkdiver.store.run import Run
from linkdiver.verdict import BROKEN, WARNING

# The shallowest pages get a row each, until either runs out. The rest are counted in their folders.
MOST_PAGES = 12_000
MOST_CHARACTERS = 2_000_000  # of their URLs and titles
MOST_LEVELS = 12
MOST_ORPHANS = 200
INDEX_NAMES = ("", "index.html")

PREPARE = f"""
    CREATE TEMP TABLE IF NOT EXISTS problem_refs (ref INTEGER PRIMARY KEY, problem INTEGER);
    INSERT OR IGNORE INTO problem_refs SELECT id, min(id) OVER (PARTITION BY url, verdict, reason)
    FROM judged_refs WHERE {with_verdict(BROKEN, WARNING)};

    CREATE TEMP TABLE IF NOT EXISTS inbound (target INTEGER PRIMARY KEY, links INTEGER);
    INSERT OR IGNORE INTO inbound
    SELECT final, sum(uses) FROM judged_refs WHERE NOT gone AND final NOT NULL GROUP BY 1"""
ITS_LINKS = "links.id BETWEEN first_link AND first_link + link_count - 1"
PAGES = f"""
    SELECT page.id, url, title, depth,
           coalesce(inbound.links, 0)
           - (SELECT count(*) FROM links CROSS JOIN refs ON refs.id = ref WHERE {ITS_LINKS} AND target = page.target),
           (SELECT group_concat(problem) FROM links CROSS JOIN problem_refs USING (ref) WHERE {ITS_LINKS})
    FROM documents AS page CROSS JOIN targets ON targets.id = page.target LEFT JOIN inbound USING (target)
    WHERE kind = 'page' AND NOT gone ORDER BY rank"""


class Page(NamedTuple):
    id: int
    url: str
    title: str | None
    depth: int | None
    inbound: int  # links from other pages


@dataclass(slots=True)
class Node:
    """A page, a folder, or a folder with its index page."""

    name: str
    page: Page | None = None
    children: dict[str, "Node"] = field(default_factory=dict)
    problems: set[str] = field(default_factory=set)  # here and below
    left_out: int = 0  # pages below that have no row, and no folder nearer to them


@dataclass
class Tree:
    roots: list[Node]  # one for each origin
    left_out: int
    orphans: list[Page]  # the first few
    orphan_count: int


def page_tree(run: Run, most: int = MOST_PAGES) -> Tree:
    top, tree = Node(""), Tree([], 0, [], 0)
    characters = 0
    run.db.executescript(PREPARE)
    for index, (*columns, problems) in enumerate(run.db.execute(PAGES)):
        page = Page._make(columns)
        characters += len(page.url) + len(page.title or "")
        has_row = index < most and characters <= MOST_CHARACTERS
        _add(top, page, has_row, problems.split(",") if problems else ())
        tree.left_out += not has_row
        if page.depth is None:
            tree.orphan_count += 1
            if len(tree.orphans) < MOST_ORPHANS:
                tree.orphans.append(page)
    tree.roots = [_tidy(root) for root in top.children.values()]
    return tree


def _names(url: str) -> list[str]:
    """The way to a page's row.

    >>> _names("https://a.test/docs/intro?from=/home")
    ['https://a.test/', 'docs/', 'intro?from=/home']
    """
    path, mark, query = url.partition("?")
    scheme, _, host, *folders, last = path.split("/", MOST_LEVELS + 2)
    return [f"{scheme}//{host}/", *(f"{folder}/" for folder in folders), last + mark + query]


def _add(top: Node, page: Page, has_row: bool, problems: Collection[str]) -> None:
    node = top
    for name in _names(page.url):
        if name not in node.children:
            if not has_row:
                node.left_out += 1
                return
            node.children[name] = Node(name)
        node = node.children[name]
        node.problems.update(problems)
    node.page = page


def _tidy(node: Node) -> Node:
    """Gives an index page its folder's row, joins a folder with its only subfolder, and puts folders first."""
    for name in INDEX_NAMES:
        if name in node.children and not node.page:
            node.page = node.children.pop(name).page
    children = [_tidy(child) for child in node.children.values()]
    if len(children) == 1 and children[0].children and not node.page and not node.left_out:
        children[0].name = node.name + children[0].name
        return children[0]
    children.sort(key=lambda child: (not child.children, child.name.casefold()))
    node.children = {child.name: child for child in children}
    return node
