"""How far a survey has got: what its spider, its pipeline and its command share."""

import logging
from collections import Counter

from linkdiver.survey.findings import Load, Site, listed
from linkdiver.survey.output import Output
from linkdiver.survey.site_list import Listed

logger = logging.getLogger(__name__)


class Progress:
    def __init__(self, sites: list[Listed], output: Output) -> None:
        waiting = [site for site in sites if site.hostname not in output.done]
        self.output = output
        self.waiting = iter(waiting)
        self.total, self.left = len(sites), len(waiting)
        self.stopped_by: str | None = None
        logger.info("Writing %s: %d of %d sites to survey", output.path, self.left, self.total)

    def finish(self, site: Site) -> None:
        self.output.add(site)
        self.left -= 1
        subdocuments = sum(len(listed(page.subdocuments)) for page in site.pages)
        counts = Counter(pages=len(site.pages), subdocuments=subdocuments)
        counts.update(page.load for page in site.pages if page.load is not Load.COMPLETE)
        counts.update("script errors" for page in site.pages for result in page.results if "error" in result)
        summary = ", ".join(f"{name} {count}" for name, count in counts.items())
        logger.info("[%d/%d] %s: %s", self.total - self.left, self.total, site.hostname, summary)
