"""Errors as replies: JSON for the API, a line of text for /sitemap, and a page for people."""

import sqlite3

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response

from linkdiver.errors import InputError
from linkdiver.model.printable import printable
from linkdiver.query import QueryError
from linkdiver.web.templating import render


def is_for_people(request: Request) -> bool:
    return not request.scope["path"].startswith(("/api", "/sitemap")) and not _wants_json(request)


def _wants_json(request: Request) -> bool:
    return request.scope["path"].startswith("/api") or request.headers.get("accept") == "application/json"


def error_reply(request: Request, status: int, message: str, **details: object) -> Response:
    message = printable(message)
    if _wants_json(request):
        return JSONResponse({"error": message, **details}, status)
    if is_for_people(request):
        return HTMLResponse(render("error.html", message=message), status)
    return PlainTextResponse(f"{message}\n", status)


def on_error(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return error_reply(request, error.status_code, error.detail)
        case QueryError():
            return error_reply(request, 400, error.cause, position=error.position)
        case sqlite3.DatabaseError():
            return error_reply(request, 500, f"cannot use the run's file: {error}")
    return error_reply(request, 400, str(error))


HANDLERS = dict.fromkeys((HTTPException, InputError, sqlite3.DatabaseError), on_error)
