"""Scrapy's commands, as this project needs them."""

import argparse
from typing import Any

from scrapy.exceptions import UsageError

from linkdiver.errors import InputError
from linkdiver.options.check import DEFAULT_BASE_URL


class Preview:
    """For a command that looks at one URL. The `site` spider then takes that as its start, and stores no run."""

    settings: Any
    crawler_process: Any

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        self.settings.set("LINKDIVER_PREVIEW", args[0] if args and "://" in args[0] else DEFAULT_BASE_URL, "command")
        if opts.spider == "site":  # It is tried out first, since Scrapy would answer a bad argument with a traceback.
            crawler = self.crawler_process.create_crawler(opts.spider)
            try:
                crawler.spidercls.from_crawler(crawler, **getattr(opts, "spargs", {}))
            except InputError as error:
                raise UsageError(str(error), print_help=False) from None
        super().run(args, opts)  # type: ignore[misc]
