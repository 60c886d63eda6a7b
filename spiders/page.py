"""The `page` spider: the links of one page as a browser shows it, judged as in a check."""

from typing import Any

from scrapy.settings import BaseSettings

from linkdiver.crawl.folder import Folder
from linkdiver.crawl.pacer import Pacer
from linkdiver.errors import prefix_errors
from linkdiver.model import Capture
from linkdiver.model.sought_link import SoughtLink
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.dive import SHARED, load_dive_options
from linkdiver.reading.dive import DiveStep
from linkdiver.reading.render import RenderStep
from linkdiver.shared import share, shared
from linkdiver.store.run import FETCH
from linkdiver.store.schema import create_dive_tables
from linkdiver.store.writable_run import WritableRun

from . import site


class PageSpider(site.SiteSpider):
    """Takes `url`, `fetch`, and the other options of `linkdiver dive` that are not about printing."""

    name = "page"
    option_names = SHARED
    fetch: Any = False
    stand_in: Capture | Folder | None = None  # The web app passes one, and the page then comes from there.
    sought: SoughtLink | None = None  # The web app passes the link that it wants to highlight.

    def _load_options(self, given: dict[str, Any]) -> Options:
        return load_dive_options(given, spell=str)

    def _set_up_check(self, settings: BaseSettings, rendering: type[RenderStep] = DiveStep) -> None:
        with prefix_errors("fetch"):
            fetches = values.switch(self.fetch)
        super()._set_up_check(settings, rendering)
        share(self.crawler, self.stand_in)
        shared(self.crawler, Pacer).looks_again = False  # Someone is watching for each link's answer.
        dive, run = shared(self.crawler, DiveStep), shared(self.crawler, WritableRun)
        dive.capture = self.stand_in if isinstance(self.stand_in, Capture) else None
        dive.sought = self.sought if isinstance(self.sought, SoughtLink) else None
        dive.fetches = run.info.crawl[FETCH] = fetches
        create_dive_tables(run.writer.db)
