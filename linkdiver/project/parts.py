"""Makes the parts of a crawl and shares them, so that Scrapy can build the components that ask for them.

Each function raises InputError, before any request, if something that the user named cannot be used.
"""

from functools import partial
from pkgutil import resolve_name

from scrapy import signals
from scrapy.crawler import Crawler

from linkdiver.browser.render.browsing import Browsing
from linkdiver.cluster.address import check_access
from linkdiver.crawl.batch.folder import BatchFolder
from linkdiver.crawl.batch.hosts import SharedHosts
from linkdiver.crawl.batch.replies import SharedReplies
from linkdiver.crawl.cookie_jar import Jar
from linkdiver.crawl.folder import Folder
from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.listed import add_list
from linkdiver.crawl.network import Network
from linkdiver.crawl.opening import open_run
from linkdiver.crawl.pacer import Pacer
from linkdiver.crawl.probe import Probe
from linkdiver.crawl.repository import checked_files
from linkdiver.crawl.request import InlineDownloader
from linkdiver.crawl.request_source import RequestSource
from linkdiver.crawl.result import CheckResult
from linkdiver.crawl.robots import Robots
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.crawl.unchanged_files import UnchangedFiles
from linkdiver.detect.soft_404 import MissingPages
from linkdiver.extract.pool import ParserPool
from linkdiver.judging.unconfirmed_anchors import UnconfirmedAnchors
from linkdiver.model import Coverage, Need
from linkdiver.model.secrets import Secrets
from linkdiver.options.check import Options
from linkdiver.options.saved_state import SavedState
from linkdiver.options.secret_values import secrets_of
from linkdiver.project import components
from linkdiver.project.masked_log import mask_in_log
from linkdiver.reading.anchor_search import AnchorSearch
from linkdiver.reading.body import load_unchanged, parse
from linkdiver.reading.date_check import DateCheckStep
from linkdiver.reading.evidence import Evidence
from linkdiver.reading.listed import ListedPageStep
from linkdiver.reading.outline import outline
from linkdiver.reading.reader import Reader, Step
from linkdiver.reading.render import RenderStep
from linkdiver.reading.soft_404 import Soft404Step
from linkdiver.reading.twin import TwinStep
from linkdiver.shared import build, share, shared
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.verdict_times import verdict_times
from linkdiver.store.writable_run import WritableRun


def share_fetching(crawler: Crawler, options: Options, jar: type[Jar] = Jar) -> None:
    """The parts that requests need. A worker has no others but its Reader."""
    saved = SavedState.read(options.cookies, options.storage_state)
    share(crawler, options, saved, Coverage(), StopSignal())
    share(crawler, secrets := secrets_of(options, saved))
    mask_in_log(secrets, options.start_urls)
    for kind in Scope, Network, jar, InlineDownloader, Robots, Probe:
        build(crawler, kind)
    crawler.signals.connect(build(crawler, Browsing).close, signals.spider_closed)


def share_run(crawler: Crawler, options: Options) -> None:
    """Opens the run's file, and adds the parts that choose what to request."""
    if options.template:
        resolve_name("linkdiver.reports.rendering:user_template")(options.template)
    if options.notify_owners:
        resolve_name("linkdiver.alerts.receivers:check_owners")(options)
    folder = checked_files(options)
    frontier = Frontier(options, shared(crawler, Scope), build(crawler, Pacer).add)
    share(crawler, *open_run(options, shared(crawler, Secrets)), frontier, MissingPages(), CheckResult())
    shared(crawler, Pacer).verdict_times = verdict_times(shared(crawler, WritableRun).previous)
    build(crawler, RequestSource)
    if folder:
        share(crawler, folder)
        if isinstance(folder, Folder):
            frontier.add_unlinked(folder.pages(OutputDir(options.out).report), Need.PAGE)
        else:
            frontier.starts = list(folder.source_urls)
        shared(crawler, RequestSource).unchanged = build(crawler, UnchangedFiles).reading
    elif options.listed:
        writer, scope = shared(crawler, WritableRun).writer, shared(crawler, Scope)
        add_list(options.listed, options.rewrites, writer, scope, frontier, shared(crawler, MissingPages))
    elif options.sitemap == "auto":
        shared(crawler, Robots).on_sitemaps = frontier.add_sitemaps


def share_downloading(crawler: Crawler, options: Options) -> str:
    """Returns the download handler of a check, with the parts that it needs."""
    if options.redis:
        check_access(options.redis)
        return components.REMOTE_HANDLER
    if not options.batch:
        return components.HTTP_HANDLER
    for kind in BatchFolder, SharedHosts, SharedReplies:
        build(crawler, kind)
    return components.BATCH_HANDLER


def parsing_step(crawler: Crawler, options: Options) -> Step:
    pool = ParserPool(options.rewrites, options.sources.size if options.sources else 0)
    crawler.signals.connect(pool.close, signals.spider_closed)
    return partial(parse, pool)


def share_reader(crawler: Crawler, options: Options, rendering: type[RenderStep]) -> None:
    """The Reader of a check or a dive. In a shared crawl, it is the workers that parse and render."""
    parsing = [] if options.redis else [parsing_step(crawler, options)]
    share(crawler, Reader(*parsing))  # Soft404Step takes this one, to read the pages that it compares.
    steps: list[Step] = [partial(load_unchanged, shared(crawler, WritableRun).writer), *parsing]
    steps += [] if options.folder else [build(crawler, Soft404Step), build(crawler, TwinStep)]
    steps += [] if options.redis else [build(crawler, rendering)]
    steps += [outline] if options.outline else []
    steps += [build(crawler, ListedPageStep)] if options.listed else []
    steps += [build(crawler, DateCheckStep)]
    share(crawler, Reader(*steps))
    if options.render != "never":
        build(crawler, UnconfirmedAnchors)
        build(crawler, Evidence)
        search = build(crawler, AnchorSearch)
        shared(crawler, RequestSource).before_call = search.look
        shared(crawler, Frontier).last_call = search.pages_to_render
