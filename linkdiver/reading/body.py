"""The steps that give a reading its document: from the body, or from the run's file if the page is unchanged."""

from msgspec.structs import replace
from scrapy.http import Response

from linkdiver.extract.pool import ParserPool
from linkdiver.extract.read import ParseOrder, is_crawled, kind_to_read, may_be_other_xml
from linkdiver.model import Document, FetchError, Need, Reading, Reason
from linkdiver.net.directives import apply_directives
from linkdiver.net.responses import ABANDONED, content_type_of, header, header_lines
from linkdiver.reading.content import content_of
from linkdiver.reading.policy import policy_for
from linkdiver.store.writer import Writer


async def load_unchanged(writer: Writer, reading: Reading, response: Response) -> Reading:
    return replace(reading, document=writer.stored_document(reading)) if reading.unchanged else reading


async def parse(pool: ParserPool, reading: Reading, response: Response) -> Reading:
    if reading.reason is Reason.TOO_LARGE and may_be_other_xml(reading.need, reading.content_type or ""):
        return replace(reading, reason=None, detail=None)  # XML of that size is a download, and no feed.
    if reading.unchanged or not reading.succeeded:
        return reading
    reading = replace(reading, content=content_of(reading, response).stored())
    if ABANDONED in response.flags or reading.reason in (Reason.TOO_LARGE, Reason.BOT_WALL):
        return reading
    # A body that we have anyway gives its anchors, which saves a second request if a link asks for them later.
    reading = replace(reading, need=reading.need | Need.ANCHORS)
    order = order_for(reading, response)
    return with_parsed(reading, response, await pool.read(order)) if order else reading


def order_for(reading: Reading, response: Response) -> ParseOrder | None:
    need, (media_type, charset) = reading.need, content_type_of(response)
    if not (kind := kind_to_read(need, media_type, response.body)):
        return None
    links, compare = is_crawled(kind, need), bool(need & Need.LIKENESS)
    link = b",".join(header_lines(response, b"Link")).decode(errors="replace")
    of_headers = header(response, b"Refresh"), link, policy_for(kind, reading, response)
    is_served_html = not reading.file and not media_type.endswith("xml")
    return ParseOrder(kind, reading.url, response.body, charset, links, compare, *of_headers, is_served_html)


def with_parsed(reading: Reading, response: Response, parsed: Document | FetchError) -> Reading:
    if isinstance(parsed, FetchError):
        return replace(reading, reason=parsed.reason, detail=parsed.detail)
    apply_directives(parsed, response)
    return replace(reading, document=parsed)
