"""The version of a script, or of data, that a page's anchors depend on."""

from typing import NamedTuple


class Version(NamedTuple):
    digest: str  # of its content, or the reason that there is none
    etag: str | None = None
    last_modified: str | None = None
