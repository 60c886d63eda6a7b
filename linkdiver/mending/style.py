"""Writes a link's new address in the style of its old one: relative, from the root, or as the name of a source."""

import posixpath
import re
from pathlib import Path
from urllib.parse import quote, unquote

from linkdiver.crawl.folder import child
from linkdiver.model import urls
from linkdiver.model.page_names import PAGE_ENDING
from linkdiver.source.file import PROSE

HAS_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]*:", re.IGNORECASE)
LEAD = re.compile(r"(\./|/)?")


def _cut(url: str) -> tuple[str, str]:
    """Before the query or the fragment."""
    return (address := urls.up_to_path(url)), url[len(address) :]


def relative(url: str, page: str) -> str:
    """
    >>> [relative(f"https://a.test/{path}", "https://a.test/b/c") for path in ("b/d?e/f", "b/", "g/", "b/h:i")]
    ['d?e/f', './', '../g/', './h:i']
    """
    address, rest = _cut(url)
    here, (*there, name) = urls.folder_of(urls.up_to_path(page)).split("/")[:-1], address.split("/")
    shared = len(posixpath.commonprefix([here, there]))
    path = "/".join([*[".."] * (len(here) - shared), *there[shared:], name])
    needs_dot = not path or path.startswith("/") or ":" in path.partition("/")[0]
    return "./" * needs_dot + path + rest


def restyled(href: str, page: str, old: str, new: str, file: Path, is_part: bool = False) -> str | None:
    """`href` is in a file, and led to `old` on a page. Returns None if there is no telling how it would lead to `new`.

    >>> page, old, new = "https://a.test/b/c/", "https://a.test/b/old#d", "https://a.test/b/e/new#d"
    >>> [restyled(href, page, old, new, Path()) for href in (old, "/b/old#d", "../old#d", "/old#d")]
    ['https://a.test/b/e/new#d', '/b/e/new#d', '../e/new#d', '/e/new#d']
    """
    (path, _), (old_address, _), (address, rest) = _cut(href.strip()), _cut(old), _cut(new)
    is_as_written = not is_part and _is_same(urls.join(page, href), old)
    if HAS_SCHEME.match(href):
        return new
    if address == old_address:
        return path + rest
    if href.startswith("//"):
        return new[new.index("//") :] if new.partition(":")[0] == old.partition(":")[0] else new
    if not urls.is_web(new) or urls.origin_of(new) != urls.origin_of(old):
        return None if is_part else new
    if is_as_written and path.startswith("/"):
        return from_root if not (from_root := new[len(urls.origin_of(new)) :]).startswith("//") else new
    if is_as_written:
        way = relative(new, page)
        return "./" * (path.startswith("./") and not way.startswith(".")) + way
    meant = _as_source(path, old_address, address, file) if path.endswith(PROSE) else _below(path, old_address, address)
    return meant and meant + rest


def _is_same(url: str | None, other: str) -> bool:
    return url is not None and unquote(url) == unquote(other)


def _below(path: str, old: str, new: str) -> str | None:
    """Something has put a base before the path, and will do the same to another path below that base."""
    inner = LEAD.sub("", path, count=1)
    base = "/".join(old.split("/")[: -inner.count("/") - 1]) + "/"
    is_below = inner and _is_same(base + inner, old) and new.startswith(base)
    return path.removesuffix(inner) + new.removeprefix(base) if is_below else None


def _as_source(path: str, old: str, new: str, file: Path) -> str | None:
    """A generator turns the name of a source into an address, so the link needs the name of the new page's source."""
    stem, suffix = posixpath.splitext(path)
    if posixpath.basename(stem) in ("index", "_index", "README"):
        stem = posixpath.dirname(stem) or "."
    way = relative(PAGE_ENDING.sub("", new), PAGE_ENDING.sub("", old) + "/")
    stem = posixpath.normpath(posixpath.join(stem, way))
    names = (posixpath.normpath(stem + ending + suffix) for ending in ("", "/index", "/_index", "/README"))
    name = next((name for name in names if not name.startswith("/") and (file.parent / unquote(name)).is_file()), None)
    return name and "./" * (path.startswith("./") and not name.startswith(".")) + name


def in_true_case(href: str, file: Path) -> str | None:
    """The source that a link names in another letter case. A generator passes such a link on, and it leads nowhere."""
    path, rest = _cut(href)
    if not path.lower().endswith(PROSE) or path.startswith("/") or HAS_SCHEME.match(path):
        return None
    here, names = str(file.parent), []
    for written in path.split("/"):
        if written in (".", ".."):
            here, real = posixpath.normpath(f"{here}/{written}"), written
        elif entry := child(here, unquote(written), any_spelling=True):
            here, real = entry.path, entry.name
        else:
            return None
        names.append(written if real == unquote(written) else quote(real))
    return "/".join(names) + rest if "/".join(names) != path else None
