"""Masks secrets in every log record of this process, since Scrapy logs URLs too."""

import logging
from contextlib import suppress
from typing import Any

from linkdiver.model.secrets import Secrets


class MaskingFactory:
    """Scrapy replaces its log handler while a crawl starts, so a filter on that would be lost."""

    def __init__(self) -> None:
        self._make = logging.getLogRecordFactory()
        self.secrets: dict[tuple[str, ...], Secrets] = {}  # A worker keeps those of the latest run of each site.

    def __call__(self, *arguments: Any, **keywords: Any) -> logging.LogRecord:
        record = self._make(*arguments, **keywords)
        with suppress(TypeError, ValueError, KeyError):  # The handler will report a message that cannot be formatted.
            if (masked := self.mask(message := record.getMessage())) != message:
                record.msg, record.args = masked, ()
        if record.exc_info:
            record.exc_text = self.mask(logging.Formatter().formatException(record.exc_info))
        return record

    def mask(self, text: str) -> str:
        for secrets in self.secrets.values():
            text = secrets.mask(text)
        return text


def mask_in_log(secrets: Secrets, start_urls: list[str]) -> None:
    if secrets:
        if not isinstance(factory := logging.getLogRecordFactory(), MaskingFactory):
            logging.setLogRecordFactory(factory := MaskingFactory())
        factory.secrets[tuple(start_urls)] = secrets


def as_logged(text: str) -> str:
    """Masks a message that is printed rather than logged."""
    factory = logging.getLogRecordFactory()
    return factory.mask(text) if isinstance(factory, MaskingFactory) else text
