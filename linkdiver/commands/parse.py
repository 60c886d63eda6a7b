"""`scrapy parse`, which uses the `site` spider unless it is given another."""

import argparse

from scrapy.commands import parse

from linkdiver.commands import Preview


class Command(Preview, parse.Command):
    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.set_defaults(spider="site")
