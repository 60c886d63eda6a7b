"""The links of a PDF and the places in it, read with the engine of Chromium's viewer. A link's line is its page."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Reference, Resolver
from linkdiver.model import Document, Element, Kind, Role, urls
from linkdiver.model.html_tree import tidy
from linkdiver.model.pdf_places import anchors_of

URI = Element("pdf", "uri")
RELATIVE_URI = URI._replace(role=Role.GUESS)  # Viewers differ on whether `mill.test/flour` is a path or a host.
FILE = Element("pdf", "file", role=Role.GUESS)  # Chromium's viewer does not follow a "go to another file".
WHY_BY_ERROR = {raw.FPDF_ERR_PASSWORD: "the PDF asks for a password", raw.FPDF_ERR_SECURITY: "the PDF is encrypted"}


def _string(fill: Callable[[Any, int], int]) -> str:
    """PDFium first tells how long a string is, and then copies it into a buffer."""
    buffer = ctypes.create_string_buffer(fill(None, 0) + 1)
    fill(buffer, len(buffer))
    return buffer.value.decode(errors="replace").strip()


def _address(pdf: pdfium.PdfDocument, action: Any) -> tuple[str, Element] | None:
    """Where an action leads, unless that is within the PDF."""
    kind = raw.FPDFAction_GetType(action) if action else None
    if kind == raw.PDFACTION_REMOTEGOTO and (path := _string(partial(raw.FPDFAction_GetFilePath, action))):
        return path, FILE
    if kind == raw.PDFACTION_URI and (href := _string(partial(raw.FPDFAction_GetURIPath, pdf, action))):
        href = f"http://{href}" if href.startswith("www.") else href  # Every viewer takes this for a host.
        return href, URI if urls.parse(href) or "://" in href or href.startswith(("/", "./", "../")) else RELATIVE_URI
    return None


def _on_page(pdf: pdfium.PdfDocument, page: pdfium.PdfPage, number: int) -> Iterator[Reference]:
    position, link, box, text_page = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF(), None
    while raw.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        if address := _address(pdf, raw.FPDFLink_GetAction(link)):
            text_page = text_page or page.get_textpage()
            raw.FPDFLink_GetAnnotRect(link, box)
            (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
            yield *address, number, tidy(text_page.get_text_bounded(left, bottom, right, top))


def _references(pdf: pdfium.PdfDocument) -> Iterator[Reference]:
    for index in range(len(pdf)):
        with closing(pdf[index]) as page:
            yield from _on_page(pdf, page, index + 1)
    for bookmark in pdf.get_toc():
        if address := _address(pdf, raw.FPDFBookmark_GetAction(bookmark)):
            yield *address, None, tidy(bookmark.get_title())


def _destinations(pdf: pdfium.PdfDocument) -> Iterator[str]:
    buffer = ctypes.create_string_buffer(2**16)
    for index in range(raw.FPDF_CountNamedDests(pdf)):
        size = ctypes.c_long(len(buffer))
        if raw.FPDF_GetNamedDest(pdf, index, buffer, size) and size.value > 2:
            yield ctypes.string_at(buffer, size.value - 2).decode("utf-16-le", "replace")


def read_pdf(order: ParseOrder, resolver: Resolver) -> Document:
    try:
        with closing(pdfium.PdfDocument(order.body)) as pdf:
            anchors = anchors_of(len(pdf), _destinations(pdf), (bookmark.get_title() for bookmark in pdf.get_toc()))
            document = Document(Kind.PDF, anchors=anchors)
            if order.links:
                resolver.fill(document, list(_references(pdf)), order.url, order.url, "UTF-8")
    except pdfium.PdfiumError as error:
        raise ValueError(WHY_BY_ERROR.get(error.err_code, "it is not a PDF, or a damaged one")) from None
    return document
