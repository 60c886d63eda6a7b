"""Scrapy's commands, as this project needs them."""

import argparse
from typing import Any

from linkdiver.options.check import DEFAULT_BASE_URL


class Preview:
    """For a command that looks at one URL. The `site` spider then takes that as its start, and stores no run."""

    settings: Any

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)  # type: ignore[misc]
        self.settings.set("LINKDIVER_PREVIEW", args[0] if args and "://" in args[0] else DEFAULT_BASE_URL, "command")
