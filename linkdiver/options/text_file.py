"""Reads a text file that a user hands us."""

import os
import re
from pathlib import Path

from linkdiver.errors import InputError

PLAIN_WORD = re.compile(r"[A-Z]?[a-z]{1,12}[0-9]?|[A-Z]{1,4}|v?[0-9]{1,8}")


def is_plain(text: str) -> bool:
    """Whether a text is only words and numbers, as a generated secret never is.

    >>> [is_plain(text) for text in ("text/html", "en-GB,en;q=0.9", "docs2.bakery.test", "Zk3pQ9vTx7Lm")]
    [True, True, True, False]
    """
    return all(map(PLAIN_WORD.fullmatch, re.findall("[A-Za-z0-9]+", text)))


def read_credentials(file: Path) -> str:
    """People pass a cookie itself in place of its file, so a name that may be one is not repeated."""
    try:
        return read_text(file)
    except InputError:
        is_name = re.fullmatch(r"[.][a-z]{1,5}", file.suffix) or is_plain(file.name)
        if os.access(file, os.F_OK) or (is_name and not re.search('[=;"]', str(file))):
            raise
    raise InputError(
        "cannot read the file of cookies or storage state: there is none of that name, which is not shown "
        "since it may be a secret. A cookie itself is passed as -H 'Cookie: name=value'"
    )


def read_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text; save it with that encoding") from None
