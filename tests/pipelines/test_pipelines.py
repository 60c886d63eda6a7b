"""Each pipeline, built from plain arguments."""

import pytest
from linkdiver.pipelines.judge import JudgePipeline
from linkdiver.pipelines.outcome import OutcomePipeline
from linkdiver.pipelines.store import StorePipeline
from linkdiver.pipelines.verdict import VerdictPipeline
from scrapy.exceptions import DropItem
from scrapy.statscollectors import StatsCollector
from scrapy.utils.test import get_crawler

from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.opening import open_run
from linkdiver.crawl.result import CheckResult
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.detect.soft_404 import MissingPages
from linkdiver.extract.html import read_page
from linkdiver.extract.resolver import Resolver
from linkdiver.items import TargetItem
from linkdiver.model.coverage import Cause, Coverage
from linkdiver.model.document import Document, Kind, Need
from linkdiver.model.reading import Reading
from linkdiver.model.verdict import Reason
from linkdiver.options.check import Options
from linkdiver.query import Results, parse
from linkdiver.store.outcomes import load_outcomes

HOME = "https://a.test/"
OPTIONS = Options((HOME,), accept=frozenset({418}))


def flagged(reading):
    verdicts = VerdictPipeline(OPTIONS, Scope(OPTIONS), StatsCollector(get_crawler()))
    return verdicts.process_item(OutcomePipeline().process_item(TargetItem(reading)))


@pytest.fixture
def run(tmp_path):
    run, _ = open_run(Options((HOME,), out=tmp_path))
    with run.lock:
        yield run


def test_the_outcome_is_recorded():
    reading = Reading(HOME, 200, "text/html", file="index.html", document=Document(Kind.PAGE, is_login=True))
    item = OutcomePipeline().process_item(TargetItem(reading))
    assert (item.status_code, item.content_type, item.file) == (200, "text/html", "index.html")
    assert item.detail == "it shows a login form"


@pytest.mark.parametrize(
    ("reading", "finding"),
    [
        (Reading(HOME, 403), "broken forbidden"),
        (Reading("https://b.test/", 403), "unverified forbidden"),
        (Reading(HOME, 418), "ok ok"),
        (Reading(HOME, 301, location=HOME + "new"), "ok moved"),
        (Reading(HOME, 200, reason=Reason.SOFT_404), "warning soft-404"),
        (Reading(HOME, 0, reason=Reason.TIMEOUT), "broken timeout"),
    ],
)
def test_targets_are_flagged(reading, finding):
    item = flagged(reading)
    assert f"{item.verdict} {item.reason}" == finding


@pytest.mark.parametrize(
    ("facts", "etag"),
    [
        ({}, "a"),
        ({"need": Need.RENDERED}, None),
        ({"reason": Reason.TRUNCATED}, None),
        ({"document": Document(Kind.PAGE, is_shell=True)}, None),
        ({"document": Document(Kind.PAGE, logins={HOME: "Basic YTpi"})}, None),
    ],
)
def test_a_validator_is_stored_only_if_the_page_may_be_reused(run, facts, etag):
    StorePipeline(run, Coverage(), StopSignal()).process_item(flagged(Reading(HOME, 200, etag="a", **facts)))
    run.writer.flush()
    assert load_outcomes(run.writer.db)[HOME].etag == etag


def test_a_file_that_cannot_be_written_stops_the_crawl(run):
    run.writer.db.execute("PRAGMA query_only = ON")
    store = StorePipeline(run, Coverage(), stop := StopSignal())
    for _ in range(2):  # Replacing a page writes at once.
        store.process_item(flagged(Reading(HOME, 200, need=Need.PAGE, document=Document(Kind.PAGE))))
    assert stop.is_set and "--resume" in stop.failure


@pytest.mark.parametrize(("cause", "gaps", "notes"), [(Cause.UNSETTLED, 0, 1), (Cause.SHELL_FAILED, 1, 0)])
def test_stored_links_are_judged_and_the_coverage_tells_what_was_missed(run, cause, gaps, notes):
    scope, coverage, stop, result = Scope(OPTIONS), Coverage(), StopSignal(), CheckResult()
    frontier = Frontier(OPTIONS, scope, lambda url: None)
    frontier.begin()
    document = read_page("<a href=#nowhere></a><a href=gone></a>", HOME, None, Resolver())
    home = Reading(HOME, 200, "text/html", need=Need.PAGE, document=document, shortfall=(cause, "it stayed empty"))
    for reading in home, Reading(HOME + "gone", 404):
        frontier.record(reading, reading.document)
        StorePipeline(run, coverage, stop).process_item(flagged(reading))
    JudgePipeline(run, OPTIONS, scope, MissingPages(), coverage, frontier, stop, result).close_spider()
    assert [link.reason for link in Results(result.run, parse(""))] == ["missing-anchor", "not-found"]
    assert (len(result.run.info.gaps), len(result.run.info.notes)) == (gaps, notes)


def test_a_hidden_item_is_stored_and_then_dropped(run):
    store, foreign, hidden = StorePipeline(run, Coverage(), StopSignal()), {"url": HOME}, flagged(Reading(HOME, 404))
    hidden.is_hidden = True
    with pytest.raises(DropItem):
        store.process_item(hidden)
    assert (store.process_item(foreign), run.writer.written) == (foreign, 1)
