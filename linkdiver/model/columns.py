"""A page's links as compressed columns. A parser packs them, and they reach the run's file without being opened."""

import sys
from collections.abc import Iterable, Sequence
from operator import add
from typing import Any, NamedTuple

from msgspec import msgpack

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

_compressor = zstd.ZstdCompressor(level=-1)  # The next level takes half as long again, to save a tenth.


def pack(values: Sequence[object]) -> bytes:
    return _compressor.compress(msgpack.encode(values), _compressor.FLUSH_FRAME)


def unpack(column: bytes) -> list[Any]:
    """
    >>> unpack(pack(["Café", None, 7]))
    ['Café', None, 7]
    """
    values: list[Any] = msgpack.decode(zstd.ZstdDecompressor().decompress(column))
    return values


class Columns(NamedTuple):
    """Each has one value for each link, in document order."""

    fragments: bytes | None  # A link's URL is its ref's, followed by this. None stands for all empty.
    lines: bytes
    texts: bytes
    hrefs: bytes

    @classmethod
    def of(
        cls, fragments: Sequence[str], lines: Sequence[int | None], texts: Sequence[str], hrefs: Sequence[str]
    ) -> "Columns":
        return cls(pack_fragments(fragments), pack(lines), pack(texts), pack(hrefs))


def pack_fragments(fragments: Sequence[str]) -> bytes | None:
    return pack(fragments) if any(fragments) else None


def whole_urls(ref_urls: Iterable[str], fragments: bytes | None) -> Iterable[str]:
    """Takes the URL of each link's ref, and gives that of each link."""
    return map(add, ref_urls, unpack(fragments)) if fragments else ref_urls


NO_COLUMNS = Columns.of((), (), (), ())
