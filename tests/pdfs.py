"""Writes small PDFs."""


def link(uri):
    return f"/A<</S/URI/URI({uri})>>"


def pdf(*pages, names=(), catalog="", trailer=""):
    """Each page is a list of its links' actions, which all lie over the word "Rye". `names` are destinations."""
    kids = " ".join(f"{4 + number} 0 R" for number in range(len(pages)))
    places = "".join(f"({name})[4 0 R/Fit]" for name in sorted(names))
    text = "BT /F 10 Tf 5 5 Td (Rye) Tj ET"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/Names<</Dests<</Names[{places}]>>>>{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
    ]
    for actions in pages:
        notes = "".join(f"<</Subtype/Link/Rect[0 0 50 20]{action}>>" for action in actions)
        font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 3 0 R{font}/Annots[{notes}]>>")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode()


LOCKED = pdf([], trailer=f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>")
