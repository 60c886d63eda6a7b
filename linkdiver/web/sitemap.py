"""`GET /sitemap`, which answers once its crawl has ended."""

import asyncio
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from linkdiver.errors import InputError
from linkdiver.exception import CheckError
from linkdiver.library.site_map import map_options, shortcomings, write_map
from linkdiver.store.run import Run
from linkdiver.web.app_state import state_of
from linkdiver.web.query_pool import VIEW_SECONDS

LOOK_SECONDS = 0.5


def _workers(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise InputError(f'workers must be an integer, not "{text}"') from None


def _written(file: Path) -> bytes:
    with Run(file) as run:
        shortcomings(run)
        write_map(run, content := BytesIO())
    return content.getvalue()


async def sitemap(request: Request) -> Response:
    """Crawl a site, and answer with each page's links and assets"""
    state, given = state_of(request), request.query_params
    for name in ("site", "workers"):
        if not given.get(name):
            raise HTTPException(412, f'Missing query parameter "{name}"')
    try:
        with TemporaryDirectory(prefix="linkdiver-") as out:
            crawl = state.crawls.map(map_options(given["site"], _workers(given["workers"]), Path(out)))
            while not crawl.task.done():
                await asyncio.wait([crawl.task], timeout=LOOK_SECONDS)
                if await request.is_disconnected():
                    crawl.cancel()
            if not crawl.file:
                raise CheckError(crawl.error or "the crawl was cancelled")
            return Response(await state.pool.run(VIEW_SECONDS, _written, crawl.file), media_type="application/json")
    except (InputError, CheckError) as error:
        raise HTTPException(500, str(error)) from None
