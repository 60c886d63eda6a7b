"""A parser process. It answers each Order on its socket with a Document, or with a FetchError."""

import gc
import pickle
import resource
import signal
import sys
from contextlib import suppress

from msgspec import DecodeError

from linkdiver.extract.css import read_stylesheet
from linkdiver.extract.html import read_page
from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Resolver, TooLarge
from linkdiver.extract.wire import LENGTH_BYTES, Parsed, Sender, framed, unpack_order
from linkdiver.model import limits
from linkdiver.model.document import Kind
from linkdiver.model.outcome import FetchError
from linkdiver.model.verdict import Reason


def read(order: ParseOrder, resolver: Resolver) -> Parsed:
    try:
        if order.kind is Kind.PAGE:
            return read_page(order.body, order.url, order.charset, resolver, order.links, order.likeness, order.refresh)
        if order.kind is Kind.STYLESHEET:
            return read_stylesheet(order.body, order.url, order.charset, resolver)
        from linkdiver.extract.sitemap import read_sitemap

        return read_sitemap(order.body, order.url, resolver)
    except TooLarge as error:
        return FetchError(Reason.TOO_LARGE, str(error))
    except MemoryError:
        return FetchError(Reason.TOO_LARGE, "reading it takes too much memory")
    except Exception as error:  # whatever a page does to a parser, the other pages are still read
        return FetchError(Reason.UNREADABLE, str(error) or type(error).__name__)


def main() -> None:
    orders, answers = sys.stdin.buffer, sys.stdout.buffer
    given, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    if not 0 <= given <= limits.PARSE_BYTES:
        with suppress(ValueError, OSError):  # macOS may refuse it
            resource.setrlimit(resource.RLIMIT_DATA, (limits.PARSE_BYTES, ceiling))
    gc.freeze()
    gc.set_threshold(100_000)
    try:
        resolver, sender = Resolver(pickle.load(orders)), Sender()
        while length := orders.read(LENGTH_BYTES):
            order = unpack_order(orders.read(int.from_bytes(length)))
            signal.alarm(limits.PARSE_SECONDS)  # ends this process even inside C code; the pool starts another
            answer = read(order, resolver)
            signal.alarm(0)
            answers.write(b"".join(framed(sender.message(answer))))
            answers.flush()
    except (EOFError, OSError, pickle.UnpicklingError, DecodeError):
        return  # the crawl has ended, or was killed


if __name__ == "__main__":
    main()
