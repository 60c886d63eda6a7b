"""Hands the sites of a configuration file to scrapyd, one job for each."""

import json
import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from linkdiver.errors import InputError, prefix_errors
from linkdiver.model import urls
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.declaration import as_flag, declarations

PROJECT = "linkdiver"
TIMEOUT_SECONDS = 60  # Before its first job, scrapyd starts the project to list its spiders.
MAY_BE_SECRET = ("header", "notify", "redis", "webhook")
WRITTEN_PASSWORD = re.compile(r"://[^/:]*:(?!\$\{\w+\}@)[^/@]+@")


class ScrapydError(Exception):
    pass


def _argument(name: str, given: Any) -> str:
    """A flag's value, as the spider takes it in the daemon's folder."""
    declared = declarations(Options)[name]
    each = list(given) if declared.repeats else [given]
    if name in MAY_BE_SECRET and not all(map(values.VARIABLE.search, each)):
        raise InputError(f"scrapyd shows each job's arguments; put {as_flag(name)} in the file, or write ${{NAME}}")
    if any(WRITTEN_PASSWORD.search(str(one)) for one in each):
        raise InputError(f"scrapyd shows each job's arguments, and {as_flag(name)} has a password; put it in the file")
    if declared.read is values.path:
        each = [str(values.path(one).absolute()) for one in each]
    return json.dumps(each) if declared.repeats else str(each[0])


def _post(url: str, login: str | None, form: Mapping[str, str]) -> str:
    request = Request(url, urlencode(form).encode())
    if login:
        request.add_unredirected_header("Authorization", login)
    try:
        with urlopen(request, timeout=TIMEOUT_SECONDS) as reply:
            answer = json.load(reply)
        if answer["status"] == "ok":
            return str(answer["jobid"])
        cause = str(answer["message"]).strip().rpartition("\n")[2]
    except HTTPError as error:
        cause = f"status {error.code}" + "; put USER:PASSWORD@ before its host" * (error.code == 401)
    except (OSError, HTTPException) as error:
        reason = getattr(error, "reason", error)
        cause = getattr(reason, "strerror", None) or str(reason)
    except (ValueError, LookupError, TypeError):
        cause = "that is not the answer of a scrapyd"
    raise ScrapydError(f"{url}: {cause}")


def schedule(daemon: str, file: Path, names: Sequence[str], given: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Gives each site with the id of its job. Raises InputError before the first, or ScrapydError."""
    with prefix_errors("--scrapyd"):
        address, login = urls.split_login(values.web_url(values.header_value(values.with_login(daemon))))
    form = {name: _argument(name, value) for name, value in {**given, "config": file}.items()}
    form |= {"project": PROJECT, "spider": "site", "_batch": uuid.uuid4().hex}
    url = address.removesuffix("schedule.json").removesuffix("/") + "/schedule.json"
    for name in names:
        yield name, _post(url, login, form | {"site": name})
