"""A survey as converted JSON."""

import json
from collections.abc import Iterable
from textwrap import indent
from typing import BinaryIO

from linkdiver.survey.findings import Site
from linkdiver.survey.json_shapes import converted


def write(sites: Iterable[Site], name: str, file: BinaryIO) -> None:
    """Writes site by site, so that memory does not grow with the survey."""
    opening, written = b'{\n  "sites": [', False
    for site in sites:
        entry = indent(json.dumps(converted(site), indent=2), "    ")
        file.write((b"," if written else opening) + b"\n" + entry.encode())
        written = True
    file.write((b"\n  " if written else opening) + b"]\n}\n")
