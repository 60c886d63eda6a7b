"""Reads a request's query string and body."""

import json
from collections.abc import Mapping
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from linkdiver.errors import InputError, prefix_errors
from linkdiver.options import values
from linkdiver.web.app_state import file_of
from linkdiver.web.explorer.answers import Question
from linkdiver.web.explorer.controls import ORDERS
from linkdiver.web.explorer.saved_queries import Subject


def number(request: Request, name: str, default: int, most: int = 10**9) -> int:
    with prefix_errors(name):
        return values.number(0, most)(request.query_params.get(name, default))


def subject(given: Mapping[str, Any]) -> Subject:
    with prefix_errors("rows"):
        return Subject(values.OneOf(*Subject)(given.get("rows") or Subject.LINKS))


def question(request: Request, rows: Subject = Subject.LINKS) -> Question:
    sort = request.query_params.get("sort")
    with prefix_errors("sort"):
        order = values.OneOf(*ORDERS[rows.kind])(sort) if sort else None
    return Question(file_of(request), request.query_params.get("q", ""), order, rows)


async def optional_body(request: Request) -> dict[str, Any]:
    return await body(request) if await request.body() else {}


async def body(request: Request) -> dict[str, Any]:
    # No form can send this type, so it also stops another site's form in a browser that hides where it is.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "send a JSON object, with Content-Type: application/json")
    try:
        parsed = json.loads(await request.body())
        json.dumps(parsed, ensure_ascii=False).encode()  # half a surrogate pair is valid JSON, but no text
        return values.table(parsed)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the body is not a JSON object: {error}") from None
