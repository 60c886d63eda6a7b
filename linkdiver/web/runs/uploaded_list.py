"""A list of addresses that comes in a request's body. Its name is only a label, and no file is opened."""

import binascii
import re
from base64 import b64decode
from hashlib import sha256
from pathlib import Path
from typing import Any

from linkdiver.errors import InputError, prefix_errors
from linkdiver.model.printable import printable
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.config import with_list
from linkdiver.options.declaration import as_flag
from linkdiver.web.runs.request_options import FOR_A_LIST, options_of

LARGEST_LIST = 10 * 10**6
LARGEST_LIST_BODY = LARGEST_LIST * 3 // 2  # Base64 and JSON's escapes take more room than the list does.
LONGEST_NAME = 100


def _content(text: Any, file: Any) -> bytes:
    if bool(text) == bool(file):
        raise InputError("give a list either as text or as a file")
    with prefix_errors("text" if text else "file"):
        try:
            content = (
                values.text(text).encode() if text else b64decode("".join(values.text(file).split()), validate=True)
            )
        except binascii.Error:
            raise ValueError("expected the file's content in Base64; a request cannot name a file") from None
    if len(content) > LARGEST_LIST:
        raise InputError(f"a list may have at most {LARGEST_LIST // 10**6} MB; split it")
    return content


def list_options(body: dict[str, Any]) -> Options:
    """History follows a list's name, so lists without one are compared only if they are the same."""
    content = _content(body.pop("text", None), body.pop("file", None))
    with prefix_errors("name"):
        name = printable(re.split(r"[/\\]", values.text(body.pop("name", None) or ""))[-1]).strip(". ")[-LONGEST_NAME:]
    options = options_of(body, FOR_A_LIST)
    label = Path(name or f"list-{sha256(content).hexdigest()[:6]}")
    return with_list(options, label, options.given, as_flag, content)
