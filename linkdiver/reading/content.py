"""Notes the facts about a body that decide whether an element can use it."""

import hashlib
import html
import re
import zlib
from base64 import b64encode

from scrapy.http import Response

from linkdiver.detect.first_bytes import as_utf8, start_of
from linkdiver.model import Need, Reading, Reason
from linkdiver.model.columns import zstd
from linkdiver.model.content import ALGORITHMS, Content
from linkdiver.model.limits import FIRST_BYTES
from linkdiver.net.responses import ABANDONED, header

CUT_SHORT = frozenset({ABANDONED, Reason.TOO_LARGE.value, Reason.TRUNCATED.value})
GZIP = b"\x1f\x8b"
ID = re.compile(rb"""[\s:]id\s*=\s*(?:"([^"<]*)"|'([^'<]*)')""")


def content_of(reading: Reading, response: Response) -> Content:
    """Whoever cuts a body off leaves its start in `meta["first_bytes"]`, still compressed."""
    body, is_whole = response.body, CUT_SHORT.isdisjoint(response.flags)
    if not body and "cached" in response.flags:  # Scrapy's cache forgets that a body was cut off.
        is_whole = False
    elif not is_whole and (first_bytes := response.meta.pop("first_bytes", None)):
        body = _decoded(first_bytes, header(response, b"Content-Encoding"))
    if reading.file and body.startswith(GZIP):  # Its host may well name the encoding, as for .svgz.
        body, is_whole = _decoded(body, "gzip"), False
    need = reading.need if is_whole else Need.STATUS
    nosniff = (header(response, b"X-Content-Type-Options") or "").partition(",")[0].strip().lower() == "nosniff"
    hashes = _hashes(body) if need & Need.HASHES else ()
    return Content(
        start_of(body, is_whole), nosniff, bool(reading.file), hashes, _ids(body) if need & Need.IDS else None
    )


def _decoded(data: bytes, encoding: str | None) -> bytes:
    """The first bytes of a body of which only a part is here. Scrapy decompresses only whole ones."""
    try:
        match (encoding or "identity").lower():
            case "identity":
                return data
            case "gzip" | "x-gzip" | "deflate":
                return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, FIRST_BYTES)
            case "br":
                import brotli  # type: ignore[import-untyped]

                return bytes(brotli.Decompressor().process(data, output_buffer_limit=FIRST_BYTES))
            case "zstd":
                return zstd.ZstdDecompressor().decompress(data, FIRST_BYTES)
    except Exception:  # Each library has errors of its own, and all of them mean that we cannot tell.
        pass
    return b""


def _hashes(body: bytes) -> tuple[str, ...]:
    return tuple(f"{name}-{b64encode(hashlib.new(name, body).digest()).decode()}" for name in ALGORITHMS)


def _ids(body: bytes) -> tuple[str, ...]:
    """A pattern is enough, since it can only err by finding an id too many."""
    found = (double or single for double, single in ID.findall(as_utf8(body)))
    return tuple(dict.fromkeys(html.unescape(name.decode(errors="replace")) for name in found))
