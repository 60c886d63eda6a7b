"""Finds the header of a table, the column of its addresses, and that of their new addresses."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from linkdiver.errors import InputError
from linkdiver.options.lists.cells import HEADING, PATTERN, PLAIN_ADDRESS, SLUG, STATUS, is_address, tidy
from linkdiver.options.lists.text import Row

ROWS_ABOVE_HEADER = 30
OLD = re.compile(r"\b(old|from|source|origin(al)?|request|before|current|legacy|alte?|von|quelle|ancienne)\b")
NEW = re.compile(r"\b(new|to|target|destination|redirect(s|ed)?|expected|final|after|neue?|nach|ziel|nouvelle)\b")
# Exports have such columns beside the address. They say nothing of where it should lead.
ASIDE = re.compile(
    r"canonical|referr?er|referring|encoded|image|\brel\b|hreflang|sitemap|\bamphtml|alternate|parent|refresh"
    r"|link(ed|ing)|found on|\bnotes?\b|comment|remark|ticket|title|description|content|host|domain"
)
TEMPORARY = ("302", "303", "307")


class Layout(NamedTuple):
    header_line: int
    header: list[str]
    address: int
    expected: int | None
    status: int | None


class Entry(NamedTuple):
    """A row, as it is written."""

    line: int
    address: str  # empty if the row has something else in its place, or is a rule for many addresses
    expected: str = ""
    may_be_temporary: bool = False
    has_remark: bool = False  # Words stand in place of its new address.


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return ((line, tidied) for line, cells in rows if any(tidied := list(map(tidy, cells))))


def _header(top: list[Row], is_one: Callable[[str], object]) -> Row:
    """The row of words above the addresses. A labelled address, as in `Site:,https://a.test/`, may stand higher."""
    above: list[Row] = []
    for (line, cells), (_, below) in pairwise(top):
        if is_one(cells[0]):
            break
        if not any(map(is_one, cells)) and any(map(is_one, below)):
            if any(HEADING.search(name) and is_one(cell) for name, cell in zip(cells, below, strict=False)):
                return line, cells
            above.append((line, cells))
    first = next((line for line, cells in top if any(map(is_one, cells))), 0)
    return next((row for row in above if row[0] < first), (0, []))


def layout_of(rows: Iterable[Row], takes_guesses: bool = True) -> Layout | None:
    """None if no column has an address. `rows` is read several times."""
    for is_one in (PLAIN_ADDRESS.match, is_address)[: 1 + takes_guesses]:
        line, header = _header(list(islice(_filled(rows), ROWS_ABOVE_HEADER)), is_one)
        counts, likely, statuses = Counter[int](), Counter[int](), Counter[int]()
        # Under a heading for something else, a dot or a slash makes no address.
        others = {
            column for column, name in enumerate(header) if not (HEADING.search(name) or NEW.search(name.lower()))
        }
        for cells in (cells for number, cells in rows if number > line):
            for column, cell in enumerate(map(tidy, cells)):
                if is_one(cell):
                    counts[column] += 1
                elif column not in others and is_address(cell):
                    likely[column] += 1
                elif STATUS.fullmatch(cell):
                    statuses[column] += 1
        if counts:
            most = max(counts.values())
            counts.update({column: count for column, count in likely.items() if column in counts or 2 * count >= most})
            address, expected = _choose(counts, header)
            named = (each for each in statuses if not header[each:] or re.search("(?i)status|code|type", header[each]))
            return Layout(line, header, address, expected, next(named, None))
    return None


def _choose(counts: Counter[int], header: list[str]) -> tuple[int, int | None]:
    """
    >>> _choose(Counter({0: 9, 1: 9}), ["New URL", "Old URL"]), _choose(Counter({0: 9, 3: 9}), [*"abc", "Canonical"])
    ((1, 0), (0, None))
    """
    words = [re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", name).lower() for name in header]
    names = {column: "".join(words[column : column + 1]) for column in sorted(counts)}
    names = {
        column: name for column, name in names.items() if name[:4] in ("old ", "new ") or not ASIDE.search(name)
    } or names
    new = [column for column, name in names.items() if NEW.search(name) and not OLD.search(name)]
    if len(new) == 1 and "anchor" in words:  # A crawler's export of links has their pages beside their targets.
        return new[0], None
    # A column that few rows fill holds remarks, unless its heading says otherwise.
    most = max(counts[column] for column in names)
    rest = [each for each, name in names.items() if each not in new and (not name or 5 * counts[each] >= most)]
    old = [column for column in names if OLD.search(names[column])]
    if new and len(old) == 1:
        rest = old
    elif len(rest) == 2 and old == rest[1:]:
        rest.reverse()
    if len(chosen := rest + new) > 2 or len(new) > 1:
        listed = ", ".join(f"'{header[each]}'" if names[each] else f"column {each + 1}" for each in sorted(chosen))
        raise InputError(
            f"several columns hold addresses ({listed}); head the two of a redirect map Old and New, or keep only one"
        )
    return chosen[0], chosen[1] if chosen[1:] else None


def entries_of(rows: Iterable[Row], layout: Layout, takes_slugs: bool) -> Iterator[Entry]:
    """A bare word such as `menu` is a path only with `takes_slugs`, since it may as well be a remark."""

    def cell(cells: list[str], column: int | None) -> str:
        return cells[column] if column is not None and column < len(cells) else ""

    heading = cell(layout.header, layout.address)
    for line, cells in _filled(rows):
        address, expected = cell(cells, layout.address), cell(cells, layout.expected)
        is_slug = takes_slugs and SLUG.fullmatch(address) and not (address == heading and HEADING.search(address))
        if line <= layout.header_line and (len(cells) > 1 or not (is_slug or is_address(address))):
            continue
        has_remark = expected and not is_address(expected)
        expected = "" if has_remark else expected
        status = cell(cells, layout.status)[:3]
        # A rewrite or a page for errors is no redirect.
        is_rule = expected and (PATTERN.search(address) or (not layout.header and status in ("200", "404", "410")))
        if (is_slug or is_address(address)) and not is_rule:
            yield Entry(line, address, expected, status in TEMPORARY, bool(has_remark))
        elif cells != layout.header and (address or expected or any(map(PLAIN_ADDRESS.match, cells))):
            yield Entry(line, "")
