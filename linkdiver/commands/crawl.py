"""`scrapy crawl`, with linkdiver's exit statuses, and one line instead of a traceback for a bad argument."""

import argparse
import logging
import sys
from typing import Any

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from linkdiver.errors import InputError
from linkdiver.model import ExitStatus


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            raise UsageError
        assert self.crawler_process
        crawler = self.crawler_process.create_crawler(args[0])
        crawling: Any = self.crawler_process.crawl(crawler, **opts.spargs)
        self.crawler_process.start()
        try:
            if crawling.done():
                crawling.result()
        except InputError as error:
            print(f"linkdiver: {error}", file=sys.stderr)
            if crawler.settings["LOG_FILE"]:  # This is so under scrapyd, where nobody reads standard error.
                logging.getLogger("linkdiver").error("%s", error)
            self.exitcode = ExitStatus.BAD_INPUT
        else:
            failed = crawler.stats.get_value("finish_reason_error", False)
            self.exitcode = getattr(crawler.spider, "scrapy_exit_status", int(failed))
