"""A parser process. It answers each ParseOrder on its socket with a Document, or with a FetchError."""

import gc
import pickle
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pkgutil import resolve_name

from msgspec import DecodeError

from linkdiver.extract.read import READERS, ParseOrder
from linkdiver.extract.resolver import Resolver, TooLarge
from linkdiver.extract.wire import LENGTH_BYTES, Parsed, framed, unpack_order
from linkdiver.model import Document, FetchError, Kind, Reason, limits

reader_named: Callable[[str], Callable[[ParseOrder, Resolver], Document]] = cache(resolve_name)


def read(order: ParseOrder, resolver: Resolver) -> Parsed:
    try:
        return reader_named(READERS[order.kind].function)(order, resolver)
    except TooLarge as error:
        return FetchError(Reason.TOO_LARGE, str(error))
    except MemoryError:
        return FetchError(Reason.TOO_LARGE, "reading it takes too much memory")
    except Exception as error:  # whatever a page does to a parser, the other pages are still read
        return FetchError(Reason.UNREADABLE, str(error) or type(error).__name__)


def main() -> None:
    incoming, outgoing = sys.stdin.buffer, sys.stdout.buffer
    given, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    if not 0 <= given <= limits.PARSE_BYTES:
        with suppress(ValueError, OSError):  # macOS may refuse it
            resource.setrlimit(resource.RLIMIT_DATA, (limits.PARSE_BYTES, ceiling))
    reader_named(READERS[Kind.PAGE].function)  # it loads while the crawl waits for its first page
    gc.freeze()
    gc.set_threshold(100_000)
    try:
        resolver = Resolver(pickle.load(incoming))
        while length := incoming.read(LENGTH_BYTES):
            order = unpack_order(incoming.read(int.from_bytes(length)))
            signal.alarm(limits.PARSE_SECONDS)  # ends this process even inside C code; the pool starts another
            answer = read(order, resolver)
            signal.alarm(0)
            outgoing.write(b"".join(framed(answer)))
            outgoing.flush()
    except (EOFError, OSError, pickle.UnpicklingError, DecodeError):
        return  # the crawl has ended, or was killed


if __name__ == "__main__":
    main()
