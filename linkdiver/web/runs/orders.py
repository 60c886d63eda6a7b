"""What a run was asked to do, without its secrets. It is kept beside the run, so that a restart loses no request."""

import fcntl
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, Self

from linkdiver.errors import InputError
from linkdiver.model import urls
from linkdiver.model.secrets import MASK
from linkdiver.options.check import Options
from linkdiver.options.declaration import field_name
from linkdiver.options.lists.url_list import Listed, UrlList
from linkdiver.options.saved_state import SavedState
from linkdiver.options.secret_values import secrets_of
from linkdiver.store.output_dir import JUDGED, ORDERS, OutputDir, replacing
from linkdiver.store.run import RunInfo
from linkdiver.web.runs.request_options import FOR_A_LIST, FOR_A_PAGE, FOR_A_SITE, options_of

WAITING, DONE = ".waiting", ".json"
SETTABLE = FOR_A_SITE | FOR_A_LIST


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | frozenset):
        return [_plain(each) for each in value]
    return value.pattern if isinstance(value, re.Pattern) else value


@dataclass(frozen=True)
class Order:
    request: dict[str, Any]  # as the API takes it
    headers: list[str]  # the names of those that were sent, whose values may be secrets
    listed: dict[str, Any] | None = None

    @classmethod
    def of(cls, options: Options) -> Self:
        request = {name: _plain(getattr(options, name)) for name in options.given & SETTABLE.keys() - {"header"}}
        if listed := options.listed:
            request |= {"base_url": listed.base} if listed.base else {}
            rows = {"name": listed.name, "files": listed.files, "left_out": listed.left_out}
            kept = rows | {"had_passwords": bool(listed.logins)}
        else:
            request["url"], kept = options.start_urls, None
        request, kept = secrets_of(options, SavedState([], [])).mask_within([request, kept])
        return cls(request, sorted({name for headers in options.origin_headers.values() for name in headers}), kept)

    @classmethod
    def like(cls, info: RunInfo) -> Self:
        """For a run that has no order, such as one of the command line."""
        if info.folder:
            raise InputError("a folder can be checked again only from the command line")
        if "list" in info.crawl:
            raise InputError("this run's list was not uploaded here; give it to the form on the first page")
        shape = {field_name(key): value for key, value in info.crawl.items() if value} | info.settings
        headers = {name for names in shape.pop("header", {}).values() for name in names}
        headers |= {"Cookie"} if shape.keys() & {"cookies", "storage_state"} else set()
        names = shape.keys() & (FOR_A_PAGE if info.is_dive else FOR_A_SITE)
        return cls({name: shape[name] for name in names} | {"url": info.start}, sorted(headers))

    def options(self, login: dict[str, Any]) -> Options:
        """`login` holds a request's credentials. They also restore what was masked for being one of them."""
        secrets = secrets_of(self._options(login), SavedState([], []))
        text = MASK.sub(lambda mask: json.dumps(secrets.unmask(mask[0]))[1:-1], json.dumps(vars(self)))
        return Order(**json.loads(text))._options(login)

    def _options(self, login: dict[str, Any]) -> Options:
        if not self.listed:
            return options_of(self.request | login, FOR_A_SITE)
        if self.listed["had_passwords"]:
            raise InputError("addresses in this list had passwords, which are never stored; upload it again")
        options = options_of(self.request | login, FOR_A_LIST)
        files = {file: [Listed(*row) for row in rows] for file, rows in self.listed["files"].items()}
        listed = UrlList(self.listed["name"], options.base_url, files=files, left_out=self.listed["left_out"])
        listed.count_origins(urls.Rewrites())
        return replace(options, listed=listed)


def can_be_repeated(run: Path, info: RunInfo) -> bool:
    return not info.folder and ("list" not in info.crawl or order_beside(run) is not None)


def read_order(file: Path) -> Order | None:
    with suppress(OSError, ValueError, TypeError):  # Without it, the run itself still says what was checked.
        return Order(**json.loads(file.read_bytes()))
    return None


def order_beside(run: Path) -> Order | None:
    files = (run.parent.parent / ORDERS / (run.stem + suffix) for suffix in (DONE, WAITING))
    return next(filter(None, map(read_order, files)), None)


class WaitingOrder:
    """The file of an order that has not been carried out. Its lock keeps another server of this OUT from taking it."""

    def __init__(self, path: Path) -> None:
        self.path, self.out = path, path.parent.parent
        self._lock: BinaryIO = path.open("rb")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            self._lock.close()
            raise

    @classmethod
    def save(cls, run_id: str, options: Options) -> Self | None:
        """None if it cannot be written, or if a request could not have set these options."""
        if options.given <= SETTABLE.keys():
            with suppress(OSError):  # The check will say what is wrong with the folder.
                (folder := options.out / ORDERS).mkdir(parents=True, exist_ok=True)
                with replacing(folder / (run_id + WAITING)) as file:
                    file.write(json.dumps(vars(Order.of(options))).encode())
                return cls(folder / (run_id + WAITING))
        return None

    @classmethod
    def left_in(cls, folder: Path) -> Iterator[Self]:
        """Those that no running server holds, in the OUT folders in this folder."""
        for path in folder.glob(f"*/{ORDERS}/[0-9]*{WAITING}"):
            with suppress(OSError):
                yield cls(path)

    def end(self) -> None:
        """An order is kept for as long as its run is."""
        with self._lock, suppress(OSError):
            self.path.replace(self.path.with_suffix(DONE))
            for order in self.path.parent.glob(f"*{DONE}"):
                if not (OutputDir(self.out).runs / (order.stem + JUDGED)).exists():
                    order.unlink()
