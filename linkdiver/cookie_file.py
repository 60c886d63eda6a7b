"""Reads --cookies: the cookies.txt of curl and browser add-ons, or a JSON export."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from linkdiver.errors import InputError
from linkdiver.text_file import read_text

FLAGS = {"true": True, "false": False}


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


def _from_lines(text: str, file: Path) -> Iterator[SavedCookie]:
    for number, written in enumerate(text.split("\n"), 1):
        line = written.strip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        try:
            domain, subdomains, path, secure, expires, name, value = [*line.split(maxsplit=6), ""][:7]
            saved = _cookie(domain, FLAGS[subdomains.lower()], path, FLAGS[secure.lower()], float(expires), name, value)
            yield saved._replace(http_only=line != written.strip())
        except (ValueError, KeyError, OverflowError):
            fields = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value"
            raise InputError(f"{file}, line {number}: expected a cookie's {fields}, separated by tabs") from None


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
    if not (text := read_text(file)).strip():  # as a failed export leaves, and the run would not be logged in
        raise InputError(f"{file} is empty")
    return list((_from_json if text.lstrip().startswith(("[", "{")) else _from_lines)(text, file))
