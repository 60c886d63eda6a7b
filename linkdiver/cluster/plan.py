"""How a run's requests are made, as its workers are told. Of a secret they get only the means to recognise it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import scrypt
from pathlib import Path
from typing import Any, Self, get_type_hints

import msgspec

from linkdiver.cluster.options import WorkerOptions
from linkdiver.errors import InputError
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.declaration import as_flag
from linkdiver.options.saved_state import SavedState

SHARED = (
    *("scope", "include", "exclude", "no_external", "ignore_robots", "strip_param", "remap"),
    *("timeout", "concurrency", "retries", "user_agent", "allow_private", "trust_start", "render", "browser", "given"),
    "delay",
)
SECRET_FILES = ("cookies", "storage_state")


def _digest(secret: str, salt: bytes) -> bytes:
    return scrypt(secret.encode(errors="replace"), salt=salt, n=2**14, r=8, p=1)


def _content(file: Path) -> str:
    return repr(SavedState.read(None, file))


class Header(msgspec.Struct):
    origin: str
    name: str
    template: str | None  # as it was written, if it is filled in from the environment
    digest: bytes

    def _candidates(self, own: WorkerOptions) -> Iterator[str]:
        yield from (value for name, value in own.header if name.lower() == self.name.lower())
        with suppress(ValueError):
            if self.template:
                yield values.header_value(self.template)

    def value(self, own: WorkerOptions, salt: bytes) -> str:
        # The digest also keeps a stranger from posting a run that sends our secrets to a site of theirs.
        for value in self._candidates(own):
            if _digest(value, salt) == self.digest:
                return value
        names = " and ".join(values.VARIABLE.findall(self.template or ""))
        remedy = f"set {names} as the coordinator has it" if names else "pass the same value with -H"
        raise InputError(f"the worker lacks the run's header {self.name} for {self.origin}; {remedy}")


class Plan(msgspec.Struct):
    start: list[str]
    shared: dict[str, Any]
    salt: bytes
    headers: list[Header]
    files: dict[str, bytes]  # the digest of each of SECRET_FILES that the run has

    @classmethod
    def of(cls, options: Options) -> Self:
        salt = os.urandom(16)
        shared = {name: getattr(options, name) for name in SHARED}
        headers = [
            Header(origin, name, getattr(value, "template", None), _digest(value, salt))
            for origin, given in options.origin_headers.items()
            for name, value in given.items()
        ]
        files = {name: _digest(_content(file), salt) for name in SECRET_FILES if (file := getattr(options, name))}
        plain = msgspec.to_builtins(shared, enc_hook=lambda regexp: [regexp.pattern, regexp.flags])
        return cls(options.start_urls, plain, salt, headers, files)

    def options(self, own: WorkerOptions) -> Options:
        """Raises InputError if the worker lacks one of the run's secrets."""
        types = get_type_hints(Options)
        shared = {
            name: msgspec.convert(self.shared[name], types[name], dec_hook=lambda _, regexp: re.compile(*regexp))
            for name in SHARED
        }
        headers: dict[str, dict[str, str]] = {}
        for header in self.headers:
            headers.setdefault(header.origin, {})[header.name] = header.value(own, self.salt)
        for name in filter(self.files.__contains__, SECRET_FILES):
            shared[name] = file = getattr(own, name)
            if not file or _digest(_content(file), self.salt) != self.files[name]:
                raise InputError(f"the worker lacks the run's {as_flag(name)}; pass it a copy of that file")
        return Options(tuple(self.start), headers=headers, **shared)
