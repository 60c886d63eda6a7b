"""`scrapy fetch`, which also works with `--spider site`."""

from scrapy.commands import fetch

from linkdiver.commands import Preview


class Command(Preview, fetch.Command):
    pass
