"""Errors as replies: JSON for the API, a line of text for /sitemap, and a page for people."""

import sqlite3

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response

from linkdiver.errors import InputError
from linkdiver.model.printable import printable
from linkdiver.query import QueryError
from linkdiver.web.access import cookie_name
from linkdiver.web.advice import on_screen
from linkdiver.web.templating import render


class LoginNeeded(HTTPException):
    """A run cannot be repeated as it was, since its credentials were not stored."""

    def __init__(self, headers: list[str]) -> None:
        advice = "Send `user` and `password`, or `header`, or else `without_login`"
        super().__init__(409, f"this run had a login ({', '.join(headers)}), which is never stored. {advice}")
        self.names = headers


def session_of(request: Request) -> str:
    return request.cookies.get(cookie_name(request.headers.get("host", "")), "")


def is_for_people(request: Request) -> bool:
    return not request.scope["path"].startswith("/sitemap") and not _wants_json(request)


def _wants_json(request: Request) -> bool:
    """A link on a page may lead to the API, as a download's does."""
    accepted = request.headers.get("accept", "")
    return accepted == "application/json" or (request.scope["path"].startswith("/api") and "text/html" not in accepted)


def error_reply(request: Request, status: int, message: str, **details: object) -> Response:
    message = printable(on_screen(message))
    if _wants_json(request):
        return JSONResponse({"error": message, **details}, status)
    if is_for_people(request):
        return HTMLResponse(render("error.html", message=message, can_sign_out=bool(session_of(request))), status)
    return PlainTextResponse(f"{message}\n", status)


def on_error(request: Request, error: Exception) -> Response:
    match error:
        case LoginNeeded():
            return error_reply(request, error.status_code, error.detail, needs_headers=error.names)
        case HTTPException():
            return error_reply(request, error.status_code, error.detail)
        case QueryError():
            return error_reply(request, 400, error.cause, position=error.position)
        case sqlite3.DatabaseError():
            return error_reply(request, 500, f"cannot use the run's file: {error}")
    return error_reply(request, 400, str(error))


HANDLERS = dict.fromkeys((HTTPException, InputError, sqlite3.DatabaseError), on_error)
