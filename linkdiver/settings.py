"""Scrapy settings that all our spiders share. Each spider adds its own components in `custom_settings`."""

BOT_NAME = "linkdiver"
SPIDER_MODULES = ["linkdiver.spiders"]
COMMANDS_MODULE = "linkdiver.commands"

TWISTED_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
ASYNCIO_EVENT_LOOP = "uvloop.Loop"

# Scrapy's stock components drop links without a verdict, open listening ports, or let a page name a local file.
DOWNLOAD_HANDLERS_BASE: dict[str, str] = {}
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
EXTENSIONS_BASE = {"scrapy.extensions.feedexport.FeedExporter": 0}
DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS = True

# First in, first out. The spiders know what they have seen; Scrapy's filter would merge URLs that differ.
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"
SCHEDULER_MEMORY_QUEUE = "scrapy.squeues.FifoMemoryQueue"
DUPEFILTER_CLASS = "scrapy.dupefilters.BaseDupeFilter"

FEED_EXPORTERS = {"html": "linkdiver.reports.exporter.ReportExporter"}
FEED_EXPORT_ENCODING = "utf-8"
FEED_MODE = "append"  # what -o means; -O overwrites

LOG_LEVEL = "INFO"
LOG_LEVELS = {"scrapy.core.engine": "INFO", "scrapy.core.scraper": "INFO"}  # or each request builds two records
WARN_ON_GENERATOR_RETURN_VALUE = False
