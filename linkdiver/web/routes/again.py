"""Starts a run again: afresh, from where it was interrupted, or because it was waiting when the server stopped."""

import shutil
from dataclasses import replace
from typing import Any

from starlette.exceptions import HTTPException

from linkdiver.errors import InputError, prefix_errors
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.store.output_dir import JUDGED, UNJUDGED, OutputDir
from linkdiver.store.run import Run
from linkdiver.store.run_history import RunHistory
from linkdiver.web.app_state import AppState
from linkdiver.web.replies import LoginNeeded
from linkdiver.web.runs.crawls import FOLDERS, Crawl, Kind, Stage
from linkdiver.web.runs.orders import Order, WaitingOrder, order_beside, read_order
from linkdiver.web.runs.request_options import LOGIN


def order_of(state: AppState, run_id: str) -> Order:
    if crawl := state.crawls.by_id.get(run_id):
        return crawl.held or Order.of(crawl.options)
    with Run(file := state.file(run_id)) as run:
        return order_beside(file) or Order.like(run.info)


def options_again(state: AppState, run_id: str, body: dict[str, Any]) -> Options:
    """The options that repeat a run, with their `out`. `body` may hold a login, which replaces the earlier one."""
    login = {name: value for name, value in body.items() if value and name != "without_login"}
    for name in login.keys() - LOGIN.keys():
        raise InputError(f"a run is repeated with its own options, so a request cannot set '{name}'")
    crawl = state.crawls.by_id.get(run_id)
    folder = crawl.options.out if crawl else state.file(run_id).parent.parent
    if state.scheduler and (site := state.scheduler.sites.name_at(folder)):
        return state.scheduler.sites.options(site)
    with prefix_errors("without_login"):
        is_decided = values.switch(body.get("without_login") or False) or login
    if crawl and not (crawl.held or is_decided):
        return replace(crawl.options, resume=False)
    order = order_of(state, run_id)
    options = order.options(login)
    if order.headers and not is_decided:
        raise LoginNeeded(order.headers)
    return state.crawls.placed(state.status(run_id).kind, options)


def refresh(state: AppState, run_id: str, body: dict[str, Any]) -> Crawl:
    kind, options = state.status(run_id).kind, options_again(state, run_id, body)
    # A second click leads to the run that the first one started.
    if not (crawl := state.crawls.under_way(options)):
        crawl = state.crawls.dive(options) if kind is Kind.DIVE else state.crawls.start(kind, options)
    if (earlier := state.crawls.by_id.get(run_id)) and earlier.stage is Stage.NEEDS_LOGIN:
        earlier.cancel()
    return crawl


def resume(state: AppState, run_id: str, body: dict[str, Any]) -> Crawl:
    """The run keeps its id. One of the command line is never changed, so a copy of it is finished instead."""
    if (crawl := state.crawls.by_id.get(run_id)) and crawl.options.resume and not crawl.is_over:
        return crawl
    if not (status := state.status(run_id)).resumable:
        raise HTTPException(409, "only an interrupted check can be resumed")
    file = (crawl and crawl.unjudged) or state.file(run_id)
    interrupted = RunHistory(OutputDir(file.parent.parent), status.start).interrupted()
    if not interrupted or interrupted.path != file:
        raise HTTPException(409, "this site has had a later check, so this one cannot be resumed")
    options = replace(options_again(state, run_id, body), resume=True)
    if body and (headers := order_of(state, run_id).headers) != Order.of(options).headers:
        raise InputError(f"a check is resumed with the login that it began with: {', '.join(headers) or 'none'}")
    if crawl := state.crawls.under_way(options):
        return crawl
    if state.crawls.is_busy(options.out):
        raise HTTPException(409, "another check of this site is under way, so this one cannot be resumed")
    if (runs := OutputDir(options.out).runs) != file.parent:
        run_id, _ = state.archive.reserve(options.out)
        try:
            runs.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, runs / (run_id + JUDGED))
        except OSError as error:
            raise InputError(f"cannot write to {options.out}: {error.strerror}") from None
    return state.crawls.start(status.kind, options, run_id)


def restore(state: AppState) -> None:
    """Takes up the checks and maps that were waiting, or were cut off, when the last server stopped."""
    kinds = (Kind.CHECK, Kind.MAP)
    left = [(each, kind) for kind in kinds for each in WaitingOrder.left_in(state.archive.out / FOLDERS[kind])]
    for waiting, kind in sorted(left, key=lambda pair: pair[0].path.stem):
        try:
            _restore(state, waiting, kind)
        except (ValueError, HTTPException, LookupError, TypeError, AttributeError):
            # A damaged order must not stop the server.
            waiting.end()


def _restore(state: AppState, waiting: WaitingOrder, kind: Kind) -> None:
    run_id, order = waiting.path.stem, read_order(waiting.path)
    is_stored = bool(state.archive.find(run_id))
    if not order or (is_stored and not state.status(run_id).resumable):
        waiting.end()
        return
    has_begun = is_stored or (OutputDir(waiting.out).runs / (run_id + UNJUDGED)).exists()
    had_passwords = bool(order.listed and order.listed["had_passwords"])
    readable = replace(order, listed=order.listed and order.listed | {"had_passwords": False})
    options = state.crawls.placed(kind, readable.options({}))
    options = replace(options, out=waiting.out, resume=has_begun)
    state.crawls.restore(kind, options, waiting, held=order if order.headers or had_passwords else None)
