"""`scrapy shell`, which also works with `--spider site`."""

from scrapy.commands import shell

from linkdiver.commands import Preview


class Command(Preview, shell.Command):
    pass
