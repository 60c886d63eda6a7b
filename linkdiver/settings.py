"""The project's Scrapy settings. Each spider adds its own components, and `linkdiver.project` has those."""

from scrapy.settings.default_settings import FEED_EXPORTERS_BASE as _STOCK_EXPORTERS

from linkdiver.version import DEFAULT_USER_AGENT as _USER_AGENT

BOT_NAME = "linkdiver"
SPIDER_MODULES = ["linkdiver.spiders"]
COMMANDS_MODULE = "linkdiver.commands"
ASYNCIO_EVENT_LOOP = "uvloop.Loop"

USER_AGENT = _USER_AGENT
DOWNLOAD_VERIFY_CERTIFICATES = True

# Each of these would listen on a port that nobody asked for.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Ours stand among the stock ones, so that a user's FEED_EXPORTERS adds to them.
FEED_EXPORTERS_BASE = _STOCK_EXPORTERS | {
    "html": "linkdiver.reports.exporter.ReportExporter",
    "csv": "linkdiver.reports.csv_feed.CsvFeedExporter",
}
FEED_EXPORT_ENCODING = "utf-8"
FEED_MODE = "append"  # This is what -o means, whereas -O overwrites.

LOG_LEVEL = "INFO"
