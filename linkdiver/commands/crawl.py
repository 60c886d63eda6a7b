"""`scrapy crawl`, with linkdiver's exit statuses, and one line instead of a traceback for a bad argument."""

import argparse
import logging
import sys
from typing import Any

from scrapy import Spider
from scrapy.commands import crawl

from linkdiver.errors import InputError
from linkdiver.model.exit_status import ExitStatus


class Command(crawl.Command):
    def _run_crawler(self, spidercls: type[Spider] | str, opts: argparse.Namespace) -> None:
        assert self.crawler_process
        crawler = self._create_crawler(spidercls)
        crawling: Any = self.crawler_process.crawl(crawler, **opts.spargs)
        self.crawler_process.start()
        try:
            if crawling.done():
                crawling.result()
        except InputError as error:
            print(f"linkdiver: {error}", file=sys.stderr)
            if crawler.settings["LOG_FILE"]:  # as under scrapyd, where nobody reads standard error
                logging.getLogger("linkdiver").error("%s", error)
            self.exitcode = ExitStatus.BAD_INPUT
        else:
            self.exitcode = getattr(crawler.spider, "scrapy_exit_status", 0)
