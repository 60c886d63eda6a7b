"""The API's page queries and saved queries. Each endpoint's docstring is its summary in the OpenAPI description."""

import re
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from linkdiver.errors import InputError, prefix_errors
from linkdiver.options import values
from linkdiver.options.saved_state import SavedState
from linkdiver.options.secret_values import secrets_of
from linkdiver.store.run import Run
from linkdiver.web.app_state import file_of, state_of
from linkdiver.web.explorer import answers
from linkdiver.web.explorer.saved_queries import SavedQueries, Subject
from linkdiver.web.query_pool import QUERY_SECONDS
from linkdiver.web.routes import parameters
from linkdiver.web.routes.api import JSON, window_of

LONGEST_TITLE = 100
PASSWORD = re.compile(r"//[^/@:\s]*:[^/\s]+@")


async def pages(request: Request) -> Response:
    """Query a run's pages"""
    window, question = window_of(request), parameters.question(request, Subject.PAGES)
    return Response(await state_of(request).pool.run(QUERY_SECONDS, answers.links, question, *window), media_type=JSON)


def _saved(request: Request) -> SavedQueries:
    with Run(file_of(request)) as run:
        return SavedQueries(state_of(request).archive.out, run.info)


def _listed(saved: SavedQueries) -> Response:
    return JSONResponse({"queries": [each._asdict() for each in saved.listed()]})


def _text(body: dict[str, Any], name: str) -> str:
    with prefix_errors(name):
        if name not in body:
            raise ValueError("it is missing")
        return values.text(body[name]).strip()


def _holds_secret(request: Request, text: str) -> bool:
    """Whether it has a password in an address, or a secret of any crawl that the server remembers."""
    crawls = state_of(request).crawls.by_id.values()
    known = (secrets_of(crawl.options, SavedState.read(None, None)) for crawl in crawls)
    return bool(PASSWORD.search(text)) or any(secrets.mask(text) != text for secrets in known)


async def saved_queries(request: Request) -> Response:
    """List the saved queries of a run's site"""
    return _listed(_saved(request))


async def save_query(request: Request) -> Response:
    """Save a query for a run's site, whose reports then have a section for it"""
    body = await parameters.body(request)
    rows, title, query = parameters.subject(body), _text(body, "title"), _text(body, "query")
    if not (0 < len(title) <= LONGEST_TITLE and title.isprintable()):
        raise InputError(f"a title is one line of 1 to {LONGEST_TITLE} characters")
    if _holds_secret(request, f"{title} {query}"):
        raise InputError("this holds a password or a token, and those are never stored")
    # A query that fails or never ends would take the site's report with it.
    await state_of(request).pool.run(
        QUERY_SECONDS, answers.try_out, answers.Question(file_of(request), query, None, rows)
    )
    (saved := _saved(request)).save(rows, title, query)
    return _listed(saved)


async def remove_query(request: Request) -> Response:
    """Remove a saved query of a run's site"""
    body = await parameters.body(request)
    (saved := _saved(request)).remove(parameters.subject(body), _text(body, "title"))
    return _listed(saved)
