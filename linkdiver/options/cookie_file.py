"""Reads --cookies: the cookies.txt of curl and browser add-ons, or a JSON export."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from linkdiver.errors import InputError
from linkdiver.options.text_file import read_credentials

FLAGS = {"true": True, "false": False}
HTTP_ONLY = "#HttpOnly_"
FIELDS = "a cookie's domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, separated by tabs"


class SavedCookie(NamedTuple):
    domain: str  # with a leading dot if subdomains get it too
    path: str
    secure: bool
    expires: int | None
    name: str
    value: str
    http_only: bool = False


def _cookie(
    domain: str, subdomains: bool, path: str, secure: bool, expires: float, name: str, value: str
) -> SavedCookie:
    if not (name + value).isprintable():
        raise ValueError
    domain = ("." if subdomains else "") + domain.lower().lstrip(".")
    return SavedCookie(domain, path or "/", secure, int(expires) if expires > 0 else None, name, value)


def _from_line(line: str) -> SavedCookie:
    # Only tabs can part a field that is empty or holds a space, but an editor may have replaced them.
    fields = line.split("\t", 6) if line.count("\t") >= 5 else line.split(maxsplit=6)
    domain, subdomains, path, secure, expires, name, value = [*map(str.strip, fields), ""][:7]
    bare, shared = domain.removeprefix(HTTP_ONLY), FLAGS[subdomains.lower()]
    cookie = _cookie(bare, shared, path, FLAGS[secure.lower()], float(expires or 0), name, value)
    return cookie._replace(http_only=bare != domain)


def _from_lines(text: str, file: Path) -> Iterator[SavedCookie]:
    begun = False
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        is_title = not begun and FLAGS.keys().isdisjoint(line.lower().split()) and "=" not in line
        if line and not is_title and not line.removeprefix(HTTP_ONLY).startswith("#"):
            begun = True
            try:
                yield _from_line(line)
            except (ValueError, KeyError, OverflowError):
                raise InputError(f"{file}, line {number}: expected {FIELDS}") from None
    if not begun:  # as a failed login leaves it
        raise InputError(f"{file} holds no cookie: expected lines with {FIELDS}")


def _from_json(text: str, file: Path) -> Iterator[SavedCookie]:
    try:
        saved = json.loads(text)
        for each in saved["cookies"] if isinstance(saved, dict) else saved:
            subdomains = not each.get("hostOnly", not each["domain"].startswith("."))
            expires = float(each.get("expires") or each.get("expirationDate") or 0)
            path, secure = each.get("path", "/"), bool(each.get("secure"))
            cookie = _cookie(each["domain"], subdomains, path, secure, expires, each["name"], each["value"])
            yield cookie._replace(http_only=bool(each.get("httpOnly")))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}: {error}") from None
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise InputError(f"{file}: expected a list of cookies, each with a name, a value and a domain") from None


def read_cookies(file: Path) -> list[SavedCookie]:
    if not (text := read_credentials(file)).strip():  # as a failed export leaves, and the run would not be logged in
        raise InputError(f"{file} is empty")
    return list((_from_json if text.lstrip().startswith(("[", "{")) else _from_lines)(text, file))
