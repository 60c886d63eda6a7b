"""What Scrapy's own settings mean to our spiders. One that the user changes either works or is refused by name."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings

from linkdiver.errors import InputError, prefix_errors
from linkdiver.model import limits
from linkdiver.options import values
from linkdiver.options.declaration import read_options

UNLIMITED = 10**6
# These replace Scrapy's defaults in our spiders, in whichever project they run.
DEFAULTS: dict[str, Any] = {
    "CONCURRENT_REQUESTS": 0,  # The pacer sets each host's limit.
    "CONCURRENT_REQUESTS_PER_DOMAIN": UNLIMITED,
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    # What is left to do is in our own files, so even with a JOBDIR no request is stored.
    **dict.fromkeys(("SCHEDULER_DISK_QUEUE", "SCHEDULER_START_DISK_QUEUE"), "scrapy.squeues.FifoMemoryQueue"),
    "RESPONSE_MAX_ACTIVE_SIZE": 16 * 2**20,
    "DOWNLOAD_MAXSIZE": limits.BODY_BYTES,
    "DOWNLOAD_WARNSIZE": 0,
    "DOWNLOAD_FAIL_ON_DATALOSS": False,
    "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,
    "COMPRESSION_MAX_ENCODINGS": 3,
    "REFERER_ENABLED": False,
    "URLLENGTH_LIMIT": 0,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}
# Each of these stands for an option, and has a function that gives the option's value, or None for no value.
AS_OPTIONS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "DEPTH_LIMIT": ("max_depth", lambda depth: None if str(depth) == "0" else depth),
    "CONCURRENT_REQUESTS_PER_DOMAIN": ("concurrency", str),
    "USER_AGENT": ("user_agent", values.text),
    "DEFAULT_REQUEST_HEADERS": ("header", lambda all: [f"{name}: {values.text(text)}" for name, text in all.items()]),
    "ROBOTSTXT_OBEY": ("ignore_robots", lambda obeys: not values.switch(obeys)),
    "DOWNLOAD_TIMEOUT": ("timeout", str),
    "RETRY_TIMES": ("retries", str),
    "RETRY_ENABLED": ("retries", lambda enabled: None if values.switch(enabled) else 0),
    "JOBDIR": ("resume", lambda folder: (bool(folder) and any(Path(folder).glob("*"))) or None),  # An empty one is new.
}
# Scrapy's engine, downloader and extensions act on these themselves, or no value of them could harm a check.
LEFT_TO_SCRAPY = re.compile(
    r"""(ADDONS|EXTENSIONS(_BASE)?|ITEM_PIPELINES|(DOWNLOADER|SPIDER)_MIDDLEWARES|DOWNLOAD_HANDLERS_BY_NAME)
      | (AUTOTHROTTLE|CLOSESPIDER|EVENT_LOOP|LOG|MEMDEBUG|MEMUSAGE|PERIODIC_LOG|REMOTE_CONTROL|TELNETCONSOLE)_.*
      | CONCURRENT_(ITEMS|REQUESTS|REQUESTS_PER_DOMAIN) | (RANDOMIZE_)?DOWNLOAD_DELAY.* | DOWNLOAD_SLOTS | RESPONSE_.*
      | (AWS|FEED|FILES|GCS|IMAGES|MAIL|MEDIA)_.* | FEEDS | (LOGSTATS|STATS).* | DOWNLOADER_STATS | JOBDIR.*
      | SPIDER_(CONTRACTS|LOADER|MODULES).* | (COMMANDS|NEWSPIDER)_MODULE | BOT_NAME | EDITOR | TEMPLATES_DIR | WARN_.*
      | DEFAULT_(DROPITEM_LOG_LEVEL|ITEM_CLASS) | ASYNCIO_EVENT_LOOP | REACTOR_THREADPOOL_MAXSIZE | HTTPERROR_.*""",
    re.VERBOSE,
)
READ_BY_TYPE = {bool: "getbool", int: "getfloat", float: "getfloat", list: "getlist", BaseSettings: "getdict"}


def _ours() -> Settings:
    ours = Settings({"CONCURRENT_REQUESTS_PER_IP": 0}, "default")  # Scrapy still reads it, but has no default for it.
    ours.setmodule("linkdiver.settings")
    ours.setdict(DEFAULTS)
    return ours


def apply_settings(settings: BaseSettings, options: type, names: Collection[str] = ()) -> dict[str, Any]:
    """Fills in our defaults, and returns the values that the user's settings give the options with these names.

    Raises InputError for a setting that would have no effect.
    """
    ours, given, refused = _ours(), dict[str, Any](), []
    for name, usual in ours.items():
        is_ours = ours.getpriority(name) != SETTINGS_PRIORITIES["default"]
        if (settings.getpriority(name) or 0) <= SETTINGS_PRIORITIES["command"]:
            if is_ours and name != "ASYNCIO_EVENT_LOOP":  # The loop is already running.
                settings.set(name, usual, "command")
            continue
        read, (option, convert) = READ_BY_TYPE.get(type(usual), "get"), AS_OPTIONS.get(name, ("", str))
        with prefix_errors(name):
            differs = str(value := getattr(settings, read)(name)) != str(getattr(ours, read)(name))
            written = convert(value if read == "getdict" else settings[name]) if option in names else None
        if written is not None and (differs or not is_ours):
            read_options(options, {option: written}, lambda _: name)  # noqa: B023
            given.setdefault(option, written)
        elif differs and option not in names and not LEFT_TO_SCRAPY.fullmatch(name):
            refused.append(name)
    if refused:
        raise InputError(f"this spider cannot follow the Scrapy setting {', '.join(refused)}; see docs/scrapy.md")
    return given
