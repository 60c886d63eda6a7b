"""`scrapy crawl`, with linkdiver's exit statuses, and one line instead of a traceback for a bad argument."""

import argparse
import logging
import sys
from typing import Any

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from linkdiver.errors import InputError, describe_unexpected
from linkdiver.model import ExitStatus
from linkdiver.project.process import crawl_scratch, prepare_process

logger = logging.getLogger("linkdiver")


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            raise UsageError
        assert self.crawler_process
        if args[0] not in self.crawler_process.spider_loader.list():
            raise UsageError(f"there is no spider '{args[0]}'; `scrapy list` names them", print_help=False)
        try:
            prepare_process()
            self.exitcode = self._crawl(args[0], opts.spargs)
        except InputError as error:
            print(f"linkdiver: {error}", file=sys.stderr)
            # Under scrapyd, nobody reads standard error.
            if self.crawler_process.settings["LOG_FILE"]:
                logger.error("%s", error)
            self.exitcode = ExitStatus.BAD_INPUT
        except KeyboardInterrupt:
            logger.error("interrupted")
            self.exitcode = ExitStatus.NOT_CHECKED
        except Exception as error:  # Python would exit 1, which means that links are broken.
            logger.exception("%s", describe_unexpected(error))
            self.exitcode = ExitStatus.NOT_CHECKED

    def _crawl(self, spider: str, arguments: dict[str, str]) -> int:
        assert self.crawler_process
        crawler = self.crawler_process.create_crawler(spider)
        with crawl_scratch():
            crawling: Any = self.crawler_process.crawl(crawler, **arguments)
            self.crawler_process.start()
        if crawling.done():
            crawling.result()
        if not crawler.spider:
            return ExitStatus.NOT_CHECKED
        stock_status = int(crawler.stats.get_value("finish_reason_error", False))  # for a spider that is not ours
        return getattr(crawler.spider, "scrapy_exit_status", stock_status)
