"""The rows of a spreadsheet's visible sheets."""

import io
import re
from collections.abc import Iterator
from zipfile import BadZipFile, ZipFile

from linkdiver.errors import InputError
from linkdiver.options.lists.cells import PLAIN_ADDRESS, tidy
from linkdiver.options.lists.text import Row

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
FORMULA = re.compile(r'\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)


def read_sheets(content: bytes) -> Iterator[tuple[str, list[Row]]]:
    """A cell that shows words in place of its link's address counts as that address."""
    from lxml.etree import XMLSyntaxError
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
                cells = book.get_sheet_by_name(sheet.name, load_merged_cells=not content.count(b"opendocument", 0, 99))
                rows = [list(map(str, row)) for row in cells.to_python(skip_empty_area=False)]
                for cell, address in _hyperlinks(content, sheet.name):
                    _put(rows, cell, address)
                # People merge the cells of the rows that share one new address.
                for (top, column), (bottom, _) in cells.merged_cell_ranges or ():
                    for row in rows[top + 1 : bottom + 1]:
                        row[column : column + 1] = rows[top][column : column + 1]
                yield sheet.name, list(enumerate(rows, 1))
    except (CalamineError, BadZipFile, KeyError, XMLSyntaxError) as error:
        raise InputError(
            f"this is no workbook that can be read ({error}); unpack an archive, or save it without a password"
        ) from None


def _put(rows: list[list[str]], cell: str, address: str) -> None:
    if found := re.match(r"([A-Z]+)([0-9]+)", cell):
        column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(found[1]))) - 1
        row = rows[int(found[2]) - 1] if int(found[2]) <= len(rows) else []
        if column < len(row) and row[column] and not PLAIN_ADDRESS.match(tidy(row[column])):
            row[column] = address


def _hyperlinks(content: bytes, name: str) -> Iterator[tuple[str, str]]:
    """Each linked cell of an xlsx sheet, such as B7, with its address. Calamine gives only what a cell shows."""
    from lxml import etree

    if not content.startswith(b"PK") or "xl/workbook.xml" not in (archive := ZipFile(io.BytesIO(content))).namelist():
        return

    def elements(part: str, *tags: str) -> Iterator[etree._Element]:
        for _, element in etree.iterparse(
            archive.open(part), tag=[f"{{*}}{tag}" for tag in tags], resolve_entities=False
        ):
            yield element
            element.clear()

    def related(part: str) -> dict[str | None, str]:
        folder, _, file = part.rpartition("/")
        if (relations := f"{folder}/_rels/{file}.rels") not in archive.namelist():
            return {}
        return {each.get("Id"): each.get("Target", "") for each in elements(relations, "Relationship")}

    def relation(element: etree._Element) -> str | None:
        return next((str(value) for key, value in element.items() if str(key).endswith("}id")), None)

    ids = {sheet.get("name"): relation(sheet) for sheet in elements("xl/workbook.xml", "sheet")}
    part = "xl/" + related("xl/workbook.xml")[ids[name]].removeprefix("/xl/")
    addresses = related(part)
    for element in elements(part, "row", "f", "hyperlink"):
        if (address := addresses.get(relation(element), "")).lower().startswith("http"):
            yield element.get("ref", ""), address + (f"#{place}" if (place := element.get("location")) else "")
        elif (formula := FORMULA.match(element.text or "")) and (cell := element.getparent()) is not None:
            yield cell.get("r", ""), formula[1]
