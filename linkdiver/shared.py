"""Hands each component the parts of the crawl that its constructor asks for, by their types."""

from inspect import signature
from typing import Any, Self, TypeVar

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

T = TypeVar("T")


def _parts(crawler: Crawler) -> dict[type, Any]:
    parts: dict[type, Any] = vars(crawler).setdefault("linkdiver_parts", {Crawler: crawler})
    return parts


def share(crawler: Crawler, *parts: object) -> None:
    for part in parts:
        _parts(crawler).update(dict.fromkeys(type(part).__mro__, part))


def shared(crawler: Crawler, kind: type[T]) -> T:
    """Raises NotConfigured if this crawl has no such part, so a component that needs one is left out."""
    if kind not in _parts(crawler):
        raise NotConfigured
    part: T = _parts(crawler)[kind]
    return part


def build(crawler: Crawler, kind: type[T]) -> T:
    """Makes an object from the parts that are shared so far, and shares it too."""
    made = kind(*(shared(crawler, each.annotation) for each in signature(kind).parameters.values()))
    share(crawler, made)
    return made


class Component:
    """The base of our middlewares, pipelines, extensions and handlers."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        share(crawler, crawler.stats)
        # Scrapy asks for a handler for each scheme, and one must serve both.
        return _parts(crawler).get(cls) or build(crawler, cls)
