"""Finds and reads the files that hold a folder's rules."""

import json
import os
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import webencodings

from linkdiver.crawl.hosting import netlify, vercel
from linkdiver.crawl.hosting.router import Router
from linkdiver.crawl.hosting.rule import Rule
from linkdiver.errors import InputError, prefix_errors
from linkdiver.model import urls

Config = dict[str, Any]

# `_redirects` is Cloudflare's if one of these is in the folder or beside it, or the site is on one of these domains.
CLOUDFLARE_FILES = ("wrangler.toml", "wrangler.json", "wrangler.jsonc", "_routes.json", "_worker.js")
CLOUDFLARE_DOMAINS = (".pages.dev", ".workers.dev")


def _is_file(file: Path) -> bool:
    return os.path.isfile(file)  # noqa: PTH113  Path.is_file raises in a folder that we may not enter.


def _text(file: Path) -> str:
    try:
        text: str = webencodings.decode(file.read_bytes(), "utf-8")[0]
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    return text


def _places(root: Path) -> Iterator[Path]:
    """The folder and those above it, up to the top of its repository."""
    for place in (root, *root.parents):
        yield place
        if os.path.lexists(place / ".git"):
            return


def _config(
    root: Path, name: str, parse: Callable[[str], Config], outputs: Callable[[Config], list[str]], faults: list[str]
) -> tuple[Path, Config] | None:
    """The nearest file of this name that is in the folder, or publishes it, or is beside it and names no other."""
    for file in filter(_is_file, (place / name for place in _places(root))):
        is_near = file.parent in (root, root.parent)
        try:
            text = _text(file)
            with prefix_errors(f"cannot read the host's rules in {file}"):
                named = outputs(config := parse(text) if text.strip() else {})
        except InputError as error:
            if is_near:
                raise
            faults.append(str(error))  # It may well be another site's.
            continue
        published = {os.path.realpath(file.parent / each.replace("\\", "/").lstrip("/")) for each in named}
        if file.parent == root or (str(root) in published if named else is_near):
            return file, config
    return None


def read_rules(root: Path, base: str, faults: list[str]) -> Router | None:
    """Returns None if the folder has no rules. Raises InputError, or adds to `faults` if the rest can be used."""

    def read(file: Path, reader: Callable[..., Iterator[Rule]], *arguments: object) -> list[Rule]:
        found: list[str] = []
        with prefix_errors(f"cannot read the host's rules in {file}"):
            rules = list(reader(*arguments, found))
        faults.extend(f"{file}, {fault}" for fault in found)
        return rules

    toml = _config(root, "netlify.toml", tomllib.loads, netlify.outputs, faults)
    rules, functions, finds_html = [], ["/.netlify/"], True
    if _is_file(file := root / "_redirects"):
        marks = (place / name for place in (root, root.parent) for name in CLOUDFLARE_FILES)
        is_cloudflare = urls.origin_of(base).endswith(CLOUDFLARE_DOMAINS) or (not toml and any(map(_is_file, marks)))
        rules += read(file, netlify.redirects_file, _text(file), is_cloudflare)
    if toml:
        rules += read(toml[0], netlify.config_rules, toml[1])
    if found := _config(root, "vercel.json", json.loads, vercel.outputs, faults):
        file, config = found
        more = read(file, vercel.config_rules, config)
        rules = [*(rule for rule in more if rule.is_forced), *rules, *(rule for rule in more if not rule.is_forced)]
        functions += ["/api/"] if (file.parent / "api").is_dir() and file.parent != root else []
        finds_html = config.get("cleanUrls") is not False  # If it is absent, a framework's preset may turn it on.
    return Router(rules, base, tuple(functions), finds_html) if rules or found else None
