"""The REST API. Each function's docstring is its summary in the OpenAPI description."""

import asyncio
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from linkdiver.errors import InputError, prefix_errors
from linkdiver.exception import CheckError
from linkdiver.library.site_map import map_json, map_options
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.scratch import Scratch
from linkdiver.store.run import Run
from linkdiver.web.app_state import AppState, file_of, state_of
from linkdiver.web.explorer import answers
from linkdiver.web.explorer.capture import capture_of
from linkdiver.web.graph import nodes
from linkdiver.web.query_pool import QUERY_SECONDS, VIEW_SECONDS
from linkdiver.web.routes import again, comparison, parameters
from linkdiver.web.routes.workbook import XLSX, workbook_of
from linkdiver.web.runs.crawls import Crawl, Kind, Stage
from linkdiver.web.runs.request_options import FOR_A_PAGE, FOR_A_SITE, options_of
from linkdiver.web.runs.uploaded_list import list_options

JSON = "application/json"
USUAL_LIMIT, HIGHEST_LIMIT = 100, 10_000
HANG_UP_SECONDS = 0.5  # This is how often /sitemap looks whether its client is still there.


def _accepted(state: AppState, crawl: Crawl) -> Response:
    return JSONResponse(state.status(crawl.id).json(), 202, {"Location": f"/api/runs/{crawl.id}"})


def _download(content: bytes, name: str, media_type: str) -> Response:
    return Response(content, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, media_type)


def _start(request: Request, kind: Kind, options: Options) -> Response:
    state = state_of(request)
    return _accepted(state, state.crawls.start(kind, state.crawls.placed(kind, options)))


def window_of(request: Request) -> tuple[int, int]:
    return parameters.number(request, "offset", 0), parameters.number(request, "limit", USUAL_LIMIT, HIGHEST_LIMIT)


def _to_compare(request: Request) -> tuple[Path, Path]:
    return comparison.files_to_compare(state_of(request), request.path_params["id"], request.query_params.get("old"))


async def list_runs(request: Request) -> Response:
    """List the latest runs, newest first"""
    return JSONResponse({"runs": [status.json() for status in state_of(request).statuses()]})


async def start_check(request: Request) -> Response:
    """Start a check of a site"""
    return _start(request, Kind.CHECK, options_of(await parameters.body(request), FOR_A_SITE))


async def start_site(request: Request) -> Response:
    """Start a check of the [[site]] with this `name` in the server's configuration, unless one is under way"""
    state, name = state_of(request), (await parameters.body(request)).get("name")
    if not (state.scheduler and isinstance(name, str) and name in state.scheduler.sites.schedules):
        raise HTTPException(404, f"the server's configuration has no site '{name}'")
    options = await asyncio.to_thread(state.scheduler.sites.options, name)
    return _accepted(state, state.crawls.under_way(options) or state.crawls.start(Kind.CHECK, options))


async def start_list(request: Request) -> Response:
    """Start a check of a list or a redirect map, given as `text`, or as a `file` in Base64 with its `name`"""
    body = await parameters.body(request)
    return _start(request, Kind.CHECK, await state_of(request).pool.run(VIEW_SECONDS, list_options, body))


async def start_map(request: Request) -> Response:
    """Start a crawl for a site's graph. It is kept apart from the site's checks"""
    body = {"scope": "origin", "no_external": True} | await parameters.body(request)
    return _start(request, Kind.MAP, options_of(body, FOR_A_SITE))


async def start_dive(request: Request) -> Response:
    """Start a run that reads the links of one page in a browser"""
    state, body = state_of(request), await parameters.body(request)
    with prefix_errors("fetch"):
        fetch = values.switch(body.pop("fetch", False))
    options = options_of(body, FOR_A_PAGE)
    crawl = await state.window.dive(str(options.start[0]), fetch) if state.window else state.crawls.dive(options, fetch)
    return _accepted(state, crawl)


async def follow(request: Request) -> Response:
    """Follow a run: its stage, its progress, and the dead links so far"""
    status = state_of(request).status(request.path_params["id"], parameters.number(request, "since", 0))
    return JSONResponse(status.json())


