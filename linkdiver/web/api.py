"""The REST API. Each function's docstring is its summary in the OpenAPI description."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from linkdiver import values
from linkdiver.errors import InputError, blaming
from linkdiver.options import Options
from linkdiver.store.run import Run, RunInfo
from linkdiver.web import explorer, graph, parameters
from linkdiver.web.capture import capture_of
from linkdiver.web.crawls import Crawl
from linkdiver.web.desk import Desk, desk_of, file_of
from linkdiver.web.orders import FOR_A_PAGE, FOR_A_SITE, options_like, options_of
from linkdiver.web.workers import QUERY_SECONDS, VIEW_SECONDS

JSON = "application/json"
USUAL_LIMIT, HIGHEST_LIMIT = 100, 10_000


def _accepted(desk: Desk, crawl: Crawl) -> Response:
    return JSONResponse(desk.status(crawl.id).json(), 202, {"Location": f"/api/runs/{crawl.id}"})


def _options_again(desk: Desk, run_id: str, info: RunInfo) -> Options:
    if crawl := desk.crawls.by_id.get(run_id):
        return crawl.options
    return options_like(info, FOR_A_PAGE if info.is_dive else FOR_A_SITE)


async def list_runs(request: Request) -> Response:
    """List the latest runs, newest first"""
    return JSONResponse({"runs": [status.json() for status in desk_of(request).statuses()]})


async def start_check(request: Request) -> Response:
    """Start a check of a site"""
    desk = desk_of(request)
    return _accepted(desk, desk.crawls.check(options_of(await parameters.body(request), FOR_A_SITE)))


async def start_dive(request: Request) -> Response:
    """Start a run that reads the links of one page in a browser"""
    desk, body = desk_of(request), await parameters.body(request)
    with blaming("fetch"):
        fetch = values.switch(body.pop("fetch", False))
    options = options_of(body, FOR_A_PAGE)
    crawl = await desk.window.dive(str(options.start[0]), fetch) if desk.window else desk.crawls.dive(options, fetch)
    return _accepted(desk, crawl)


async def follow(request: Request) -> Response:
    """Follow a run: its stage, its progress, and the dead links so far"""
    status = desk_of(request).status(request.path_params["id"], parameters.number(request, "since", 0))
    return JSONResponse(status.json())


async def cancel(request: Request) -> Response:
    """Cancel a run. One that has begun stores what it has"""
    crawl = desk_of(request).crawls.by_id.get(request.path_params["id"])
    if crawl and not crawl.is_over:
        crawl.cancel()
    return await follow(request)


async def refresh(request: Request) -> Response:
    """Start a new run of the same site or page"""
    desk, file = desk_of(request), file_of(request)
    with Run(file) as run:
        if desk.window and run.info.is_dive:
            return _accepted(desk, await desk.window.dive())
        options = _options_again(desk, file.stem, run.info)
        return _accepted(desk, desk.crawls.dive(options) if run.info.is_dive else desk.crawls.check(options))


async def fetch(request: Request) -> Response:
    """Start a run that requests and judges the very links that a dive found"""
    desk, file = desk_of(request), file_of(request)
    with Run(file) as run:
        if not run.info.is_dive:
            raise InputError("this run is a check, so its links have been fetched")
        capture, options = capture_of(run), _options_again(desk, file.stem, run.info)
    crawl = await desk.window.fetch(file.stem, capture) if desk.window else desk.crawls.dive(options, True, capture)
    return _accepted(desk, crawl)


async def links(request: Request) -> Response:
    """Query a run's links"""
    window = parameters.number(request, "offset", 0), parameters.number(request, "limit", USUAL_LIMIT, HIGHEST_LIMIT)
    answer = await desk_of(request).workers.run(QUERY_SECONDS, explorer.links, parameters.question(request), *window)
    return Response(answer, media_type=JSON)


async def save_links(request: Request) -> Response:
    """Save all of a run's links as CSV"""
    headers = {"Content-Disposition": 'attachment; filename="links.csv"'}
    return StreamingResponse(explorer.saved_links(file_of(request)), 200, headers, "text/csv")


async def site_graph(request: Request) -> Response:
    """Get a run's site map as a graph, with a place for each node"""
    focus, find = (request.query_params.get(name, "") for name in ("in", "find"))
    answer = await desk_of(request).workers.run(VIEW_SECONDS, graph.graph, file_of(request), focus, find)
    return Response(answer, media_type=JSON)
