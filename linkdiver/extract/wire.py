"""What a crawl and a parser process send each other. Each entry of the parser's lexicon goes only once."""

from msgspec import Struct
from msgspec.msgpack import Decoder, encode

from linkdiver.extract.read import ParseOrder
from linkdiver.model import Document, Element, FetchError, Lexicon, Links, Reason
from linkdiver.model.document import shared_element

Parsed = Document | FetchError
LENGTH_BYTES = 4  # before each message

unpack_order = Decoder(ParseOrder).decode


def framed(message: object) -> tuple[bytes, bytes]:
    packed = encode(message)
    return len(packed).to_bytes(LENGTH_BYTES), packed


class Failure(Struct, array_like=True, tag=True):
    reason: Reason
    detail: str | None


class Success(Struct, array_like=True, tag=True):
    document: Document  # the lexicon of its links holds only the new entries, without their elements
    start: int  # the number of the first of them; 0 begins a new lexicon
    elements: list[Element]  # of the new entries, each once
    element_of_entry: list[int]


class Sender:
    def __init__(self) -> None:
        self._lexicon, self._sent = Lexicon(), 0

    def message(self, answer: Parsed) -> Success | Failure:
        """This changes the document, which must not be used afterwards."""
        if isinstance(answer, FetchError):
            return Failure(answer.reason, answer.detail)
        if not answer.links:
            answer.links = Links()
            return Success(answer, self._sent, [], [])
        whole = answer.links.lexicon
        start = self._sent if whole is self._lexicon else 0
        self._lexicon, self._sent = whole, len(whole.urls)
        answer.links.lexicon = Lexicon(whole.hrefs[start:], whole.urls[start:], [], whole.texts[start:])
        elements = whole.elements[start:]
        different = list(set(elements))
        numbers = {element: number for number, element in enumerate(different)}
        return Success(answer, start, different, list(map(numbers.__getitem__, elements)))


class Receiver:
    _decode = Decoder(Success | Failure).decode

    def __init__(self) -> None:
        self._lexicon = Lexicon()

    def unpack(self, packed: bytearray) -> Parsed:
        message: Success | Failure = self._decode(packed)
        if isinstance(message, Failure):
            return FetchError(message.reason, message.detail)
        links, elements = message.document.links, [shared_element(*element) for element in message.elements]
        whole = self._lexicon = self._lexicon if message.start else Lexicon()
        whole.hrefs += links.lexicon.hrefs
        whole.urls += links.lexicon.urls
        whole.elements += map(elements.__getitem__, message.element_of_entry)
        whole.texts += links.lexicon.texts
        links.lexicon = whole
        return message.document
