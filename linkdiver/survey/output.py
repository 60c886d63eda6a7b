"""A survey's files. Each site is added whole, so the files can be read, and the survey resumed, at any moment."""

import fcntl
import json
import mmap
import os
import time
from contextlib import suppress
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path

from linkdiver.errors import InputError
from linkdiver.survey import details, json_shapes, raw_text
from linkdiver.survey.findings import Site
from linkdiver.survey.results import SUFFIXES, latest_results, read_results

ARRAY_END = b"\n]\n"


class Output:
    """The results file, and beside it the details and the JSON Lines of the user's script."""

    def __init__(self, folder: Path, format_: str, resume: bool) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self.path = (resume and latest_results(folder)) or _new_file(folder, SUFFIXES[format_])
            self.script_path = self.path.with_suffix(".jsonl")
            self._details_path = self.path.with_suffix(details.SUFFIX)
            self._file = FileIO(self.path, "r+")
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._is_json = self.path.suffix == SUFFIXES["json"]
            self._mend()
            self.done = {site.hostname for site in read_results(self.path)}
            self._drop_stray_lines(self.script_path, "site")
            self._drop_stray_lines(self._details_path, "hostname")
        except BlockingIOError:
            raise InputError(f"another survey is still writing {self.path}") from None
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None

    def add(self, site: Site) -> None:
        # The results file goes last, since a site counts as done once it is there.
        results = [{"site": site.hostname, "page": page.url, **each} for page in site.pages for each in page.results]
        _append(self.script_path, "".join(json.dumps(result) + "\n" for result in results))
        _append(self._details_path, details.line_for(site))
        size = self._file.seek(0, os.SEEK_END)
        if self._is_json:
            comma = b"," if size > len(b"[" + ARRAY_END) else b""
            entry = comma + b"\n" + json.dumps(json_shapes.direct(site)).encode()
            self._write(size - len(ARRAY_END), entry, ARRAY_END)
        else:
            self._write(size, raw_text.site_text(site).encode(), b"")

    def _write(self, offset: int, entry: bytes, ending: bytes) -> None:
        self._file.seek(offset)
        try:
            rest = memoryview(entry + ending)
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError:  # a full disk: leave the file as it was
            self._end_at(offset, ending)
            raise

    def _end_at(self, offset: int, ending: bytes) -> None:
        self._file.truncate(offset)
        os.pwrite(self._file.fileno(), ending, offset)

    def _mend(self) -> None:
        """Drops a last site that was cut short, as by a power failure."""
        if self._file.seek(0, os.SEEK_END) == 0:
            self._end_at(0, b"[" + ARRAY_END if self._is_json else b"")
            return
        with mmap.mmap(self._file.fileno(), 0) as content:
            if not self._is_json:
                last = content.rfind(b"\n" + raw_text.SITE.encode()) + 1
                if not content[last:].partition(b"\n")[2].endswith(b"\n"):
                    self._end_at(last, b"")
            elif content[:3] not in (b"[", b"[\n", b"[\n{", b"[\n]"):
                raise InputError(f"cannot add to {self.path}: it has been rewritten since the survey")
            elif content[-3:] != ARRAY_END:
                self._end_at(max(content.rfind(b",\n{"), 1), ARRAY_END)

    def _drop_stray_lines(self, path: Path, key: str) -> None:
        """Drops the lines for a site that never reached the results file, and will be surveyed again."""
        with suppress(FileNotFoundError), path.open("r+b") as file:
            kept = 0
            for line in file:
                with suppress(ValueError, KeyError, TypeError):
                    if line.endswith(b"\n") and json.loads(line)[key] in self.done:
                        kept = file.tell()
            file.truncate(kept)

    def close(self) -> None:
        self._file.close()


def _append(path: Path, text: str) -> None:
    if text:
        with path.open("a", encoding="utf-8") as file:
            file.write(text)


def _new_file(folder: Path, suffix: str) -> Path:
    while True:
        path = folder / f"crawl--{datetime.now(UTC):%Y-%m-%d--%H-%M-%S}{suffix}"
        with suppress(FileExistsError):
            if not any(folder.glob(f"{path.stem}*")):
                path.touch(exist_ok=False)
                return path
        time.sleep(0.2)  # another survey began in this very second
