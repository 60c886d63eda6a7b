"""Finds and reads a survey's results file."""

import json
from collections.abc import Iterator
from itertools import tee
from pathlib import Path

from linkdiver.errors import InputError
from linkdiver.survey import json_shapes, raw_text
from linkdiver.survey.findings import Site

SUFFIXES = {"text": ".txt", "json": ".json"}


def latest_results(folder: Path) -> Path | None:
    files = folder.glob("crawl--????-??-??--??-??-??.*")
    return max((file for file in files if file.suffix in SUFFIXES.values()), default=None)


def read_results(file: Path) -> Iterator[Site]:
    """The sites in raw text or in either JSON shape."""
    try:
        with file.open(encoding="utf-8-sig") as opened:
            lines, ahead = tee(opened)  # it may be a pipe, which cannot be read twice
            is_json = next(filter(str.strip, ahead), "").lstrip().startswith(("[", "{"))
            del ahead  # or every line would be kept for it
            yield from json_shapes.read_sites(json.loads("".join(lines))) if is_json else raw_text.read_sites(lines)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text; save it with that encoding") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: {error}") from None
