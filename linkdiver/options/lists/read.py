"""From the name that `--list` gives to its addresses."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import can_ada

from linkdiver.errors import InputError, prefix_errors
from linkdiver.extract.resolver import absolute
from linkdiver.model import urls
from linkdiver.model.typed_password import PASSWORD_ADVICE, has_bare_password
from linkdiver.options.lists.columns import Entry, entries_of, layout_of
from linkdiver.options.lists.earlier_run import read_run
from linkdiver.options.lists.text import Row, read_text
from linkdiver.options.lists.url_list import STANDARD_INPUT, Listed, UrlList
from linkdiver.options.lists.workbook import SIGNATURES, read_sheets
from linkdiver.store.output_dir import JUDGED

SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?![0-9]+(/|$))", re.IGNORECASE)
FILE_NAME = re.compile(
    r"[^/]*\.(php|aspx?|jsp|cfm|s?html?|pdf|xml|json|css|js|png|jpe?g|gif|svg|webp|zip|docx?|xlsx?|txt|md|csv)([?#].*)?"
)
NO_BASE = can_ada.parse("https://site.invalid/")


def read_list(
    path: Path, base_url: str | None, rewrites: urls.Rewrites, content: bytes | None = None, home: Path | None = None
) -> UrlList:
    """Raises InputError if it has no address, or can be read in two ways. With `content`, `path` is only a name.

    The list goes by its path from `home`, or else from the working folder.
    """
    base = base_url and urls.up_to_path(urls.split_login(base_url)[0]).removesuffix("/") + "/"
    is_piped = str(path) == STANDARD_INPUT
    listed = UrlList(STANDARD_INPUT if is_piped else os.path.relpath(path, home or os.curdir), base)
    listed.home = os.path.relpath(home) if home and not is_piped else ""
    with prefix_errors("standard input" if is_piped else path):
        if content is not None:
            _read_file(content, listed)
        elif not is_piped and (path.is_dir() or path.suffix == JUDGED):
            read_run(path, listed)
        else:
            try:
                content = sys.stdin.buffer.read() if is_piped else path.read_bytes()
            except OSError as error:
                raise InputError(f"cannot read it: {error.strerror}") from None
            _read_file(content, listed)
        if not listed.files:
            raise InputError("it holds no address; write one on each line, as https://bakery.test/menu or /menu")
    listed.count_origins(rewrites)
    return listed


def _read_file(content: bytes, listed: UrlList) -> None:
    tables: dict[str, Iterable[Row]]
    if content.startswith(SIGNATURES):
        tables = {name: rows for name, rows in read_sheets(content) if rows}
    else:
        tables = {"": read_text(content, listed.name.lower().endswith((".csv", ".tsv")))}
    found = {}
    for sheet, rows in tables.items():
        with prefix_errors(f"sheet {sheet}" * (len(tables) > 1)):
            if layout := layout_of(rows, takes_guesses=len(tables) == 1):
                found[sheet] = list(entries_of(rows, layout, takes_slugs=bool(listed.base) and len(tables) == 1))
    # Beside the sheet of pages, an export has others, in which a search term may happen to be an address.
    full = [sheet for sheet, entries in found.items() if 2 * sum(not each.address for each in entries) < len(entries)]
    for sheet, entries in found.items():
        file = listed.name + f" ({sheet})" * (len(found) > 1)
        if full and sheet not in full:
            listed.left_out += [f"{file}:{entry.line}" for entry in entries if entry.address]
            continue
        listed.left_out += [f"{file}:{entry.line}" for entry in entries if not entry.address or entry.has_remark]
        with prefix_errors(f"sheet {sheet}" * (len(tables) > 1)):
            if resolved := _resolved([entry for entry in entries if entry.address], listed):
                listed.files[file] = resolved


def _with_scheme(written: str) -> str | None:
    """None for a path.

    >>> [_with_scheme(each) for each in ("a.test/b", "localhost:81/b", "menu.php?a=b.c", "v1.2/b", "/b")]
    ['https://a.test/b', 'http://localhost:81/b', None, None, None]
    """
    if SCHEME.match(written):
        return written
    host = written.removeprefix("//")
    if urls.is_this_machine(host):
        return f"http://{host}"
    is_named = re.match(r"[^/?#.][^/?#]*(\.[^\W\d]{2,}|:[0-9]+|(\.[0-9]+){3})([/?#]|$)", host)
    return f"https://{host}" if host != written or (is_named and not FILE_NAME.fullmatch(host)) else None


def _resolved(entries: list[Entry], listed: UrlList) -> list[Listed]:
    base = can_ada.parse(listed.base) if listed.base else None
    folder = base.pathname if base else "/"
    # Paths that never name the base's folder are meant to lie in it.
    are_whole = folder == "/" or any(f"{path}/".startswith(folder) for each in entries for path in each[1:3])

    def resolve(line: int, written: str, base: can_ada.URL | None) -> tuple[str, str]:
        if "\ufffd" in written:
            raise InputError(f"the address on line {line} is not in UTF-8; save the file as UTF-8 or as a workbook")
        if not (whole := None if written[0] == "/" != written[1:2] else _with_scheme(written)) and not base:
            raise InputError(f"line {line} has the path {urls.as_shown(written)}; pass --base-url to say on which site")
        if whole and has_bare_password(whole):
            raise InputError(f"it is unclear which host line {line} names; {PASSWORD_ADVICE}")
        path = "." + written if written[0] == "/" and not are_whole else written
        url, shown, login = absolute(whole or path, base or NO_BASE, "UTF-8")
        if login:
            listed.logins[url] = login
        return url if url == written else written if shown == (whole or path) else shown, url

    rows = []
    for line, address, expected, may_be_temporary, _ in entries:
        href, url = resolve(line, address, base)
        # Without a base, a new path lies on the site of its old address.
        expected = expected and resolve(line, expected, base or urls.parse(url))[1]
        rows.append(Listed(line, href, url, expected, may_be_temporary))
    return rows
