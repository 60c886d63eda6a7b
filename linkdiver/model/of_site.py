"""Which site a run is of, whether it is stored or still under way."""

import json
from hashlib import sha256

from linkdiver.model.source_files import REPOSITORY_URL


class OfSite:
    start: list[str]
    folder: str | None

    @property
    def site_key(self) -> str:
        """The runs of one site have the same, wherever in OUT they lie."""
        return sha256(json.dumps([sorted(self.start), self.folder]).encode()).hexdigest()[:16]

    @property
    def is_of_sources(self) -> bool:
        return self.start == [REPOSITORY_URL]

    @property
    def folder_name(self) -> str | None:
        return "Source files" if self.is_of_sources and self.folder == "." else self.folder
