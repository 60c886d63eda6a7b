"""The pages that people see, and the parts that their scripts ask for."""

from mimetypes import guess_type
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from linkdiver.errors import InputError
from linkdiver.store.run import Run
from linkdiver.web.access import cookie_name
from linkdiver.web.app_state import RunStatus, file_of, state_of
from linkdiver.web.explorer import answers
from linkdiver.web.explorer.capture import screenshot_of
from linkdiver.web.explorer.controls import controls
from linkdiver.web.query_pool import VIEW_SECONDS
from linkdiver.web.replies import session_of
from linkdiver.web.routes import comparison, parameters
from linkdiver.web.routes.deleted_runs import offering_latest
from linkdiver.web.routes.site_list import first_page
from linkdiver.web.runs.crawls import Kind
from linkdiver.web.runs.orders import can_be_repeated
from linkdiver.web.templating import render, static_files

PAGE_OF_DIVE = "SELECT url FROM documents JOIN targets ON targets.id = target"


def _page(template: str, **values: Any) -> Response:
    return HTMLResponse(render(template, **values))


def _frame(request: Request, run: RunStatus | None = None) -> dict[str, Any]:
    """What the bar at the top of each page needs."""
    values = {"can_sign_out": bool(state_of(request).access.token and session_of(request))}
    return values | ({"run": run, "run_id": run.id} if run else {})


async def home(request: Request) -> Response:
    return _page("home.html", **first_page(state_of(request)), **_frame(request))


@offering_latest
async def view(request: Request) -> Response:
    """Each view of a run shows its progress until there is something to see."""
    state, name = state_of(request), request.path_params.get("view", "report")
    if name not in ("report", "explorer", "graph", "changes"):
        raise HTTPException(404)
    status = state.status(request.path_params["id"])
    frame = _frame(request, status)
    if not status.result:
        return _page("progress.html", **frame)
    file = file_of(request)
    if name in ("report", "changes") and status.kind is not Kind.CHECK:
        return RedirectResponse(f"/runs/{status.id}/{'explorer' if status.kind is Kind.DIVE else 'graph'}")
    if name == "changes":
        return await _changes(request, status, frame)
    with Run(file) as run:
        info = run.info
        if info.is_dive and (page := run.db.execute(PAGE_OF_DIVE).fetchone()):
            info.start = [page[0]]  # This is where its redirects led.
    is_configured = bool(state.scheduler and state.scheduler.sites.name_at(file.parent.parent))
    frame |= {"is_configured": is_configured, "can_repeat": is_configured or can_be_repeated(file, info)}
    if name == "report":
        return HTMLResponse(await state.pool.run(VIEW_SECONDS, answers.report, file, state.archive.out, frame))
    is_live = info.is_dive and state.window is not None
    offered = controls(parameters.subject(request.query_params).kind, info)
    return _page(f"{name}.html", **frame, info=info, is_live=is_live, **offered)


async def _changes(request: Request, run: RunStatus, frame: dict[str, Any]) -> Response:
    state = state_of(request)
    others = comparison.other_checks(state, run)
    old_id = request.query_params.get("old") or comparison.previous_of(run, others)
    values = frame | {"others": others, "old_id": old_id}
    if not old_id:
        return _page("no_changes.html", **values)
    files = comparison.files_to_compare(state, run.id, old_id)
    return HTMLResponse(await state.pool.run(VIEW_SECONDS, comparison.page, *files, values))


async def screenshot(request: Request) -> Response:
    with Run(file_of(request)) as run:
        if not (png := run.info.is_dive and screenshot_of(run)):
            raise HTTPException(404, "this run has no screenshot")
    return Response(png, media_type="image/png")


async def highlight(request: Request) -> Response:
    window, body = state_of(request).window, await parameters.body(request)
    if not window or not isinstance(element := body.get("element"), int):
        raise InputError("only an element of a live window can be highlighted")
    await window.highlight(request.path_params["id"], element, bool(body.get("on")))
    return JSONResponse({})


async def sign_in(request: Request) -> Response:
    """Sets the session cookie. `Guard` lets the request through only if it has the token."""
    reply, secure = JSONResponse({}), request.headers.get("origin", "").startswith("https:")
    name, session = cookie_name(request.headers["host"]), state_of(request).access.session
    reply.set_cookie(name, session, httponly=True, secure=secure, samesite="lax")
    return reply


async def sign_out(request: Request) -> Response:
    reply = JSONResponse({})
    reply.delete_cookie(cookie_name(request.headers["host"]))
    return reply


async def static(request: Request) -> Response:
    if (name := request.path_params["name"]) not in static_files():
        raise HTTPException(404)
    return Response(static_files()[name], media_type=guess_type(name)[0])


ROUTES = [
    Route("/", home),
    Route("/session", sign_in, methods=["POST"]),
    Route("/session", sign_out, methods=["DELETE"]),
    Route("/static/{name}", static),
    Route("/runs/{id}", view),
    Route("/runs/{id}/screenshot.png", screenshot),
    Route("/runs/{id}/highlight", highlight, methods=["POST"]),
    Route("/runs/{id}/{view}", view),
]
