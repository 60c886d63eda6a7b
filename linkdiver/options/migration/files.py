"""Finds and reads the files that other checkers keep their settings in."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from linkdiver.errors import InputError, prefix_errors
from linkdiver.options import values
from linkdiver.options.config_file import read_toml
from linkdiver.options.migration import linkinator, lychee
from linkdiver.options.migration.draft import Draft
from linkdiver.options.text_file import read_text

PYPROJECT = Path("pyproject.toml")
# Files are taken in this order, since lychee's `include` makes exceptions to its ignore file too.
KINDS = LIST, LYCHEE, LINKINATOR = ".txt", ".toml", ".json"


def tool_table(file: Path, name: str) -> Any:
    """The file's [tool.NAME], or None."""
    tools = read_toml(file).get("tool") if file.is_file() else None
    return tools.get(name) if isinstance(tools, dict) else None


def usual_files() -> list[Path]:
    """Those that the tools would read in the working folder."""
    files = [file for file in map(Path, (".lycheeignore", "lychee.toml", "linkinator.config.json")) if file.is_file()]
    return files + [PYPROJECT] * bool(Path("lychee.toml") not in files and tool_table(PYPROJECT, "lychee"))


def _read_json(file: Path) -> Any:
    text = read_text(file)
    with prefix_errors(file):
        return json.loads(text)


def _kind_of(file: Path) -> str:
    kind = LIST if "ignore" in file.name.lower() and file.suffix.lower() not in KINDS else file.suffix.lower() or LIST
    if kind not in KINDS:
        raise InputError(f"{file}: expected lychee's .toml, linkinator's .json, or a .txt with a regexp on each line")
    return kind


def take_files(draft: Draft, files: Sequence[Path]) -> None:
    """Raises InputError for a file that cannot be read, since half a configuration would mislead."""
    for file in sorted(files, key=lambda file: KINDS.index(_kind_of(file))):
        if (kind := _kind_of(file)) == LIST:
            text = read_text(file)
            with draft.taking(f"{file}:"):
                lychee.take_ignore_file(draft, text)
            continue
        content = _read_json(file) if kind == LINKINATOR else tool_table(file, "lychee") or read_toml(file)
        with prefix_errors(file):
            settings = values.table(content)
        with draft.taking(f"{file}:"):
            (linkinator if kind == LINKINATOR else lychee).take_config(draft, settings)
