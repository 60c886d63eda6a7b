"""The parts that the explorer's scripts ask for."""

import re
from dataclasses import replace
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from linkdiver.errors import InputError, prefix_errors
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.store.run import Run
from linkdiver.web.app_state import AppState, file_of, state_of
from linkdiver.web.explorer import answers, capture
from linkdiver.web.query_pool import QUERY_SECONDS, VIEW_SECONDS
from linkdiver.web.routes import again, parameters
from linkdiver.web.routes.api import JSON
from linkdiver.web.runs.request_options import preview_of

LINK_ID = re.compile("[0-9]{1,18}")


def _link_id(value: object) -> int:
    with prefix_errors("link"):
        if not LINK_ID.fullmatch(text := values.text(value)):
            raise ValueError("expected a link's id")
        return int(text)


async def rows(request: Request) -> Response:
    question = parameters.question(request, parameters.subject(request.query_params))
    group, offset, end = (parameters.number(request, name, 0) for name in ("group", "offset", "end"))
    answer = await state_of(request).pool.run(QUERY_SECONDS, answers.listing, question, group, offset, end)
    return Response(answer, media_type=JSON)


def _with_login(options: Options, state: AppState, run_id: str, login: dict[str, Any]) -> Options:
    """Each header still goes only to the origin that the run sent it to."""
    try:
        first = again.options_again(state, run_id, login)
    except InputError:
        if login:
            raise
        return options  # The app cannot repeat this run, but most pages need no login.
    if first.site:  # The configuration's login is for checks, not for showing its pages to the app's users.
        return options
    return replace(options, headers=first.origin_headers, cookies=first.cookies, storage_state=first.storage_state)


async def preview(request: Request) -> Response:
    """Starts a dive of one of the run's pages, with the run's login. With `link`, its screenshot shows that link."""
    state, file, body = state_of(request), file_of(request), await parameters.body(request)
    with Run(file) as run:
        options, folder = preview_of(run, str(body.get("page")))
    if run.info.is_dive and (first := state.crawls.by_id.get(file.stem)):
        options = first.options  # Its headers, or the fragment of its address, may be what shows the link.
    elif not folder:
        options = _with_login(options, state, file.stem, {name: body[name] for name in body.keys() - {"page", "link"}})
    sought = None
    if "link" in body:
        sought = await state.pool.run(VIEW_SECONDS, capture.sought_link, file, _link_id(body["link"]))
    return JSONResponse({"id": state.crawls.preview(options, folder, sought=sought).id}, 202)


async def element(request: Request) -> Response:
    """Tells what a dive of its page saw of one of the run's links."""
    state, given = state_of(request), request.query_params
    wanted = file_of(request), _link_id(given.get("link", "")), state.file(given.get("dive", ""))
    return JSONResponse(await state.pool.run(VIEW_SECONDS, capture.element_in, *wanted))


ROUTES = [
    Route("/runs/{id}/rows", rows),
    Route("/runs/{id}/preview", preview, methods=["POST"]),
    Route("/runs/{id}/element", element),
]
