"""Answers a shared address of a run that has been deleted with the same view of its site's latest run."""

from collections.abc import Awaitable, Callable
from functools import wraps

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from linkdiver.web.app_state import state_of
from linkdiver.web.replies import session_of
from linkdiver.web.templating import render

View = Callable[[Request], Awaitable[Response]]


def offering_latest(view: View) -> View:
    @wraps(view)
    async def answer(request: Request) -> Response:
        try:
            return await view(request)
        except HTTPException as error:
            if error.status_code == 404 and (offer := _offer(request)):
                return offer
            raise

    return answer


def _offer(request: Request) -> Response | None:
    state, deleted = state_of(request), request.path_params["id"]
    if deleted not in state.known_runs or state.archive.find(deleted):
        return None
    for run_id, info in state.archive.latest():
        if state.known_runs.is_like(deleted, (latest := state.status(run_id)).kind, info):
            address = f"{request.url.path.replace(deleted, run_id, 1)}?{request.url.query}".removesuffix("?")
            page = render("deleted.html", latest=latest, address=address, can_sign_out=bool(session_of(request)))
            return HTMLResponse(page, 404)
    return None
