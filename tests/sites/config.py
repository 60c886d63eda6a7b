"""Writes a configuration with many sites, and checks them."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import RunInfo
from tests.command import linkdiver, query


def toml(table):
    return "".join(f"{key.replace('_', '-')} = {json.dumps(value)}\n" for key, value in table.items())


def configure(folder, top="", **sites):
    """A site is a server, a URL, or a dict of its keys."""
    text = top + "\n"
    for name, site in sites.items():
        keys = site if isinstance(site, dict) else {"start": getattr(site, "url", site)}
        text += f"[[site]]\n{toml({'name': name} | keys)}"
    (folder / "linkdiver.toml").write_text(text)
    return folder / "linkdiver.toml"


def check_all(folder, *arguments, **options):
    return linkdiver("check", "--all", "--out", "out", *arguments, cwd=folder, **options)


def findings(folder, site):
    return {link["href"]: f"{link['verdict']} {link['reason']}" for link in query(folder / "out/sites" / site)}


def backdate(folder, days):
    with closing(sqlite3.connect(OutputDir(folder).files()[0])) as db, db:
        info = RunInfo.load(db)
        info.started = (datetime.now(UTC) - timedelta(days)).isoformat(timespec="seconds")
        info.save(db)
