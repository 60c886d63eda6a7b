"""What a crawl and a parser process send each other."""

from msgspec.msgpack import Decoder, encode

from linkdiver.extract.read import ParseOrder
from linkdiver.model import Document, FetchError, Reason

Parsed = Document | FetchError
LENGTH_BYTES = 4  # before each message

unpack_order = Decoder(ParseOrder).decode
_decode_answer = Decoder(Document | tuple[Reason, str | None]).decode


def framed(message: ParseOrder | Parsed) -> tuple[bytes, bytes]:
    packed = encode((message.reason, message.detail) if isinstance(message, FetchError) else message)
    return len(packed).to_bytes(LENGTH_BYTES), packed


def unpack_answer(packed: bytearray) -> Parsed:
    answer = _decode_answer(packed)
    return answer if isinstance(answer, Document) else FetchError(*answer)
