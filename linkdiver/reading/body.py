"""The steps that give a reading its document: from the body, or from the run's file if the page is unchanged."""

from msgspec.structs import replace
from scrapy.http import Response

from linkdiver.extract.pool import ParserPool
from linkdiver.extract.read import SOURCES, ParseOrder, kind_to_read
from linkdiver.model import Document, FetchError, Kind, Need, Reading, Reason
from linkdiver.model.document import NOINDEX
from linkdiver.net.responses import ABANDONED, content_type_of, header
from linkdiver.store.writer import Writer


async def load_unchanged(writer: Writer, reading: Reading, response: Response) -> Reading:
    return replace(reading, document=writer.stored_document(reading)) if reading.unchanged else reading


async def parse(pool: ParserPool, reading: Reading, response: Response) -> Reading:
    has_body = reading.succeeded and not reading.unchanged and ABANDONED not in response.flags
    if not has_body or reading.reason in (Reason.TOO_LARGE, Reason.BOT_WALL):
        return reading
    # A body that we have anyway gives its anchors, which saves a second request if a link asks for them later.
    reading = replace(reading, need=reading.need | Need.ANCHORS)
    order = order_for(reading, response)
    return with_parsed(reading, response, await pool.read(order)) if order else reading


def order_for(reading: Reading, response: Response) -> ParseOrder | None:
    need, (media_type, charset) = reading.need, content_type_of(response)
    if not (kind := kind_to_read(need, media_type, response.body)):
        return None
    links, compare = kind not in (Kind.PAGE, *SOURCES) or bool(need & Need.PAGE), bool(need & Need.LIKENESS)
    return ParseOrder(kind, reading.url, response.body, charset, links, compare, header(response, b"Refresh"))


def with_parsed(reading: Reading, response: Response, parsed: Document | FetchError) -> Reading:
    if isinstance(parsed, FetchError):
        return replace(reading, reason=parsed.reason, detail=parsed.detail)
    parsed.noindex |= bool(NOINDEX.search(header(response, b"X-Robots-Tag") or ""))
    return replace(reading, document=parsed)
