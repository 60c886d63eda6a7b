"""The `survey` spider: several sites at a time, and of each site one page at a time."""

import asyncio
import logging
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Self
from urllib.parse import quote

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Request, Response
from twisted.python.failure import Failure

from linkdiver.browser import visit
from linkdiver.browser.errors import BrowserFailed, BrowserUnavailable, PageTimeout, ProxyFailed
from linkdiver.browser.finder import find_browser, how_to_install
from linkdiver.errors import InputError
from linkdiver.model import ExitStatus, urls
from linkdiver.net.dns import rule_for
from linkdiver.options.declaration import from_spider_arguments, read_options
from linkdiver.project import components
from linkdiver.project.stock_settings import apply_settings
from linkdiver.shared import share
from linkdiver.survey.causes import cause_of, why_not_shown
from linkdiver.survey.findings import Load, Site, SurveyedPage
from linkdiver.survey.options import SurveyOptions
from linkdiver.survey.output import Output
from linkdiver.survey.progress import Progress
from linkdiver.survey.route import Route
from linkdiver.survey.script import read_script
from linkdiver.survey.site_list import Listed, read_site_list

logger = logging.getLogger(__name__)


@dataclass
class SiteSurvey:
    """One site under way."""

    site: Site
    route: Route
    context: visit.Context


class SurveySpider(Spider):
    name = "survey"

    def __init__(self, options: SurveyOptions) -> None:
        # Here, since Scrapy imports every spider to run any one, and this one needs Playwright.
        from linkdiver.survey.inspector import Inspector

        super().__init__()
        if not options.list:
            raise InputError("nothing to survey: name a site list with -a list=FILE")
        listed = read_site_list(options.list, options.top)
        script = read_script(options.script) if options.script else None
        self.options = options
        self._inspector = Inspector(options.timeout, script, options.frames)
        self.progress = Progress(listed, Output(options.out, options.format, options.resume))

    @classmethod
    def from_crawler(cls, crawler: Crawler, options: SurveyOptions | None = None, **arguments: Any) -> Self:
        settings = crawler.settings
        from_settings = apply_settings(settings, SurveyOptions, ("max_depth", "timeout", "resume"))
        if not options:
            given = read_options(SurveyOptions, from_spider_arguments(SurveyOptions, from_settings | arguments), str)
            out = SurveyOptions.out / arguments.get("_job", "")  # scrapyd's jobs share one working folder.
            options = SurveyOptions(**{"out": out} | given)
        name = options.browser or settings["PLAYWRIGHT_BROWSER_TYPE"]
        if not find_browser(name, settings["BROWSER_PATH"]):
            raise InputError(how_to_install(name))
        components.install(settings, pipelines=["linkdiver.pipelines.survey.SurveyPipeline"])
        components.install_browser(settings, name)
        settings.set("BROWSER_TABS", options.concurrency, "spider")
        spider = super().from_crawler(crawler, options)
        share(crawler, spider.progress)
        return spider

    @property
    def scrapy_exit_status(self) -> int:
        return ExitStatus.NOT_CHECKED if self.progress.left else ExitStatus.PASSED

    async def start(self) -> AsyncIterator[Request]:
        # A finished site starts the next, so only the first few start here.
        first = [self._begin(listed) for listed in islice(self.progress.waiting, self.options.concurrency)]
        for request in await asyncio.gather(*first):
            yield request

    async def _begin(self, listed: Listed) -> Request:
        route = Route(listed.start, self.options.max_pages, self.options.max_depth)
        context = visit.Context(await rule_for(listed.start, self.options.allow_private))
        return self._request(SiteSurvey(Site(listed.hostname), route, context), listed.start)

    def _request(self, survey: SiteSurvey, url: str) -> Request:
        screenshots = None
        if self.options.screenshots:
            folder = self.progress.output.path.with_suffix("") / quote(survey.site.hostname, safe="")[:200]
            screenshots = folder / str(len(survey.site.pages) + 1)
        inspect = partial(self._inspector.inspect, screenshots=screenshots)
        page_visit, known = visit.Visit(survey.context, self.options.timeout, inspect), {"survey": survey, "url": url}
        return visit.browser_request(url, page_visit, callback=self._loaded, errback=self._failed, cb_kwargs=known)

    async def _loaded(self, response: Response, survey: SiteSurvey, url: str) -> AsyncIterator[Request | Site]:
        final = urls.join(url, response.url) or url
        if visit.NOT_SHOWN in response.flags:
            # An error status is a page like any other, even with no body. A download is not a page.
            cause = why_not_shown(response.status, response.headers.get("Content-Type"))
            page = SurveyedPage(final) if response.status >= 400 else SurveyedPage(url, Load.ERROR, cause=cause)
        else:
            inspection = response.meta["inspection"]
            load = Load.INCOMPLETE if visit.INCOMPLETE in response.flags else Load.COMPLETE
            page = SurveyedPage(final, load, inspection.subdocuments, inspection.results)
            survey.route.arrived(final, inspection.links)
        async for following in self._go_on(survey, page):
            yield following

    async def _failed(self, failure: Failure) -> AsyncIterator[Request | Site]:
        error, given = failure.value, failure.request.cb_kwargs  # type: ignore[attr-defined]
        if isinstance(error, BrowserUnavailable | ProxyFailed):  # the site stays unrecorded, for --resume
            reason = str(error) if isinstance(error, ProxyFailed) else f"the browser does not start: {error}"
            self.progress.stopped_by = reason
            raise CloseSpider(reason)
        logger.debug("%s: %r", given["url"], error)
        if isinstance(error, PageTimeout):
            page = SurveyedPage(error.url, Load.TIMEOUT, cause=f"it gave no answer in {self.options.timeout:g} s")
        else:
            load = Load.CRASHED if isinstance(error, BrowserFailed) else Load.ERROR
            page = SurveyedPage(given["url"], load, cause=cause_of(error))
        async for following in self._go_on(given["survey"], page):
            yield following

    async def _go_on(self, survey: SiteSurvey, page: SurveyedPage) -> AsyncIterator[Request | Site]:
        survey.site.pages.append(page)
        if url := survey.route.next_url():
            yield self._request(survey, url)
            return
        yield survey.site
        await self.crawler.signals.send_catch_log_async(visit.context_finished, context=survey.context)
        if listed := next(self.progress.waiting, None):
            yield await self._begin(listed)
