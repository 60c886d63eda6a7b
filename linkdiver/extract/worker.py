"""A parser process. It answers each pickled Order on its socket with a Document, or with a FetchError."""

import gc
import pickle
import signal
import sys

from linkdiver import limits
from linkdiver.document import Document, Kind
from linkdiver.extract.css import read_stylesheet
from linkdiver.extract.html import read_page
from linkdiver.extract.read import Order
from linkdiver.extract.resolver import Resolver, TooLarge
from linkdiver.outcome import FetchError
from linkdiver.verdict import Reason


def read(order: Order, resolver: Resolver) -> Document | FetchError:
    try:
        if order.kind is Kind.PAGE:
            return read_page(order.body, order.url, order.charset, resolver, order.links, order.likeness, order.refresh)
        if order.kind is Kind.STYLESHEET:
            return read_stylesheet(order.body, order.url, order.charset, resolver)
        from linkdiver.extract.sitemap import read_sitemap

        return read_sitemap(order.body, order.url, resolver)
    except TooLarge as error:
        return FetchError(Reason.TOO_LARGE, str(error))
    except Exception as error:  # whatever a page does to a parser, the other pages are still read
        return FetchError(Reason.UNREADABLE, str(error) or type(error).__name__)


def main() -> None:
    orders, answers = sys.stdin.buffer, sys.stdout.buffer
    gc.freeze()
    gc.set_threshold(100_000)
    try:
        resolver = Resolver(pickle.load(orders))
        while True:
            order = Order(*pickle.load(orders))
            signal.alarm(limits.PARSE_SECONDS)  # ends this process even inside C code; the pool starts another
            answer = pickle.dumps(read(order, resolver), pickle.HIGHEST_PROTOCOL)
            signal.alarm(0)
            answers.write(len(answer).to_bytes(4) + answer)
            answers.flush()
    except (EOFError, OSError, pickle.UnpicklingError):
        return  # the crawl has ended, or was killed


if __name__ == "__main__":
    main()
