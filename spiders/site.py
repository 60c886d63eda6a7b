"""The `site` spider: a breadth-first check of a live site or a built folder."""

from collections.abc import AsyncIterator, Collection
from dataclasses import replace
from typing import Any, ClassVar, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from linkdiver.crawl.batch.folder import lasting_folder
from linkdiver.crawl.previous_outcomes import PreviousOutcomes
from linkdiver.crawl.request_source import RequestSource
from linkdiver.crawl.result import CheckResult
from linkdiver.model import ExitStatus
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.config import load_options
from linkdiver.options.declaration import declarations, from_spider_arguments
from linkdiver.options.site_folder import site_folder
from linkdiver.project import components, parts
from linkdiver.project.process import tune_gc
from linkdiver.project.site_failure import noting_failure
from linkdiver.project.stock_settings import UNLIMITED, apply_settings
from linkdiver.reading.render import RenderStep
from linkdiver.shared import shared
from linkdiver.store.output_dir import OutputDir


class SiteSpider(Spider):
    """Takes every option of `linkdiver check` as an argument, and `url` for what to check."""

    name = "site"
    option_names: ClassVar[Collection[str]] = declarations(Options)
    options: Options
    result: CheckResult
    _requests: RequestSource | None = None

    async def start(self) -> AsyncIterator[Any]:
        tune_gc()
        for request in self._requests.begin() if self._requests else ():
            yield request

    def parse(self, response: Response, **_: Any) -> Any:
        """Each reply makes room at its host for the next targets. Our middlewares read it, and follow its links."""
        if self._requests:
            yield from self._requests.due()
        else:
            from .preview import preview

            yield from preview(self.crawler, response)

    @property
    def scrapy_exit_status(self) -> ExitStatus:
        """To Scrapy a broken link is data, not a failed job, unless the user has said what to fail on."""
        if self.result.exit_status is ExitStatus.FAILED and "fail_on" not in self.options.given:
            return ExitStatus.NOT_CHECKED if self.result.gaps else ExitStatus.PASSED
        return self.result.exit_status

    @classmethod
    def from_crawler(cls, crawler: Crawler, options: Options | None = None, **arguments: Any) -> Self:
        """An argument for which a subclass has an attribute sets that. Raises InputError."""
        own = {key: arguments.pop(key) for key in list(arguments) if hasattr(cls, key) and not hasattr(SiteSpider, key)}
        spider = super().from_crawler(crawler, **own)
        # `scrapy shell` has frozen the settings by now, and downloads with Scrapy's stock components.
        settings = (
            crawler.settings
            if not crawler.settings.frozen
            else BaseSettings(crawler.settings.copy_to_dict(), "default")
        )
        from_settings = apply_settings(settings, Options, cls.option_names)
        with noting_failure(arguments):
            spider.options = options = options or spider._read_options(arguments, from_settings)
            parts.share_fetching(crawler, options)
            if settings["LINKDIVER_PREVIEW"]:  # One page is looked at, so no run is stored.
                components.install(settings, components.HTTP_HANDLER, components.FETCHING)
            else:
                spider._set_up_check(settings)
        return spider

    def _read_options(self, arguments: dict[str, Any], from_settings: dict[str, Any]) -> Options:
        """An argument beats a setting, which beats the configuration file. Headers add up."""
        given = from_spider_arguments(
            Options, {"start" if key == "url" else key: value for key, value in arguments.items()}
        )
        if start := self.settings["LINKDIVER_PREVIEW"] or self.start_urls:
            given.setdefault("start", start)
        headers = map(values.header, from_settings.pop("header", ()))
        options = self._load_options(from_settings | given)
        options = replace(options, header=(*headers, *options.header), fresh=options.fresh or self._is_observed)
        if options.site and "_batch" in arguments:  # `check --all --scrapyd` gives all its jobs the same.
            options = replace(options, batch=lasting_folder(OutputDir.above(options.out).path, arguments["_batch"]))
        elif "_job" in arguments and not {"out", "site"} & options.given:  # scrapyd's jobs share a working folder.
            options = replace(options, out=options.out / site_folder(options))
        if "concurrency" in given and not self.settings.frozen:  # Scrapy's slots would still obey the setting.
            self.settings.set("CONCURRENT_REQUESTS_PER_DOMAIN", UNLIMITED, "cmdline")
        return options

    def _load_options(self, given: dict[str, Any]) -> Options:
        return load_options(given, spell=str)

    @property
    def _is_observed(self) -> bool:
        """Whether someone else gets the replies or the items. An unchanged page comes without its body and links."""
        has_feed = any(feed.get("format") != "html" for feed in self.settings.getdict("FEEDS").values())
        has_components = any(map(self.settings.getdict, ("ITEM_PIPELINES", "SPIDER_MIDDLEWARES")))
        return has_feed or has_components or type(self).parse is not SiteSpider.parse

    def _set_up_check(self, settings: BaseSettings, rendering: type[RenderStep] = RenderStep) -> None:
        crawler, options = self.crawler, self.options
        components.install_check(settings, parts.share_downloading(crawler, options))
        components.install_browser(settings, options.chosen_browser)
        parts.share_run(crawler, options)
        parts.share_reader(crawler, options, rendering)
        self._requests, self.result = shared(crawler, RequestSource), shared(crawler, CheckResult)
        if most := settings.getint("CLOSESPIDER_PAGECOUNT"):  # Scrapy also counts the replies that --resume repeats.
            settings.set("CLOSESPIDER_PAGECOUNT", most + len(shared(crawler, PreviousOutcomes).resumed), "cmdline")