async def cancel(request: Request) -> Response:
    """Cancel a run. One that has begun stores what it has"""
    crawl = state_of(request).crawls.by_id.get(request.path_params["id"])
    if crawl and (crawl.stage is Stage.NEEDS_LOGIN or not crawl.is_over):
        crawl.cancel()
    return await follow(request)


async def refresh(request: Request) -> Response:
    """Start a new run with the same options. A login that the server no longer has must be given again"""
    state, run_id = state_of(request), request.path_params["id"]
    if state.window and state.status(run_id).kind is Kind.DIVE:
        return _accepted(state, await state.window.dive())
    return _accepted(state, again.refresh(state, run_id, await parameters.optional_body(request)))


async def resume(request: Request) -> Response:
    """Finish an interrupted check"""
    state, body = state_of(request), await parameters.optional_body(request)
    return _accepted(state, again.resume(state, request.path_params["id"], body))


async def fetch(request: Request) -> Response:
    """Start a run that requests and judges the very links that a dive found"""
    state, file = state_of(request), file_of(request)
    with Run(file) as run:
        if not run.info.is_dive:
            raise InputError("this run is a check, so its links have been fetched")
        capture = capture_of(run)
    if state.window:
        return _accepted(state, await state.window.fetch(file.stem, capture))
    options = again.options_again(state, file.stem, await parameters.optional_body(request))
    return _accepted(state, state.crawls.dive(options, True, capture))


async def run_options(request: Request) -> Response:
    """Get the options that a run was started with, and the names of its headers, whose values are never told"""
    order = again.order_of(state_of(request), request.path_params["id"])
    name = order.listed and order.listed["name"]
    return JSONResponse({"options": order.request, "headers": order.headers, "list": name})


async def changes(request: Request) -> Response:
    """List the pages that differ from those of another check"""
    answer = await state_of(request).pool.run(
        VIEW_SECONDS, comparison.as_json, *_to_compare(request), *window_of(request)
    )
    return Response(answer, media_type=JSON)


async def save_changes(request: Request) -> Response:
    """Save all the pages that differ from those of another check as CSV"""
    content = await state_of(request).pool.run(VIEW_SECONDS, comparison.as_csv, *_to_compare(request))
    return _download(content, "changes.csv", "text/csv")


async def save_workbook(request: Request) -> Response:
    """Save a run as a workbook for editors"""
    content = await state_of(request).pool.run(VIEW_SECONDS, workbook_of, file := file_of(request))
    return _download(content, f"report-{file.stem}.xlsx", XLSX)


async def links(request: Request) -> Response:
    """Query a run's links"""
    window = window_of(request)
    answer = await state_of(request).pool.run(QUERY_SECONDS, answers.links, parameters.question(request), *window)
    return Response(answer, media_type=JSON)


async def save_links(request: Request) -> Response:
    """Save all of a run's links as CSV"""
    headers = {"Content-Disposition": 'attachment; filename="links.csv"'}
    return StreamingResponse(answers.saved_links(file_of(request)), 200, headers, "text/csv")


async def site_graph(request: Request) -> Response:
    """Get a run's site map as a graph, with a place for each node"""
    focus, find = (request.query_params.get(name, "") for name in ("in", "find"))
    answer = await state_of(request).pool.run(VIEW_SECONDS, nodes.graph, file_of(request), focus, find)
    return Response(answer, media_type=JSON)


def _workers(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise InputError(f'workers must be an integer, not "{text}"') from None


async def sitemap(request: Request) -> Response:
    """Crawl a site, and answer with each page's links and assets"""
    state, given = state_of(request), request.query_params
    for name in ("site", "workers"):
        if not given.get(name):
            raise HTTPException(412, f'Missing query parameter "{name}"')
    try:
        with Scratch() as out:
            crawl = state.crawls.outline(map_options(given["site"], _workers(given["workers"]), out))
            while not crawl.task.done():
                await asyncio.wait([crawl.task], timeout=HANG_UP_SECONDS)
                if await request.is_disconnected():
                    crawl.cancel()
            if not crawl.file:
                raise CheckError(crawl.error or "the crawl was cancelled")
            return Response(await state.pool.run(VIEW_SECONDS, map_json, crawl.file), media_type=JSON)
    except (InputError, CheckError) as error:
        raise HTTPException(500, str(error)) from None
